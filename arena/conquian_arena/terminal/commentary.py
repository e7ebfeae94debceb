"""The words of a replay: each move, with its time, its bot's prints and any review."""

from collections.abc import Sequence

from rich.text import Text

from conquian import Phase
from conquian_arena.coach import Decision, Review
from conquian_arena.records.games import GameRecord
from conquian_arena.reports.cells import bot_name
from conquian_arena.reports.endings import forfeit_line, game_ending, round_summary
from conquian_arena.reports.frames import Frame
from conquian_arena.reports.words import SHORT_ID, duration
from conquian_arena.terminal.cards import Painter
from conquian_arena.terminal.console import plain

_STAKES = {Phase.TURNED: "turns", Phase.FORCED: "forced"}
_INDENT = " " * 7
_TIME_WIDTH = 10
_BARS = "▁▂▃▄▅▆▇█"


class Commentary:
    def __init__(
        self,
        painter: Painter,
        game: GameRecord,
        frames: Sequence[Frame],
        seat: int | None,
        review: Review | None,
    ) -> None:
        self.painter = painter
        self.game = game
        self.frames = frames
        self._seat = seat
        # A verdict names cards in hand, so it is shown only where the choice itself is.
        decisions = {(d.round, d.step): d for d in (review.decisions if review else ())}
        self.judged = {
            _place(frame): decision
            for frame in frames
            if frame.choices and (decision := decisions.get(_place(frame)))
            if (decision.seat, decision.played) == (frame.view.turn, frame.move)
        }

    def decision(self, frame: Frame) -> Decision | None:
        """The review's word on the move of this frame."""
        return self.judged.get(_place(frame))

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
        if decision := self.decision(frame):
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
        decision = self.decision(frame)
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
            played.append(f"{' ' * max(1, room)}{duration(frame.seconds):>{_TIME_WIDTH}}", "dim")
        return painter.wrap(lead, played)

    def swings(self, frame: Frame) -> list[Text]:
        """A line for each reviewed seat: its expected score after each of its choices in the
        round of `frame`. Once the round is over, no estimate is the current one.
        """
        lines = []
        width = 2 if self.painter.fancy else 3
        until = None if frame.move is None else frame.number
        for seat in sorted({decision.seat for decision in self.judged.values()}):
            own = self._own(seat, frame.view.round - 1)
            line = Text.assemble(f"  {self.painter.name(seat)}  ", ("expected score ", "dim"))
            so_far = [decision for decision in own if until is None or decision.step <= until]
            # A long round does not fit on the line, so its earliest choices make way.
            spare = self.painter.console.width - line.cell_len - len(" 100 of 100")
            room = max(1, spare // width)
            start = max(0, len(so_far) - room)
            for decision in own[start : start + room]:
                style = "yellow" if decision.flagged else "cyan"
                bar = _BARS[min(int(decision.expected * len(_BARS)), len(_BARS) - 1)]
                shown = self.painter.sign(bar * 2, f"{100 * decision.expected:.0f} ")
                line.append(shown, style if decision in so_far else "dim")
            if so_far and until is not None and self.painter.fancy:
                line.append(f" {100 * so_far[-1].expected:.0f} of 100")
            lines.append(line)
        return lines

    def _own(self, seat: int, round: int) -> list[Decision]:
        return [d for d in self.judged.values() if (d.seat, d.round) == (seat, round)]

    def _verdict(self, decision: Decision) -> list[Text]:
        words = Text(f"expected score {100 * decision.expected:.1f} of 100", "cyan")
        own = [d for d in self._own(decision.seat, decision.round) if d.step < decision.step]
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


def _place(frame: Frame) -> tuple[int, int]:
    return frame.view.round - 1, frame.number


def print_whole(commentary: Commentary) -> None:
    painter, game = commentary.painter, commentary.game
    seats = [
        f"seat {seat}: {bot_name(plain(name), version)}"
        for seat, (name, version) in enumerate(zip(game.bots, game.versions, strict=True))
    ]
    painter.print([commentary.title(), Text(", ".join(seats))])
    for frame in commentary.frames:
        view, move, lines = frame.view, frame.move, []
        if frame.number == 0 and painter.rule_set.scored:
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
        if move is None and (swings := commentary.swings(frame)):
            lines += [Text(), *swings]
        painter.print(lines)


def quoted(painter: Painter, text: str, whose: str = "") -> list[Text]:
    """A bot's words, behind a bar so that they cannot pass for the arena's."""
    bar = Text.assemble(_INDENT, (f"{whose} {painter.sign('│', '|')} ".lstrip(), "dim"))
    lines = plain(text.replace("\r\n", "\n"), lines=True).removesuffix("\n").split("\n")
    return [
        part for line in lines for part in painter.wrap(bar, Text(line.expandtabs(4)), again=bar)
    ]


def ending(painter: Painter, game: GameRecord, frame: Frame) -> list[Text]:
    """How the round ended, and in the last frame how the game did."""
    names, lines = painter.names, []

    def say(words: str, style: str) -> None:
        lines.extend(painter.wrap(Text("  "), Text(words, style)))

    if frame.view.outcome and painter.rule_set.scored:
        say(round_summary(frame.view, names), "")
    if frame.forfeit:
        message = frame.forfeit.message
        say(forfeit_line(frame.forfeit, names), "bold red")
        if frame.trace:
            lines += quoted(painter, frame.trace)
        if message and message not in frame.trace:
            lines += quoted(painter, message)
    if frame.last:
        say(game_ending(game, names), "bold")
    return lines
