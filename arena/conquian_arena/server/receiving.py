"""Receiving an upload, from the request to the queue on the disk. `supervisor` takes it on."""

import os
import posixpath
import re
import secrets
import shutil
import time
from hashlib import file_digest
from io import BufferedReader
from pathlib import Path
from threading import Lock
from typing import BinaryIO, cast

from limits import RateLimitItemPerMinute
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from conquian_arena.errors import Refusal
from conquian_arena.intake.names import PACKED
from conquian_arena.league.entrant_names import person_name
from conquian_arena.league.folder import UPLOADS, LeagueFolder
from conquian_arena.league.uploads import check_disk, file_of, folder_of
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.units import format_size
from conquian_arena.records.uploads import Upload
from conquian_arena.server.context import entrant_of, host_of, opened, reading, redirect
from conquian_arena.server.forms import sending_id
from conquian_arena.web.application import limited

_RATE = RateLimitItemPerMinute(10)
_AT_ONCE = 3  # by one entrant
_ENVELOPE = 20_000  # bytes of a multipart form, besides its file
_LONGEST_FIELD = 4_000
_DAY = 86_400
_LONGEST_NAME = 60  # characters, which in any script fit a file's name
_FILE_AND_CLASS = re.compile(r"([^:]*\.(?:py|ipynb)):(.+)", re.IGNORECASE)  # as in mybot.py:Bold


async def upload(request: Request) -> Response:
    return JSONResponse({"id": (await _received(request)).id}, 202)


async def upload_from_page(request: Request) -> Response:
    await _received(request)
    return redirect(request, "me.html")


async def _received(request: Request) -> Upload:
    """Read and queue an upload. What can be refused without the file is refused first."""
    host, me = host_of(request), entrant_of(request)
    host.limit(_RATE, "uploads", me.id)
    if host.sending.count(me.id) >= _AT_ONCE:
        raise HTTPException(429, "Your other uploads are still arriving. Wait for them.")
    host.sending.append(me.id)
    try:
        most = await run_in_threadpool(_largest_file, request)
        body = limited(request, most + _ENVELOPE, _too_large(most))
        async with body.form(max_files=1, max_fields=4, max_part_size=_LONGEST_FIELD) as form:
            if not isinstance(file := form.get("file"), UploadFile) or not file.filename:
                raise HTTPException(400, 'Choose a file. It goes in the form\'s field "file".')
            choices = (str(form.get(key, "")).strip() for key in ("key", "entry", "variant"))
            return await run_in_threadpool(_store, request, file, *choices)
    finally:
        host.sending.remove(me.id)


def _largest_file(request: Request) -> int:
    with reading(request) as league:
        _check_allowance(league, league.register().recipient(entrant_of(request)), 0)
        return league.settings.max_bytes


def _store(request: Request, file: UploadFile, key: str, entry: str, variant: str) -> Upload:
    """Queue the upload, unless this form has sent the same already."""
    me, name = entrant_of(request), file.filename or ""
    if chosen := _FILE_AND_CLASS.fullmatch(entry):
        # A lone file needs no choosing, and a refusal may have called a notebook by its script.
        entry, variant = chosen[1] if name.lower().endswith(PACKED) else "", chosen[2]
    digest = file_digest(cast(BufferedReader, file.file), "sha256").hexdigest()
    id = sending_id(key, me.id, digest, entry, variant)
    with host_of(request).storing.setdefault(me.id, Lock()), opened(request) as league:
        sent = league.store.uploads.get(id)
        return sent or receive(league, me, file.file, name, entry, variant, id)


def receive(
    league: LeagueFolder,
    sender: Entrant,
    file: BinaryIO,
    name: str,
    entry: str,
    variant: str,
    id: str = "",
) -> Upload:
    """Queue an upload. Once this returns, the file and its place in the queue are on the disk."""
    owner, size = league.register().recipient(sender), file.seek(0, os.SEEK_END)
    id = id or secrets.token_hex(8)
    upload = Upload(id, sender.id, owner.id, _file_name(name), entry, variant, size, time.time())
    _check_allowance(league, owner, size)
    try:
        _write(file, file_of(league, upload), league.folder)
        league.store.database.make_durable()
        with league.store.database.transaction(write=True):
            _check_allowance(league, owner, size)  # another of theirs may have come meanwhile
            league.store.uploads.add(upload)
    except BaseException:
        shutil.rmtree(folder_of(league, upload), ignore_errors=True)
        raise
    return upload


def _check_allowance(league: LeagueFolder, owner: Entrant, size: int) -> None:
    settings = league.settings
    if owner.disqualified:
        raise HTTPException(403, "You are disqualified, so you cannot upload. Ask your organiser.")
    if league.store.uploads.count(owner.id, time.time() - _DAY) >= settings.daily_uploads:
        raise HTTPException(
            429,
            f"This league takes {settings.daily_uploads} uploads from you in 24 hours, and you "
            "have made them. Try again tomorrow.",
        )
    if size > settings.max_bytes:
        raise _too_large(settings.max_bytes)
    try:
        check_disk(league, owner, size)
    except Refusal as error:
        raise HTTPException(413, str(error)) from None


def _too_large(most: int) -> HTTPException:
    return HTTPException(
        413,
        f"The file is over this league's limit of {format_size(most)}. Leave out what the bot "
        "does not need.",
    )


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


def remove_leftovers(league: LeagueFolder) -> None:
    """Delete what a killed host had half received, or had judged. Hold `league.hosting()`."""
    waiting = {upload.id for upload in league.store.uploads.with_status("waiting")}
    for folder in (league.folder / UPLOADS).glob("*"):
        if folder.name not in waiting:
            shutil.rmtree(folder, ignore_errors=True)
