"""One game's rules for a newcomer, with examples. "[7h]" stands for a card, as in `narration`.

The engine judges each example, so a verdict follows the league's own options.
"""

from typing import NamedTuple

from conquian import Card, Cards, Rules
from conquian._arena import rule_set
from conquian._arena.display import as_laid
from conquian_arena.reports.words import count


class Row(NamedTuple):
    label: str
    groups: tuple[tuple[str, ...], ...]  # of cards, which lie together


class Example(NamedTuple):
    rows: tuple[Row, ...]
    caption: str
    allowed: bool | None = None  # None where it only illustrates


class Section(NamedTuple):
    topic: str  # one word, for an address or a command
    title: str
    paragraphs: tuple[str, ...]
    examples: tuple[Example, ...] = ()


def goal(rules: Rules) -> str:
    if not rule_set(rules).scored:
        return "Be the first with eleven cards on your table, all of them in melds."
    end = f"The first to {count(rules.target, 'point')} wins the game."
    if rules.max_rounds == 1:
        end = "The game is one round."
    return f"Lay your cards down in melds. An empty hand wins the round. {end}"


def rulebook(rules: Rules) -> list[Section]:
    shared = [_pack(rules), _melds(rules), _table(rules)]
    if rule_set(rules).draws:
        return [*shared, _turn(rules), _pickup(rules), _stock(rules), _scoring(rules), _end(rules)]
    return [*shared, _taking(rules), _OFFERS, _forcing(rules), _eleven(rules)]


def _pack(rules: Rules) -> Section:
    players, each = rules.players, rules.hand_size
    rest = f"The other {len(Cards.ALL) - players * each} lie face down as the stock."
    if rule_set(rules).draws:
        rest += " Its top card is turned up to start the discard pile."
    return Section(
        "pack",
        "The pack",
        (
            "There are 40 cards, in four suits. A suit has no 8, 9 or 10, so the jack comes "
            "straight after the seven.",
            f"Each of the {players} players is dealt {each} cards, which the others cannot see. "
            + rest,
        ),
        (Example((_row("", "Ah 2h 3h 4h 5h 6h 7h Jh Qh Kh"),), "One suit, in order."),),
    )


def _melds(rules: Rules) -> Section:
    def meld(cards: str, caption: str) -> Example:
        return Example((_row("", cards),), caption, rules.melds(cards) is not None)

    high = rule_set(rules).high_ace
    return Section(
        "melds",
        "Melds",
        (
            "A meld is a set or a run. A set is three or four cards of one rank. A run is three "
            "or more cards of one suit, in order with no gap.",
        ),
        (
            meld("4c 4d 4s", "A set."),
            meld("Ac 2c 3c 4c", "A run. The ace comes before the two."),
            meld("6h 7h Jh", "A run: the jack follows the seven."),
            meld("5d 6d 7s", "The suits differ."),
            meld("Qs Ks As", "The ace may also follow the king." if high else "The ace is low."),
            meld("Kd Ad 2d", "No run goes round the corner."),
        ),
    )


def _table(rules: Rules) -> Section:
    rows = _table_row("Before", rules, "6d 7d Jd Qd"), _row("You add", "Qc Qs")
    return Section(
        "table",
        "Your table",
        (
            "Your melds lie face up on your own table, and stay there. You may add to them and "
            "regroup them, so long as each card ends up in exactly one meld. You never add to "
            "another player's table.",
        ),
        (
            Example(
                (*rows, _table_row("After", rules, "6d 7d Jd Qd Qc Qs")),
                "[Qd] leaves its run to join two more queens.",
                rules.melds("6d 7d Jd Qd Qc Qs") is not None,
            ),
            Example(
                (_table_row("Before", rules, "7d Jd Qd"), _row("You add", "Qc Qs")),
                "Without [Qd] this run would be too short, and no card serves in two melds.",
                rules.melds("7d Jd Qd Qc Qs") is not None,
            ),
        ),
    )


def _taking(rules: Rules) -> Section:
    return Section(
        "taking",
        "Taking a card",
        (
            "One card at a time is on offer. It never goes into a hand: to take it, you must meld "
            "it at once. You may lay other melds from your hand with it. Then you discard a card.",
            "If you cannot use the card, or do not want it, you pass. You meld and discard only "
            "when you take.",
        ),
        (
            _take(rules, "7h", "5h 6h", "", "It makes a run with two cards from your hand."),
            _take(rules, "4s", "", "4c 4d 4h", "It joins a meld on your table."),
            _take(rules, "Kc", "Kd 2s", "", "A pair is no meld, so you pass."),
        ),
    )


_OFFERS = Section(
    "offers",
    "Who is offered a card",
    (
        "A player turns up the top card of the stock, and has the first chance to take it. If "
        "they pass, their opponent may take it. A discard is offered only to the opponent.",
        "A card that nobody takes is dead, and out of the game. Whoever was offered it last turns "
        "up the next one.",
    ),
)


def _forcing(rules: Rules) -> Section:
    def force(table: str, card: str, caption: str) -> Example:
        rows = _table_row("Their table", rules, table), _row("They pass", card)
        return Example(rows, caption, Card.parse(card) in rules.outs((), table))

    squeezed = _table_row("Their table", rules, "Ad 2d 3d 4d 7h Jh Qh Kh"), _row("Hand", "5c 5s")
    return Section(
        "forcing",
        "Forcing",
        (
            "A card fits a table if it can be added with no card from the hand. When your "
            "opponent passes a card that fits their table, you may force it on them. You cannot "
            "force their own discard back on them.",
            "They must then meld it and discard, and that can break up the cards that they were "
            "keeping. But it also brings them nearer to eleven.",
        ),
        (
            force("Jh Qh Kh", "7h", "It fits, so you may force it."),
            force("Jh Qh Kh", "6h", "It would need [7h] from their hand."),
            Example(
                (*squeezed, _row("You force", "6h")),
                "A third five would have won. Now they must discard one of the pair.",
            ),
        ),
    )


def _eleven(rules: Rules) -> Section:
    return Section(
        "winning",
        "Winning",
        (
            "Your hand and table always hold ten cards between them, so the eleventh is a card "
            "that you take. With eleven down there is nothing to discard, and you have won.",
            "With ten down and an empty hand you play on, and wait for a card that fits. Never "
            "force a card on such a player: it is their eleventh.",
            "If a card must be turned up and the stock is empty, the game is a draw.",
        ),
        (Example((_table_row("", rules, "Ad 2d 3d 4d 5c 5h 5s 7h Jh Qh Kh"),), "Eleven down."),),
    )


def _turn(rules: Rules) -> Section:
    return Section(
        "turn",
        "A turn",
        (
            "Either draw the top card of the stock, or take the card on offer from the discard "
            "pile. Then meld what you wish, and discard one card.",
            "After a draw you need not meld, and may discard the card that you drew. "
            + ("Play goes round the table. " if rules.players > 2 else "")
            + "You go out when your hand is empty, whether the last card was melded or "
            "discarded. That ends the round.",
        ),
    )


def pickup_rule(rules: Rules) -> str:
    which = "The top card of the discard pile is on offer."
    if rules.pickup == "second":
        which = "The second card from the top of the discard pile is on offer."
    how = "in any way" if rules.pickup == "any" else "with two cards from your hand"
    return f"{which} To take it you must meld it at once, {how}."


def _pickup(rules: Rules) -> Section:
    extending = "It joins a meld on your table."
    if rules.pickup != "any":
        extending = "Only a card from your hand may simply join a meld."
    lone = " A pile of one card offers nothing." if rules.pickup == "second" else ""
    return Section(
        "taking",
        "Taking from the pile",
        (pickup_rule(rules) + lone,),
        (
            _take(rules, "Jc", "6c 7c", "", "It makes a run with two cards from your hand."),
            _take(rules, "Jc", "", "Jd Jh Js", extending),
        ),
    )


def _stock(rules: Rules) -> Section:
    blocked = "the round is blocked: it ends, and is scored as it stands."
    paragraphs: tuple[str, ...] = (f"If a turn leaves the stock empty, {blocked}",)
    if rules.turnovers:
        paragraphs = (
            "If a turn leaves the stock empty, the pile is turned over to make a new one. Its top "
            "card stays. The rest are not shuffled, so everyone knows what is coming.",
            f"That can happen {count(rules.turnovers, 'time')} in a round. The next time, "
            + blocked,
        )
    return Section("stock", "When the stock runs out", paragraphs)


def counting_rule(rules: Rules) -> str:
    values = "An ace counts 1, a jack, queen or king 10, and the others their number."
    if rules.scoring == "cards":
        values = "Each card counts 1."
    prize = "scores the difference between that count and each of the others"
    if rules.scoring == "single":
        prize = "scores 1 point"
    return (
        f"When a round ends, the cards left in each hand are counted. {values} The lowest count "
        f"wins the round, and {prize}."
    )


def _scoring(rules: Rules) -> Section:
    hands = ("2c 3d", "4d Kc Js", "Ah 2h 3h 4h", "7c 7s Qd")[: rules.players]
    lowest, *others = map(rules.count, hands)
    margins = [other - lowest for other in others]
    points = " + ".join(map(str, margins))
    if len(margins) > 1:
        points += f" = {sum(margins)}"
    if rules.scoring == "single":
        points = "1"
    return Section(
        "scoring",
        "Scoring",
        (
            counting_rule(rules),
            "A meld that is still in your hand counts against you. If the lowest count is shared, "
            "nobody scores.",
        ),
        (
            Example(
                tuple(_row(f"Counts {rules.count(hand)}", hand) for hand in hands),
                f"The first hand is lowest, and scores {points}.",
            ),
        ),
    )


def _end(rules: Rules) -> Section:
    if rules.max_rounds == 1:
        one = "The game is one round, and its winner wins. With no winner it is a draw."
        return Section("winning", "Winning", (one,))
    return Section(
        "winning",
        "Winning",
        (
            f"The game ends when a total reaches {count(rules.target, 'point')}, or after "
            f"{count(rules.max_rounds, 'round')}. The highest total wins. If that is shared, the "
            "game is a draw.",
            "Each round has a newly shuffled pack. The player after the last winner starts it. "
            "After a round with no winner, the start moves on by one seat.",
        ),
    )


def _take(rules: Rules, offer: str, hand: str, table: str, caption: str) -> Example:
    held = _row("In your hand", hand) if hand else _table_row("Your table", rules, table)
    allowed = Card.parse(offer) in rules.outs(hand, table)
    return Example((_row("On offer", offer), held), caption, allowed)


def _row(label: str, cards: str) -> Row:
    return Row(label, (tuple(cards.split()),))


def _table_row(label: str, rules: Rules, table: str) -> Row:
    melds = rules.melds(table)
    assert melds is not None
    return Row(label, tuple(tuple(map(str, as_laid(meld))) for meld in melds))


def rules_values(rules: Rules) -> dict[str, object]:
    """Return what the rules page shows."""
    return {
        "rules": rules,
        "goal": goal(rules),
        "sections": rulebook(rules),
        "command": " ".join(["conquian play --web", *_flags(rules)]),
    }


def _flags(rules: Rules) -> list[str]:
    """Return the flags that a command needs for these rules."""
    if rules == Rules.classic():
        return []
    usual = Rules.rummy(scoring=rules.scoring).to_dict() | {"scoring": Rules.rummy().scoring}
    changed = {key: value for key, value in rules.to_dict().items() if value != usual[key]}
    options = {"rules": rules.name} | changed
    return [f"--{key.replace('_', '-')} {value}" for key, value in options.items()]
