"""The words of a replay: each move, with its time, its bot's prints and any review."""

from collections.abc import Sequence

from rich.text import Text

from conquian import Phase
from conquian_arena.coach import Decision, Review
from conquian_arena.records.games import Game
from conquian_arena.terminal.cards import Painter, round_over
from conquian_arena.terminal.console import plain
from conquian_arena.terminal.run_summary import SHORT_ID
from conquian_arena.terminal.tables import count
from conquian_arena.workbench.frames import PERSON, Frame

_STAKES = {Phase.TURNED: "turns", Phase.FORCED: "forced"}
_INDENT = " " * 7
_TIME_WIDTH = 8
_BARS = "▁▂▃▄▅▆▇█"


class Commentary:
    def __init__(
        self,
        painter: Painter,
        game: Game,
        frames: Sequence[Frame],
        seat: int | None,
        review: Review | None,
    ) -> None:
        self.painter = painter
        self.game = game
        self.frames = frames
        self._seat = seat
        # A verdict names cards in hand, so it is shown only where the choice itself is.
        self.judged = {
            frame.number: decision
            for frame in frames
            if review and frame.choices and (decision := review.at(frame.number))
            if (decision.seat, decision.played) == (frame.view.turn, frame.move)
        }

    def title(self) -> Text:
        facts = [str(self.game.rules)]
        if self._seat is not None:
            facts.append(f"as {self.painter.names[self._seat]} saw it")
        dot = self.painter.sign(" · ", " - ")
        return Text.assemble((f"Game {self.game.id[:SHORT_ID]}", "bold"), dot, dot.join(facts))

    def board(self, frame: Frame) -> list[Text]:
        return self.painter.board(frame.view, frame.hands, frame.stock, frame.move)

    def lines(self, frame: Frame, *, current: bool = False) -> list[Text]:
        """All that there is to say of a frame."""
        lines = self.move(frame, current=current)
        if decision := self.judged.get(frame.number):
            lines += self._verdict(decision)
        for seat, text in frame.prints:
            whose = "" if frame.move and seat == frame.view.turn else self.painter.names[seat]
            lines += quoted(self.painter, text, whose)
        return lines if frame.move else lines + ending(self.painter, self.game, frame)

    def move(self, frame: Frame, *, current: bool = False) -> list[Text]:
        painter, view, move = self.painter, frame.view, frame.move
        if move is None:
            return []
        card = view.drawn or view.offer
        word = "drew" if view.drawn else _STAKES.get(view.phase, "offer")
        stake = Text.assemble((f"{word:>6} ", "dim"), painter.card(card)) if card else " " * 9
        decision = self.judged.get(frame.number)
        lead = Text.assemble(
            (painter.sign("▸", ">") if current else " ", "bold"),
            (f"{frame.number + 1:3}", "bold" if current else "dim"),
            (" ?" if decision and decision.flagged else "  ", "bold yellow"),
            (f" {painter.name(view.turn)} ", "bold" if current else ""),
            stake,
            "  ",
        )
        played = painter.move(move)
        if frame.choices == 1:
            played.append("  no choice", "dim")
        if frame.seconds is not None:
            room = min(painter.console.width, 80) - lead.cell_len - played.cell_len - _TIME_WIDTH
            played.append(f"{' ' * max(1, room)}{_time(frame.seconds):>{_TIME_WIDTH}}", "dim")
        return painter.wrap(lead, played)

    def swings(self, until: int | None = None) -> list[Text]:
        """A line for each reviewed seat: its expected score after each of its choices.

        `until` is the move on show. Once the game is over, no estimate is the current one.
        """
        lines = []
        for seat in sorted({decision.seat for decision in self.judged.values()}):
            own = [decision for decision in self.judged.values() if decision.seat == seat]
            line = Text.assemble(f"  {self.painter.name(seat)}  ", ("expected score ", "dim"))
            so_far = [decision for decision in own if until is None or decision.step <= until]
            for decision in own:
                style = "yellow" if decision.flagged else "cyan"
                bar = _BARS[min(int(decision.expected * len(_BARS)), len(_BARS) - 1)]
                shown = self.painter.sign(bar * 2, f"{100 * decision.expected:.0f} ")
                line.append(shown, style if decision in so_far else "dim")
            if so_far and until is not None and self.painter.fancy:
                line.append(f" {100 * so_far[-1].expected:.0f} of 100")
            lines.append(line)
        return lines

    def _verdict(self, decision: Decision) -> list[Text]:
        words = Text(f"expected score {100 * decision.expected:.1f} of 100", "cyan")
        own = [
            d for d in self.judged.values() if d.seat == decision.seat and d.step < decision.step
        ]
        if own:
            swing = 100 * (decision.expected - own[-1].expected)
            words.append(f" ({swing:+z.1f} since its last choice)")
        lines = self.painter.wrap(Text(_INDENT), words)
        if decision.flagged:
            cost = f"It {decision.habit}, at an estimated cost of {100 * decision.loss:.1f}."
            lines += self.painter.wrap(Text(_INDENT), Text(cost, "yellow"))
            better = Text.assemble(_INDENT, ("Better: ", "yellow"))
            lines += self.painter.wrap(better, self.painter.move(decision.best))
        return lines


def print_whole(commentary: Commentary) -> None:
    painter, game = commentary.painter, commentary.game
    seats = [
        f"seat {seat}: {plain(name)}" + f" v{version}" * (version > 1)
        for seat, (name, version) in enumerate(zip(game.bots, game.versions, strict=True))
    ]
    painter.print([commentary.title(), Text(", ".join(seats))])
    for frame in commentary.frames:
        view, move, lines = frame.view, frame.move, []
        if frame.number == 0 and game.rules.name == "rummy":
            lines += [Text(), Text(f"Round {view.round}", "bold")]
        if frame.number == 0 or move is None:
            lines += [Text(), *commentary.board(frame), Text()]
        lines += commentary.lines(frame)
        if move and move.meld:
            table = painter.melds(view.tables[view.turn] | move.meld)
            lines.append(Text.assemble((f"{_INDENT}table ", "dim"), table))
            if hand := frame.hands[view.turn] - move.meld - (move.discard or ()):
                label = "known" if frame.choices is None else "hand "
                lines.append(Text.assemble((f"{_INDENT}{label} ", "dim"), painter.cards(hand)))
        painter.print(lines)
    if swings := commentary.swings():
        painter.print([Text(), *swings])


def quoted(painter: Painter, text: str, whose: str = "") -> list[Text]:
    """A bot's words, behind a bar so that they cannot pass for the arena's."""
    bar = Text.assemble(_INDENT, (f"{whose} {painter.sign('│', '|')} ".lstrip(), "dim"))
    lines = plain(text.replace("\r\n", "\n"), lines=True).removesuffix("\n").split("\n")
    return [
        part for line in lines for part in painter.wrap(bar, Text(line.expandtabs(4)), again=bar)
    ]


def ending(painter: Painter, game: Game, frame: Frame) -> list[Text]:
    """How the round ended, and in the last frame how the game did."""
    names, lines = painter.names, []

    def say(words: str, style: str) -> None:
        lines.extend(painter.wrap(Text("  "), Text(words, style)))

    if frame.view.outcome and game.rules.name == "rummy":
        say(round_over(names, frame.view), "")
    if frame.forfeit:
        seat, kind, message = frame.forfeit
        say(f"{names[seat]} forfeits the game ({kind}).", "bold red")
        if frame.trace:
            lines += quoted(painter, frame.trace)
        if message and message not in frame.trace:
            lines += quoted(painter, message)
    if frame.last:
        say(_result(names, game), "bold")
    return lines


def _result(names: Sequence[str], game: Game) -> str:
    if game.winner is None and game.forfeit:
        return "The game has no winner."
    result = "The game is drawn"
    if game.winner is not None:
        result = "You win" if names[game.winner] == PERSON else f"{names[game.winner]} wins"
    if game.forfeit:
        return f"{result} by forfeit."
    if game.rules.name == "classic":
        return result + (": the stock is empty." if game.winner is None else " with eleven down.")
    totals = map(sum, zip(*(round.points for round in game.rounds), strict=True))
    scores = ", ".join(f"{name} {total}" for name, total in zip(names, totals, strict=True))
    return f"{result} after {count(len(game.rounds), 'round')}: {scores}."


def _time(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1000:.{2 if seconds < 0.01 else 0}f} ms"
