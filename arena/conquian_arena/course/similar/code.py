"""Finds the passages that two bots' sources share.

Each run of a few tokens is a fingerprint, as in MOSS. Bots are small, so every run is kept.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from conquian_arena.course.similar.report import Passage
from conquian_arena.course.similar.tokens import Token

_RUN = 14  # tokens: about a line and a half
_LEAST_SHARED = 40  # tokens; any two bots have a few idioms in common
_LEAST_VARIETY = 6  # kinds of token in a run; with fewer it is a list of numbers or the like
_LEAST_CLASS = 10  # bots, before code that most of them have is taken to have been supplied
_MOST_PASSAGES = 5

Files = Mapping[str, list[Token]]


class Place(NamedTuple):
    file: str
    start: int  # an index into its tokens


class Overlap(NamedTuple):
    share: float  # of its own code, in whichever of the two has the greater share
    passages: list[Passage]  # the longest first


class CodeIndex:
    def __init__(self, bots: Mapping[str, Files], supplied: Iterable[Files]) -> None:
        self._bots = bots
        runs = {name: _runs(files) for name, files in bots.items()}
        common = {run for files in supplied for run in _runs(files)}
        if len(bots) >= _LEAST_CLASS:
            holders = Counter(run for each in runs.values() for run in each)
            common |= {run for run, count in holders.items() if 2 * count > len(bots)}
        self._runs = {
            name: {run: places for run, places in each.items() if run not in common}
            for name, each in runs.items()
        }
        # A run that starts in the starter and ends in new code covers only the new part.
        self._own = {
            name: _covered(each, each) - _covered(each, each.keys() & common)
            for name, each in runs.items()
        }

    def overlap(self, a: str, b: str) -> Overlap:
        shared = self._runs[a].keys() & self._runs[b].keys()
        covered = {name: _covered(self._runs[name], shared) & self._own[name] for name in (a, b)}
        if min(map(len, covered.values())) < _LEAST_SHARED:
            return Overlap(0.0, [])
        share = max(len(covered[name]) / len(self._own[name]) for name in (a, b))
        return Overlap(share, self._passages(a, b, shared))

    def _passages(self, a: str, b: str, shared: set[int]) -> list[Passage]:
        """Runs that follow each other in both files, joined up."""
        pairs = sorted((self._runs[a][run][0], self._runs[b][run][0]) for run in shared)
        joined: list[list[tuple[Place, Place]]] = []
        for pair in pairs:
            if joined and all(map(_follows, joined[-1][-1], pair)):
                joined[-1].append(pair)
            else:
                joined.append([pair])
        passages = []
        for runs in sorted(joined, key=len, reverse=True)[:_MOST_PASSAGES]:
            lines = [
                [tokens[first.start].line, tokens[last.start + _RUN - 1].line]
                for name, first, last in zip((a, b), runs[0], runs[-1], strict=True)
                for tokens in [self._bots[name][first.file]]
            ]
            passages.append(Passage([place.file for place in runs[0]], lines))
        return passages


def _runs(files: Files) -> dict[int, list[Place]]:
    """Where each run lies, by its hash."""
    runs = defaultdict(list)
    for file, tokens in files.items():
        kinds = tuple(token.kind for token in tokens)
        for start in range(len(kinds) - _RUN + 1):
            if len(set(run := kinds[start : start + _RUN])) >= _LEAST_VARIETY:
                runs[hash(run)].append(Place(file, start))
    return runs


def _covered(places: Mapping[int, list[Place]], runs: Iterable[int]) -> set[tuple[str, int]]:
    starts = (place for run in runs for place in places[run])
    return {(file, index) for file, start in starts for index in range(start, start + _RUN)}


def _follows(earlier: Place, later: Place) -> bool:
    return earlier.file == later.file and 0 < later.start - earlier.start <= 3 * _RUN
