"""Asks every bot about the same positions, and finds the pairs that answer alike."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from conquian import Cards, Rules, State, View
from conquian._arena import CHOOSE
from conquian_arena.author.check.game import pushy
from conquian_arena.bot_process.starting import start_bot
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import Program
from conquian_arena.referee.faults import CannotStart, Fault
from conquian_arena.referee.seat import Question
from conquian_arena.sandbox import Sandbox

NO_CHOICE = -1

_POSITIONS = 400
_LONGEST_GAME = 20  # decisions
_SECONDS = 4.0  # of one bot's thinking; a slow bot answers fewer
_LEAST_POSITIONS = 40
_LEAST_AGREEMENT = 0.9
_TIMES_CLOSER = 4  # than the field, by the share of positions in which they differ
_LEAST_RARE = 10  # shared choices that no starter and at most a third of the others make
_SAME_BOT = 0.99


class Agreement(NamedTuple):
    positions: int  # that both answered
    same: float  # the share of those in which they chose alike
    field: float  # the median of that share between either of them and another bot
    rare: int

    @property
    def stands_out(self) -> bool:
        is_close = self.same >= _LEAST_AGREEMENT and self.rare >= _LEAST_RARE
        return is_close and _TIMES_CLOSER * (1 - self.same) <= 1 - self.field


def probe_games(rules: Rules) -> list[list[View]]:
    """One seat's decisions in each of some games, in order, for a bot that remembers."""
    rng, games = Random(0), list[list[View]]()
    while sum(map(len, games)) < _POSITIONS:
        state = State.deal(rules, rng.sample(list(Cards.ALL), len(Cards.ALL)))
        seat, views = len(games) % rules.players, list[View]()
        while state.outcome is None and len(views) < _LONGEST_GAME:
            if state.seat == seat and len(state.moves) > 1:
                views.append(state.view(seat))
            state = state.play(pushy(state.moves, rng))
        games.append(views)
    return games


def choices(
    sandbox: Sandbox,
    program: Program,
    folder: Path,
    settings: Settings,
    games: Sequence[Sequence[View]],
) -> list[int]:
    """The index of its move in each position. Every bot gets the same seeds."""
    chosen, seconds = [[NO_CHOICE] * len(views) for views in games], 0.0
    with (
        suppress(CannotStart, Fault),
        closing(start_bot(sandbox, program, folder, settings.rules, settings.limits)) as bot,
    ):
        for game, views in enumerate(games):
            for index, view in enumerate(views):
                if seconds > _SECONDS:
                    break
                [(move, microseconds, _, _)] = bot.ask([Question(game + 1, game, CHOOSE, view)])
                seconds += microseconds / 1e6
                if not (isinstance(move, int) or move in view.moves):
                    break
                chosen[game][index] = move if isinstance(move, int) else view.moves.index(move)
            bot.release(game + 1)
    return [move for moves in chosen for move in moves]


class MoveIndex:
    def __init__(self, bots: Mapping[int, list[int]], supplied: Mapping[str, list[int]]) -> None:
        self._rows = {version: row for row, version in enumerate(bots)}
        self._supplied = list(supplied)
        self._chosen = chosen = np.array([*bots.values(), *supplied.values()])
        answered = chosen != NO_CHOICE
        self._both = answered.astype(int) @ answered.T
        same = np.array([((chosen == row) & answered).sum(axis=1) for row in chosen])
        self._same = np.where(self._both >= _LEAST_POSITIONS, same / self._both.clip(1), np.nan)

    def agreement(self, a: int, b: int) -> Agreement | None:
        """None if either answered too little."""
        pair, bots = [self._rows[a], self._rows[b]], len(self._rows)
        field = np.delete(self._same[pair], pair, axis=1)
        if np.isnan(self._same[*pair]) or np.isnan(field).all():
            return None
        first, second = self._chosen[pair]
        alike = self._chosen == first
        is_rare = (3 * (alike[:bots].sum(axis=0) - 2) <= bots - 2) & ~alike[bots:].any(axis=0)
        rare = (first == second) & (first != NO_CHOICE) & is_rare
        same, usual = float(self._same[*pair]), float(np.nanmedian(field))
        return Agreement(int(self._both[*pair]), same, usual, int(rare.sum()))

    def plays_like(self, bot: int) -> str | None:
        """The starter or example whose moves it makes."""
        shares = self._same[self._rows[bot], len(self._rows) :]
        return next(
            (n for n, s in zip(self._supplied, shares, strict=True) if s >= _SAME_BOT), None
        )
