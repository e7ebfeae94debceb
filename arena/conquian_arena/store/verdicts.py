"""A verdict as one character: the winner's seat, "-" for a draw, or the forfeiter's letter."""

from functools import cache

from conquian_arena.records.games import forfeited
from conquian_arena.records.totals import Verdict

_FORFEITERS = "abcd"


@cache
def code_of(verdict: Verdict) -> str:
    if verdict.forfeiter is not None:
        return forfeiters_code(verdict.forfeiter)
    return "-" if verdict.winner is None else str(verdict.winner)


def forfeiters_code(seat: int) -> str:
    return _FORFEITERS[seat]


@cache
def verdict_of(code: str, players: int) -> Verdict:
    if code in _FORFEITERS:
        return forfeited(_FORFEITERS.index(code), players)
    return Verdict(None if code == "-" else int(code))


def valid_codes(players: int) -> str:
    return "-" + "0123"[:players] + _FORFEITERS[:players]
