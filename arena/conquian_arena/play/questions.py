"""What a person is asked. "[7h]" stands for a card, as in `reports/narration.py`."""

from conquian import Move, Phase, View

_QUESTIONS = {
    Phase.TURNED: "You turned [{card}]. {choices}?",
    Phase.PASSED: "Your opponent passed [{card}]. {choices}?",
    Phase.DISCARDED: "Your opponent discarded [{card}]. {choices}?",
    Phase.DECLINED: "Your opponent passed [{card}], which fits their table. Force it on them?",
    Phase.FORCED: "Your opponent forced [{card}] on you. What do you meld with it?",
    Phase.START: "Draw, or take [{card}] and meld it?",
    Phase.DRAWN: "You drew [{card}]. What do you meld?",
}


def question(view: View) -> str:
    acts = ["take it"] * any(move.meld for move in view.moves)
    acts += ["force it on them"] * (Move.FORCE in view.moves)
    choices = ", ".join([*acts, "or pass"]).capitalize()
    return _QUESTIONS[view.phase].format(card=view.drawn or view.offer, choices=choices)
