"""A game as the frames of a replay. The SDK works them out, and the page only draws them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from conquian import Card, Cards, Rules
from conquian.cards import CARD_OF
from conquian_arena.records.games import Game
from conquian_arena.referee.replay import steps
from conquian_arena.web import narration

Frame = dict[str, Any]

_NAMES = {card: str(card) for card in CARD_OF.values()}


def frames(game: Game) -> list[Frame]:
    """The position after each deal and after each move. Cards are text, such as "5h 6h 7h"."""
    found: list[Frame] = []
    seats = range(game.rules.players)
    last = None
    for step in steps(game):
        state = step.state
        views = [state.view(seat) for seat in seats]
        view, outcome = views[state.seat], state.outcome
        if step.number and last:
            move, before = last
            played = {
                "mover": before.turn,
                "played": str(move),
                "choices": len(before.moves),
                "said": narration.moved(move, before, views[before.turn]),
            }
        else:
            played = {"mover": None, "played": None, "choices": 0, "said": narration.dealt(view)}
        scores = list(view.scores)
        if outcome:
            scores = [sum(pair) for pair in zip(scores, outcome.points, strict=True)]
        found.append(
            {
                "round": step.round + 1,
                "move": step.number,
                **played,
                "prompt": narration.prompt(view),
                "turn": None if outcome else state.seat,
                "phase": state.phase,
                "hands": [_text(hand) for hand in state.hands],
                "melds": [_melds(game.rules, table) for table in state.tables],
                "unseen": [_text(view.unseen) for view in views],
                "offer": state.offer and str(state.offer),
                "drawn": view.drawn and str(view.drawn),
                "stock": _in_order(state.stock),
                "pile": _in_order(view.pile),
                "scores": scores,
                "outcome": outcome and outcome._asdict(),
            }
        )
        last = (step.move, view) if step.move else None
    return found


def changes(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Each frame without the fields that it shares with the one before, which halves a page."""
    before: Frame = {}
    for frame in frames:
        yield {key: value for key, value in frame.items() if before.get(key, ...) != value}
        before = frame


def _in_order(cards: Iterable[Card]) -> str:
    return " ".join(map(_NAMES.__getitem__, cards))


@lru_cache(maxsize=256)
def _text(cards: Cards) -> str:
    return str(cards)


@lru_cache(maxsize=256)
def _melds(rules: Rules, table: Cards) -> tuple[str, ...]:
    return tuple(_in_order(_as_it_lies(meld)) for meld in rules.melds(table) or ())


def _as_it_lies(meld: Cards) -> list[Card]:
    """A high ace goes after its king."""
    first, second, *rest = meld
    high_ace = first.rank == "A" and second.rank not in "A2"
    return [second, *rest, first] if high_ace else [first, second, *rest]
