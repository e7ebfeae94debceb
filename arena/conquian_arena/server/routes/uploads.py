"""Uploading a bot, and asking what became of it."""

from datetime import UTC, datetime

from limits import RateLimitItemPerMinute
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from conquian_arena.league import uploads
from conquian_arena.records.uploads import Upload
from conquian_arena.server.context import entrant_of, host_of, opened, reading, redirect
from conquian_arena.web.application import limited

_RATE = RateLimitItemPerMinute(10)
_AT_ONCE = 3  # by one entrant
_ENVELOPE = 20_000  # bytes of a multipart form, besides its file
_LONGEST_FIELD = 4_000


async def upload(request: Request) -> Response:
    return JSONResponse({"id": (await _received(request)).id}, 202)


async def upload_from_page(request: Request) -> Response:
    await _received(request)
    return redirect(request, "me.html")


def status(request: Request) -> Response:
    me = entrant_of(request)
    with reading(request) as league:
        found = league.store.uploads.get(request.path_params["id"])
    if found is None or not (found.sender == me.id or found.owner == me.team):
        raise HTTPException(404, "You have no such upload.")
    refused = found.status == "refused"
    return JSONResponse(
        {
            "id": found.id,
            "status": found.status,
            "reason": found.notes[0] if refused else None,
            "notes": [] if refused else found.notes,
            "version": found.version,
            "arrived": datetime.fromtimestamp(found.arrived, UTC).isoformat(),
        }
    )


async def _received(request: Request) -> Upload:
    """All that can be refused without the file is refused before it is read."""
    host, me = host_of(request), entrant_of(request)
    host.limit(_RATE, "uploads", me.id)
    if host.sending.count(me.id) >= _AT_ONCE:
        raise HTTPException(429, "Your other uploads are still arriving. Wait for them.")
    host.sending.append(me.id)
    try:
        most = await run_in_threadpool(_largest_file, request)
        body = limited(request, most + _ENVELOPE, uploads.too_large(most))
        async with body.form(max_files=1, max_fields=4, max_part_size=_LONGEST_FIELD) as form:
            if not isinstance(file := form.get("file"), UploadFile) or not file.filename:
                raise HTTPException(400, 'Choose a file. It goes in the form\'s field "file".')
            choices = (str(form.get(key, "")).strip() for key in ("entry", "variant"))
            return await run_in_threadpool(_store, request, file, *choices)
    finally:
        host.sending.remove(me.id)


def _largest_file(request: Request) -> int:
    with reading(request) as league:
        uploads.check_allowance(league, league.register().recipient(entrant_of(request)), 0)
        return league.settings.max_bytes


def _store(request: Request, file: UploadFile, entry: str, variant: str) -> Upload:
    with opened(request) as league:
        name = file.filename or ""
        return uploads.receive(league, entrant_of(request), file.file, name, entry, variant)
