"""The server of `conquian play --web`: one person, on this machine, with no league."""

import socket

from starlette.applications import Starlette
from starlette.responses import HTMLResponse, RedirectResponse

from conquian_arena.errors import ArenaError
from conquian_arena.play.game_room import GameRoom
from conquian_arena.play.routes import PlayPages, play_endpoints
from conquian_arena.play.rulebook import rules_values
from conquian_arena.web import rendering, server
from conquian_arena.web.application import Endpoint, ErrorPages, web_application

OWNER = "this machine"
_USUAL_PORT = 8041  # a browser remembers the lessons that it has shown for each port
_SHELL = {"title": "Conquian", "stamp": None, "no_league": True}


def listen(port: int | None) -> socket.socket:
    if port is not None:
        return server.listen("127.0.0.1", port)
    try:
        return server.listen("127.0.0.1", _USUAL_PORT)
    except ArenaError:
        return server.listen("127.0.0.1", 0)


def application(room: GameRoom) -> Starlette:
    rules = rendering.render("rules", "", **_SHELL, **rules_values(room.rules))
    endpoints = [
        *play_endpoints(lambda _: PlayPages(room, OWNER, _SHELL)),
        Endpoint("GET", "/", "anyone", lambda _: RedirectResponse("play.html")),
        Endpoint("GET", "/index.html", "anyone", lambda _: RedirectResponse("play.html")),
        Endpoint("GET", "/rules.html", "anyone", lambda _: HTMLResponse(rules)),
    ]
    return web_application(endpoints, ErrorPages(_SHELL))
