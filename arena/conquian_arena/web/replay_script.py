"""A game's frames as the JSON that a replay's page draws. Cards are text, such as "5h 6h 7h"."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from conquian import Card, Cards, Rules
from conquian._arena import rule_set
from conquian._arena.display import as_laid, running_scores
from conquian_arena.coach import Review
from conquian_arena.records.games import GameRecord
from conquian_arena.reports import narration
from conquian_arena.reports.frames import Frame, frames
from conquian_arena.reports.short_names import short_names
from conquian_arena.web import coaching

Fields = dict[str, Any]

_NAMES = {card: str(card) for card in Cards.ALL}


def replay_values(
    game: GameRecord, same_deal: Sequence[GameRecord], review: Review | None, you: int | None = None
) -> dict[str, object]:
    """What a replay shows. It needs no league, since a person's games have replays too."""
    notes = coaching.notes(game, review) if review else []
    script = {
        **table_fields(game.rules, game.bots),
        "winner": game.winner,
        "ending": narration.ending(game, you),
        "verdict": narration.verdict(game, you),
        "you": you,
        "forfeiter": game.forfeit and game.forfeit.seat,
        "frames": list(changes(positions(game, you))),
        "notes": [note._asdict() for note in notes],
    }
    return {
        "game": game,
        "script": script,
        "others": [other for other in same_deal if other.id != game.id],
        "notes": notes,
        "swings": coaching.swings(game, notes),
    }


def table_fields(rules: Rules, bots: Sequence[str]) -> Fields:
    """What the card table needs to know of a game, apart from its frames."""
    short, game = short_names(bots), rule_set(rules)
    return {
        "bots": bots,
        "labels": [short[name] for name in bots],
        "scored": game.scored,
        "goal": game.cards_to_win or (rules.target if rules.max_rounds > 1 else None),
    }


def positions(game: GameRecord, you: int | None = None) -> list[Fields]:
    """The position after each deal and after each move, with the move that led to it."""
    return positions_of(frames(game), you)


def positions_of(found: list[Frame], you: int | None) -> list[Fields]:
    return [
        _position(frame, you) | _arrival(before, frame, you)
        for before, frame in zip([None, *found], found, strict=False)
    ]


def changes(positions: Iterable[Fields]) -> Iterator[Fields]:
    """Each position without the fields that it shares with the one before, which halves a page."""
    before: Fields = {}
    for position in positions:
        yield {key: value for key, value in position.items() if before.get(key, ...) != value}
        before = position


def _position(frame: Frame, you: int | None) -> Fields:
    view = frame.view
    return {
        "round": view.round,
        "move": frame.number,
        "prompt": narration.prompt(view, you),
        "turn": None if view.outcome else view.turn,
        "phase": view.phase,
        "hands": list(map(_text, frame.hands)),
        "melds": [_melds(view.rules, table) for table in view.tables],
        "unseen": list(map(_text, frame.unseen)),
        "offer": view.offer and str(view.offer),
        "drawn": view.drawn and str(view.drawn),
        "stock": _in_order(frame.stock),
        "pile": _in_order(view.pile),
        "scores": list(running_scores(view)),
        "outcome": view.outcome and view.outcome._asdict(),
    }


def _arrival(before: Frame | None, frame: Frame, you: int | None) -> Fields:
    if before is None or before.move is None:
        said = narration.dealt(frame.view, you)
        return {"mover": None, "played": None, "choices": 0, "said": said}
    return {
        "mover": before.view.turn,
        "played": str(before.move),
        "choices": before.choices,
        "said": narration.moved(before.move, before.view, frame.view, you),
    }


def _in_order(cards: Iterable[Card]) -> str:
    return " ".join(map(_NAMES.__getitem__, cards))


@lru_cache(maxsize=256)
def _text(cards: Cards) -> str:
    return str(cards)


@lru_cache(maxsize=256)
def _melds(rules: Rules, table: Cards) -> tuple[str, ...]:
    return tuple(_in_order(as_laid(meld)) for meld in rules.melds(table) or ())
