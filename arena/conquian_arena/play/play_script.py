"""A game in progress as the JSON that its page draws. It is made from the person's views alone.

A card that they cannot see is sent as a stand-in, such as "?1-3", which says only where it lies.
"""

import re

from conquian import Move, View
from conquian_arena.play.lessons import Tutor
from conquian_arena.play.prompts import question
from conquian_arena.play.running_game import RunningGame
from conquian_arena.reports import narration
from conquian_arena.reports.frames import PERSON, Frame
from conquian_arena.web.replay_script import Fields, changes, positions_of

_CARD = re.compile(r"\b[A2-7JQK][cdhs]\b")
_ENDED = {
    "left": "You left this game.",
    "idle": "This game was closed, as it had waited too long for a move.",
    "failed": "This game could not be played. Whoever runs the server is told why.",
}


def state(running: RunningGame) -> Fields:
    """The current round so far, and what the person is asked."""
    stage, answers, view, answer, record = running.status
    frames = running.game.round_so_far(view, answer) if view else []
    you = running.game.seat
    found: Fields = {"stage": stage, "answers": answers, "steps": _steps(frames, you)}
    if stage in _ENDED:
        found["prompt"] = _ENDED[stage]
    elif view and stage == "choose":
        found |= {"prompt": question(view), "moves": [choice(view, move) for move in view.moves]}
    elif view and stage == "round over":
        found["prompt"] = narration.prompt(view, you)
    elif view and record:
        found |= {
            "prompt": narration.verdict(record, you),
            "ending": narration.ending(record, you),
            "winner": record.winner,
            "note": record.forfeit.message if record.forfeit else narration.prompt(view, you),
        }
    return found


def seat_names(running: RunningGame) -> tuple[str, ...]:
    """A bot gets its seat's number if it has several seats, or is itself called "you"."""
    game = running.game
    is_clear = game.rules.players == 2 and running.opponent.casefold() != PERSON
    return tuple(
        name if seat == game.seat or is_clear else f"{name} ({seat})"
        for seat, name in enumerate(game.names(running.opponent))
    )


def choice(view: View, move: Move) -> Fields:
    """A move, and the cards of the hand that are picked to make it."""
    return {
        "text": str(move),
        "meld": [str(card) for card in move.meld & view.hand] if move.meld else None,
        "melding": ", ".join(narration.melding(move.meld, view)),
        "discard": move.discard and str(move.discard),
    }


def with_cards_marked(sentence: str) -> str:
    """Brackets each card of a plain sentence, so that the page draws it."""
    return _CARD.sub(r"[\g<0>]", sentence)


def _steps(frames: list[Frame], you: int) -> list[Fields]:
    tutor, steps = Tutor(), []
    for frame, position in zip(frames, positions_of(frames, you), strict=True):
        view = frame.view
        hands = [
            " ".join([*map(str, hand), *_stand_ins(seat, view.hand_sizes[seat] - len(hand))])
            for seat, hand in enumerate(frame.hands)
        ]
        stock = position["stock"] or " ".join(_stand_ins("s", view.stock_size))
        lessons = [{"key": key, **new._asdict()} for key, new in tutor.lessons(view).items()]
        steps.append(position | {"hands": hands, "stock": stock, "lessons": lessons})
    return list(changes(steps))


def _stand_ins(place: int | str, count: int) -> list[str]:
    return [f"?{place}-{number}" for number in range(count)]
