"""New invitations. This is the only time that their tokens are shown."""

from dataclasses import dataclass

from conquian_arena.reports.base import Row, Tabular, json_fields, json_names
from conquian_arena.reports.display import Display


@dataclass(frozen=True)
class Invitation:
    name: str
    token: str
    link: str
    email: str | None


@dataclass(frozen=True, repr=False)
class Invitations(Tabular):
    invitations: list[Invitation]

    def rows(self) -> list[Row]:
        """A row for each person, as a mail merge needs."""
        return list(map(json_fields, self.invitations))

    def _columns(self) -> list[str]:
        return json_names(Invitation)

    def lines(self) -> list[str]:
        if not self.invitations:
            return ["Everyone has a link already. Name someone to replace theirs."]
        links = [f"{each.name}\n  {each.link}" for each in self.invitations]
        return [*links, "Send each person only their own. It is not shown again."]

    def _display(self) -> Display:
        return Display(notes=list(self.lines()))
