"""What a league keeps for uploads: their files, and their share of the disk."""

from pathlib import Path

from conquian_arena.errors import Refusal
from conquian_arena.league.folder import UPLOADS, LeagueFolder
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.units import format_size
from conquian_arena.records.uploads import Upload


def check_disk(league: LeagueFolder, owner: Entrant, more: int) -> None:
    """Raise Refusal if `more` bytes would take this entrant past their share."""
    used = league.store.uploads.bytes_by_owner().get(owner.id, 0)
    most = league.settings.entrant_disk
    if used + more > most:
        raise Refusal(
            f"Your versions may take {format_size(most)} of the disk in all, and this would pass "
            "that. Send a smaller bot, or ask your organiser for more room."
        )


def folder_of(league: LeagueFolder, upload: Upload) -> Path:
    return league.folder.resolve() / UPLOADS / upload.id


def file_of(league: LeagueFolder, upload: Upload) -> Path:
    return folder_of(league, upload) / "sent" / upload.file
