"""What a league keeps for uploads: their files, their share of the disk, and later choices."""

from pathlib import Path

from conquian_arena.errors import Refusal
from conquian_arena.league.deadlines import lateness
from conquian_arena.league.folder import UPLOADS, LeagueFolder
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.moments import now
from conquian_arena.records.units import format_size
from conquian_arena.records.uploads import Upload
from conquian_arena.store.facts import Choice


def check_disk(league: LeagueFolder, owner: Entrant, more: int) -> None:
    used, most = (
        league.store.uploads.bytes_by_owner().get(owner.id, 0),
        league.settings.entrant_disk,
    )
    if used + more > most:
        raise Refusal(
            f"Your versions may take {format_size(most)} of the disk in all, and this would pass "
            "that. Send a smaller bot, or ask your organiser to raise entrant_disk."
        )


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


def folder_of(league: LeagueFolder, upload: Upload) -> Path:
    return league.folder.resolve() / UPLOADS / upload.id


def file_of(league: LeagueFolder, upload: Upload) -> Path:
    return folder_of(league, upload) / "sent" / upload.file
