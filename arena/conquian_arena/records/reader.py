"""Exported games, read back. This checks their form; `referee.replay` checks the play."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from conquian import Card, ConquianError, Move, Rules
from conquian.cards import CARD_OF, read_pack
from conquian_arena.records.games import FORFEIT_KINDS, Details, Forfeit, Game, Log, Print, Round
from conquian_arena.records.json_lines import BadFile, values

T = TypeVar("T")

_ID = re.compile("[0-9a-f]{1,64}")
_KINDS = {dict: "an object", list: "a list", str: "text", int: "a whole number"}
_LARGEST = 2**63 - 1


class _Malformed(Exception):
    pass


class Entry(NamedTuple):
    """A game in a file. Only its id has been read, so that a search is quick."""

    path: Path
    line: int
    id: str
    fields: dict[str, Any]

    def game(self) -> Game:
        try:
            return _game(self.id, self.fields)
        except _Malformed as error:
            raise BadFile(self.path, self.line, str(error)) from None


def entries(path: Path) -> Iterator[Entry]:
    """Stream the games of a file. Raises ArenaError on reaching anything else."""
    for line, value in values(path):
        try:
            fields = _as(dict, value, "a game")
            yield Entry(path, line, _id(fields, "id"), fields)
        except _Malformed as error:
            raise BadFile(path, line, str(error)) from None


def _game(id: str, fields: dict[str, Any]) -> Game:
    rules = _parsed(Rules.from_dict, _field(dict, fields, "rules"), '"rules"')
    players = rules.players
    rounds = tuple(
        _round(value, f"round {number}", players)
        for number, value in enumerate(_field(list, fields, "rounds"), 1)
    )
    winner, forfeit = fields.get("winner"), fields.get("forfeit")
    return Game(
        id=id,
        deal=_id(fields, "deal"),
        rules=rules,
        bots=tuple(_as(str, name, "a bot's name") for name in _by_seat(fields, "bots", players)),
        versions=tuple(_number(n, "a version") for n in _by_seat(fields, "versions", players)),
        rounds=rounds,
        winner=None if winner is None else _number(winner, '"winner"', players - 1),
        forfeit=None if forfeit is None else _forfeit(forfeit, players),
        details=_details(fields, players, rounds) if fields.keys() & Details._fields else None,
    )


def _round(value: object, where: str, players: int) -> Round:
    fields = _as(dict, value, where)
    try:
        pack, moves = _field(str, fields, "pack"), _field(list, fields, "moves")
        points = tuple(_number(n, "a score") for n in _by_seat(fields, "points", players))
    except _Malformed as error:
        raise _Malformed(f"{where}: {error}") from None
    return Round(
        _parsed(_pack, pack, f"{where}, pack"),
        tuple(_parsed(Move.parse, move, f"{where}, move {n}") for n, move in enumerate(moves, 1)),
        points,
    )


def _pack(text: str) -> tuple[Card, ...]:
    return tuple(CARD_OF[card] for card in read_pack(text))


def _forfeit(value: object, players: int) -> Forfeit:
    fields = _as(dict, value, '"forfeit"')
    kind = _field(str, fields, "kind")
    if kind not in FORFEIT_KINDS:
        raise _Malformed(f"{_quote(kind)} is no kind of forfeit: {', '.join(FORFEIT_KINDS)}.")
    seat = _number(fields.get("seat"), "the forfeit's seat", players - 1)
    return Forfeit(seat, kind, _field(str, fields, "message"))


def _details(fields: dict[str, Any], players: int, rounds: tuple[Round, ...]) -> Details:
    times, seeds, logs = (_by_seat(fields, key, players) for key in ("times", "seeds", "logs"))
    return Details(
        _field(str, fields, "sandbox"),
        tuple(tuple(map(_seconds, _as(list, seat, "a seat's times"))) for seat in times),
        tuple(None if seed is None else _number(seed, "a seed") for seed in seeds),
        tuple(None if log is None else _log(log, rounds) for log in logs),
    )


def _seconds(value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value <= _LARGEST:
        raise _Malformed(f"a time must be a number of seconds, not {_quote(value)}.")
    return float(value)


def _log(value: object, rounds: tuple[Round, ...]) -> Log:
    fields, prints = _as(dict, value, "a log"), []
    for item in _field(list, fields, "prints"):
        entry = _as(dict, item, "a print")
        round = _number(entry.get("round"), "a print's round", len(rounds) - 1)
        move = _number(entry.get("move"), "a print's move", len(rounds[round].moves))
        prints.append(Print(round, move, _field(str, entry, "text")))
    return Log(tuple(prints), _field(str, fields, "trace"))


def _id(fields: dict[str, Any], key: str) -> str:
    text = _field(str, fields, key).strip().lower()
    if not _ID.fullmatch(text):
        raise _Malformed(f'"{key}" must be up to 64 hexadecimal digits, not {_quote(text)}.')
    return text


def _by_seat(fields: dict[str, Any], key: str, players: int) -> list[Any]:
    items = _field(list, fields, key)
    if len(items) != players:
        raise _Malformed(f'"{key}" needs an item for each of {players} seats, not {len(items)}.')
    return items


def _field(kind: type[T], fields: dict[str, Any], key: str) -> T:
    if key not in fields:
        raise _Malformed(f'"{key}" is missing.')
    return _as(kind, fields[key], f'"{key}"')


def _number(value: object, what: str, most: int = _LARGEST) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # pandas writes 1.0 in a column that has a null
    number = _as(int, value, what)
    if not 0 <= number <= most:
        raise _Malformed(f"{what} must be from 0 to {most}, not {_quote(number)}.")
    return number


def _as(kind: type[T], value: object, what: str) -> T:
    if type(value) is not kind:
        raise _Malformed(f"{what} must be {_KINDS[kind]}, not {_quote(value)}.")
    return value


def _parsed(parse: Callable[[Any], T], value: object, where: str) -> T:
    try:
        return parse(value)
    except ConquianError as error:
        raise _Malformed(f"{where}: {str(error)[:300]}") from None


def _quote(value: object) -> str:
    return _KINDS[type(value)] if isinstance(value, dict | list) else json.dumps(value)[:40]
