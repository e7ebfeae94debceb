"""The person's side of `conquian play`: what has happened, the board, and the questions."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from rich.text import Text

from conquian import Card, Cards, ConquianError, Event, Move, View
from conquian._arena.display import known_hands
from conquian_arena.play.lessons import Tutor
from conquian_arena.play.move_picker import Option, Picker
from conquian_arena.play.prompts import hint, question
from conquian_arena.play.rulebook import goal
from conquian_arena.play.terminal_lessons import lesson_text, rules_text, words
from conquian_arena.records.games import GameRecord
from conquian_arena.reports.endings import round_summary
from conquian_arena.reports.frames import frames
from conquian_arena.reports.narration import melding
from conquian_arena.terminal.cards import Painter
from conquian_arena.terminal.commentary import ending
from conquian_arena.terminal.console import plain

PAGE = 8  # options on the screen at once
_DISCARDS_A_LINE = 6
_QUIT = ("q", "quit", "exit")
_HELP = (
    "Answer with a number, with a word such as take, with cards (5h 6h 7h), or with a whole move "
    "(meld 5h 6h 7h discard Kd). Moves with no choice are played for you. "
    "Type rules for the rules, hint for advice, ? for this again, and q to quit."
)


class Quit(Exception):
    """The person has left the game."""


class TerminalPlayer:
    def __init__(self, painter: Painter, seat: int, tutor: Tutor | None = None) -> None:
        self._painter = painter
        self._tutor = tutor
        self._seat = seat
        self._shown: View | None = None
        self._typing = sys.stdin.isatty()
        if self._typing:
            with suppress(ImportError):
                import_module("readline")  # `input` then has line editing and a history

    def welcome(self) -> None:
        rules = self._painter.rules
        title = Text.assemble(("Conquian", "bold"), f": {rules}. You have seat {self._seat}.")
        opening = self._tutor.opening(rules) if self._tutor else {}
        aim = [] if opening else [Text(goal(rules))]  # the opening lessons state it
        self._say(title, *aim, Text(_HELP, "dim"))
        for lesson in opening.values():
            self._painter.print([Text(), *lesson_text(self._painter, lesson)])

    def choose(self, view: View) -> Move:
        self._show(view)
        picker, first = Picker(view), 0
        self._menu(picker, first)
        while True:
            typed = self._ask("> ")
            if typed in ("?", "h", "help"):
                self._say(Text(_HELP, "dim"))
            elif typed == "hint":
                self._say(words(self._painter, hint(view).text))
                continue
            elif typed.split()[:1] in (["r"], ["rules"]):
                self._painter.print(rules_text(self._painter, "".join(typed.split()[1:2])))
            elif typed in ("m", "more"):
                first = first + PAGE if first + PAGE < len(picker.options) else 0
            elif typed in ("b", "back"):
                picker.back()
                first = 0
            elif typed:
                try:
                    if move := picker.read(typed):
                        return move
                except ConquianError as error:
                    self._say(Text(plain(str(error)), "yellow"))
                    continue
            self._menu(picker, first)

    def round_over(self, view: View) -> None:
        self._show(view)
        self._say(Text(round_summary(view, self._painter.names), "bold"))
        if self._typing:
            self._ask("Press Enter for the next round. ")

    def game_over(self, game: GameRecord) -> None:
        last = frames(game)[-1]  # with the whole of any forfeit: the bot's fault is no secret now
        self._show(frames(game, self._seat)[-1].view)
        self._painter.print(ending(self._painter, game, last))

    def _ask(self, prompt: str) -> str:
        try:
            typed = input(prompt)
        except EOFError:
            print()
            raise Quit from None
        except UnicodeDecodeError:
            typed = "\ufffd"
        if not self._typing:
            print(plain(typed[:200]))
        if typed.strip().lower() in _QUIT:
            raise Quit
        return typed.strip().lower()

    def _say(self, *texts: Text) -> None:
        self._painter.print(line for text in texts for line in self._painter.wrap(Text(), text))

    def _show(self, view: View) -> None:
        painter = self._painter
        before = self._shown if self._shown and self._shown.round == view.round else None
        self._shown = view
        title = f" Round {view.round} " if painter.rule_set.scored else ""
        dash = painter.sign("─", "-")
        rule = Text(f"{dash * 2}{title}".ljust(min(painter.console.width, 80), dash), "dim")
        news = self._news(view, view.history[len(before.history) if before else 0 :])
        if view.turnovers_left < (before.turnovers_left if before else view.rules.turnovers):
            news.append(Text("  The stock ran out, and the pile was turned over.", "bold"))
        board = painter.board(view, known_hands(view), view.stock)
        if news:
            news.append(Text())
        painter.print([Text(), rule, *news, *board, Text()])
        if self._tutor:
            for lesson in self._tutor.lessons(view).values():
                painter.print([*lesson_text(painter, lesson), Text()])

    def _news(self, view: View, events: Sequence[Event]) -> list[Text]:
        """A line for each card: who turned, drew or took it, and what came of that."""
        lines: list[Text] = []
        for before, event in zip([None, *events], events, strict=False):
            deed, who = self._deed(view, event), self._painter.names[event.seat]
            move = event.move
            drew = before is not None and before.move is Move.DRAW
            if before is None or (not drew and (move in (None, Move.DRAW) or (move and move.meld))):
                lines.append(Text.assemble(who, " ", deed))
            else:
                joint = ", " if move and move.meld else " and "
                lines[-1] += Text(joint if before.seat == event.seat else f"; {who} ") + deed
        return [part for line in lines for part in self._painter.wrap(Text("  "), line)]

    def _deed(self, view: View, event: Event) -> Text:
        seat, move, card = event
        painter, s = self._painter, "" if seat == self._seat else "s"
        shown = Text(" ") + painter.card(card) if card else Text()
        if move is None:
            return Text(f"turn{s}") + shown
        if move is Move.PASS:
            return Text("passes" if s else "pass")
        if move in (Move.FORCE, Move.DRAW):
            return Text(f"{move}{s}") + shown
        parts = []
        if move.meld:
            parts.append(Text(f"meld{s} ") + self._grouped(move.meld, view.tables[seat]))
        if move.discard:
            parts.append(Text(f"discard{s} ") + painter.card(move.discard))
        return (Text(f"take{s}") + shown + Text(", ") if card else Text()) + Text(" and ").join(
            parts
        )

    def _grouped(self, cards: Cards, table: Cards) -> Text:
        """Draw `cards`, with a comma between those of different melds of `table`."""
        groups = (meld & cards for meld in self._painter.rules.melds(table | cards) or ())
        return Text(", ").join(self._painter.cards(group) for group in groups if group)

    def _menu(self, picker: Picker, first: int) -> None:
        painter, view = self._painter, picker.view
        items = [
            Text.assemble((f"{number:4}) ", "dim"), self._option(view, option))
            for number, option in enumerate(picker.options, 1)
        ]
        if picker.meld is None:
            self._say(words(painter, question(view), "bold"))
            painter.print(items[first : first + PAGE])
            if len(items) > PAGE:
                self._say(Text(f"There are {len(items)}. Type m for more, or your cards.", "dim"))
            return
        lead = Text("You drew ") + painter.card(view.drawn) if view.drawn else Text()
        if picker.meld:
            lead = words(painter, f"You {', '.join(melding(picker.meld, view))}")
        back = " (b goes back)" if picker.can_go_back else ""
        self._say(
            Text.assemble(lead, ". What do you discard?", (back, "not bold dim"), style="bold")
        )
        starts = range(0, len(items), _DISCARDS_A_LINE)
        painter.print(Text(" ").join(items[at : at + _DISCARDS_A_LINE]) for at in starts)

    def _option(self, view: View, option: Option) -> Text:
        if isinstance(option, Card):
            return self._painter.card(option)
        if not isinstance(option, Cards):
            return Text(str(option))
        if not option:
            return Text("nothing")
        text = Text("meld ") + self._grouped(option, view.table)
        left = len(view.hand - option)
        must_fill_table = self._painter.rule_set.cards_to_win is not None
        if must_fill_table and left == 0:
            text.append("  and win", "bold")
        elif not must_fill_table and left <= 1:  # the last card may be discarded
            text.append("  and go out", "bold")
        return text
