"""Which files `conquian debug` runs, and in which seat."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from conquian_arena.errors import UsageError, did_you_mean, log
from conquian_arena.intake import Submission, name_key
from conquian_arena.intake.variants import Variant, read_variant
from conquian_arena.league.folder import SNAPSHOTS, is_league
from conquian_arena.league.lookup import named_seat
from conquian_arena.records.bots import Program
from conquian_arena.records.games import GameRecord
from conquian_arena.records.parameters import as_json


class OwnBot(NamedTuple):
    root: Path  # its working folder
    program: Program


def check_path(spec: str) -> None:
    """Raise UsageError unless `spec` is the user's own file: no other may leave the sandbox."""
    spec = read_variant(spec).path
    path = Path(os.path.expanduser(spec))
    if not spec or not os.path.exists(path):
        beside = os.listdir(path.parent) if os.path.isdir(path.parent) else []
        raise UsageError(
            f"There is no file or folder called {spec!r}.{did_you_mean(path.name, beside)} With "
            "no sandbox, debug takes only the path of your own bot, never a name."
        )
    path = path.resolve()
    if any(part.name == SNAPSHOTS and is_league(part.parent) for part in (path, *path.parents)):
        raise UsageError(
            f"{spec} is a league's copy of someone's submission, which must stay in the "
            "sandbox. Name your own file instead, or drop --pdb and --sandbox none."
        )


def own_bot(submission: Submission, snapshot: Path) -> OwnBot:
    """The author's files where they lie, so that a debugger shows those; or else the snapshot."""
    entry, source = submission.program.entry, Path(submission.source)
    content = (snapshot / entry).read_bytes()
    # Intake drops wrapping folders, and keeps the top one if the code imports through its name.
    roots = [source, source.parent, *sorted(source.glob("*/"))] if source.is_dir() else []
    for root in roots or ([source.parent] if source.name == entry else []):
        if (root / entry).is_file() and (root / entry).read_bytes() == content:
            return OwnBot(root, submission.program)
    return OwnBot(snapshot, submission.program)


def as_in_game(submission: Submission, spec: str, game: GameRecord, seat: int) -> Submission:
    """Give the bot the class and the parameters that it had in `game`, unless `spec` has others."""
    if not (game.details and game.details.configurations):
        return submission
    then = game.details.configurations[seat]
    if not then or not any(then) or read_variant(spec).path != spec:
        return submission
    log.info("As in the game, it is %s.", Variant(spec, *then))
    program = replace(
        submission.program, bot_class=then.bot_class, parameters_json=as_json(then.parameters)
    )
    return replace(submission, program=program)


def own_seat(game: GameRecord, name: str, wanted: str | None) -> int:
    """The seat that the bot called `name` had in `game`."""
    if wanted is not None:
        return named_seat(wanted, game.bots)
    everyone = range(game.rules.players)
    # An entrant's export holds their own seed alone.
    seats = [seat for seat in everyone if seed_of(game, seat) is not None] or list(everyone)
    key, keys = name_key(name), list(map(name_key, game.bots))
    exact = [seat for seat in seats if keys[seat] == key]
    # A bot that meets itself is told apart by a suffix, and a copy has a name of its own.
    akin = [seat for seat in seats if keys[seat].startswith((key + " ", key + "-", key + ":"))]
    if game.forfeit and game.forfeit.seat in (exact + akin if exact else seats):
        return game.forfeit.seat
    seats = akin or seats
    if len(exact or seats) != 1:
        choices = ", ".join(f"--seat {seat} for {game.bots[seat]}" for seat in everyone)
        raise UsageError(f"Which seat did {name} have in game {game.id}? Give {choices}.")
    return (exact or seats)[0]


def seed_of(game: GameRecord, seat: int) -> int | None:
    return game.details.seeds[seat] if game.details else None
