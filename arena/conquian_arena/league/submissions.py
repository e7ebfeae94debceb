"""What became of the bots that were submitted."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from conquian_arena.errors import ArenaError


class Entry(NamedTuple):
    path: str  # as the user gave it
    status: Literal["accepted", "unchanged", "refused"]
    name: str = ""
    version: int | None = None
    notes: tuple[str, ...] = ()  # for a refusal, the reason

    def noting(self, note: str) -> "Entry":
        return self._replace(notes=(*self.notes, note))


@dataclass(frozen=True)
class Submissions:
    entries: tuple[Entry, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"entries": [e._asdict() | {"notes": list(e.notes)} for e in self.entries]}

    def rows(self) -> list[dict[str, Any]]:
        return [entry._asdict() | {"notes": " ".join(entry.notes)} for entry in self.entries]

    def raise_if_refused(self) -> None:
        if any(entry.status == "refused" for entry in self.entries):
            raise Refused(self)


class Refused(ArenaError):
    """A bot was refused. `result` says what became of each that was submitted with it."""

    def __init__(self, result: Submissions) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        refused = [entry for entry in self.result.entries if entry.status == "refused"]
        return "\n".join(f"{entry.path}: {entry.notes[0]}" for entry in refused)
