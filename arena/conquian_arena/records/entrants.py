"""The people and teams who own bots, and the names that course sites know them by."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

LASTING_IDS = ("student_id", "email", "login", "github_login", "canvas_id", "brightspace_id")
"""The kinds of id that tell a person from all others. moodle_id lasts for one assignment only."""

Audience = Literal["organiser", "public", "named"]
"""Who is reading a league, which decides how an entrant's bot is shown.

The organiser sees its alias and its forfeits' messages, and the public only its alias. "named" is
the organiser's choice to show the entrant's real name.
"""


class Sender(NamedTuple):
    """Someone as a download or a class list describes them."""

    key: str  # what a correction is remembered under
    name: str
    ids: Mapping[str, str]  # by kind
    anonymous: bool = False  # `name` was made up by the site


@dataclass(frozen=True)
class Entrant:
    """A person or a team. Only `alias` is public."""

    id: int
    name: str
    alias: str
    is_team: bool = False
    team: int | None = None  # the id of a person's team
    bot: str | None = None  # the key of its own bot
    listed: bool = False  # the organiser gave its name, so no download changes that
    disqualified: bool = False
    removed: bool = False
    ids: Mapping[str, str] = field(default_factory=dict)  # by kind
    other_names: tuple[str, ...] = ()  # earlier ones, and those that a correction taught
    keys: tuple[str, ...] = ()  # of the senders that are known to be this entrant
    columns: Mapping[str, str] = field(default_factory=dict)  # its class list's, for a gradebook
    entry: str | None = None  # the file that is the bot in their hand-ins, if the organiser said
    last_members: tuple[int, ...] = ()  # of a team that was removed
