"""The games of `conquian check`: one bot under the real referee, the other seats played here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from random import Random

from conquian import Card, Move, Rules
from conquian._arena import CHOOSE, Topic
from conquian_arena.records.bots import BotVersion, Limits
from conquian_arena.records.games import GameRecord
from conquian_arena.referee import dealing
from conquian_arena.referee.game import LiveGame
from conquian_arena.referee.seat import Answer

Style = Callable[[Sequence[Move], Random], Move]

_PASSES = 0.3
_CHOICES_ONLY = frozenset({CHOOSE})


def pushy(moves: Sequence[Move], rng: Random) -> Move:
    """Forces or melds the most, so that hands empty; and now and then passes, to be forced."""
    if Move.FORCE in moves:
        return Move.FORCE
    if Move.PASS in moves and rng.random() < _PASSES:
        return Move.PASS
    sizes = [len(move.meld) for move in moves]
    most = max(sizes)
    return rng.choice([move for move, size in zip(moves, sizes, strict=True) if size == most])


def hoarding(moves: Sequence[Move], rng: Random) -> Move:
    """Never melds by choice, so that the stock runs out."""
    return rng.choice([move for move in moves if not move.meld] or moves)


class CheckGame(LiveGame):
    """The same arguments give the same cards, seeds and opponents."""

    def __init__(
        self, rules: Rules, seat: int, number: int, style: Style, pack: Sequence[Card] = ()
    ) -> None:
        """`number` picks the deal. `pack`, if given, replaces the first round's."""
        # No names go into the cards, so that every bot meets the same ones.
        [deal] = dealing.deals(b"check %d" % seat, [("", 0)] * rules.players, 0, [number])
        first = [[card.index for card in pack]] if pack else []
        super().__init__(rules, deal, chain(first, dealing.packs(deal.key)))
        self.number = number
        self.questions = 0  # how many the bot's seat has met
        self.choices: list[Move] = []  # the bot's own
        self._rules = rules
        self._bot_seat = seat
        self._style = style
        self._rng = Random(deal.key)

    def next_question(self, topics: frozenset[Topic]) -> bool:
        """Play the other seats until the bot is to be asked one of `topics`, or the game ends."""
        seats = range(self._rules.players)
        wanted = [topics if seat == self._bot_seat else _CHOICES_ONLY for seat in seats]
        while self.advance(wanted):
            if self.seat == self._bot_seat:
                self.questions += 1
                return True
            self.choose_by_style()
        return False

    def choose_by_style(self) -> None:
        """Make the choice in hand, for whichever seat has it."""
        if self.topic is CHOOSE:
            super().judge(Answer(self._style(self.question.view.moves, self._rng)))

    def judge(self, answer: Answer) -> None:
        moves = self.question.view.moves
        super().judge(answer)
        if (move := answer.move) is not None and not self.forfeit:
            self.choices.append(moves[move] if isinstance(move, int) else move)

    def _would_take_a_win(self) -> bool:
        return False  # a fault after the last card is still one to report

    def as_record(self, bot: BotVersion, sandbox: str, limits: Limits) -> GameRecord:
        """The record of a game that has ended, for `replay` and `debug`."""
        rules = self._rules
        packed = self.record(dealing.Ids(rules, [bot] * rules.players))
        bots = [replace(bot, name="opponent")] * rules.players
        bots[self._bot_seat] = bot
        return packed.unpack(rules, bots, packed.details(sandbox, limits))
