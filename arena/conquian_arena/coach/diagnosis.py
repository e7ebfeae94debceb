"""Names the part of a move that cost the most."""

from collections.abc import Mapping

from conquian import Cards, Move, View
from conquian._arena import rule_set
from conquian_arena.coach.review import Habit, Kind

# Where a player can draw, the same mistakes go by other words.
_IN_RUMMY = {
    Habit.PASSES_WIN: Habit.DRAWS_ON,
    Habit.PASSES: Habit.DRAWS,
    Habit.TAKES: Habit.TAKES_OVER_DRAW,
    Habit.STOPS_SHORT: Habit.STAYS_IN,
    Habit.MELDS_LITTLE: Habit.HOLDS_MELD,
    Habit.MELDS_MUCH: Habit.MELDS_SOON,
    Habit.FEEDS: Habit.FEEDS_NEXT,
}
_NEXT_DRAWS = 2  # how far into a known stock a player is expected to look


def diagnose(view: View, played: Move, scores: Mapping[Move, float]) -> tuple[Kind, Habit]:
    """What was at stake, and the habit that the move shows if it was a mistake."""
    kind, habit = _costliest_part(view, played, scores)
    return kind, _IN_RUMMY.get(habit, habit) if rule_set(view.rules).draws else habit


def _costliest_part(view: View, played: Move, scores: Mapping[Move, float]) -> tuple[Kind, Habit]:
    best, runner_up, *_ = sorted(scores, key=lambda move: (-scores[move], move != played))
    if played == best:
        played = runner_up  # nothing was lost, so ask what the nearest mistake would have been
    if _wins(view, best) and not _wins(view, played):
        if _has_cards(played):
            return Kind.MELD, Habit.STOPS_SHORT
        return Kind.TAKE, Habit.PASSES_WIN
    if played == Move.FORCE:
        return Kind.FORCE, Habit.FORCES
    if not _has_cards(played):
        return (Kind.FORCE, Habit.SPARES) if best == Move.FORCE else (Kind.TAKE, Habit.PASSES)

    # A take is three choices in one. Mend them one at a time, and see which gains the most.
    best_take = max(filter(_has_cards, scores), key=scores.__getitem__)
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


def _has_cards(move: Move) -> bool:
    return bool(move.meld or move.discard)


def _wins(view: View, move: Move) -> bool:
    hand, table = view.after(move)
    needed = rule_set(view.rules).cards_to_win
    return not hand if needed is None else len(table) == needed


def _discard_habit(view: View, played: Move, better: Move) -> Habit:
    rules, following = view.rules, (view.seat + 1) % view.rules.players
    next_draws = view.stock[rules.players - 1 :: rules.players][:_NEXT_DRAWS]
    usable = rules.meldable(view.hand | view.table | Cards(next_draws))
    awaited = usable - rules.meldable(view.hand | view.table) if next_draws else Cards()
    if played.discard in awaited and better.discard not in usable:
        return Habit.IGNORES_STOCK
    if _promise(view, played) < _promise(view, better):
        return Habit.THROWS_USEFUL
    known = view.known[following]
    if len(known | view.unseen) == view.hand_sizes[following]:
        known |= view.unseen  # they can lie nowhere else
    wanted = rules.outs(known, view.tables[following])
    if played.discard in wanted and better.discard not in wanted:
        return Habit.FEEDS
    kept, best_kept = (rules.count(view.after(move)[0]) for move in (played, better))
    points_count = rule_set(rules).scored and rules.scoring == "deadwood"
    return Habit.KEEPS_HIGH if points_count and kept > best_kept else Habit.THROWS_OTHER


def _promise(view: View, move: Move) -> tuple[int, int]:
    """The cards that lie in melds after `move`, and then those that its outs would add."""
    hand, table = view.after(move)
    mine, rules = hand | table, view.rules
    melded = len(rules.meldable(mine))
    outs = rules.outs(hand, table) & (view.unseen | view.stock)
    return melded, sum(len(rules.meldable(mine | out)) - melded for out in outs)
