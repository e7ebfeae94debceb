"""`submit`: sends a bot to a hosted league. It needs no sandbox, and no league of its own."""

import os
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from conquian_arena.api.arguments import public
from conquian_arena.api.connection import Connection, NoAnswer, is_address
from conquian_arena.api.options import AnyPath
from conquian_arena.errors import ArenaError, Refusal, UsageError, argument, for_caller, log
from conquian_arena.intake.contents import Contents
from conquian_arena.intake.folders import list_folder
from conquian_arena.intake.variants import read_variant
from conquian_arena.league.submissions import Entry, Refused, Submissions
from conquian_arena.records.units import format_size
from conquian_arena.reports.words import count

_MOST_FILES = 100_000  # the host has the real limit
_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 5.0  # seconds between questions
_RATING_TIME = 60  # the most seconds to wait for a first rating
_MOST_SILENCES = 20  # in a row, while the host may be restarting


@public
def submit(
    bot: AnyPath, *, to: str, token: str | None = None, entry: str | None = None
) -> Submissions:
    """Upload a bot to the league at the address `to`, and wait for its verdict and first rating.

    The token is CONQUIAN_TOKEN's unless one is given. If the bot is refused, Refused is raised.
    """
    if not is_address(to):
        raise UsageError(
            f"{argument('to')} takes the league's address, as in https://example.org/league/"
        )
    host, spec = Connection(to, token), os.fspath(bot)
    variant = read_variant(spec)
    before = host.get("api/me", "alias", "max_bytes", "version")
    with _packed(Path(variant.path).expanduser(), before["max_bytes"]) as (name, file):
        fields = {"entry": entry or "", "variant": str(variant._replace(path=""))[1:]}
        id = host.post("api/submissions", "id", data=fields, files={"file": (name, file)})["id"]
    log.info("It has arrived. Waiting for its trial; you may stop with Ctrl-C and see your page.")
    verdict = _verdict(host, id)
    if verdict["status"] == "refused":
        refusal = Entry(spec, "refused", before["alias"], notes=(verdict["reason"],))
        raise Refused(Submissions((refusal,)))
    log.info("It is in the league. Waiting for its first rating.")
    notes = (*verdict["notes"], *_first_results(host, before["version"]))
    return Submissions((Entry(spec, "accepted", before["alias"], verdict["version"], notes),))


def _verdict(host: Connection, id: str) -> dict[str, Any]:
    pause, silences = _FIRST_PAUSE, 0
    while silences <= _MOST_SILENCES:
        time.sleep(pause := min(1.3 * pause, _LONGEST_PAUSE))
        try:
            verdict = host.get(f"api/submissions/{id}", "status", "reason", "notes", "version")
        except NoAnswer:
            silences += 1
            continue
        if verdict["status"] in ("accepted", "refused"):
            return verdict
        silences = 0
    raise ArenaError("The host has your upload, but has stopped answering. See your page.")


def _first_results(host: Connection, earlier_version: int | None) -> list[str]:
    """Say how the bot that now plays is doing, and where to follow it."""
    notes = []
    with suppress(NoAnswer):  # the bot is in all the same
        me = _once_rated(host)
        notes.append(me["summary"])
        if row := me["standing"]:
            notes += _forfeit_notes(host, row["forfeits"], row["games"])
        if earlier_version not in (None, me["version"]):
            notes.append(f"If version {earlier_version} was better, your page can bring it back.")
    return [*notes, f"Your page: {host.address}me.html"]


def _forfeit_notes(host: Connection, forfeits: int, games: int) -> list[str]:
    if not forfeits:
        return ["It has forfeited none of its league games."] if games else []
    how = for_caller(
        command=f"conquian games --forfeit --league {host.address}",
        python=f"League.open({host.address!r}).games(forfeit=True)",
    )
    return [f"It has forfeited {forfeits:,} of its {count(games, 'league game')}. See: {how}"]


def _once_rated(host: Connection) -> dict[str, Any]:
    """The entrant's state, as soon as their bot has a rating or none is to be expected soon."""
    pause, end = _FIRST_PAUSE, time.monotonic() + _RATING_TIME
    while True:
        me = host.get("api/me", "version", "standing", "summary")
        is_rated = me["standing"] and me["standing"]["mu"] is not None
        if is_rated or not me.get("in_play") or time.monotonic() > end:
            return me
        time.sleep(pause := min(1.3 * pause, _LONGEST_PAUSE))


@contextmanager
def _packed(path: Path, most: int) -> Iterator[tuple[str, BinaryIO]]:
    """A file as it is. A folder as a zip, without what a league would leave out."""
    if path.is_dir():
        contents = Contents(most, _MOST_FILES)
        try:
            list_folder(path.resolve(), contents, Path(os.devnull))
        except Refusal as error:
            raise Refusal(f"{path}: {error}") from None
        name = path.resolve().name
        with tempfile.TemporaryFile() as packed:
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
                for inside, file in contents.files.items():
                    archive.writestr(f"{name}/{inside}", file.read())
            yield f"{name}.zip", packed
    elif not path.is_file():
        raise ArenaError(f"{path}: there is no such file or folder.")
    elif path.stat().st_size > most:
        raise ArenaError(f"{path} is over this league's limit of {format_size(most)}.")
    else:
        with path.open("rb") as opened:
            yield path.name, opened
