"""What a person is asked at a choice, and the coach's hint. Both see only the person's view.

"[7h]" stands for a card, as in `reports/narration.py`.
"""

from typing import NamedTuple

from conquian import Move, Phase, View
from conquian._arena import rule_set
from conquian_arena.coach.judge import network, scale_in_words
from conquian_arena.reports.narration import notation

_MOST_OUTS = 6  # more are not worth listing
_QUESTIONS = {
    Phase.TURNED: "You turned [{card}]. {choices}?",
    Phase.PASSED: "Your opponent passed [{card}]. {choices}?",
    Phase.DISCARDED: "Your opponent discarded [{card}]. {choices}?",
    Phase.DECLINED: "Your opponent passed [{card}], which fits their table. Force it on them?",
    Phase.FORCED: "Your opponent forced [{card}] on you. What do you meld with it?",
    Phase.START: "Draw, or take [{card}] and meld it?",
    Phase.DRAWN: "You drew [{card}]. What do you meld?",
}


class Hint(NamedTuple):
    move: Move
    text: str


def question(view: View) -> str:
    acts = []
    if any(move.meld for move in view.moves):
        acts.append("take it")
    if Move.FORCE in view.moves:
        acts.append("force it on them")
    choices = ", ".join([*acts, "or pass"]).capitalize()
    return _QUESTIONS[view.phase].format(card=view.drawn or view.offer, choices=choices)


def hint(view: View) -> Hint:
    scores = dict(zip(view.moves, network(view.rules).estimates(view), strict=True))
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    # Another discard after the same meld is seldom the choice that the person is weighing.
    rival = next((move for move in others if _kind(move) != _kind(best)), others[0])
    text = (
        f"The coach would {notation(best, view)}.{_waiting_for(view, best)} It expects you to "
        f"score {100 * scores[best]:.0f} on average, against {100 * scores[rival]:.0f} if you "
        f"{notation(rival, view)}."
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
