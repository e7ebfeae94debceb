"""The coach's advice on one choice. It sees only the person's view."""

from typing import NamedTuple

from conquian import Move, View
from conquian._arena import rule_set
from conquian_arena.coach.judge import network, scale_in_words
from conquian_arena.reports.narration import notation

_MOST_OUTS = 6  # more are not worth listing


class Hint(NamedTuple):
    move: Move
    text: str  # with cards as in `reports/narration.py`


def hint(view: View) -> Hint:
    scores = dict(zip(view.moves, network(view.rules).estimates(view), strict=True))
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    # Another discard after the same meld is seldom the choice that the person is weighing.
    rival = next((move for move in others if _kind(move) != _kind(best)), others[0])
    text = (
        f"The coach would {notation(best)}.{_waiting_for(view, best)} It expects "
        f"{100 * scores[best]:.0f}, and {100 * scores[rival]:.0f} if you {notation(rival)}."
    )
    return Hint(best, f"{text} {scale_in_words(view.rules)}")


def _kind(move: Move) -> object:
    return move.meld if move.discard else move


def _waiting_for(view: View, move: Move) -> str:
    hand, table = view.after(move)
    outs = view.rules.outs(hand, table) & view.unseen
    done = not hand if rule_set(view.rules).scored else not move.discard
    if done or not move.meld or not 0 < len(outs) <= _MOST_OUTS:
        return ""
    return f" You could then take {' '.join(f'[{card}]' for card in outs)}."
