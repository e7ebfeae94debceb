"""A position written down in card notation, for tests."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from conquian._engine.codes import TURN
from conquian._layout import Layout
from conquian._native.values import view_of
from conquian.cards import Card, CardsLike, bit_of, mask_of, read_cards
from conquian.errors import ConquianError
from conquian.moves import Event, Move
from conquian.outcome import Phase
from conquian.rules import Rules, rule_set
from conquian.view import View

T = TypeVar("T")

_EVENT = re.compile(r"(\d) (?:turns (\S+)|([^()]+?)(?: \((\S+)\))?)")


def position(
    hand: CardsLike,
    offer: Card | str | None = None,
    *,
    rules: Rules | None = None,
    phase: Phase | str | None = None,
    table: CardsLike = (),
    tables: Sequence[CardsLike] | None = None,
    drawn: Card | str | None = None,
    pile: Iterable[Card] | str = (),
    stock_size: int | None = None,
    stock: Iterable[Card] | str = (),
    turnovers_left: int | None = None,
    known: Sequence[CardsLike] | None = None,
    seat: int = 0,
    round: int = 1,
    scores: Sequence[int] | None = None,
    leader: int = 0,
    history: Iterable[Event] | str = (),
) -> View:
    """The view of a seat that is to move: `position("5h 6h Ac 2c 4d Jd Qs Ks 3s 7c", "7h")`.

    Each argument sets the `View` attribute of its name. The rules are `classic` unless given, and
    the phase is `turned`; in `rummy` it is `start`, or `drawn` if that card is named. Cards that
    must be face up and are not named, as in the pile when the stock is short, are picked from
    those of least use to the hand.

    `history` is events, or text such as `"0 turns 7h; 0 pass (7h)"`. Without it, the history holds
    only the steps that led to the offer.

    Raises `ConquianError`, which says why, if the position is impossible.
    """
    rules = Rules.classic() if rules is None else rules
    if not isinstance(rules, Rules):
        raise ConquianError(f"rules cannot be {rules!r}. Write Rules.classic() or Rules.rummy().")
    _check_number("seat", seat, 0, rules.players - 1)
    _check_number("leader", leader, 0, rules.players - 1)
    _check_number("round", round, 1, rules.max_rounds)
    if stock_size is not None:
        _check_number("stock_size", stock_size, 0, 40 - rules.players * rules.hand_size - 1)
    if turnovers_left is not None:
        _check_number("turnovers_left", turnovers_left, 0, rules.turnovers)
    totals = (0,) * rules.players if scores is None else tuple(_by_seat("scores", scores, rules))
    for total in totals:
        _check_number("A score", total, 0, rules.target - 1)

    down = _masks("tables", tables, rules)
    if mine := mask_of(table):
        if down[seat] not in (0, mine):
            raise ConquianError(f"table and tables[{seat}] are the same table, and they differ.")
        down[seat] = mine
    layout = Layout(
        rules=rules,
        seat=seat,
        phase=_phase(rules, phase, has_drawn=drawn is not None),
        hand=mask_of(hand),
        offer=0 if offer is None else bit_of(offer),
        drawn=0 if drawn is None else bit_of(drawn),
        tables=down,
        known=_masks("known", known, rules),
        pile=_in_order(pile),
        stock=_in_order(stock),
        stock_size=stock_size,
        turnovers_left=turnovers_left,
        leader=leader,
        history=_steps(history, rules),
    )
    return view_of(layout.round(round, totals), seat)


def _phase(rules: Rules, phase: Phase | str | None, *, has_drawn: bool) -> Phase:
    phases = (*rule_set(rules).phases, Phase.OVER)
    if has_drawn and not rule_set(rules).draws:
        raise ConquianError("Nobody draws in classic. For rummy, add rules=Rules.rummy().")
    if phase is None:
        return Phase.DRAWN if has_drawn else phases[0]
    word = str(phase).strip().lower()
    if word not in phases:
        raise ConquianError(
            f"{rules.name} has no phase {word[:20]!r}. Its phases are {', '.join(phases)}."
        )
    return Phase(word)


def _steps(history: Iterable[Event] | str, rules: Rules) -> list[tuple[int, int, int]]:
    if isinstance(history, str):
        history = [_read_event(text) for text in history.split(";") if text.strip()]
    steps = []
    for event in history:
        if not isinstance(event, Event):
            raise ConquianError(f"history cannot hold {event!r}. Give events, or one text.")
        seat, move, card = event
        _check_number("A seat in the history", seat, 0, rules.players - 1)
        steps.append((seat, move._code if move else TURN, bit_of(card) if card else 0))
    return steps


def _read_event(text: str) -> Event:
    found = _EVENT.fullmatch(" ".join(text.split()))
    if found is None:
        raise ConquianError(
            f"{text.strip()[:60]!r} is not a step of a history. Write the seat, the move and any "
            "card on offer, as in '0 turns 7h; 0 pass (7h)'."
        )
    seat, turned, move, offer = found.groups()
    card = turned or offer
    return Event(int(seat), Move.parse(move) if move else None, Card(card) if card else None)


def _check_number(name: str, value: object, least: int, most: int) -> None:
    if type(value) is not int or not least <= value <= most:
        valid = least if least == most else f"a whole number from {least} to {most}"
        raise ConquianError(f"{name} cannot be {value!r}. Under these rules it is {valid}.")


def _by_seat(name: str, values: Sequence[T], rules: Rules) -> Sequence[T]:
    if not isinstance(values, list | tuple) or len(values) != rules.players:
        raise ConquianError(f"{name} goes by seat: give a list of {rules.players}.")
    return values


def _masks(name: str, cards: Sequence[CardsLike] | None, rules: Rules) -> list[int]:
    if cards is None:
        return [0] * rules.players
    return [mask_of(of_seat) for of_seat in _by_seat(name, cards, rules)]


def _in_order(cards: Iterable[Card] | str) -> list[int]:
    return read_cards(cards if isinstance(cards, str) else " ".join(map(str, cards)))
