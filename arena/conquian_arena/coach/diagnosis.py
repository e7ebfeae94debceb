"""Names the part of a move that cost the most."""

from collections.abc import Mapping

from conquian import Move, View
from conquian_arena.coach.review import Habit, Kind


def diagnose(view: View, played: Move, scores: Mapping[Move, float]) -> tuple[Kind, Habit]:
    """What was at stake, and the habit that the move shows if it was a mistake."""
    best, runner_up, *_ = sorted(scores, key=lambda move: (-scores[move], move != played))
    if played == best:
        played = runner_up  # nothing was lost, so ask what the nearest mistake would have been
    if _wins(best):
        if played.meld:
            return Kind.MELD, Habit.STOPS_SHORT
        return Kind.TAKE, Habit.PASSES_WIN
    if played == Move.FORCE:
        return Kind.FORCE, Habit.FORCES
    if not played.meld:
        return (Kind.FORCE, Habit.SPARES) if best == Move.FORCE else (Kind.TAKE, Habit.PASSES)

    # A take is three choices in one. Mend them one at a time, and see which gains the most.
    best_take = max((move for move in scores if move.meld), key=scores.__getitem__)
    best_discard = max((m for m in scores if m.meld == played.meld), key=scores.__getitem__)
    taking = scores[best] - scores[best_take]
    melding = scores[best_take] - scores[best_discard]
    discarding = scores[best_discard] - scores[played]
    if discarding >= max(taking, melding):
        return Kind.DISCARD, _discard_habit(view, played, best_discard)
    if taking >= melding:
        return (Kind.FORCE, Habit.SPARES) if best == Move.FORCE else (Kind.TAKE, Habit.TAKES)
    if len(played.meld) == len(best_take.meld):
        return Kind.MELD, Habit.MELDS_OTHER
    too_much = len(played.meld) > len(best_take.meld)
    return Kind.MELD, Habit.MELDS_MUCH if too_much else Habit.MELDS_LITTLE


def _wins(move: Move) -> bool:
    return bool(move.meld) and move.discard is None


def _discard_habit(view: View, played: Move, better: Move) -> Habit:
    if _promise(view, played) < _promise(view, better):
        return Habit.THROWS_USEFUL
    fitting = view.rules.outs((), view.tables[1 - view.seat])
    if played.discard in fitting and better.discard not in fitting:
        return Habit.FEEDS
    return Habit.THROWS_OTHER


def _promise(view: View, move: Move) -> tuple[int, int]:
    """The cards that lie in melds after `move`, and then those that its outs would add."""
    hand, table = view.after(move)
    mine, rules = hand | table, view.rules
    melded = len(rules.meldable(mine))
    outs = rules.outs(hand, table) & view.unseen
    return melded, sum(len(rules.meldable(mine | out)) - melded for out in outs)
