"""Stores an entrant's version or refusal, whether it was collected, uploaded or submitted."""

from contextlib import suppress
from dataclasses import replace

from conquian_arena.errors import Refusal
from conquian_arena.intake import Submission
from conquian_arena.intake.names import name_key, numbered
from conquian_arena.league.admission import Admission
from conquian_arena.league.deadlines import Sent, lateness
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.register import Register
from conquian_arena.league.submissions import Entry
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.moments import now
from conquian_arena.records.uploads import Upload
from conquian_arena.store.facts import Choice


def enter_hand_in(
    admission: Admission, register: Register, owner: Entrant, path: str, new: Submission, sent: Sent
) -> Entry:
    """Make `new` the bot of this person or team, or refuse it. That never lifts a sanction."""
    league = admission.league
    # Their alias may be the name that another entrant's bot is still stored under.
    new = replace(new, name=numbered(owner.alias, league.store.bots.keys() - {owner.bot}))
    key = owner.bot or name_key(new.name)
    try:
        late, warnings = _examine(admission, owner, key, new, sent)
    except Refusal as refusal:
        return refuse_hand_in(register, owner, path, str(refusal))
    with league.store.database.transaction(write=True):
        entry = admission.enter(path, new, key, warnings)._replace(name=owner.alias)
        register.update(owner, bot=key, refusal=None)
        if entry.status == "accepted":
            # With no deadline in the league, a course site's word decides.
            is_late = bool(late) or (sent == "late" and league.settings.deadline is None)
            register.update(owner, late=is_late)
        elif sent == "on time":  # the site has granted an extension
            register.update(owner, late=False)
    return entry._replace(notes=(late, *entry.notes)) if late else entry


def refuse_hand_in(register: Register, owner: Entrant, path: str, reason: str) -> Entry:
    """Store why a hand-in was refused. The entrant's earlier version stays in play."""
    register.update(owner, refusal=reason)
    return Entry(path, "refused", owner.alias, notes=(reason,))


def try_early(admission: Admission, owner: Entrant, new: Submission, sent: Sent) -> None:
    """Hold the trial that `enter_hand_in` needs, so that nobody need wait for it under the lock."""
    with suppress(Refusal):  # `enter_hand_in` meets the same refusal, and stores it
        _examine(admission, owner, owner.bot or "", new, sent)


def go_back(league: LeagueFolder, sender: Entrant, version: int) -> None:
    """Let an earlier version play again. The deadline applies, and no sanction is lifted."""
    with league.store.database.transaction(write=True):
        register = league.register()
        owner = register.owner(sender)
        found = [b for b in league.store.bots.versions(owner.bot or "") if b.version == version]
        if register.is_disqualified(sender):
            raise Refusal("You are disqualified, so you cannot change your bot.")
        if not found:
            raise Refusal(f"Your bot has no version {version}.")
        if not found[0].current:
            late = lateness(league, owner, now())
            league.store.bots.make_current(found[0])
            register.update(owner, late=bool(late), refusal=None)
        note_choice(league, owner, version)


def note_choice(league: LeagueFolder, owner: Entrant, version: int) -> None:
    """Note that this version was made to play, so that no upload that now waits replaces it."""
    uploads = league.store.uploads.with_status("waiting")
    if waiting := [upload.id for upload in uploads if upload.owner == owner.id]:
        choice = Choice(version=version, late=league.register()[owner.id].late, after=waiting)
        league.store.facts.choice(owner.id).set(choice)


def keep_later_choice(league: LeagueFolder, upload: Upload) -> int | None:
    """If a version was chosen while this upload waited, let that one play, and return it."""
    choice = league.store.facts.choice(upload.owner).get()
    if choice is None or upload.id not in choice["after"]:
        return None
    register, version = league.register(), choice["version"]
    owner = register[upload.owner]
    league.store.bots.make_current(league.store.bots.versions(owner.bot or "")[version - 1])
    register.update(owner, late=choice["late"])
    return version


def _examine(
    admission: Admission, owner: Entrant, key: str, new: Submission, sent: Sent
) -> tuple[str | None, list[str]]:
    """Return the note on its lateness, if any, and its trial's warnings. Raises Refusal."""
    if owner.disqualified:
        raise Refusal("its entrant is disqualified.")
    if not admission.is_change(new, key):
        return None, []
    return lateness(admission.league, owner, sent), admission.try_out(new, for_entrant=True)
