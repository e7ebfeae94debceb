"""One round with every card in sight."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Literal

from conquian import _search
from conquian._engine.bits import each
from conquian._engine.chance import AuthorsChance
from conquian._engine.game import ROUNDS
from conquian._engine.playouts import play_out
from conquian._engine.round import Round
from conquian._engine.sampling import Sampler
from conquian._native.values import moves_of, view_of
from conquian.cards import CARD_OF, Card, Cards, cards_of, read_pack
from conquian.errors import ConquianError
from conquian.moves import Move
from conquian.outcome import Outcome, Phase, Result
from conquian.rules import Rules
from conquian.view import View


class State:
    """One round at one moment, hidden cards included. It never changes: `play` gives the next.

    A bot gets one from `view.sample(rng)`, to try moves with the code that referees it.
    """

    __slots__ = ("_codes", "_moves", "_round")

    def __init__(self, round: Round) -> None:
        """States come from `State.deal` and from `View.sample`."""
        self._round = round
        self._codes: tuple[int, ...] | None = None
        self._moves: tuple[Move, ...] | None = None

    @classmethod
    def deal(
        cls,
        rules: Rules,
        pack: Iterable[Card] | str,
        leader: int = 0,
        round: int = 1,
        scores: Sequence[int] | None = None,
    ) -> State:
        """Deal a round from the 40 cards of `pack`, top card first."""
        totals = (0,) * rules.players if scores is None else tuple(scores)
        _check_seat(rules, leader)
        if len(totals) != rules.players or min(totals) < 0:
            raise ConquianError(f"scores needs {rules.players} totals, none of them negative.")
        if not 1 <= round <= rules.max_rounds:
            raise ConquianError(f"Rounds count from 1 to {rules.max_rounds}, not {round}.")
        return cls(ROUNDS[rules.name](rules, leader, round, totals).deal(read_pack(pack)))

    @property
    def rules(self) -> Rules:
        """The game that is being played."""
        return self._round.rules

    @property
    def seat(self) -> int:
        """The seat to move; once the round is over, the last that moved."""
        return self._round.seat

    @property
    def phase(self) -> Phase:
        """What the seat to move is deciding."""
        return self._round.phase

    @property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves. Empty once the round is over."""
        if self._moves is None:
            self._moves = moves_of(self._legal())
        return self._moves

    @property
    def hands(self) -> tuple[Cards, ...]:
        """Everyone's hand, by seat."""
        return tuple(map(cards_of, self._round.hands[: self._round.players]))

    @property
    def tables(self) -> tuple[Cards, ...]:
        """Everyone's face-up cards, by seat."""
        return tuple(map(cards_of, self._round.tables[: self._round.players]))

    @property
    def offer(self) -> Card | None:
        """The card on offer, or None if nothing is."""
        return CARD_OF.get(self._round.offer)

    @property
    def stock(self) -> tuple[Card, ...]:
        """The stock, top card first."""
        return tuple(map(CARD_OF.__getitem__, reversed(self._round.stock)))

    @property
    def outcome(self) -> Outcome | None:
        """How the round ended, or None while it goes on."""
        return self._round.outcome()

    @property
    def result(self) -> Result | None:
        """How the whole game ended, if this round has ended it."""
        return self._round.result()

    def view(self, seat: int) -> View:
        """What `seat` knows."""
        _check_seat(self.rules, seat)
        return view_of(self._round, seat)

    def play(self, move: Move) -> State:
        """The state after `move`. Raises `IllegalMove`, which names the rule, if it is refused."""
        self._check(move)
        round = self._round.copy()
        round.play(move._code)
        return State(round)

    def playout(
        self,
        rng: Random,
        policy: Literal["random", "counter"] | Callable[[State], Move] | None = None,
    ) -> Outcome:
        """Play the round to its end, quickly, and say how it ended.

        Every seat picks at random, or counts outs if `policy` is `"counter"`. A function of your
        own is far slower than those two. It is asked only where there is a choice.
        """
        round = self._round.copy()
        if callable(policy):
            while round.next_choice():
                state = State(round.copy())
                move = policy(state)
                state._check(move)
                round.play(move._code)
        else:
            _search.check_rng(rng)
            play_out(round, AuthorsChance(rng), policy is not None and _search.counts_outs(policy))
        outcome = round.outcome()
        assert outcome is not None
        return outcome

    def next_round(self, pack: Iterable[Card] | str) -> State:
        """Deal the round that follows this finished one, with its leader and totals."""
        if self.outcome is None or self.result is not None:
            why = "this one is not over" if self.outcome is None else "the game is over"
            raise ConquianError(f"There is no next round: {why}.")
        return State(self._round.following(read_pack(pack)))

    def _legal(self) -> tuple[int, ...]:
        if self._codes is None:
            self._codes = self._round.moves()
        return self._codes

    def _check(self, move: Move) -> None:
        if not isinstance(move, Move) or move._code not in self._legal():
            self.view(self.seat).check(move)

    def _value(self) -> tuple[object, ...]:
        return self.view(self.seat), tuple(self._round.hands), tuple(self._round.stock)

    def __eq__(self, other: object) -> bool:
        return self._value() == other._value() if isinstance(other, State) else NotImplemented

    def __hash__(self) -> int:
        return self._round.hashed()

    def __deepcopy__(self, memo: object) -> State:
        return self

    def __reduce__(self) -> tuple[object, ...]:
        return state_from_stored, self._value()

    def __repr__(self) -> str:
        hands, tables = (
            " | ".join(str(cards) or "-" for cards in by_seat)
            for by_seat in (self.hands, self.tables)
        )
        return (
            f"<State, seat {self.seat} {self.phase}: hands {hands}; "
            f"offer {self.offer or '-'}; tables {tables}; stock {len(self._round.stock)}>"
        )

    def _repr_html_(self) -> str:
        from conquian._display import state_html

        return state_html(self)


def state_from_stored(view: View, hands: Sequence[int], stock: Sequence[int]) -> State:
    """Pickles name this function, so neither its name nor its arguments can change."""
    unseen = view._sight.unseen
    hidden = [card for card in stock if card & unseen]
    hidden += [card for hand in reversed(hands) for card in each(hand & unseen)]
    return State(Sampler(view.rules, view._sight, view._history).dealt(hidden))


def _check_seat(rules: Rules, seat: int) -> None:
    if not 0 <= seat < rules.players:
        raise ConquianError(f"There is no seat {seat}: they run from 0 to {rules.players - 1}.")
