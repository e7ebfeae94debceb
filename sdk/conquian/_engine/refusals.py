"""Explains why a move is not legal, naming only cards that the mover can see."""

from conquian._engine import bits
from conquian._engine.codes import DRAW, FORCE, PASS, discard_of
from conquian._engine.melds import meldable, splits
from conquian._engine.notation import move_text, text
from conquian._engine.sight import Sight
from conquian.outcome import Phase
from conquian.rules import Rules, rule_set


def refusal(rules: Rules, sight: Sight, move: int) -> str:
    """The message for a move that is not among the legal ones."""
    return f'"{move_text(move)}" is not legal. {broken_rule(rules, sight, move)}'


def broken_rule(rules: Rules, sight: Sight, move: int) -> str:
    """The sentence of that message that says why."""
    if sight.phase is Phase.OVER:
        reason = "The round is over."
    elif sight.turn != sight.seat:
        reason = f"It is seat {sight.turn}'s turn."
    else:
        reason = (
            (_rummy(sight, move) if rule_set(rules).draws else _classic(sight, move))
            or _cards(sight, move)
            or unmelded(rules, sight.tables[sight.seat] | move & bits.PACK)
            or f"To take {text(sight.offer)}, meld it with two cards from your hand. With "
            f"pickup {rules.pickup} it cannot just extend a meld on your table."
        )
    return reason


def _classic(sight: Sight, move: int) -> str | None:
    card = text(sight.offer)
    if move == DRAW:
        return f"Nobody draws in classic: take {card} or pass."
    if sight.phase is Phase.DECLINED:
        return f"You cannot take {card} now: force it or pass."
    if sight.phase is Phase.FORCED and move in (PASS, FORCE):
        return f"{card} was forced on you, so you must meld it."
    if move == FORCE:
        if sight.phase is Phase.TURNED:
            return f"You turned {card}, so take it or pass. Your opponent has yet to decline it."
        if sight.phase is Phase.DISCARDED:
            return f"{card} is a discard, and cannot be forced back on its discarder."
        table = text(sight.tables[1 - sight.seat]) or "empty"
        return f"{card} does not fit your opponent's table ({table}) without a hand card."
    if not move & sight.offer:
        return f"Nobody melds or discards without taking the card on offer: meld {card} or pass."
    return None


def _rummy(sight: Sight, move: int) -> str | None:
    if sight.phase is Phase.DRAWN:
        if move in (PASS, FORCE, DRAW):
            return "You have drawn, so meld what you wish and discard."
        return None
    choices = f"draw, or take {text(sight.offer)} and meld it" if sight.offer else "draw"
    if move in (PASS, FORCE):
        return f"There is no passing or forcing in rummy: {choices}."
    if not move & sight.offer:
        return f"Before you meld or discard you must {choices}."
    return None


def _cards(sight: Sight, move: int) -> str | None:
    meld, discard = move & bits.PACK, discard_of(move)
    hand = f"your hand ({text(sight.hand) or 'empty'})"
    if down := meld & sight.tables[sight.seat]:
        return f"Your table already holds {text(down)}: list only the cards that you add."
    if absent := meld & ~(sight.hand | sight.offer):
        return f"You cannot meld {text(absent)}: it is not in {hand} or on offer."
    if discard & meld:
        return f"{text(discard)} cannot be both melded and discarded."
    if discard & ~sight.hand:
        return f"You cannot discard {text(discard)}: it is not in {hand}."
    if not discard and (left := sight.hand & ~meld):
        return f"You still hold {text(left)}, so you must discard."
    return None


def unmelded(rules: Rules, table: int) -> str | None:
    """Why `table` does not split into melds, or None if it does."""
    high = rule_set(rules).high_ace
    if splits(table, high):
        return None
    stray = table & ~meldable(table, high)
    if not stray:
        return f"{text(table)} does not split into separate melds: no card can serve in two."
    cards = bits.each(stray)
    suit = next((lane for s in range(4) if stray & (lane := bits.LANE << 16 * s) == stray), 0)
    if suit and len(cards) >= 3:
        if stray & bits.ACES and stray & bits.ACES << 9:
            rule = "a run cannot go round the corner" if high else "the ace is low"
            return f"{text(stray)} is not a run: {rule}."
        if gaps := (cards[-1] - cards[0]) & ~table:
            verb = "is" if gaps.bit_count() == 1 else "are"
            return f"{text(stray)} is not a run: {text(gaps)} {verb} missing."
    return (
        f"{text(stray)} would lie in no meld. A set is three or four cards of one rank, "
        "and a run is three or more neighbours in one suit."
    )
