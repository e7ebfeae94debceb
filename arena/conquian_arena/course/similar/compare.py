"""Compares a league's current bots with each other, and with what the class was given."""

from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from conquian_arena.author.starter import (
    compiled_starter,
    javascript_starter,
    python_starter,
    write,
)
from conquian_arena.course.similar.code import CodeIndex, Files
from conquian_arena.course.similar.moves import MoveIndex, choices, probe_games
from conquian_arena.course.similar.report import Similarity, SimilarPair, Unchanged
from conquian_arena.course.similar.tokens import Token, exact_form, read_tokens
from conquian_arena.errors import Refusal
from conquian_arena.intake import examples, take
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.records.bots import Program
from conquian_arena.records.runs import Progress, counter
from conquian_arena.sandbox import Sandbox

_LEAST_SHARE = 0.5
_OUR_STARTER = "the starter of `conquian new`"
_QUICK_EXAMPLES = ("random", "greedy", "counter")  # the others are compared by their code alone


class _Bot(NamedTuple):
    program: Program
    folder: Path


def compare(
    league: LeagueFolder,
    sandbox: Sandbox,
    starters: Sequence[str],
    watch: Callable[[Progress], None],
) -> Similarity:
    """`starters` are the paths of bots that the organiser handed out."""
    register = league.register()
    versions = [
        bot
        for bot in league.store.bots.all()
        if bot.current and not (bot.is_example or bot.in_process)
    ]
    for version in versions:
        league.check_snapshot(version)
    bots = {v.name: _Bot(v.program, league.snapshots / v.program.digest) for v in versions}
    names = {v.name: register[v.entrant].name if v.entrant else v.name for v in versions}
    with TemporaryDirectory(prefix="conquian-") as temporary:
        work = Path(temporary).resolve()
        supplied = _supplied(league, starters, work)
        given = {name: read_tokens(bot.folder, bot.program.entry) for name, bot in supplied.items()}
        given |= _starters_in_other_languages(work)
        slow = {f"the example {name}" for name in examples() if name not in _QUICK_EXAMPLES}
        runnable = {name: bot for name, bot in supplied.items() if name not in slow}
        moves = _move_index(league, sandbox, bots, runnable, watch)
    sources = {name: read_tokens(bot.folder, bot.program.entry) for name, bot in bots.items()}
    code = CodeIndex(sources, given.values())

    pairs = []
    for a, b in combinations(bots, 2):
        (share, passages), agreement = code.overlap(a, b), moves.agreement(a, b)
        signs = {"code": share >= _LEAST_SHARE, "moves": agreement and agreement.stands_out}
        if evidence := [sign for sign, is_there in signs.items() if is_there]:
            pairs.append(
                SimilarPair(
                    bots=[a, b],
                    share=round(share, 4),
                    names=[names[a], names[b]],
                    evidence=evidence,
                    same_moves=round(agreement.same, 4) if agreement else None,
                    field_moves=round(agreement.field, 4) if agreement else None,
                    positions=agreement.positions if agreement else 0,
                    passages=passages,
                    folders=[str(bots[bot].folder.absolute()) for bot in (a, b)],
                )
            )
    pairs.sort(key=lambda pair: (-len(pair.evidence), -pair.share, -(pair.same_moves or 0)))
    unchanged = []
    for name, files in sources.items():
        copied = next((s for s, theirs in given.items() if _is_copy(files, theirs)), None)
        if starter := copied or moves.plays_like(name):
            unchanged.append(Unchanged(name, names[name], starter, "code" if copied else "moves"))
    return Similarity(pairs, unchanged, len(bots))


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
    bots: dict[str, _Bot],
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
    own, given = (
        {name: chosen[bot.program] for name, bot in each.items()} for each in (bots, supplied)
    )
    return MoveIndex(own, given)


def _is_copy(files: Files, starter: Files) -> bool:
    forms = {exact_form(tokens) for tokens in files.values() if tokens}
    return bool(forms) and forms <= {exact_form(tokens) for tokens in starter.values()}
