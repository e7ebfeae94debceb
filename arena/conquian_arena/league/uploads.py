"""Taking in an entrant's upload so that it cannot be lost, within their allowance."""

import os
import posixpath
import secrets
import shutil
import time
from pathlib import Path
from typing import BinaryIO

from conquian_arena.errors import Refusal
from conquian_arena.intake.names import person_name
from conquian_arena.league.deadlines import lateness
from conquian_arena.league.folder import UPLOADS, LeagueFolder
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.moments import now
from conquian_arena.records.units import format_size
from conquian_arena.records.uploads import Upload
from conquian_arena.store.facts import Choice

_DAY = 86_400
_LONGEST_NAME = 60  # characters, which in any script fit a file's name


class Barred(Refusal):
    """The entrant is disqualified."""


class TooOften(Refusal):
    """The entrant has made all of a day's uploads."""


class TooLarge(Refusal):
    """The file is over the league's limit, or the entrant's."""


def check_allowance(league: LeagueFolder, owner: Entrant, size: int) -> None:
    settings = league.settings
    if owner.disqualified:
        raise Barred("You are disqualified, so you cannot upload. Ask your organiser.")
    if league.store.uploads.count(owner.id, time.time() - _DAY) >= settings.daily_uploads:
        raise TooOften(
            f"This league takes {settings.daily_uploads} uploads from you in 24 hours, and you "
            "have made them. Meanwhile `conquian check` tries a bot at home."
        )
    if size > settings.max_bytes:
        raise too_large(settings.max_bytes)
    check_disk(league, owner, size)


def check_disk(league: LeagueFolder, owner: Entrant, more: int) -> None:
    used, most = (
        league.store.uploads.bytes_by_owner().get(owner.id, 0),
        league.settings.entrant_disk,
    )
    if used + more > most:
        raise TooLarge(
            f"Your versions may take {format_size(most)} of the disk in all, and this would pass "
            "that. Send a smaller bot, or ask your organiser to raise entrant_disk."
        )


def too_large(most: int) -> TooLarge:
    return TooLarge(
        f"The file is over this league's limit of {format_size(most)}. Leave out what the bot "
        "does not need."
    )


def receive(
    league: LeagueFolder, sender: Entrant, file: BinaryIO, name: str, entry: str, variant: str
) -> Upload:
    """Once this returns, the file and its place in the queue are on the disk."""
    owner, size = league.register().recipient(sender), file.seek(0, os.SEEK_END)
    id, arrived = secrets.token_hex(8), time.time()
    upload = Upload(id, sender.id, owner.id, _file_name(name), entry, variant, size, arrived)
    check_allowance(league, owner, size)
    try:
        _write(file, file_of(league, upload), league.folder)
        league.store.database.make_durable()
        with league.store.database.transaction(write=True):
            check_allowance(league, owner, size)  # another of theirs may have come meanwhile
            league.store.uploads.add(upload)
    except BaseException:
        shutil.rmtree(folder_of(league, upload), ignore_errors=True)
        raise
    return upload


def go_back(league: LeagueFolder, sender: Entrant, version: int) -> None:
    """Let an earlier version play again. The deadline applies, and no sanction is lifted."""
    with league.store.database.transaction(write=True):
        register = league.register()
        owner = register.owner(sender)
        found = [b for b in league.store.bots.versions(owner.bot or "") if b.version == version]
        if register.is_disqualified(sender):
            raise Barred("You are disqualified, so you cannot change your bot.")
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


def remove_leftovers(league: LeagueFolder) -> None:
    """What a killed host had half received, or had judged. Hold `league.hosting()`."""
    waiting = {upload.id for upload in league.store.uploads.with_status("waiting")}
    for folder in (league.folder / UPLOADS).glob("*"):
        if folder.name not in waiting:
            shutil.rmtree(folder, ignore_errors=True)


def _file_name(given: str) -> str:
    name = person_name(posixpath.basename(given.replace("\\", "/"))[-_LONGEST_NAME:])
    return name.lstrip(". ") or "bot.py"


def _write(file: BinaryIO, path: Path, root: Path) -> None:
    path.parent.mkdir(parents=True)
    file.seek(0)
    with path.open("xb") as copy:
        shutil.copyfileobj(file, copy)
    for made in (path, *path.parents[:3], root):
        descriptor = os.open(made, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
