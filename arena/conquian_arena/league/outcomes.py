"""Derives what plays, and who is late, refused or missing, from the records of hand-ins.

Nothing else decides these. A bot's stored `current` is a copy, which `Ledger.settle` keeps true.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from conquian_arena.league.assignments import Teams
from conquian_arena.league.deadlines import Deadlines
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.register import Register
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.hand_ins import Assignment, HandInRecord

Status = Literal["playing", "missing", "refused", "suspended", "retired", "disqualified"]


class Counted(NamedTuple):
    """Which of some hand-ins counts, and why any later one does not."""

    record: HandInRecord | None = None  # the one that counts
    bot: BotVersion | None = None  # its version
    late: bool = False
    refusal: str | None = None  # of a later one

    @property
    def version(self) -> int | None:
        return self.bot.version if self.bot else None


class PersonOutcome(NamedTuple):
    """How one person stands, in an assignment or in the table."""

    person: Entrant
    team: Entrant | None
    bot: BotVersion | None  # it need not be in the table today, so go by `status`
    status: Status
    late: bool
    refusal: str | None
    moodle_id: str | None


class Ledger:
    """Reads and adds to the records, under the deadlines as they were when it was made."""

    def __init__(self, league: LeagueFolder, register: Register) -> None:
        self.league = league
        self.register = register
        self.deadlines = Deadlines(league)

    def add(self, record: HandInRecord, corrected: HandInRecord | None = None) -> None:
        """Store a record, unless it only repeats the one that it would correct."""
        if corrected and record._replace(batch=corrected.batch) == corrected:
            return
        with self.league.store.database.transaction(write=True):
            self.league.store.hand_ins.add(record)
            for owner in filter(None, {record.owner, corrected and corrected.owner}):
                self.settle(self.register[owner])

    def settle(self, owner: Entrant) -> None:
        """Put in the table the version that the records call for, or none."""
        if owner.bot is not None:
            bot = self.latest(owner).bot
            self.league.store.bots.set_current(owner.bot, bot.version if bot else 0)

    def latest(self, owner: Entrant, until: int | None = None) -> Counted:
        """The last hand-in for this bot that counts, in any assignment up to `until`."""
        store, latest = self.league.store, Counted()
        versions = {bot.id: bot for bot in store.bots.versions(owner.bot or "")}
        for id, records in groupby(store.hand_ins.of_owner(owner.id), lambda r: r.assignment):
            if until is None or id <= until:
                result = self.result(list(records), versions)
                latest = result if result.bot else latest._replace(refusal=result.refusal)
        return latest

    def result(
        self, records: Sequence[HandInRecord], versions: Mapping[int, BotVersion]
    ) -> Counted:
        """Of one assignment's records, in order. Files that once came on time are never late."""
        result, on_time = Counted(), set()
        for record in records:
            if record.version is None:
                result = result._replace(refusal=record.refusal)
                continue
            bot = versions[record.version]
            if not self.deadlines.is_late(record):
                on_time.add(bot.program)
            if (refusal := self.deadlines.refusal(record)) is None:
                result = Counted(record, bot, late=bot.program not in on_time)
            elif result.bot is None or result.bot.program != bot.program:
                result = result._replace(refusal=refusal)
        return result


def settle_all(league: LeagueFolder) -> None:
    """Bring the table up to date, after a change to deadlines or records."""
    with league.store.database.transaction(write=True):
        ledger = Ledger(league, league.register())
        for entrant in league.store.entrants.all():
            ledger.settle(entrant)


def outcomes(league: LeagueFolder, assignment: Assignment | None) -> list[PersonOutcome]:
    """Each person's in an assignment. With none, in the table, where an older bot plays on."""
    with league.store.database.transaction(write=False):
        ledger = Ledger(league, league.register())
        retired = league.store.bots.retired_keys()
        if assignment is None:
            return [_in_table(ledger, person, retired) for person in ledger.register.people()]
        is_latest = assignment.id == ledger.deadlines.latest  # retiring spoils no earlier grade
        return _in_assignment(ledger, assignment, retired if is_latest else set())


def _in_table(ledger: Ledger, person: Entrant, retired: set[str]) -> PersonOutcome:
    team = ledger.register.team_or_self(person)
    result = ledger.latest(team)
    if result.bot is None and team != person:  # a member's own plays until the team has one
        result = ledger.latest(person)._replace(refusal=result.refusal)
    return _outcome(ledger.register, person, team, result, retired)


def _in_assignment(
    ledger: Ledger, assignment: Assignment, retired: set[str]
) -> list[PersonOutcome]:
    register, store = ledger.register, ledger.league.store
    teams = Teams(register, assignment)
    versions = {bot.id: bot for bot in store.bots.all()}
    by_person: defaultdict[int, list[HandInRecord]] = defaultdict(list)
    moodle_ids = {}
    for record in store.hand_ins.of_assignment(assignment.id):
        if record.moodle_id:
            moodle_ids[record.sender] = record.moodle_id
        if record.owner is not None:
            # A download may name a team before the league knows who is in it.
            owner = register[record.owner]
            is_unknown = owner.is_team and set(record.people) <= {owner.id}
            for id in teams.people(owner) if is_unknown else record.people:
                by_person[id].append(record)
    found = []
    for person in register.people():
        result = ledger.result(by_person[person.id], versions)
        owner_id = result.record.owner if result.record else None
        team = register[owner_id] if owner_id else teams.team_or_self(person)
        outcome = _outcome(register, person, team, result, retired)
        if person.id in moodle_ids or assignment.id != ledger.deadlines.latest:
            outcome = outcome._replace(moodle_id=moodle_ids.get(person.id))
        found.append(outcome)
    return found


def _outcome(
    register: Register, person: Entrant, team: Entrant, result: Counted, retired: set[str]
) -> PersonOutcome:
    record, bot, late, refusal = result
    status: Status = "playing"
    if person.disqualified or team.disqualified:
        status = "disqualified"
    elif record is None or bot is None:
        status = "missing" if refusal is None else "refused"
    elif record.owner and register[record.owner].bot in retired:
        status = "retired"
    elif bot.suspension is not None:
        status = "suspended"
    shown_team = team if team.is_team else None
    return PersonOutcome(
        person, shown_team, bot, status, late, refusal, person.ids.get("moodle_id")
    )
