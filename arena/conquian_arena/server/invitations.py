"""Who may sign in to a hosted league, and the links that let them."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from conquian_arena.errors import Refusal, for_caller, log
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.register import Register
from conquian_arena.records.entrants import Entrant
from conquian_arena.reports.base import Row, Tabular, json_fields, json_names
from conquian_arena.reports.display import Display

USUAL_PORT = 8040
LOCAL = "http://127.0.0.1:"  # how an address on this machine starts
_MOST_ENTRANTS = 2_000  # past this, a leaked code admits nobody more


def invite(
    league: LeagueFolder, names: Sequence[str], *, add: bool, organiser: bool
) -> "Invitations":
    """Make new personal links, as `League.invite` describes."""
    register, address = league.register(), league_address(league)

    def invitation(id: int | None, name: str, email: str | None) -> Invitation:
        token = league.store.tokens.invite(id)
        return Invitation(name, token, personal_link(address, token), email)

    for name in names:
        if add and not register.with_name_or_id(name):
            register.enrol(name, {})  # refused if someone has it as their alias
    people = _invitees(league, register, names) if names or not organiser else []
    made = [invitation(person.id, person.name, person.ids.get("email")) for person in people]
    if organiser:
        made.append(invitation(None, "the organiser", None))
    if made and not league.settings.address:
        used = league.store.facts.link_addresses
        used.set(sorted({*used.get(), address}))
        if address.startswith(LOCAL):
            log.info("These links work only on this machine, since league.toml has no address.")
    return Invitations(made)


def _invitees(league: LeagueFolder, register: Register, names: Sequence[str]) -> list[Entrant]:
    """A team stands for its members. With no names, everyone who has no invitation yet."""
    if names:
        found = map(register.find, names)
        people = (p for e in found for p in (register.members(e) if e.is_team else [e]))
        return list({person.id: person for person in people}.values())
    if not register.people():
        advice = for_caller(
            command="after `conquian entrants invite --add`, or use `conquian entrants import`",
            python="and pass `add=True`, or use `import_entrants`",
        )
        raise Refusal(f"This league has no entrants to invite. Name them {advice}.")
    invited = league.store.tokens.invited()
    return [person for person in register.people() if person.id not in invited]


def join(league: LeagueFolder, name: str) -> str:
    """Add someone who knew the club's code, and return their invitation."""
    with league.store.database.transaction(write=True):
        register = league.register()
        if len(register.entrants()) >= _MOST_ENTRANTS:
            raise Refusal("This league is full. Ask its organiser for a personal link.")
        return league.store.tokens.invite(register.admit(name).id)


def is_join_code(league: LeagueFolder, typed: str) -> bool:
    code = league.settings.join_code or secrets.token_hex()
    known, given = (" ".join(text.casefold().split()).encode() for text in (code, typed))
    return secrets.compare_digest(known, given)


def league_address(league: LeagueFolder) -> str:
    last = league.store.facts.host_address.get()
    return league.settings.address or last or f"{LOCAL}{USUAL_PORT}/"


def personal_link(address: str, token: str) -> str:
    """A browser never sends what follows the #, so no proxy's log gets the token."""
    return f"{address}sign-in.html#{token}"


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

    def columns(self) -> list[str]:
        return json_names(Invitation)

    def lines(self) -> list[str]:
        if not self.invitations:
            return ["Everyone has a link already. Name someone to replace theirs."]
        links = [f"{each.name}\n  {each.link}" for each in self.invitations]
        return [*links, "Send each person only their own. It is not shown again."]

    def display(self) -> Display:
        return Display(notes=list(self.lines()))
