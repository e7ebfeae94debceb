"""Finds the passages that two bots' sources share.

Each run of a few tokens is a fingerprint, as in MOSS. Bots are small, so every run is kept.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from conquian_arena.course.similar.report import Passage
from conquian_arena.course.similar.tokens import Token, exact_form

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


class VersionCode:
    """One version's code, without the runs that it is not to be held to."""

    def __init__(self, files: Files, left_out: Collection[int] = ()) -> None:
        self.files = files
        self.forms = {exact_form(tokens) for tokens in files.values() if tokens}
        runs = _runs(files)
        self.runs = {run: places for run, places in runs.items() if run not in left_out}
        # A run that starts in the starter and ends in new code covers only the new part.
        self.own = _covered(runs, self.runs) - _covered(runs, runs.keys() - self.runs.keys())

    @property
    def is_slight(self) -> bool:
        """Whether it has too little code of its own to compare."""
        return len(self.own) < _LEAST_SHARED

    def is_copy_of(self, other: "VersionCode") -> bool:
        """Whether each of its files is one of `other`'s, but for names, comments and layout."""
        return bool(self.forms) and self.forms <= other.forms


class CodeIndex:
    def __init__(
        self, versions: Mapping[int, Files], graded: Collection[int], supplied: Mapping[str, Files]
    ) -> None:
        """Code that most of the `graded` versions have is taken to have been supplied too."""
        self._supplied = {name: VersionCode(files) for name, files in supplied.items()}
        given = {run for source in self._supplied.values() for run in source.runs}
        self._whole = self._own = {id: VersionCode(files, given) for id, files in versions.items()}
        if len(graded) >= _LEAST_CLASS:
            holders = Counter(run for id in graded for run in self._whole[id].runs)
            common = given | {run for run, count in holders.items() if 2 * count > len(graded)}
            self._own = {id: VersionCode(files, common) for id, files in versions.items()}

    def copy_of(self, version: int) -> str | None:
        """The starter or example that it is."""
        source = self._whole[version]
        return next((name for name, s in self._supplied.items() if source.is_copy_of(s)), None)

    def overlap(self, a: int, b: int) -> Overlap:
        first, second = self._own[a], self._own[b]
        if first.is_slight and second.is_slight:
            # Two bots that have only what most of the class has may be copies of one.
            first, second = self._whole[a], self._whole[b]
        shared = first.runs.keys() & second.runs.keys()
        if first.is_copy_of(second) and second.is_copy_of(first) and not self.copy_of(a):
            return Overlap(1.0, _passages(first, second, shared))
        covered = {each: len(_covered(each.runs, shared) & each.own) for each in (first, second)}
        if min(covered.values()) < _LEAST_SHARED:
            return Overlap(0.0, [])
        share = max(tokens / len(each.own) for each, tokens in covered.items())
        return Overlap(share, _passages(first, second, shared))


def _passages(a: VersionCode, b: VersionCode, shared: set[int]) -> list[Passage]:
    """Runs that follow each other in both files, joined up."""
    pairs = sorted((a.runs[run][0], b.runs[run][0]) for run in shared)
    joined: list[list[tuple[Place, Place]]] = []
    for pair in pairs:
        if joined and all(map(_follows, joined[-1][-1], pair)):
            joined[-1].append(pair)
        else:
            joined.append([pair])
    passages = []
    for runs in sorted(joined, key=len, reverse=True)[:_MOST_PASSAGES]:
        lines = []
        for source, first, last in zip((a, b), runs[0], runs[-1], strict=True):
            tokens = source.files[first.file]
            lines.append([tokens[first.start].line, tokens[last.start + _RUN - 1].line])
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
