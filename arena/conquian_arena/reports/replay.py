"""One game in full."""

from dataclasses import dataclass
from typing import Any

from conquian import View
from conquian._arena.display import notebook_box, round_html
from conquian_arena.errors import UsageError
from conquian_arena.records.export import export_fields
from conquian_arena.records.games import Forfeit, GameRecord
from conquian_arena.referee.replay import steps
from conquian_arena.reports.base import Row, Tabular
from conquian_arena.reports.cells import bot_name
from conquian_arena.reports.display import Cell, Display, Styled
from conquian_arena.reports.endings import forfeit_line, game_ending
from conquian_arena.reports.notebook import as_html
from conquian_arena.reports.words import SHORT_ID, count, plain

_COLUMNS = ("round", "number", "seat", "bot", "phase", "offer", "move", "choices", "seconds")


@dataclass(frozen=True, repr=False)
class Replay(Tabular):
    record: GameRecord

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def bots(self) -> tuple[str, ...]:
        """The names, by seat."""
        return self.record.bots

    @property
    def winner(self) -> int | None:
        return self.record.winner

    @property
    def forfeit(self) -> Forfeit | None:
        return self.record.forfeit

    def to_dict(self) -> dict[str, Any]:
        """The game's line in an export."""
        return export_fields(self.record)

    def rows(self) -> list[Row]:
        """A row for each move. `round` and `number` count from 1, as a replay shows them."""
        return [
            {
                "round": round + 1,
                "number": number + 1,
                "seat": state.seat,
                "bot": self.bots[state.seat],
                "phase": str(state.phase),
                "offer": None if state.offer is None else str(state.offer),
                "move": str(move),
                "choices": len(state.moves),
                "seconds": seconds,
            }
            for round, number, state, move, seconds in steps(self.record)
            if move is not None
        ]

    def views(self, seat: int) -> list[View]:
        """What `seat` saw each time that it had a choice, including one that it forfeited."""
        if seat not in range(len(self.bots)):
            raise UsageError(f"This game's seats are 0 to {len(self.bots) - 1}, not {seat!r}.")
        return [
            step.state.view(seat)
            for step in steps(self.record)
            if step.state.seat == seat and len(step.state.moves) > 1
        ]

    def columns(self) -> list[str]:
        return list(_COLUMNS)

    def display(self) -> Display:
        game, names = self.record, self._names()
        notes: list[Cell] = [Styled(game_ending(game, names), "bold")]
        if game.forfeit:
            why = f" {game.forfeit.message}"
            notes.insert(0, Styled(forfeit_line(game.forfeit, names), "red", why))
        moves = count(sum(len(round.moves) for round in game.rounds), "move")
        details = [game.rules, " v ".join(names), moves]
        return Display(f"Game {self.id[:SHORT_ID]}", details, notes=notes)

    def _repr_html_(self) -> str:
        *_, last = steps(self.record)
        return notebook_box(as_html(self.display()), round_html(last.state, self._names()))

    def _names(self) -> list[str]:
        seats = zip(self.bots, self.record.versions, strict=True)
        return [plain(str(bot_name(name, version))) for name, version in seats]
