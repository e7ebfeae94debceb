"""A game in this process, for unit tests, debuggers and training."""

import random
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from conquian._engine import bits, game
from conquian._native.values import view_of
from conquian._seeding import generators_restored
from conquian.bot import DEFAULT_MOVE_TIME, Bot, Player
from conquian.cards import Card, read_pack
from conquian.errors import ConquianError
from conquian.rules import Rules
from conquian.state import State


class Game(NamedTuple):
    """A finished game."""

    winner: int | None
    """The seat that won, or None for a draw."""
    totals: tuple[int, ...]
    """Each seat's points over all the rounds."""
    rounds: tuple[State, ...]
    """Each round as it ended. `rounds[0].view(0).history` lists the first round's moves."""

    def __repr__(self) -> str:
        rounds = "1 round" if len(self.rounds) == 1 else f"{len(self.rounds)} rounds"
        return f"<Game, {self._ending()}: totals {self.totals} after {rounds}>"

    def _repr_html_(self) -> str:
        from conquian._display import game_html

        return game_html(f"Game, {self._ending()}", self.rounds[-1])

    def _ending(self) -> str:
        return "drawn" if self.winner is None else f"won by seat {self.winner}"


def play(
    *bots: type[Bot] | Bot,
    rules: Rules | None = None,
    seed: int | str | None = None,
    packs: Iterable[Iterable[Card] | str] | None = None,
    seeds: Sequence[int] | None = None,
    move_time: float = DEFAULT_MOVE_TIME,
) -> Game:
    """Play one game between `bots`, given by seat: `play(MyBot, Greedy, seed=1)`.

    The rules are `classic` unless given. The same `seed` gives the same cards and the same random
    numbers; `packs` (one a round) and `seeds` (one a seat) set either exactly.

    There is no sandbox and no forfeit: a bot's exception reaches you, an illegal move raises
    `IllegalMove`, and `move_time` only feeds `Bot.time_left`.
    """
    rules = rules or Rules.classic()
    for bot in bots:
        if not (isinstance(bot, Bot) or (isinstance(bot, type) and issubclass(bot, Bot))):
            raise ConquianError(f"{bot!r} is not a Bot. Write play(MyBot, Other, rules=...).")
    if len(bots) != rules.players or (seeds is not None and len(seeds) != rules.players):
        raise ConquianError(f"{rules} needs {rules.players} bots, and as many seeds if any.")
    rng = random.Random(seed)
    drawn_seeds = [rng.getrandbits(48) for _ in bots]
    players = [Player(*pair) for pair in zip(bots, seeds or drawn_seeds, strict=True)]
    playing = game.Game(rules, _shuffled(rng) if packs is None else map(read_pack, packs))
    with generators_restored():
        for seat, topic in playing.turns():
            deadline = time.process_time() + move_time
            if topic is game.CHOOSE:
                view = view_of(playing.round, seat)
                move = players[seat].choose(view, deadline)
                view.check(move)
                playing.round.play(move._code)
            elif topic is game.ROUND_OVER:
                players[seat].round_over(view_of(playing.round, seat), deadline)
            elif result := playing.round.result():
                players[seat].game_over(result, deadline)
    assert result is not None
    return Game(result.winner, result.totals, tuple(State(round) for _, round in playing.rounds))


def _shuffled(rng: random.Random) -> Iterator[list[int]]:
    while True:
        yield rng.sample(bits.CARDS, 40)
