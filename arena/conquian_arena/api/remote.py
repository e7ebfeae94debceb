"""`submit`: sends a bot to a hosted league. It needs no sandbox, and no league of its own."""

import os
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from conquian_arena.api.arguments import public
from conquian_arena.api.options import AnyPath
from conquian_arena.errors import ArenaError, Refusal, UsageError, argument, log
from conquian_arena.intake.contents import Contents
from conquian_arena.intake.folders import list_folder
from conquian_arena.intake.variants import read_variant
from conquian_arena.league.submissions import Entry, Submissions
from conquian_arena.records.units import format_size

if TYPE_CHECKING:
    import httpx

_MOST_FILES = 100_000  # the host has the real limit
_LONGEST_PAUSE = 5.0  # seconds between questions
_MOST_SILENCES = 20  # in a row, while the host may be restarting


@public
def submit(
    bot: AnyPath, *, to: str, token: str | None = None, entry: str | None = None
) -> Submissions:
    """Upload a bot to the league at the address `to`, and wait for its verdict.

    The token is CONQUIAN_TOKEN's unless one is given. If the bot is refused, Refused is raised.
    """
    import httpx

    address, _, in_link = to.strip().partition("#")
    token = (token or in_link or os.environ.get("CONQUIAN_TOKEN", "")).rpartition("#")[2].strip()
    if not address.lower().startswith(("http://", "https://")):
        raise UsageError(
            f"{argument('to')} takes the league's address, as in https://example.org/league/"
        )
    if not (token.isascii() and token.isalnum()):
        raise UsageError("Set CONQUIAN_TOKEN to the part of your personal link after the #.")
    if address.endswith(".html"):  # copied from a browser
        address = address.rpartition("/")[0]
    signed = {"Authorization": f"Bearer {token}"}
    try:
        with httpx.Client(base_url=address, headers=signed, timeout=60) as client:
            return _submit(client, os.fspath(bot), entry)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ArenaError(f"Cannot reach {address}: {error}") from None


def _submit(client: "httpx.Client", spec: str, entry: str | None) -> Submissions:
    variant = read_variant(spec)
    me = _answer(client.get("api/me"), "alias", "max_bytes")
    with _packed(Path(variant.path).expanduser(), me["max_bytes"]) as (name, file):
        fields = {"entry": entry or "", "variant": str(variant._replace(path=""))[1:]}
        sent = client.post("api/submissions", data=fields, files={"file": (name, file)})
    id = _answer(sent, "id")["id"]
    log.info("It has arrived. Waiting for its trial; you may stop with Ctrl-C and see your page.")
    verdict = _verdict(client, id)
    notes = [verdict["reason"]] if verdict["status"] == "refused" else verdict["notes"]
    result = Submissions(
        (Entry(spec, verdict["status"], me["alias"], verdict["version"], tuple(notes)),)
    )
    result.raise_if_refused()
    return result


def _verdict(client: "httpx.Client", id: str) -> dict[str, Any]:
    import httpx

    pause, silences = 0.2, 0
    while True:
        time.sleep(pause := min(1.3 * pause, _LONGEST_PAUSE))
        try:
            response = client.get(f"api/submissions/{id}")
        except httpx.TransportError:
            response = None
        silences = 0 if response and not response.is_server_error else silences + 1
        if silences > _MOST_SILENCES:
            raise ArenaError("The host has your upload, but has stopped answering. See your page.")
        if response and not silences:
            verdict = _answer(response, "status", "reason", "notes", "version")
            if verdict["status"] in ("accepted", "refused"):
                return verdict


def _answer(response: "httpx.Response", *keys: str) -> dict[str, Any]:
    try:
        fields = dict(response.json())
    except (ValueError, TypeError):
        fields = {}
    if response.is_success and all(key in fields for key in keys):
        return fields
    moved = (
        f" It points to {response.headers['location']}." if response.has_redirect_location else ""
    )
    raise ArenaError(
        fields.get("error")
        or f"{response.url} answered {response.status_code} {response.reason_phrase}, and not as "
        f"a league does.{moved} Its page on how to enter gives the address."
    )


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
