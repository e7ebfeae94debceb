"""Judging an upload, as `submit` would have judged it at the moment when it arrived."""

import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

from conquian_arena.errors import Refusal
from conquian_arena.intake import Submission, snapshots, take
from conquian_arena.intake.limited import under_limits
from conquian_arena.league.admission import Admission
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hand_ins import (
    enter_hand_in,
    refuse_hand_in,
    sent_in_person,
    try_early,
)
from conquian_arena.league.uploads import check_disk, file_of, folder_of
from conquian_arena.records.uploads import Upload
from conquian_arena.workers.players import Players


def judge(league: LeagueFolder, players: Players, upload: Upload) -> None:
    """Several may be judged at once. After any error this one still waits, and nobody is blamed."""
    work = folder_of(league, upload) / "snapshots"
    shutil.rmtree(work, ignore_errors=True)
    admission = Admission(league, players, work)
    register = league.register()
    owner = register.recipient(register[upload.sender])
    try:
        new = admission.add_packages(_unpacked(league, upload, work))
        size = _new_bytes(league, new, work)
        check_disk(league, owner, size - upload.size)
    except Refusal as error:
        refuse(league, upload, str(error))
        return
    try_early(admission, owner, new)
    with league.submitting():
        if _was_erased(league, upload):
            return
        snapshots.copy(new.program, work, league.snapshots)
        # The register is read again, since a sanction may have come during the trial.
        ledger, record = sent_in_person(league, register[upload.sender], "upload", upload.arrived)
        entry = enter_hand_in(admission, ledger, record, upload.file, new)
        if entry.status == "refused":
            # A late one is kept, in case an extension follows.
            kept = size if new.program.digest in league.store.bots.digests() else 0
            verdict = upload._replace(status="refused", size=kept, notes=entry.notes)
        else:
            notes = entry.notes
            if entry.status == "unchanged":
                size, notes = 0, ("It is the same as the version that plays.", *notes)
            verdict = upload._replace(
                status="accepted", version=entry.version, size=size, notes=notes
            )
        _settle(league, verdict)


def refuse(league: LeagueFolder, upload: Upload, reason: str) -> None:
    with league.submitting():
        if _was_erased(league, upload):
            return
        sender = league.store.entrants.get(upload.sender)
        ledger, record = sent_in_person(league, sender, "upload", upload.arrived)
        refuse_hand_in(ledger, record, upload.file, _without_paths(league, upload, reason))
        _settle(league, upload._replace(status="refused", size=0, notes=(reason,)))


def _was_erased(league: LeagueFolder, upload: Upload) -> bool:
    """Whether its sender was erased during the trial. If so, delete what the trial wrote."""
    if league.store.uploads.get(upload.id):
        return False
    shutil.rmtree(folder_of(league, upload), ignore_errors=True)
    return True


def _unpacked(league: LeagueFolder, upload: Upload, work: Path) -> Submission:
    spec = f"{file_of(league, upload)}:{upload.variant}".removesuffix(":")
    file_of(league, upload).open("rb").close()  # we wrote it, so failing to read it is our fault
    limits = {"max_bytes": league.settings.max_bytes, "max_files": league.settings.max_files}
    new = under_limits(partial(take, spec, work, name="bot", entry=upload.entry or None, **limits))
    return replace(new, source=f"upload:{upload.file}")


def _new_bytes(league: LeagueFolder, new: Submission, work: Path) -> int:
    fresh = [s.digest for s in new.program.snapshots if not (league.snapshots / s.digest).exists()]
    return sum(file.size for name in fresh for file in snapshots.files_in(work / name).values())


def _settle(league: LeagueFolder, upload: Upload) -> None:
    """Hold `league.submitting()`, so that a backup gets either the file or its verdict."""
    notes = tuple(_without_paths(league, upload, note) for note in upload.notes)
    league.store.uploads.settle(upload._replace(notes=notes))
    shutil.rmtree(folder_of(league, upload), ignore_errors=True)


def _without_paths(league: LeagueFolder, upload: Upload, note: str) -> str:
    """Where the host keeps things means nothing to an entrant."""
    for folder in (file_of(league, upload).parent, folder_of(league, upload)):
        note = note.replace(f"{folder}/", "")
    return note
