"""Assignments, and the lasting record of each hand-in."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal, NamedTuple

Route = Literal["collect", "upload", "submit", "go back", "earlier"]
"""How a hand-in came. "earlier" stands for a bot of a past season, or from before records."""


class Assignment(NamedTuple):
    """Its deadline and teams are fixed by its first download, or when the next one starts."""

    id: int  # never reused
    name: str
    started: float  # seconds since 1970
    deadline: datetime | None  # while it is the latest, None leaves it to league.toml
    teams: Mapping[int, int | None] | None  # each person's team; None until they are fixed


class HandInRecord(NamedTuple):
    """It never changes. A later one with the same `mark` in the same assignment corrects it."""

    assignment: int
    route: Route
    time: float  # seconds since 1970; of those that count, the latest plays
    sender: int | None = None  # an entrant's id; None if unmatched or skipped
    owner: int | None = None  # whose bot it is; None if it was passed over too
    people: tuple[int, ...] = ()  # whose grade it is
    sent: float | None = None  # what the deadline is held against, if that is known
    late: bool | None = None  # as it stood on arrival, or as the course site said
    version: int | None = None  # its id
    refusal: str | None = None  # why there is no version
    mark: str | None = None  # a hash, by which it is known when it is collected again
    batch: int | None = None  # the `collect` that brought it
    moodle_id: str | None = None  # the sender's, which lasts for one assignment
