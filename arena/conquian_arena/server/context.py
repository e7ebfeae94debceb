"""What every route of a hosted league shares."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from threading import Lock
from time import time
from typing import NamedTuple

from anyio import Semaphore
from limits import RateLimitItem
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from conquian_arena.errors import Refusal, UsageError, called_from
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hosted import HostedFolder
from conquian_arena.play.game_room import GameRoom
from conquian_arena.records.entrants import Entrant
from conquian_arena.server.supervisor import Supervisor
from conquian_arena.site.live import LiveSite
from conquian_arena.web.application import root_of
from conquian_arena.web.rendering import render


@dataclass
class Host:
    folder: Path
    site: LiveSite
    supervisor: Supervisor
    sandbox: str
    cookie: str  # the name of the one that holds a session's token
    room: GameRoom | None = None  # opened for the first entrant who plays in a browser
    sending: list[int] = field(default_factory=list)  # the senders of the uploads in progress
    storing: dict[int, Lock] = field(default_factory=dict)  # by sender, held to store an upload
    # The invitations that forms have made, by `forms.sending_id`. The league keeps only hashes.
    new_tokens: dict[str, str] = field(default_factory=dict)
    reports: Semaphore = field(default_factory=lambda: Semaphore(2))  # being made at once
    _rates: MovingWindowRateLimiter = field(
        default_factory=lambda: MovingWindowRateLimiter(MemoryStorage())
    )

    def limit(self, rate: RateLimitItem, what: str, who: object, *, count: bool = True) -> None:
        """Refuse with 429 if `who` has done `what` too often."""
        check = self._rates.hit if count else self._rates.test
        if not check(rate, what, str(who)):
            wait = max(1, ceil(self._rates.get_window_stats(rate, what, str(who))[0] - time()))
            message = f"That is too many {what}. Try again in {wait} seconds."
            raise HTTPException(429, message, {"Retry-After": str(wait)})


class RefusedForm(NamedTuple):
    """A form that was refused, for the page that shows it again."""

    action: str
    reason: str
    typed: Mapping[str, object]


def host_of(request: Request) -> Host:
    host: Host = request.app.state.host
    return host


def entrant_of(request: Request) -> Entrant:
    """Who is signed in, on a route for entrants."""
    entrant: Entrant = request.state.entrant
    return entrant


def session_of(request: Request) -> str:
    """The token in the browser's cookie, or nothing."""
    return request.cookies.get(host_of(request).cookie, "")


def field_of(request: Request, name: str) -> str:
    """A field of the form that was posted."""
    return str(request.state.form.get(name, "")).strip()


def address_of(request: Request, league: LeagueFolder) -> str:
    return league.settings.address or str(request.base_url)


def opened(request: Request) -> HostedFolder:
    """Open the league as the public sees it, unless the guards have admitted the organiser."""
    return HostedFolder(host_of(request).folder, getattr(request.state, "audience", "public"))


@contextmanager
def reading(request: Request) -> Iterator[LeagueFolder]:
    with opened(request) as league, league.store.database.transaction(write=False):
        yield league


@contextmanager
def changing(request: Request) -> Iterator[LeagueFolder]:
    """Open the league for one transaction. The visitor is told of a refusal, but of no fault."""
    with opened(request) as league:
        _ = league.settings, league.secret  # their errors name files
        try:
            with league.store.database.transaction(write=True), called_from("page"):
                yield league
        except (Refusal, UsageError) as error:
            raise HTTPException(400, str(error)[0].upper() + str(error)[1:]) from None


def page(request: Request, template: str, status: int = 200, /, **values: object) -> Response:
    shared = vars(host_of(request).site.pages) | {
        "stamp": None,
        "refused": getattr(request.state, "refused", None),
        "form_key": secrets.token_hex(16),
        "link_asked": "link" in request.query_params,
    }
    return HTMLResponse(render(template, root_of(request), **shared | values), status)


def redirect(request: Request, address: str) -> Response:
    return RedirectResponse(root_of(request) + address, 303)
