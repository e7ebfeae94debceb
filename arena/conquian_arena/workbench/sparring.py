"""The games of `conquian check`: one bot under the real referee, the other seats played here."""

from collections.abc import Callable, Sequence
from itertools import chain
from random import Random

from conquian import Move, State, View
from conquian.cards import CARD_OF
from conquian.engine import game as engine
from conquian.engine.game import CHOOSE, Topic
from conquian.moves import move_of
from conquian.v1 import arena_pb2 as pb
from conquian_arena.records import packing
from conquian_arena.records.bots import Entrant, Program
from conquian_arena.records.games import Details, Game, Log, Round
from conquian_arena.records.work import Block
from conquian_arena.referee.dealing import Ids, packs, tickets
from conquian_arena.referee.game import LiveGame

Style = Callable[[Sequence[Move], Random], Move]

_PASSES = 0.3
_CHOICES_ONLY = frozenset({CHOOSE})
_ANYONE = Entrant(0, "", 0, Program(""))


def pushy(moves: Sequence[Move], rng: Random) -> Move:
    """Forces or melds the most, so that hands empty; and now and then passes, to be forced."""
    if Move.FORCE in moves:
        return Move.FORCE
    if Move.PASS in moves and rng.random() < _PASSES:
        return Move.PASS
    most = max(len(move.meld) for move in moves)
    return rng.choice([move for move in moves if len(move.meld) == most])


def hoarding(moves: Sequence[Move], rng: Random) -> Move:
    """Never melds by choice, so that the stock runs out."""
    return rng.choice([move for move in moves if not move.meld] or moves)


class Bout(LiveGame):
    """The same arguments give the same cards, seeds and opponents."""

    def __init__(
        self, block: Block, seat: int, deal: int, style: Style, pack: Sequence[int] = ()
    ) -> None:
        """`pack`, if given, replaces the first round's."""
        # No names go into the cards, so that every bot meets the same ones.
        (ticket,) = tickets(b"check %d" % seat, [_ANYONE] * len(block.seats), 0, [deal])
        super().__init__(block, ticket)
        if pack:
            self._game = engine.Game(block.rules, chain([pack], packs(ticket.key)))
            self._turns = self._game.turns()
        self.deal = deal
        self.questions = 0  # how many the bot's seat has met
        self.choices: list[Move] = []  # the bot's own
        self._bot_seat = seat
        self._style = style
        self._rng = Random(ticket.key)

    @property
    def view(self) -> View:
        return self._state().view(self._bot_seat)

    def next_question(self, topics: frozenset[Topic]) -> bool:
        """Play the other seats until the bot is to be asked one of `topics`, or the game ends."""
        seats = range(self._block.rules.players)
        wanted = [topics if seat == self._bot_seat else _CHOICES_ONLY for seat in seats]
        while self.advance(wanted):
            if self.seat == self._bot_seat:
                self.questions += 1
                return True
            self.stand_in()
        return False

    def stand_in(self) -> None:
        """Make the choice in hand, for whichever seat has it."""
        if self.topic is CHOOSE:
            moves = self._state().moves
            self.answer(pb.Answer(index=moves.index(self._style(moves, self._rng))), 0)

    def hear(self, answer: pb.Answer, microseconds: int) -> None:
        """Take the bot's answer. Raises Fault, as `answer` does."""
        history = self._game.round.history
        before = len(history)
        self.answer(answer, microseconds)
        if len(history) > before:
            self.choices.append(move_of(history[before][1]))

    @property
    def forfeited(self) -> bool:
        return self._forfeit is not None

    def as_game(self, sandbox: str) -> Game:
        """The record of a game that has ended, for `replay` and `debug`."""
        rules, entrants = self._block.rules, self._block.seats
        played = self.record(Ids(rules, entrants))
        rounds = [
            Round(tuple(CARD_OF[card] for card in pack), tuple(map(move_of, moves)), points)
            for pack, points, moves in packing.unpack_rounds(played.rounds, rules.players)
        ]
        times = packing.unpack_times(played.times, rules.players)
        details = Details(
            sandbox,
            tuple(tuple(time / 1e6 for time in of_seat) for of_seat in times),
            tuple(packing.unpack_seeds(played.seeds)),
            tuple(played.logs.get(seat, Log()) for seat in range(rules.players)),
        )
        return Game(
            id=played.id.hex(),
            deal=played.deal_id.hex(),
            rules=rules,
            bots=tuple(
                entrant.name if seat == self._bot_seat else "opponent"
                for seat, entrant in enumerate(entrants)
            ),
            versions=(1,) * rules.players,
            rounds=tuple(rounds),
            winner=played.verdict.winner,
            forfeit=played.forfeit,
            details=details,
        )

    def _state(self) -> State:
        return State(self._game.round.copy())
