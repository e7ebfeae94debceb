"""Makes a form safe to send twice, and brings a refused one back with its reason.

A form whose second sending would do something more carries a random key, from the page that it is
on. What it makes is named after that key, so the second sending finds it made.
"""

import json
import secrets
from collections.abc import Callable
from hashlib import sha256

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from conquian_arena.league.folder import LeagueFolder
from conquian_arena.server import invitations
from conquian_arena.server.context import RefusedForm, address_of, field_of, host_of
from conquian_arena.web.application import Endpoint, call, wants_json


def form_on(page: Callable[[Request], Response], endpoint: Endpoint) -> Endpoint:
    """Return the endpoint of a form, which answers a refusal with the `page` that it is on."""

    async def answer(request: Request) -> Response:
        try:
            return await endpoint.respond(request)
        except HTTPException as error:
            if wants_json(request):
                raise
            typed = getattr(request.state, "form", {})
            request.state.refused = RefusedForm(endpoint.path[1:], error.detail, typed)
            response = await call(page, request)
            response.status_code = error.status_code
            response.headers.update(error.headers or {})
            return response

    return endpoint._replace(answer=answer)


def sending_id(key: str, *contents: object) -> str:
    """Return an id that is the same whenever one form is sent with the same contents.

    A script need give no key, and then each of its requests counts.
    """
    return sha256(json.dumps([key or secrets.token_hex(), *contents]).encode()).hexdigest()[:16]


def invite_once(request: Request, invite: Callable[[], str], *contents: object) -> tuple[str, str]:
    """Return the id of this sending and its token. Call it while `changing` the league."""
    tokens = host_of(request).new_tokens
    id = sending_id(field_of(request, "key"), request.url.path, *contents)
    if id not in tokens:
        tokens[id] = invite()
    return id, tokens[id]


def new_link(request: Request, league: LeagueFolder) -> tuple[int | None, str | None]:
    """Return the entrant and the link that the page's address asks for, if it still works."""
    token = host_of(request).new_tokens.get(request.query_params.get("link", ""), "")
    if (holder := league.store.tokens.holder(token)) is None:
        return None, None
    return holder.entrant, invitations.personal_link(address_of(request, league), token)
