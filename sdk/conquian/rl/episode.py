"""One game, played an action at a time. Both environments are thin layers over it."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from itertools import chain
from random import Random
from typing import Any, SupportsIndex

from conquian._engine.bits import CARDS
from conquian._engine.game import CHOOSE, ROUND_OVER, Game
from conquian._native.values import view_of
from conquian._seeding import generators_restored
from conquian.bot import DEFAULT_MOVE_TIME, Bot, Player
from conquian.cards import cards_of
from conquian.outcome import Result
from conquian.rl.actions import Spelling
from conquian.rules import Rules
from conquian.state import State


def reward_for(seat: int, winner: int | None, players: int) -> float:
    """The winner gets 1, and the others share -1."""
    if winner is None:
        return 0.0
    return 1.0 if seat == winner else -1 / (players - 1)


def _packs(rng: Random) -> Iterator[list[int]]:
    while True:
        yield rng.sample(CARDS, 40)


class Episode:
    """`bots` play their own seats. The game waits wherever another seat has a choice."""

    def __init__(self, rules: Rules, rng: Random, bots: Mapping[int, type[Bot] | Bot]) -> None:
        self.result: Result | None = None
        self._players = {seat: Player(bot, rng.getrandbits(48)) for seat, bot in bots.items()}
        self._rng = rng
        self._game = Game(rules, _packs(rng))
        self._play_on()

    def __getstate__(self) -> tuple[State, dict[str, Any]]:
        """A game cannot be pickled, since it draws on a generator. Its position stands in."""
        rest = {name: value for name, value in vars(self).items() if name != "_game"}
        return State(self._game.round.copy()), rest

    def __setstate__(self, stored: tuple[State, dict[str, Any]]) -> None:
        position, rest = stored
        vars(self).update(rest)
        # A new game deals at once. That round is replaced, so its pack must not use up `_rng`.
        self._game = Game(position.rules, chain([list(CARDS)], _packs(self._rng)))
        self._game.round = position._round.copy()

    @classmethod
    def start(cls, rules: Rules, rng: Random, bots: Mapping[int, type[Bot] | Bot]) -> "Episode":
        """An episode needs a step, so a game that ends before any is dealt again."""
        while (episode := cls(rules, rng, bots)).result is not None:
            pass
        return episode

    @property
    def seat(self) -> int:
        return self._game.round.seat

    def act(self, action: SupportsIndex) -> None:
        if move := self._spelling.add(action):
            self._game.round.play(move._code)
            self._play_on()

    def spelling(self, seat: int) -> Spelling:
        """Only the seat to move sees the actions so far, since a move is shown when it is whole."""
        if self.result is None and seat == self.seat:
            return self._spelling
        return Spelling(view_of(self._game.round, seat))

    def reward(self, seat: int) -> float:
        winner = self.result.winner if self.result else None
        return reward_for(seat, winner, self._game.round.players)

    def render(self, mode: str | None) -> str | None:
        if mode == "human":
            print(self._text())
        return self._text() if mode == "ansi" else None

    def _play_on(self) -> None:
        with ExitStack() as afterwards:
            saved = False
            for seat, topic in self._game.turns():
                round, player = self._game.round, self._players.get(seat)
                if player is None:
                    if topic is CHOOSE:
                        self._spelling = Spelling(view_of(round, seat))
                        return
                    continue
                if not saved:  # calling a bot seeds the generators that the trainer draws from
                    afterwards.enter_context(generators_restored())
                    saved = True
                view, deadline = view_of(round, seat), time.process_time() + DEFAULT_MOVE_TIME
                if topic is CHOOSE:
                    move = player.choose(view, deadline)
                    view.check(move)
                    round.play(move._code)
                elif topic is ROUND_OVER:
                    player.round_over(view, deadline)
                elif result := round.result():
                    player.game_over(result, deadline)
        self.result = self._game.round.result()

    def _text(self) -> str:
        round = self._game.round
        state = State(round.copy())
        if self.result is None:
            doing = f"seat {state.seat} to move ({state.phase})"
            if self._spelling.melded:
                doing += f", melding {cards_of(self._spelling.melded)}"
        else:
            doing = "drawn" if self.result.winner is None else f"won by seat {self.result.winner}"
        lines = [f"{state.rules}, round {round.number}: {doing}"]
        for seat, points in enumerate(round.totals()):
            melds = " | ".join(map(str, state.rules.melds(state.tables[seat]) or ()))
            hand = state.hands[seat]
            lines.append(f"seat {seat}  points {points}  hand {hand or '-'}  table {melds or '-'}")
        return "\n".join([*lines, f"offer {state.offer or '-'}  stock {len(state.stock)}"])
