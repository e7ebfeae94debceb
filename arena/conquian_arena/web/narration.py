"""A game in words. "{1}" stands for the bot in seat 1, and "[7h]" for a card.

The page fills those in, so a name never becomes markup, and a card that is hidden stays hidden.
"""

from collections.abc import Iterable

from conquian import Card, Move, View
from conquian.outcome import Phase
from conquian_arena.records.games import Game

_PROMPTS = {
    Phase.TURNED: "{mover} turns up {offer}.",
    Phase.PASSED: "{offer} goes to {mover}.",
    Phase.DISCARDED: "{offer} is offered to {mover}.",
    Phase.DECLINED: "{offer} fits that table, so {mover} may force it.",
    Phase.FORCED: "{mover} must take it.",
    Phase.START: "{mover} to play.",
    Phase.DRAWN: "{mover} must discard, and may meld first.",
}


def dealt(view: View) -> str:
    lead = f"{_who(view.leader)} leads"
    if view.rules.max_rounds == 1:
        return f"The cards are dealt, and {lead}."
    return f"Round {view.round} is dealt, and {lead}."


def moved(move: Move, before: View, after: View) -> str:
    """`after` is the mover's own view, which knows the card that it drew."""
    who, offer = _who(before.turn), before.offer
    if move is Move.PASS:
        verb = "does not force" if before.phase is Phase.DECLINED else "passes"
        return f"{who} {verb} {_cards([offer])}."
    if move is Move.FORCE:
        return f"{who} forces {_cards([offer])} on {_who(after.turn)}."
    if move is Move.DRAW:
        return f"{who} draws {_cards([after.drawn])}."
    acts = []
    if offer is not None:
        acts.append(f"takes {_cards([offer])}")
    if laid := [card for card in move.meld if card != offer]:
        acts.append(f"melds {_cards(laid)}")
    if move.discard is not None:
        acts.append(f"discards {_cards([move.discard])}")
    *first, last = acts
    turnover = " The pile becomes the stock." * (after.turnovers_left < before.turnovers_left)
    return f"{who} {', '.join(first)}{' and ' * bool(first)}{last}.{turnover}"


def prompt(view: View) -> str:
    """What the seat to move is facing, or how the round ended."""
    if view.outcome is None:
        return _PROMPTS[view.phase].format(mover=_who(view.turn), offer=_cards([view.offer]))
    winner, points = view.outcome
    if view.rules.name == "classic":
        return "The stock has run out." if winner is None else f"{_who(winner)} has eleven down."
    if winner is None:
        return "The round is blocked with a tie for the lowest count, so nobody scores."
    if view.hand_sizes[winner]:
        return f"The round is blocked. {_who(winner)} counts lowest, and scores {points[winner]}."
    return f"{_who(winner)} goes out, and scores {points[winner]}."


def ending(game: Game) -> str:
    won = "" if game.winner is None else f"{_who(game.winner)} wins"
    if game.forfeit:
        return f"{_who(game.forfeit.seat)} forfeits" + (f", and {won}" if won else "")
    return won or "The game is drawn"


def notation(move: Move) -> str:
    """A move as bots write it."""
    words = [f"meld {_cards(move.meld)}"] if move.meld else []
    if move.discard is not None:
        words.append(f"discard {_cards([move.discard])}")
    return ", ".join(words) or str(move)


def _who(seat: int) -> str:
    return f"{{{seat}}}"


def _cards(cards: Iterable[Card | None]) -> str:
    return " ".join([f"[{card}]" for card in cards])
