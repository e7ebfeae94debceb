"""Explains each rule to a beginner when it first matters, in the cards that are in sight.

"{1}" stands for a seat and "[7h]" for a card, as in `reports/narration.py`.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from conquian import Card, Cards, Move, Phase, Rules, View
from conquian._arena import rule_set
from conquian._arena.display import as_laid
from conquian_arena.league.recent import runs_folder
from conquian_arena.play.rulebook import counting_rule, goal, pickup_rule
from conquian_arena.reports.words import count

_LOW_STOCK = 2


class Lesson(NamedTuple):
    title: str
    topic: str  # the section of the rulebook that says more
    text: str


class Tutor:
    """Gives each lesson once. `given` holds the keys of those that the person has had."""

    def __init__(self, given: Iterable[str] = ()) -> None:
        self.given = set(given)

    def opening(self, rules: Rules) -> dict[str, Lesson]:
        """The new lessons that come before any card, by key."""
        return self._new(rules, _opening(rules))

    def lessons(self, view: View) -> dict[str, Lesson]:
        """The new lessons that `view` calls for, by key."""
        rules = view.rules
        called_for = _of_rummy if rule_set(rules).draws else _of_classic
        return self.opening(rules) | self._new(rules, called_for(view))

    def _new(self, rules: Rules, lessons: Iterable[Lesson]) -> dict[str, Lesson]:
        new = {}
        for lesson in lessons:
            if (key := f"{rules.name}: {lesson.title}") not in self.given:
                self.given.add(key)
                new[key] = lesson
        return new


@contextmanager
def remembering_tutor(afresh: bool) -> Iterator[Tutor]:
    """A tutor who knows what this user was taught in earlier games, if the cache can be used."""
    path, given = runs_folder().with_name("lessons.txt"), []
    with suppress(OSError, UnicodeError):
        given = path.read_text(encoding="utf-8").splitlines()
    tutor = Tutor(() if afresh else given)
    try:
        yield tutor
    finally:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("\n".join(sorted({*given, *tutor.given})), encoding="utf-8")


def _opening(rules: Rules) -> Iterator[Lesson]:
    meld = "A meld is three or four cards of one rank, or three or more in a row in one suit."
    yield Lesson("The goal", "winning", f"{goal(rules)} {meld}")
    if rule_set(rules).draws:
        yield Lesson(
            "A turn",
            "turn",
            "You draw a card, meld what you wish, and discard one. The draw is made for you, "
            "unless you could take a card from the pile instead.",
        )
    else:
        yield Lesson(
            "The card on offer",
            "taking",
            "One card at a time is on offer. You may take it only to meld it at once, and then you "
            "discard. When you cannot use it, you pass without being asked.",
        )


def _of_classic(view: View) -> Iterator[Lesson]:
    if view.outcome:
        return
    yield from _of_melds(view)
    if view.pile:
        yield Lesson(
            "Dead cards",
            "offers",
            f"Nobody took [{view.pile[-1]}], so it is dead for good. Do not wait for a dead card.",
        )
    yield from _of_forcing(view)
    for seat, table in enumerate(view.tables):
        if len(table) + 1 != rule_set(view.rules).cards_to_win:
            continue
        if seat == view.seat:
            text = "You have ten down, and need one more card that fits your table."
            yield Lesson("Ten down", "winning", text)
        else:
            text = "has ten down, and wins with any card that fits. Neither discard nor force one."
            yield Lesson("Your opponent has ten down", "winning", f"{{{seat}}} {text}")
    if view.stock_size <= _LOW_STOCK:
        yield Lesson(
            "The stock is running out",
            "winning",
            "When a card must be turned up and none is left, the game is a draw.",
        )


def _of_forcing(view: View) -> Iterator[Lesson]:
    if Move.FORCE in view.moves:
        yield Lesson(
            "Forcing",
            "forcing",
            f"[{view.offer}] fits your opponent's table, so you may force it on them. They must "
            "meld it and discard, which may break up their hand. But it counts to their eleven.",
        )
    for seat, move, card in view.history:
        if move is Move.FORCE and seat != view.seat:
            yield Lesson(
                "Being forced",
                "forcing",
                f"You passed [{card}], but it fits your table, so {{{seat}}} could force it. "
                "A forced card must be melded, and you discard as usual.",
            )
    may_pass = Move.PASS in view.moves and view.phase is not Phase.DECLINED
    if may_pass and view.offer in view.rules.outs((), view.table):
        yield Lesson(
            "A card that fits",
            "forcing",
            f"[{view.offer}] fits your table with no card from your hand. You may still pass, but "
            "your opponent may then force you to take it. To see whether they do, pass it.",
        )


def _of_rummy(view: View) -> Iterator[Lesson]:
    rules = view.rules
    if view.outcome:
        yield Lesson("Scoring", "scoring", counting_rule(rules))
        return
    yield from _of_melds(view)
    if view.phase is Phase.START and len(view.moves) > 1:
        text = f"You may take [{view.offer}] instead of drawing. {pickup_rule(rules)}"
        yield Lesson("Taking from the pile", "taking", text)
    if view.stock_size <= _LOW_STOCK or view.turnovers_left < rules.turnovers:
        text = "When the stock is empty, the round is blocked, and the lowest hand wins it."
        if rules.turnovers:
            text = (
                "An empty stock is refilled from the pile, unshuffled, so you can know what is "
                f"coming. After {count(rules.turnovers, 'refill')}, an empty stock ends the round."
            )
        yield Lesson("When the stock runs out", "stock", text)


def _of_melds(view: View) -> Iterator[Lesson]:
    rules = view.rules
    layable = sorted({move.meld for move in view.moves if move.meld}, key=lambda m: (len(m), [*m]))
    mine = [meld for cards in layable for meld in rules.melds(view.table | cards) or ()]
    laid = [meld for table in view.tables for meld in rules.melds(table) or ()]
    for meld in (*mine, *laid):
        cards = as_laid(meld)
        lead = "On the table," if meld in laid else "You can make a meld:"
        if cards[0].rank == cards[1].rank:
            text = f"{lead} {_cards(cards)} is a set, three or four cards of one rank."
            yield Lesson("A set", "melds", text)
        else:
            text = f"{lead} {_cards(cards)} is a run, three or more in a row in one suit."
            yield Lesson("A run", "melds", text)
        if cards[-1].rank == "A" != cards[0].rank:
            text = f"An ace may follow the king, as in {_cards(cards)}, or come before the two."
            yield Lesson("A high ace", "melds", text)
    for cards in ([*view.hand], *map(as_laid, (*mine, *laid))):
        for seven in cards:
            if seven.rank == "7" and (jack := Card.parse(f"J{seven.suit}")) in cards:
                text = f"The pack has no 8, 9 or 10. So [{jack}] comes straight after [{seven}]."
                yield Lesson("The jack follows the seven", "pack", text)
    if adding := next((cards for cards in layable if rules.melds(cards) is None), Cards()):
        yield Lesson(
            "Adding to your table",
            "table",
            f"You can add {_cards(adding)} to the cards on your table. You may regroup them "
            "freely, so long as each ends up in a meld.",
        )


def _cards(cards: Iterable[Card]) -> str:
    return " ".join(f"[{card}]" for card in cards)
