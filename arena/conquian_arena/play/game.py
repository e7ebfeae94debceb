"""A person against a bot. The league's referee runs the game, with the person in one seat."""

import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from hashlib import sha256
from itertools import islice
from threading import Event
from typing import Protocol

from conquian import Cards, Move, Rules, State, View
from conquian._arena import CHOOSE, ROUND_OVER
from conquian._arena.display import known_hands, running_scores
from conquian_arena.errors import UsageError
from conquian_arena.play.opponents import Opponent
from conquian_arena.records.games import GameRecord
from conquian_arena.referee import dealing
from conquian_arena.referee.block import BlockReferee, Seating
from conquian_arena.referee.seat import Answer, Question, Seat
from conquian_arena.reports.frames import PERSON, Frame

_BY_INDEX = {card.index: card for card in Cards.ALL}


class Person(Protocol):
    """Like a bot, a person is given views and nothing else."""

    def choose(self, view: View) -> Move: ...

    def round_over(self, view: View) -> None:
        """Called only if another round follows."""


class PersonSeat(Seat):
    """A person has no clock."""

    def __init__(self, person: Person) -> None:
        super().__init__(frozenset({CHOOSE, ROUND_OVER}))
        self._person = person

    def _answer(self, questions: Sequence[Question]) -> Sequence[Answer]:
        view = questions[0].view
        if questions[0].topic is CHOOSE:
            return [Answer(self._person.choose(view))]
        if max(running_scores(view)) < view.rules.target and view.round < view.rules.max_rounds:
            self._person.round_over(view)
        return [Answer()]

    def close(self) -> None:
        pass

    def _forget(self, game: int) -> None:
        pass


class HumanGame:
    """The person has `seat`, and a bot all the others. Whoever knows `seed` knows the cards."""

    def __init__(self, rules: Rules, seat: int, seed: str | None = None) -> None:
        if not 0 <= seat < rules.players:
            last = rules.players - 1
            raise UsageError(f"There is no seat {seat}. In {rules} they are 0 to {last}.")
        self.rules = rules
        self.seat = seat
        self.seed = secrets.token_hex(8) if seed is None else seed
        # The seed alone decides the cards, so a deal can be tried from another seat or bot.
        secret = sha256(b"play " + os.fsencode(self.seed)).digest()
        [self._deal] = dealing.deals(secret, [("", 1)] * rules.players, 0, [0])

    def names(self, bot: str) -> tuple[str, ...]:
        return tuple(PERSON if seat == self.seat else bot for seat in range(self.rules.players))

    def play(
        self,
        person: Person,
        opponent: Opponent,
        ready: Callable[[], None] = lambda: None,
        stop: Event | None = None,
    ) -> GameRecord:
        """Play the game. `ready` is called once the bot has started."""
        rules, bot = self.rules, opponent.bot
        bots = [replace(bot, name=name) for name in self.names(bot.name)]
        with ExitStack() as started:

            def open_seat(seat: int) -> Seat:
                if seat == self.seat:
                    return PersonSeat(person)
                return started.enter_context(closing(opponent.seat(rules, stop)))

            block = Seating([self._deal], dealing.Ids(rules, bots), range(rules.players))
            referee = BlockReferee(rules, [block], open_seat)
            ready()
            packed = next(game for games in referee.play() for _, game in games)
        details = packed.details(opponent.sandbox, opponent.limits)
        times = tuple(() if seat == self.seat else t for seat, t in enumerate(details.times))
        return packed.unpack(rules, bots, details._replace(times=times))

    def round_so_far(self, view: View, answer: Move | None = None) -> list[Frame]:
        """Each position up to `view`, and the one after `answer`, as the person saw it."""
        pack = next(islice(dealing.packs(self._deal.key), view.round - 1, None))
        cards = map(_BY_INDEX.__getitem__, pack)
        state = State.deal(self.rules, cards, view.leader, view.round, view.scores)
        moves = [move for move in (*(event.move for event in view.history), answer) if move]
        frames = []
        for number, move in enumerate([*moves, None]):
            seen = state.view(self.seat)
            hands, choices = known_hands(seen), len(seen.moves) or None
            frames.append(Frame(number, seen, hands, seen.stock, (), move, choices, None, ()))
            state = state.play(move) if move else state
        return frames
