"""A game in words. "{1}" stands for the bot in seat 1, and "[7h]" for a card.

A page fills those in, so a name never becomes markup, and a card that is hidden stays hidden.
`you` is the seat of a person, who is spoken to.
"""

from collections.abc import Iterable

from conquian import Card, Cards, Move, Phase, Rules, View
from conquian._arena import rule_set
from conquian._arena.display import as_laid
from conquian_arena.records.games import GameRecord
from conquian_arena.reports.endings import (
    forfeit_line,
    game_ending,
    game_headline,
    hand_counts,
    round_ending,
)
from conquian_arena.reports.frames import PERSON

_PROMPTS = {
    Phase.TURNED: "{Mover} turn{s} up {offer} from the stock, and may take it or pass.",
    Phase.PASSED: "{offer} is now offered to {mover}.",
    Phase.DISCARDED: "{offer} is offered to {mover}.",
    Phase.DECLINED: "{offer} fits {others_table}, so {mover} may force it.",
    Phase.FORCED: "{offer} fits {movers_table}, {so_they} must take it.",
    Phase.START: "{Mover} to play.",
    Phase.DRAWN: "{Mover} must discard, and may meld first.",
}
_MAY_FORCE = " It fits {others_table}, so {mover} may also force it."


def dealt(view: View, you: int | None = None) -> str:
    lead = "you lead" if view.leader == you else f"{_who(view.leader)} leads"
    if view.rules.max_rounds == 1:
        return f"The cards are dealt, and {lead}."
    return f"Round {view.round} is dealt, and {lead}."


def moved(move: Move, before: View, after: View, you: int | None = None) -> str:
    """Tell of a move. A card that was just drawn is named only if `after` knows it."""
    offer, yours = before.offer, before.turn == you
    who, s, es = ("You", "", "") if yours else (_who(before.turn), "s", "es")
    if move is Move.PASS:
        verb = f"do{es} not force" if before.phase is Phase.DECLINED else f"pass{es}"
        dies = " Nobody took it, so it is dead." if len(after.pile) > len(before.pile) else ""
        return f"{who} {verb} {_cards([offer])}.{dies}"
    if move is Move.FORCE:
        return f"{who} force{s} {_cards([offer])} on {_who(after.turn, you)}."
    if move is Move.DRAW:
        return f"{who} draw{s} {_cards([after.drawn]) if after.drawn else 'a card'}."
    acts = []
    if offer is not None:
        forced = f"{'are' if yours else 'is'} forced to take"
        verb = forced if before.phase is Phase.FORCED else f"take{s}"
        acts.append(f"{verb} {_cards([offer])}")
    if any(card != offer for card in move.meld):
        acts += melding(move.meld, before, s)
    if move.discard is not None:
        acts.append(f"discard{s} {_cards([move.discard])}")
    *first, last = acts
    done = f"{', '.join(first)} and {last}" if first else last
    if after.turnovers_left < before.turnovers_left:
        return f"{who} {done}. The pile becomes the stock."
    return f"{who} {done}."


def prompt(view: View, you: int | None = None) -> str:
    """What the seat to move is facing, or how the round ended."""
    if view.outcome is not None:
        names = _everyone(view.rules, you)
        counts = f" {hand_counts(view, names)}" if rule_set(view.rules).scored else ""
        target = f" The target is {view.rules.target}." if view.rules.max_rounds > 1 else ""
        return round_ending(view, names) + counts + target
    text, other = _PROMPTS[view.phase], (view.turn + 1) % view.rules.players
    if view.phase is Phase.PASSED and view.offer in view.rules.outs((), view.tables[other]):
        text += _MAY_FORCE
    yours = view.turn == you
    return text.format(
        mover=_who(view.turn, you),
        Mover="You" if yours else _who(view.turn),
        s="" if yours else "s",
        so_they="so you" if yours else "who",
        movers_table=_table_of(view.turn, you),
        others_table=_table_of(other, you),
        offer=_cards([view.offer]),
    )


def ending(game: GameRecord, you: int | None = None) -> str:
    return game_headline(game, _everyone(game.rules, you))


def verdict(game: GameRecord, you: int | None = None) -> str:
    """Who won the game, and why, as a sentence."""
    rules, names = game.rules, _everyone(game.rules, you)
    if game.forfeit and game.winner is None:
        *others, last = (name for seat, name in enumerate(names) if seat != game.forfeit.seat)
        loses = f"{names[game.forfeit.seat]} forfeits ({game.forfeit.kind}), and loses."
        return f"{loses} Nobody wins: {', '.join(others)} and {last} draw."
    if game.forfeit:
        return f"{forfeit_line(game.forfeit, names)} {game_ending(game, names)}"
    if not rule_set(rules).scored:
        return f"{ending(game, you)}."
    best = max(game.totals)
    if best >= rules.target or rules.max_rounds == 1:
        return f"{ending(game, you)}, with {best} points."
    return f"{ending(game, you)}, with {best} points after the last round."


def melding(laid: Cards, view: View, s: str = "") -> list[str]:
    """A phrase for each meld that `laid` makes or extends on the mover's table. `s` ends a verb."""
    phrases = []
    for meld in view.rules.melds(view.tables[view.turn] | laid) or ():
        whole, new = as_laid(meld), meld & laid
        if new == meld:
            phrases.append(f"meld{s} {_cards(whole)}")
        elif new:
            phrases.append(f"add{s} {_cards(new)} to make {_cards(whole)}")
    return phrases


def notation(move: Move, view: View) -> str:
    """A move that could be made in `view`, as an instruction."""
    words = melding(move.meld, view)
    if move.discard is not None:
        words.append(f"discard {_cards([move.discard])}")
    return ", ".join(words) or str(move)


def _everyone(rules: Rules, you: int | None) -> list[str]:
    return [_who(seat, you) for seat in range(rules.players)]


def _who(seat: int, you: int | None = None) -> str:
    return PERSON if seat == you else f"{{{seat}}}"


def _table_of(seat: int, you: int | None) -> str:
    return "your table" if seat == you else f"the table of {_who(seat)}"


def _cards(cards: Iterable[Card | None]) -> str:
    return " ".join([f"[{card}]" for card in cards])
