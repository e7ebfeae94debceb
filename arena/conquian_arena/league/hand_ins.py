"""Records an entrant's hand-in, whether it was collected, uploaded or submitted."""

from contextlib import suppress
from datetime import datetime

from conquian_arena.errors import ArenaError, Refusal
from conquian_arena.intake import Submission
from conquian_arena.intake.names import name_key, numbered
from conquian_arena.league.admission import Admission, sanctions
from conquian_arena.league.assignments import Teams, assignment_at, assignment_or_first
from conquian_arena.league.deadlines import Deadlines
from conquian_arena.league.folder import SETTINGS, LeagueFolder
from conquian_arena.league.outcomes import Ledger, settle_all
from conquian_arena.league.register import Register
from conquian_arena.league.submissions import Entry
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.hand_ins import HandInRecord, Route
from conquian_arena.records.moments import now


def sent_in_person(
    league: LeagueFolder, sender: Entrant, route: Route, time: float
) -> tuple[Ledger, HandInRecord]:
    """Start the record of a hand-in that the league saw arrive, for the sender's team of today."""
    assignment = assignment_at(league, time)
    ledger = Ledger(league, league.register())
    record = HandInRecord(assignment.id, route, time)
    return ledger, _timed(ledger, Teams(ledger.register), sender, record)


def submitted_for(
    league: LeagueFolder, entrant: Entrant, assignment_name: str | None, time: float
) -> tuple[Ledger, HandInRecord]:
    """Start the record of the organiser's `submit`.

    It corrects the entrant's own hand-in, or one that was refused. So it is for the same people,
    and is as late as that was.
    """
    assignment = assignment_or_first(league, assignment_name)
    ledger = Ledger(league, league.register())
    record = HandInRecord(assignment.id, "submit", time, entrant.id)
    correctable = [
        earlier
        for earlier in league.store.hand_ins.of_assignment(assignment.id)
        if entrant.id in (earlier.owner, *earlier.people)
        and (earlier.route != "submit" or earlier.refusal)
        and earlier.route != "earlier"
    ]
    if correctable:
        old = ([r for r in correctable if not ledger.deadlines.refusal(r)] or correctable)[-1]
        if not entrant.disqualified:
            record = record._replace(owner=old.owner, people=old.people)
            versions = {bot.id: bot for bot in league.store.bots.all()}
            counted = ledger.result(correctable, versions)
            if counted.record == old and ledger.deadlines.is_late(old) and not counted.late:
                return ledger, record._replace(late=False)  # the same files once came on time
            return ledger, record._replace(sent=old.sent, late=old.late)
    is_latest = assignment.id == ledger.deadlines.latest
    teams = Teams(ledger.register, None if is_latest else assignment)
    return ledger, _timed(ledger, teams, entrant, record)


def _timed(ledger: Ledger, teams: Teams, sender: Entrant, record: HandInRecord) -> HandInRecord:
    owner = teams.recipient(ledger.register[sender.id])
    people = teams.people(owner)
    record = record._replace(sender=sender.id, owner=owner.id, people=people, sent=record.time)
    return record._replace(late=ledger.deadlines.is_late(record))


def enter_hand_in(
    admission: Admission,
    ledger: Ledger,
    record: HandInRecord,
    path: str,
    new: Submission,
    corrected: HandInRecord | None = None,
) -> Entry:
    """Complete `record` with a version or a refusal, and store it. That never lifts a sanction.

    One that is too late gets its version all the same, so that an extension can make it count.
    """
    owner, bots = owner_of(ledger, record), ledger.league.store.bots
    try:
        warnings = _examine(admission, owner, new)
    except Refusal as refusal:
        return refuse_hand_in(ledger, record, path, str(refusal), corrected)
    with ledger.league.store.database.transaction(write=True):
        before = ledger.latest(owner, record.assignment).bot
        # Their alias may be the name that another entrant's bot is still stored under.
        name = owner.bot or numbered(owner.alias, bots)
        if bot := admission.version_of(owner.bot, new):
            bot = _afresh(ledger, bot) if record.route == "upload" else bot
            bots.set_source(bot, new.source)
        else:
            bot = bots.add(name_key(name), name, new.program, new.source)
            owner = ledger.register.update(owner, bot=name_key(name))
        record = record._replace(version=bot.id)
        ledger.add(record, corrected)
        after = ledger.latest(owner, record.assignment)
    is_same = after.bot is not None and after.bot.id == bot.id
    if (reason := ledger.deadlines.refusal(record)) and not (is_same and not after.refusal):
        return Entry(path, "refused", owner.alias, notes=(reason,))
    notes = [ledger.deadlines.note(record)] if is_same and after.late else []
    if is_same and before and before.id == bot.id:
        return Entry(path, "unchanged", owner.alias, bot.version, (*notes, *sanctions(bot)))
    notes += [*sanctions(bot), *new.notes, *warnings]
    if after.bot and not is_same:
        notes.append(f"Version {after.bot.version} was handed in later, so that one plays.")
    elif record.assignment != ledger.deadlines.latest:
        notes.append(
            f"It is for assignment {ledger.deadlines.assignments[record.assignment].name}."
        )
    elif before:
        notes.insert(int(after.late), f"It plays in place of version {before.version}.")
    return Entry(path, "accepted", owner.alias, bot.version, tuple(notes))


def refuse_hand_in(
    ledger: Ledger,
    record: HandInRecord,
    path: str,
    reason: str,
    corrected: HandInRecord | None = None,
) -> Entry:
    """Store why a hand-in was refused. The entrant's earlier version stays in play."""
    ledger.add(record._replace(refusal=reason), corrected)
    return Entry(path, "refused", owner_of(ledger, record).alias, notes=(reason,))


def owner_of(ledger: Ledger, record: HandInRecord) -> Entrant:
    assert record.owner is not None
    return ledger.register[record.owner]


def try_early(admission: Admission, owner: Entrant, new: Submission) -> None:
    """Hold the trial that `enter_hand_in` needs, so that nobody need wait for it under the lock."""
    with suppress(Refusal):  # `enter_hand_in` meets the same refusal, and stores it
        _examine(admission, owner, new)


def _examine(admission: Admission, owner: Entrant, new: Submission) -> list[str]:
    """Return its trial's warnings. Raises Refusal."""
    if owner.disqualified:
        raise Refusal("its entrant is disqualified.")
    if not admission.is_change(new, owner.bot or ""):
        return []
    return admission.try_out(new, for_entrant=True)


def own_versions(league: LeagueFolder, owner: Entrant) -> list[BotVersion]:
    """The versions of this entrant's bot, without those that proved to be another's hand-in."""
    handed_in = {record.version for record in league.store.hand_ins.of_owner(owner.id)}
    return [bot for bot in league.store.bots.versions(owner.bot or "") if bot.id in handed_in]


def go_back(league: LeagueFolder, sender: Entrant, version: int) -> None:
    """Hand in an earlier version again. The deadline applies, and no sanction is lifted."""
    with league.store.database.transaction(write=True):
        ledger, record = sent_in_person(league, sender, "go back", now().timestamp())
        owner = ledger.register.owner(sender)
        versions = own_versions(league, owner)
        found = [bot for bot in versions if bot.version == version]
        if ledger.register.is_disqualified(sender):
            raise Refusal("You are disqualified, so you cannot change your bot.")
        if not found:
            raise Refusal(f"Your bot has no version {version}.")
        if not owner.is_team:  # their own bot plays until their team has one
            record = record._replace(owner=owner.id, people=(owner.id,))
        if reason := ledger.deadlines.refusal(record):
            raise Refusal(reason)
        # If those files play already, as when a form is sent twice, they need no new version.
        is_same = league.store.bots.have_same_program
        same = (bot for bot in versions if bot.current and is_same(bot, found[0]))
        ledger.add(record._replace(version=_afresh(ledger, next(same, found[0])).id))


def _afresh(ledger: Ledger, bot: BotVersion) -> BotVersion:
    """A new version of the same files, so that nobody can go back to their luckiest games."""
    return bot if bot.current or bot.suspension else ledger.league.store.bots.add_again(bot)


def give_bot(
    league: LeagueFolder,
    register: Register,
    entrant: Entrant,
    bot: BotVersion,
    *,
    batch: int | None,
) -> Entrant:
    """Give an entrant a bot that has no owner. It counts as submitted for the latest assignment."""
    entrant = register.assign(entrant, bot)
    league.store.hand_ins.add(
        HandInRecord(
            assignment=assignment_or_first(league, None).id,
            route="submit",
            time=datetime.fromisoformat(bot.submitted).timestamp(),
            sender=entrant.id,
            owner=entrant.id,
            people=Teams(register).people(entrant),
            version=bot.id,
            batch=batch,
        )
    )
    return entrant


def extend(
    league: LeagueFolder, entrant: Entrant, until: datetime, assignment_name: str | None
) -> datetime:
    """Give more time for one assignment, even afterwards. Return their deadline."""
    with league.store.database.transaction(write=True):
        assignment = assignment_or_first(league, assignment_name)
        records = league.store.hand_ins.of_assignment(assignment.id)
        if Deadlines(league).usual(assignment.id) is None and not any(r.late for r in records):
            raise ArenaError(
                f"Assignment {assignment.name} has no deadline, and nobody is late. Set one in "
                f"{league.folder / SETTINGS}, or with `conquian assignments`."
            )
        league.store.assignments.extend(assignment.id, entrant.id, until)
        settle_all(league)
        people = Teams(league.register(), assignment).people(entrant)
        return Deadlines(league).extended(assignment.id, (entrant.id, *people)) or until
