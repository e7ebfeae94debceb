"""A replay: stepped through on a terminal, and printed whole in a pipe."""

from collections.abc import Callable

from rich.control import Control
from rich.screen import Screen
from rich.text import Text

from conquian_arena.coach import Review
from conquian_arena.records.games import GameRecord
from conquian_arena.reports.frames import Frame, frames
from conquian_arena.terminal.cards import Painter
from conquian_arena.terminal.commentary import Commentary, print_whole
from conquian_arena.terminal.console import out
from conquian_arena.terminal.keyboard import full_screen, interactive

_QUIT = ("q", "Q", "\x1b", "\x04")
_STEPS = {"right": 1, "l": 1, " ": 1, "\n": 1, "left": -1, "h": -1, "\x7f": -1, "\b": -1}
_SCROLLS = {"down": 1, "j": 1, "up": -1, "k": -1, "page down": 8, "page up": -8}


def show_replay(game: GameRecord, seat: int | None, review: Review | None) -> None:
    console = out()
    painter = Painter(console, game.rules, game.bots)
    commentary = Commentary(painter, game, frames(game, seat), seat, review)
    if not interactive(console):
        print_whole(commentary)
        return
    stepper = Stepper(commentary)
    with full_screen(console) as keys:
        while True:
            console.print(Control.home(), Screen(stepper.screen()), end="")
            key = next(keys, "q")
            if key in _QUIT:
                return
            stepper.press(key)


class Stepper:
    """The full screen: the board above, and below it the move that was made there."""

    def __init__(self, commentary: Commentary) -> None:
        self._commentary = commentary
        self._painter = commentary.painter
        self._frames = commentary.frames
        self._at = 0
        self._scrolled = 0  # lines, where a frame has more than fit

    def press(self, key: str) -> None:
        before, last = self._at, len(self._frames) - 1
        if key in _SCROLLS:
            self._scrolled = max(0, self._scrolled + _SCROLLS[key])
        elif key in _STEPS:
            self._at = min(max(self._at + _STEPS[key], 0), last)
        elif key in ("home", "g", "end", "G"):
            self._at = 0 if key in ("home", "g") else last
        elif key in ("n", "p"):
            self._seek(key == "n", _is_notable)
        elif key in ("]", "["):
            self._seek(key == "]", lambda frame: frame.number == 0)
        elif key in ("m", "M") and self._has_marks():
            self._seek(key == "m", self._is_marked)
        if self._at != before:
            self._scrolled = 0

    def screen(self) -> Text:
        commentary, frame = self._commentary, self._frames[self._at]
        width, height = self._painter.console.size
        rule = Text(self._painter.sign("─", "-") * width, "dim")
        top = [self._heading(frame, width), rule, *commentary.board(frame)]
        top += [*commentary.swings(frame), rule]
        room = max(1, height - len(top) - 2)

        pane = commentary.lines(frame, current=True)
        self._scrolled = min(self._scrolled, max(0, len(pane) - room))
        if len(pane) > room:
            span = f" lines {self._scrolled + 1}-{self._scrolled + room} of {len(pane)} "
            scroll = f"{span}({self._painter.sign('↑ ↓', 'up, down')}) "
            rule = Text.assemble(rule[:2], (scroll, "yellow"), rule)
        pane = pane[self._scrolled : self._scrolled + room]
        spare = room - len(pane)
        earlier = self._frames[self._at - min(frame.number, spare) : self._at]
        history = [line for before in earlier for line in commentary.move(before)]
        pane = history[max(0, len(history) - spare) :] + pane
        lines = [*top, *pane, *[Text()] * (room - len(pane)), rule, self._keys()]
        return Text("\n", no_wrap=True, overflow="crop").join(lines)

    def _seek(self, forwards: bool, wanted: Callable[[Frame], bool]) -> None:
        """Go to the nearest such frame, or else to that end of the game."""
        places = range(self._at + 1, len(self._frames)) if forwards else range(self._at)[::-1]
        if places:
            self._at = next((at for at in places if wanted(self._frames[at])), places[-1])

    def _has_marks(self) -> bool:
        return any(decision.flagged for decision in self._commentary.judged.values())

    def _is_marked(self, frame: Frame) -> bool:
        decision = self._commentary.decision(frame)
        return decision is not None and decision.flagged

    def _heading(self, frame: Frame, width: int) -> Text:
        rounds = self._commentary.game.rounds
        moves = len(rounds[frame.view.round - 1].moves)
        place = f"move {frame.number + 1} of {moves}" if frame.move else "the end"
        if len(rounds) > 1:
            place = f"round {frame.view.round} of {len(rounds)}, {place}"
        title = self._commentary.title()
        title.truncate(max(1, width - len(place) - 2), overflow="ellipsis", pad=True)
        return Text.assemble(title, "  ", place)

    def _keys(self) -> Text:
        keys = {self._painter.sign("← →", "h l"): "step", "p n": "choice"}
        if len(self._commentary.game.rounds) > 1:
            keys["[ ]"] = "round"
        if self._has_marks():
            keys["M m"] = "mark"
        keys |= {"g G": "start, end", "q": "quit"}
        return Text("   ").join(
            Text.assemble((key, "bold"), (f" {what}", "dim")) for key, what in keys.items()
        )


def _is_notable(frame: Frame) -> bool:
    """A real choice or the end of a round; or, where choices are hidden, any meld."""
    if frame.move is None:
        return True
    return bool(frame.move.meld) if frame.choices is None else frame.choices > 1
