"""A view as the call of `conquian.position` that an author can paste into a test."""

import json

from conquian import Event, Phase, Rules, View


def position_call(view: View) -> str:
    """The call that gives a view equal to this one."""
    rules = view.rules
    arguments = [json.dumps(str(cards)) for cards in (view.hand, view.offer) if cards is not None]
    usual_phase = view.phase in (Phase.TURNED, Phase.START, Phase.DRAWN)
    named = {
        "phase": not usual_phase and str(view.phase),
        "drawn": view.drawn and str(view.drawn),
        "tables": any(view.tables) and list(map(str, view.tables)),
        "pile": " ".join(map(str, view.pile)),
        "stock": " ".join(map(str, view.stock)),
        "known": any(view.known) and list(map(str, view.known)),
        "seat": view.seat,
        "round": view.round > 1 and view.round,
        "scores": any(view.scores) and view.scores,
        "leader": view.leader,
    }
    arguments += [f"{name}={json.dumps(value)}" for name, value in named.items() if value]
    if view.turnovers_left != rules.turnovers:
        arguments.append(f"turnovers_left={view.turnovers_left}")
    if rules != Rules.classic():
        arguments.append(f"rules={rules!r}".replace("'", '"'))
    history = "; ".join(map(_event_text, view.history))
    arguments.append(f"history={json.dumps(history)}")
    return f"position({', '.join(arguments)})"


def _event_text(event: Event) -> str:
    seat, move, card = event
    if move is None:
        return f"{seat} turns {card}"
    return f"{seat} {move} ({card})" if card else f"{seat} {move}"
