"""Cards, moves and the board, for `replay` and `play`."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from conquian import Card, Cards, Move, Rules, View
from conquian._arena import rule_set
from conquian._arena.display import SUIT_SIGNS, as_laid, running_scores
from conquian_arena.reports.words import count
from conquian_arena.terminal.console import plain
from conquian_arena.terminal.tables import shorten

# Four colours, so that a run stands out. Spades keep the terminal's own, light or dark.
_COLOURS = {"c": "green", "d": "bright_blue", "h": "red", "s": ""}
_LONGEST_NAME = 14
_NONE = Cards()


class Painter:
    """Draws one game's cards. In a pipe they stay in the notation, so that they can be searched."""

    def __init__(self, console: Console, rules: Rules, names: Sequence[str]) -> None:
        self.console = console
        self.rules = rules
        self.rule_set = rule_set(rules)
        self.fancy = console.is_terminal and console.encoding.startswith("utf")
        self.names = [shorten(plain(name), _LONGEST_NAME) for name in names]
        if len(set(self.names)) < len(names):
            self.names = [
                f"{name} ({seat})" if self.names.count(name) > 1 else name
                for seat, name in enumerate(self.names)
            ]
        self.name_width = max(map(cell_len, self.names))

    def name(self, seat: int) -> str:
        """A seat's name, padded to the width of the longest."""
        return set_cell_size(self.names[seat], self.name_width)

    def sign(self, fancy: str, ordinary: str) -> str:
        return fancy if self.fancy else ordinary

    def card(self, card: Card, style: str = "") -> Text:
        symbol, colour = SUIT_SIGNS[card.suit], _COLOURS[card.suit]
        return Text.assemble((card.rank + self.sign(symbol, card.suit), f"{colour} {style}"))

    def cards(self, cards: Iterable[Card], marked: Cards = _NONE) -> Text:
        return Text(" ").join(self.card(c, "bold underline" if c in marked else "") for c in cards)

    def melds(self, table: Cards) -> Text:
        """Draw a table's cards, in groups if they make melds by themselves."""
        groups = self.rules.melds(table)
        if groups is None:
            return self.cards(table)
        return Text(" ").join(
            Text.assemble(("[", "dim"), self.cards(as_laid(meld)), ("]", "dim")) for meld in groups
        )

    def move(self, move: Move) -> Text:
        parts = [Text("meld ") + self.cards(move.meld)] if move.meld else []
        if move.discard:
            parts.append(Text("discard ") + self.card(move.discard))
        return Text(" ").join(parts) or Text(str(move))

    def board(
        self, view: View, hands: Sequence[Cards], stock: Sequence[Card], move: Move | None = None
    ) -> list[Text]:
        """Draw each seat and the middle, in two lines each. The cards of `move` are underlined."""
        marked = move.meld | (move.discard or ()) if move else _NONE
        lines = []
        for seat, hand in enumerate(hands):
            to_move = seat == view.turn and view.outcome is None
            hidden = [Text(self.sign("▒▒", "??"), "dim")] * (view.hand_sizes[seat] - len(hand))
            held = Text(" ").join([self.cards(hand, marked), *hidden] if hand else hidden)
            name = f"{self.sign('▸', '*') if to_move else ' '} {self.name(seat)}"
            lines.append(self._row(Text(name, "bold"), "hand", held))
            standing = Text(f"  {self._standing(view, seat)}", "dim")
            lines.append(self._row(standing, "table", self.melds(view.tables[seat])))
        offer = (
            Text.assemble(("  offer ", "dim"), self.card(view.offer, "bold")) if view.offer else ""
        )
        left = Text(count(view.stock_size, "card"))
        if self.rule_set.draws:
            left.append(f", {count(view.turnovers_left, 'turn-over')} left", "dim")
        if stock:
            left += Text(": ") + self._some(stock, len(left) + 2)
        lines.append(self._row(offer, "stock", left))
        lines.append(self._row("", self.rule_set.pile_name, self._some(view.pile[::-1], 0)))
        return lines

    def wrap(self, lead: Text, text: Text, *, again: Text | None = None) -> list[Text]:
        """`text` after `lead`, folded under itself on a terminal."""
        if not self.console.is_terminal:
            return [lead + text]
        folded = text.wrap(self.console, max(10, self.console.width - lead.cell_len))
        again = again or Text(" " * lead.cell_len)
        return [(again if index else lead) + line for index, line in enumerate(folded)]

    def print(self, lines: Iterable[Text]) -> None:
        text = Text("\n").join(lines)
        if self.console.is_terminal:
            self.console.print(text, soft_wrap=True)
        else:
            print(*(line.rstrip() for line in text.plain.split("\n")), sep="\n")

    @property
    def _margin(self) -> int:
        return max(self.name_width, 10) + 4

    def _row(self, left: Text | str, label: str, cards: Text) -> Text:
        gap = " " * (self._margin - cell_len(str(left)))
        return Text.assemble(left, gap, (f"{label:6} ", "dim"), cards or ("-", "dim"))

    def _standing(self, view: View, seat: int) -> str:
        if self.rule_set.scored:
            return count(running_scores(view)[seat], "point")
        return f"{len(view.tables[seat])} of {self.rule_set.cards_to_win}"

    def _some(self, cards: Sequence[Card], used: int) -> Text:
        """As many cards as fit in the rest of a terminal's line."""
        room = max(0, self.console.width - self._margin - 7 - used + 1) // 3
        if len(cards) <= room or not self.console.is_terminal:
            return self.cards(cards)
        return self.cards(cards[: max(0, room - 1)]) + Text(self.sign(" …", " ."), "dim")
