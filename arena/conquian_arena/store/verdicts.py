"""A verdict as one character: the winner's seat, "-" for a draw, or the forfeiter's letter."""

from functools import cache

from conquian_arena.records.games import forfeited
from conquian_arena.records.totals import Verdict

_FORFEITERS = "abcd"


@cache
def code_of(verdict: Verdict) -> str:
    if verdict.forfeiter is not None:
        return _FORFEITERS[verdict.forfeiter]
    return "-" if verdict.winner is None else str(verdict.winner)


@cache
def verdict_of(code: str, players: int) -> Verdict:
    if code in _FORFEITERS:
        return forfeited(_FORFEITERS.index(code), players)
    return Verdict(None if code == "-" else int(code))


def valid_codes(players: int) -> str:
    return "-" + "0123"[:players] + _FORFEITERS[:players]
