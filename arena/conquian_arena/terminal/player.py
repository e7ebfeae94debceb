"""The person's side of `conquian play`: what has happened, the board, and the questions."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from rich.text import Text

from conquian import Card, Cards, ConquianError, Event, Move, Phase, View
from conquian_arena.records.games import Game
from conquian_arena.terminal.cards import Painter, round_over
from conquian_arena.terminal.commentary import ending
from conquian_arena.terminal.console import plain
from conquian_arena.workbench.frames import frames, known_hands
from conquian_arena.workbench.picking import Option, Picker

PAGE = 8  # options on the screen at once
_DISCARDS_A_LINE = 6
_QUIT = ("q", "quit", "exit")
_QUESTIONS = {
    Phase.TURNED: ("You turned ", ". Take it, or pass?"),
    Phase.PASSED: ("Your opponent passed ", ". What now?"),
    Phase.DISCARDED: ("Your opponent discarded ", ". Take it, or pass?"),
    Phase.DECLINED: ("Your opponent passed ", ", which fits their table. Force it on them?"),
    Phase.FORCED: ("Your opponent forced ", " on you. What do you meld with it?"),
    Phase.START: ("Draw, or take ", " and meld it?"),
    Phase.DRAWN: ("You drew ", ". What do you meld?"),
}
_HELP = (
    "Answer with a number, with cards (5h 6h 7h), or with a whole move "
    "(meld 5h 6h 7h discard Kd). Moves with no choice are played for you. "
    "? shows this again, and q quits."
)


class Quit(Exception):
    """The person has left the table."""


class Player:
    def __init__(self, painter: Painter, seat: int) -> None:
        self._painter = painter
        self._seat = seat
        self._shown: View | None = None
        self._typing = sys.stdin.isatty()
        if self._typing:
            with suppress(ImportError):
                import_module("readline")  # `input` then has line editing and a history

    def welcome(self) -> None:
        rules = self._painter.rules
        aim = "Be the first with eleven cards on your table."
        if rules.name == "rummy":
            aim = f"Meld your hand away, round after round. The target is {rules.target}."
        title = Text.assemble(("Conquian", "bold"), f": {rules}. You have seat {self._seat}.")
        self._say(title, Text(aim), Text(_HELP, "dim"))

    def choose(self, view: View) -> Move:
        self._show(view)
        picker, first = Picker(view), 0
        self._menu(picker, first)
        while True:
            typed = self._ask("> ")
            if typed in ("?", "h", "help"):
                self._say(Text(_HELP, "dim"))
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
        """The last round is left to `game_over`."""
        assert view.outcome is not None
        rules = view.rules
        best = max(map(sum, zip(view.scores, view.outcome.points, strict=True)))
        if best < rules.target and view.round < rules.max_rounds:
            self._show(view)
            self._say(Text(round_over(self._painter.names, view), "bold"))
            if self._typing:
                self._ask("Press Enter for the next round. ")

    def game_over(self, game: Game) -> None:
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
        title = f" Round {view.round} " if view.rules.name == "rummy" else ""
        dash = painter.sign("─", "-")
        rule = Text(f"{dash * 2}{title}".ljust(min(painter.console.width, 80), dash), "dim")
        news = self._news(view.history[len(before.history) if before else 0 :])
        if view.turnovers_left < (before.turnovers_left if before else view.rules.turnovers):
            news.append(Text("  The stock ran out, and the pile was turned over.", "bold"))
        board = painter.board(view, known_hands(view), view.stock)
        painter.print([Text(), rule, *news, *[Text()] * bool(news), *board, Text()])

    def _news(self, events: Sequence[Event]) -> list[Text]:
        """A line for each card: who turned, drew or took it, and what came of that."""
        lines: list[Text] = []
        for before, event in zip([None, *events], events, strict=False):
            deed, who = self._deed(event), self._painter.names[event.seat]
            move = event.move
            drew = before is not None and before.move is Move.DRAW
            if before is None or (not drew and (move in (None, Move.DRAW) or (move and move.meld))):
                lines.append(Text.assemble(who, " ", deed))
            else:
                joint = ", " if move and move.meld else " and "
                lines[-1] += Text(joint if before.seat == event.seat else f"; {who} ") + deed
        return [part for line in lines for part in self._painter.wrap(Text("  "), line)]

    def _deed(self, event: Event) -> Text:
        seat, move, card = event
        painter, s = self._painter, "" if seat == self._seat else "s"
        shown = Text(" ") + painter.card(card) if card else Text()
        if move is None:
            return Text(f"turn{s}") + shown
        if move is Move.PASS:
            return Text("passes" if s else "pass")
        if move in (Move.FORCE, Move.DRAW):
            return Text(f"{move}{s}") + shown
        parts = [Text(f"meld{s} ") + painter.cards(move.meld)] if move.meld else []
        if move.discard:
            parts.append(Text(f"discard{s} ") + painter.card(move.discard))
        return (Text(f"take{s}") + shown + Text(", ") if card else Text()) + Text(" and ").join(
            parts
        )

    def _menu(self, picker: Picker, first: int) -> None:
        painter, view = self._painter, picker.view
        card = view.drawn or view.offer
        items = [
            Text.assemble((f"{number:4}) ", "dim"), self._option(view, option))
            for number, option in enumerate(picker.options, 1)
        ]
        if picker.meld is None:
            assert card is not None
            before, after = _QUESTIONS[view.phase]
            self._say(Text.assemble(before, painter.card(card), after, style="bold"))
            painter.print(items[first : first + PAGE])
            if len(items) > PAGE:
                self._say(Text(f"There are {len(items)}. Type m for more, or your cards.", "dim"))
            return
        lead = Text("You drew ") + painter.card(view.drawn) if view.drawn else Text()
        if picker.meld:
            lead = Text("You meld ") + painter.cards(picker.meld)
        back = " (b goes back)" * picker.can_go_back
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
        groups = (meld & option for meld in view.rules.melds(view.table | option) or ())
        text = Text("meld ") + Text(", ").join(self._painter.cards(g) for g in groups if g)
        left = len(view.hand - option)
        if left == 0 or (left == 1 and view.rules.name == "rummy"):
            text.append("  and win" if view.rules.name == "classic" else "  and go out", "bold")
        return text
