"""Exported games, read back. This checks their form; `referee.replay` checks the play."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import SchemaValidator, core_schema

from conquian import Move, Rules
from conquian._arena import parse_pack
from conquian_arena.records.bots import Limits
from conquian_arena.records.games import (
    FORFEIT_KINDS,
    Configuration,
    Details,
    Forfeit,
    GameRecord,
    Log,
    Print,
    RoundRecord,
)
from conquian_arena.records.json_lines import BadFile, values
from conquian_arena.records.parameters import as_json
from conquian_arena.records.schemas import (
    LARGEST,
    TEXT,
    Invalid,
    expected,
    items,
    optional,
    parsed,
    record,
    validate,
    whole_number,
)

_DETAIL_KEYS = ("sandbox", "times", "seeds", "logs")  # a game has all of these or none
_NUMBER = whole_number()
_SECONDS = expected("a number of seconds", core_schema.float_schema(strict=True, ge=0, le=LARGEST))
_ID = expected(
    "up to 64 hexadecimal digits",
    core_schema.str_schema(pattern="^[0-9a-fA-F]{1,64}$", strip_whitespace=True, to_lower=True),
)
_ID_ONLY = SchemaValidator(record(dict, id=_ID))
_RULES_ONLY = SchemaValidator(
    record(dict, rules=parsed(Rules.from_dict, core_schema.dict_schema()))
)


class ExportedGame(NamedTuple):
    """A game in a file. Only its id has been checked, so that a search by id is quick."""

    path: Path
    line: int
    id: str
    fields: dict[str, Any]

    def game(self) -> GameRecord:
        """The whole game. Raises BadFile."""
        players = self._read(_RULES_ONLY)["rules"].players
        game: GameRecord = self._read(_game_validator(players))
        if self.fields.keys().isdisjoint(_DETAIL_KEYS):
            return game
        details: Details = self._read(_details_validator(players))
        for printed in (each for log in details.logs if log for each in log.prints):
            rounds = game.rounds
            if printed.round >= len(rounds) or printed.move > len(rounds[printed.round].moves):
                place = f'"round": {printed.round}, "move": {printed.move}'
                raise BadFile(self.path, self.line, f"a print at {place} lies outside the game.")
        return game._replace(details=details)

    def _read(self, validator: SchemaValidator) -> Any:
        return _validated(validator, self.fields, self.path, self.line)


def entries(path: Path) -> Iterator[ExportedGame]:
    """Stream the games of a file. Raises ArenaError on reaching anything else."""
    for line, fields in values(path):
        yield ExportedGame(path, line, _validated(_ID_ONLY, fields, path, line)["id"], fields)


@cache
def _game_validator(players: int) -> SchemaValidator:
    seat = whole_number(players - 1)
    kind = expected(
        f"one of {', '.join(FORFEIT_KINDS)}", core_schema.literal_schema(list(FORFEIT_KINDS))
    )
    round = record(
        RoundRecord,
        pack=parsed(parse_pack, TEXT),
        moves=items(parsed(Move.parse)),
        points=items(_NUMBER, players),
    )
    game = record(
        GameRecord,
        id=_ID,
        deal=_ID,
        rules=parsed(Rules.from_dict),
        bots=items(TEXT, players),
        versions=items(_NUMBER, players),
        rounds=items(round),
        winner=optional(seat),
        forfeit=optional(record(Forfeit, kind=kind, seat=seat, message=TEXT)),
    )
    return SchemaValidator(game)


@cache
def _details_validator(players: int) -> SchemaValidator:
    prints = items(record(Print, round=_NUMBER, move=_NUMBER, text=TEXT))
    parameters = parsed(lambda given: json.loads(as_json(given) or "{}"), core_schema.dict_schema())
    configurations = record(Configuration, bot_class=TEXT, parameters=parameters)
    details = record(
        Details,
        sandbox=TEXT,
        times=items(items(_SECONDS), players),
        seeds=items(optional(_NUMBER), players),
        logs=items(optional(record(Log, prints=prints, trace=TEXT)), players),
        limits=optional(record(Limits, move_time=_SECONDS, start_time=_SECONDS, memory=_NUMBER)),
        configurations=optional(items(optional(configurations), players)),
    )
    return SchemaValidator(details)


def _validated(validator: SchemaValidator, fields: object, path: Path, line: int) -> Any:
    try:
        return validate(validator, fields)
    except Invalid as invalid:
        raise BadFile(path, line, invalid.sentence(_name(invalid.location))) from None


def _name(location: tuple[int | str, ...]) -> str:
    """What to call a value in a message. Rounds and moves count from 1, as in a replay."""
    match location:
        case ():
            return "a game"
        case ("rounds", int(round), "moves", int(move)):
            return f"round {round + 1}, move {move + 1}"
        case ("rounds", int(round)):
            return f"round {round + 1}"
        case ("rounds", int(round), *inside):
            return f"round {round + 1}, {_name(tuple(inside))}"
    steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location)
    return f'"{steps.removeprefix(".")}"'
