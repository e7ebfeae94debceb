"""Compares an assignment's bots with each other, and with what the class was given."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, combinations, dropwhile, product, starmap
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from conquian_arena.author.starter import (
    compiled_starter,
    javascript_starter,
    python_starter,
    write,
)
from conquian_arena.course.graded import candidates, graded_bots, told_apart
from conquian_arena.course.similar.code import CodeIndex, Files
from conquian_arena.course.similar.moves import MoveIndex, choices, probe_games
from conquian_arena.course.similar.report import Similarity, SimilarPair, Unchanged
from conquian_arena.course.similar.tokens import Token, read_tokens
from conquian_arena.errors import Refusal
from conquian_arena.intake import examples, take
from conquian_arena.intake.builtin import PACKAGE
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.bots import BotVersion, Program
from conquian_arena.records.hand_ins import Assignment
from conquian_arena.records.runs import Progress, counter
from conquian_arena.sandbox import Sandbox

_LEAST_SHARE = 0.5
_OUR_STARTER = "the starter of `conquian new`"


class _Bot(NamedTuple):
    program: Program
    folder: Path


def compare(
    league: LeagueFolder,
    assignment: Assignment | None,
    sandbox: Sandbox,
    starters: Sequence[str],
    watch: Callable[[Progress], None],
) -> Similarity:
    """`starters` are the paths of bots that the organiser handed out."""
    compared = [bot for bot in graded_bots(candidates(league, assignment)) if _has_code(bot)]
    newest = max((bot.id for bot in compared), default=0)
    versions = [bot for bot in league.store.bots.all() if _has_code(bot) and bot.id <= newest]
    for version in versions:
        league.check_snapshot(version)
    bots = {v.id: _Bot(v.program, league.snapshots / v.program.digest) for v in versions}
    graded = {bot.id: bots[bot.id] for bot in compared}
    with TemporaryDirectory(prefix="conquian-") as temporary:
        work = Path(temporary).resolve()
        supplied = _supplied(league, starters, work)
        given = {name: read_tokens(bot.folder, bot.program.entry) for name, bot in supplied.items()}
        given |= _starters_in_other_languages(work)
        moves = _move_index(league, sandbox, graded, supplied, watch)
    sources = {id: read_tokens(bot.folder, bot.program.entry) for id, bot in bots.items()}
    code = CodeIndex(sources, graded, given)

    finder = _PairFinder(league, compared, code, moves)
    earlier = [version for version in versions if version.id not in graded]
    found = chain(starmap(finder.pair, combinations(compared, 2)), finder.with_earlier(earlier))
    pairs = _strongest([pair for pair in found if pair.evidence])
    unchanged = []
    for bot in compared:
        name = finder.name(bot)
        if starter := code.copy_of(bot.id):
            unchanged.append(Unchanged(bot.name, name, starter, "code"))
        elif starter := moves.plays_like(bot.id):
            unchanged.append(Unchanged(bot.name, name, starter, "moves"))
        elif example := _imported_example(sources[bot.id]):
            unchanged.append(Unchanged(bot.name, name, f"the example {example}", "import"))
    return Similarity(pairs, unchanged, len(compared))


class _PairFinder:
    def __init__(
        self,
        league: LeagueFolder,
        graded: Collection[BotVersion],
        code: CodeIndex,
        moves: MoveIndex,
    ) -> None:
        self._league, self._code, self._moves = league, code, moves
        self._graded = dict.fromkeys(graded)
        self._snapshots = league.snapshots.absolute()
        self._names = told_apart(league.store.entrants.all())

    def name(self, bot: BotVersion) -> str:
        return self._names[bot.entrant] if bot.entrant else bot.name

    def with_earlier(self, earlier: Sequence[BotVersion]) -> Iterator[SimilarPair]:
        """Yield each graded bot with each `earlier` version that none of its authors had."""
        authors = defaultdict[int | None, set[int]](set)
        for hand_in in self._league.store.hand_ins.all():
            authors[hand_in.version].update(hand_in.people)
        # An entrant's version has no record once it is undone, or proves to be another's.
        earlier = [old for old in earlier if old.entrant is None or old.id in authors]
        for bot, old in product(self._graded, earlier):
            if bot.name != old.name and authors[bot.id].isdisjoint(authors[old.id]):
                yield self.pair(bot, old)

    def pair(self, a: BotVersion, b: BotVersion) -> SimilarPair:
        """Only the graded versions were asked for their moves."""
        share, passages = self._code.overlap(a.id, b.id)
        agreement = self._moves.agreement(a.id, b.id) if b in self._graded else None
        signs = {"code": share >= _LEAST_SHARE, "moves": agreement and agreement.stands_out}
        return SimilarPair(
            bots=[a.name, b.name],
            share=round(share, 4),
            names=[self.name(a), self.name(b)],
            evidence=[sign for sign, is_there in signs.items() if is_there],
            same_moves=round(agreement.same, 4) if agreement else None,
            field_moves=round(agreement.field, 4) if agreement else None,
            positions=agreement.positions if agreement else 0,
            passages=passages,
            folders=[str(self._snapshots / bot.program.digest) for bot in (a, b)],
            versions=[a.version, b.version],
            earlier=[bot not in self._graded for bot in (a, b)],
        )


def _strongest(pairs: list[SimilarPair]) -> list[SimilarPair]:
    """One pair of versions for each two bots, with the strongest evidence first."""
    pairs.sort(key=lambda pair: (-len(pair.evidence), -pair.share, -(pair.same_moves or 0)))
    by_bots: dict[frozenset[str], SimilarPair] = {}
    for pair in pairs:
        by_bots.setdefault(frozenset(pair.bots), pair)
    return list(by_bots.values())


def _has_code(bot: BotVersion) -> bool:
    return not (bot.is_example or bot.in_process)


def _supplied(league: LeagueFolder, starters: Sequence[str], work: Path) -> dict[str, _Bot]:
    write(python := python_starter(str(work / "starter")))
    specs = {starter: starter for starter in starters} | {
        _OUR_STARTER: str(next(iter(python))),
        **{f"the example {name}": f"example:{name}" for name in examples()},
    }
    limits = {"max_bytes": league.settings.max_bytes, "max_files": league.settings.max_files}
    supplied = {}
    for name, spec in specs.items():
        try:
            program = take(spec, work / "bots", name="starter", entry=None, **limits).program
        except Refusal as refusal:
            raise Refusal(f"{spec}: {refusal}") from None
        supplied[name] = _Bot(program, work / "bots" / program.digest)
    return supplied


def _starters_in_other_languages(work: Path) -> dict[str, dict[str, list[Token]]]:
    """Only their code is compared, since they would have to be built."""
    write(javascript_starter(str(work / "javascript")))
    for language in ("go", "cpp"):
        write(compiled_starter(str(work / language), language))
    return {f"the {name} starter": read_tokens(work / name) for name in ("javascript", "go", "cpp")}


def _move_index(
    league: LeagueFolder,
    sandbox: Sandbox,
    bots: dict[int, _Bot],
    supplied: dict[str, _Bot],
    watch: Callable[[Progress], None],
) -> MoveIndex:
    games = probe_games(league.settings.rules)
    folders = dict([*bots.values(), *supplied.values()])
    done, chosen = counter(len(folders), watch), {}
    for program, folder in folders.items():
        sandbox.admit(program)
        chosen[program] = choices(sandbox, program, folder, league.settings, games)
        done(len(chosen))
    own = {id: chosen[bot.program] for id, bot in bots.items()}
    return MoveIndex(own, {name: chosen[bot.program] for name, bot in supplied.items()})


def _imported_example(files: Files) -> str | None:
    """The first example that is named after the examples' package."""
    known = examples()
    for tokens in files.values():
        words = dropwhile(lambda word: word != PACKAGE, (token.text.lower() for token in tokens))
        if example := next((word for word in words if word in known), None):
            return example
    return None
