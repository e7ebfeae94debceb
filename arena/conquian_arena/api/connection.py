"""Talks to a hosted league over HTTP, and turns what goes wrong into errors for the user."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeGuard

from conquian_arena.errors import ArenaError, UsageError

if TYPE_CHECKING:
    import httpx

_PATIENCE = 60  # seconds
_LONG_PATIENCE = 15 * 60  # as long as a host works on an export, or on a long list


class NoAnswer(ArenaError):
    """The host cannot be reached or has trouble of its own. That may pass."""


def is_address(league: object) -> TypeGuard[str]:
    """Whether this names a hosted league, and not a folder."""
    return isinstance(league, str) and league.strip().lower().startswith(("http://", "https://"))


class Connection:
    """`link` is the league's address, that of one of its top pages, or a personal link.

    The token is the one given, or else the link's, or else that in CONQUIAN_TOKEN.
    """

    def __init__(self, link: str, token: str | None = None) -> None:
        address, _, in_link = link.strip().partition("#")
        if address.endswith(".html"):  # copied from a browser
            address = address.rpartition("/")[0]
        self.address = address.rstrip("/") + "/"
        token = token or in_link or os.environ.get("CONQUIAN_TOKEN", "")
        self._token = token.rpartition("#")[2].strip()

    def get_public(self, path: str, *keys: str) -> dict[str, Any]:
        """Fetch a JSON object that has these keys, without sending the token."""
        with self._request("GET", path) as response:
            return _fields(response, keys)

    def get(self, path: str, *keys: str) -> dict[str, Any]:
        with self._request("GET", path, headers=self._signature()) as response:
            return _fields(response, keys)

    def post(self, path: str, *keys: str, **body: Any) -> dict[str, Any]:
        with self._request("POST", path, headers=self._signature(), **body) as response:
            return _fields(response, keys)

    @contextmanager
    def downloaded(self, path: str, **query: object) -> Iterator[Path]:
        """Fetch what may be large, or slow to make, into a temporary file."""
        options = {"headers": self._signature(), "params": query, "timeout": _LONG_PATIENCE}
        with TemporaryDirectory(prefix="conquian-") as folder:
            copy = Path(folder, "games.jsonl")
            with self._request("GET", path, **options) as response, copy.open("wb") as file:
                file.writelines(response.iter_bytes())
            yield copy

    def _signature(self) -> dict[str, str]:
        if not (self._token.isascii() and self._token.isalnum()):
            raise UsageError("Set CONQUIAN_TOKEN to the part of your personal link after the #.")
        return {"Authorization": f"Bearer {self._token}"}

    @contextmanager
    def _request(self, method: str, path: str, **options: Any) -> Iterator["httpx.Response"]:
        import httpx

        try:
            with (
                httpx.Client(
                    base_url=self.address,
                    headers={"Accept": "application/json"},
                    timeout=_PATIENCE,
                ) as client,
                client.stream(method, path, **options) as response,
            ):
                if not response.is_success:
                    raise _error(response)
                yield response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise NoAnswer(f"Cannot reach {self.address}: {error}") from None


def _fields(response: "httpx.Response", keys: tuple[str, ...]) -> dict[str, Any]:
    fields = _json(response)
    if not all(key in fields for key in keys):
        raise _error(response)
    return fields


def _json(response: "httpx.Response") -> dict[str, Any]:
    response.read()
    try:
        return dict(response.json())
    except (ValueError, TypeError):
        return {}


def _error(response: "httpx.Response") -> ArenaError:
    moved = ""
    if response.has_redirect_location:
        moved = f" It points to {response.headers['location']}."
    kind = NoAnswer if response.is_server_error else ArenaError
    said = _json(response).get("error")
    if said and response.status_code == 404:
        said = f"{said.rstrip('.')} ({response.url})."  # the address may be the mistake
    return kind(
        said
        or f"{response.url} answered {response.status_code} {response.reason_phrase}, and not as "
        f"a league does.{moved} Its page on how to enter gives the address."
    )
