"""The pages and requests by which people play bots, for any server to mount at its root."""

import asyncio
import inspect
import json
from collections.abc import Callable, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from conquian import ConquianError, IllegalMove, Move
from conquian_arena.errors import UsageError
from conquian_arena.play import play_script
from conquian_arena.play.game_room import Full, GameRoom
from conquian_arena.play.hints import hint
from conquian_arena.play.running_game import OutOfTurn, RunningGame
from conquian_arena.web import rendering
from conquian_arena.web.replay_script import replay_values, table_fields

_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
LARGEST_BODY = 2048  # bytes
_LONGEST_WAIT = 15.0  # seconds that a request is held for a bot; the page then asks again
_POLL = 0.02
_GONE = "That game is no longer here. Only your last few are kept, until the server stops."
_UNFINISHED = "A game has a replay only once it is played to the end."
_NO_BOT_PAGES = SimpleNamespace(bot=lambda name: None)


class _Refused(Exception):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(text)
        self.status = status


class PlayPages:
    """`owner_of` names who made a request, or raises. `shell` gives the values for base.html."""

    def __init__(
        self,
        room: GameRoom,
        owner_of: Callable[[Request], str],
        shell: Callable[[Request], Mapping[str, object]],
    ) -> None:
        self._room = room
        self._owner_of = owner_of
        self._shell = shell

    def routes(self) -> list[Route]:
        """For a server that has no guards of its own to put in front."""
        return [Route(r.path, partial(self.respond, r), methods=[r.method]) for r in ROUTES]

    async def respond(self, route: "PlayRoute", request: Request) -> Response:
        """What the person did wrong becomes JSON. Any other error is left to the server."""
        answer, is_plain = route.answer, not inspect.iscoroutinefunction(route.answer)
        try:
            response: Response = await (
                run_in_threadpool(answer, self, request) if is_plain else answer(self, request)
            )
        except IllegalMove as error:
            return _json({"refusal": play_script.with_cards_marked(str(error))})
        except _Refused as error:
            return _json({"error": str(error)}, error.status)
        except OutOfTurn as error:
            return _json({"error": str(error)}, 409)
        except Full as error:
            return _json({"error": str(error)}, 429)
        except (ConquianError, UsageError) as error:
            return _json({"error": str(error)}, 400)
        return response

    def lobby(self, request: Request, depth: int = 0, notice: str = "") -> Response:
        values = {
            "games": self._room.games_of(self._owner_of(request)).values(),
            "opponents": self._room.opponents.names(),
            "chosen": request.query_params.get("bot"),
            "idle_time": self._room.caps.idle_time,
            "notice": notice,
        }
        return self._page(request, "play-lobby", depth, values, 404 if notice else 200)

    def table(self, request: Request) -> Response:
        if (running := self._find(request)) is None:
            return self.lobby(request, 1, _GONE)
        script = table_fields(running.game.rules, play_script.seat_names(running))
        script["seat"] = running.game.seat
        return self._page(request, "play", 1, {"running": running, "script": script})

    async def replay(self, request: Request) -> Response:
        running = self._find(request)
        if running is None or (record := running.status.record) is None:
            notice = _UNFINISHED if running else _GONE
            return await run_in_threadpool(self.lobby, request, 2, notice)
        review = await asyncio.wrap_future(self._room.review(running))

        def page() -> Response:
            named = record._replace(bots=play_script.seat_names(running))
            values = replay_values(named, (), review, running.game.seat)
            values |= {"running": running, "addresses": _NO_BOT_PAGES}
            return self._page(request, "play-replay", 2, values)

        return await run_in_threadpool(page)

    async def start(self, request: Request) -> Response:
        owner = self._owner_of(request)
        asked = await _fields(request, opponent=str, seat=int)
        started = await run_in_threadpool(self._room.start, owner, asked["opponent"], asked["seat"])
        return _started(started)

    async def again(self, request: Request) -> Response:
        running = self._game(request)
        await _fields(request)
        return _started(await run_in_threadpool(self._room.start_from_next_seat, running))

    async def state(self, request: Request) -> Response:
        running = self._game(request)
        await _until(lambda: running.status.stage != "waiting")
        return await _state(running)

    async def answer(self, request: Request) -> Response:
        """It does not wait for the bot, so that the person's own move is shown at once."""
        running = self._game(request)
        asked = await _fields(request, answers=int, move=str)
        running.answer(asked["answers"], Move.parse(asked["move"]) if asked["move"] else None)
        return await _state(running)

    async def hint(self, request: Request) -> Response:
        stage, _, view, *_ = self._game(request).status
        if stage != "choose" or view is None:
            raise OutOfTurn("There is no choice to make just now.")
        move, text = await run_in_threadpool(hint, view)
        return _json({"text": text, "move": play_script.choice(view, move)})

    async def leave(self, request: Request) -> Response:
        running = self._game(request)
        await _fields(request)
        running.leave()
        await _until(lambda: running.ended)
        return _json({"address": "play.html"})

    def _find(self, request: Request) -> RunningGame | None:
        return self._room.games_of(self._owner_of(request)).get(request.path_params["id"])

    def _game(self, request: Request) -> RunningGame:
        if (running := self._find(request)) is None:
            raise _Refused(404, _GONE)
        return running

    def _page(
        self, request: Request, page: str, depth: int, values: dict[str, Any], status: int = 200
    ) -> Response:
        rules = values["running"].game.rules if "running" in values else self._room.rules
        values = {**self._shell(request), "rules": rules, **values}
        return HTMLResponse(rendering.render(page, "../" * depth, **values), status, _HEADERS)


class PlayRoute(NamedTuple):
    """A plain function runs in a thread."""

    method: Literal["GET", "POST"]
    path: str
    answer: Callable[[PlayPages, Request], Any]
    starts_a_game: bool = False


ROUTES = [
    PlayRoute("GET", "/play.html", PlayPages.lobby),
    PlayRoute("POST", "/play/games", PlayPages.start, starts_a_game=True),
    PlayRoute("GET", "/play/{id}.html", PlayPages.table),
    PlayRoute("GET", "/play/{id}/replay.html", PlayPages.replay),
    PlayRoute("GET", "/play/{id}/state", PlayPages.state),
    PlayRoute("GET", "/play/{id}/hint", PlayPages.hint),
    PlayRoute("POST", "/play/{id}/answers", PlayPages.answer),
    PlayRoute("POST", "/play/{id}/leave", PlayPages.leave),
    PlayRoute("POST", "/play/{id}/again", PlayPages.again, starts_a_game=True),
]


async def _fields(request: Request, **types: type) -> dict[str, Any]:
    """The body. Another site's page cannot send this media type without our consent."""
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise _Refused(415, "Send application/json.")
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > LARGEST_BODY:
            raise _Refused(413, f"Send at most {LARGEST_BODY} bytes.")
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise _Refused(400, "The body must be a JSON object.")
    for name, kind in types.items():
        if type(fields.get(name)) is not kind:
            raise _Refused(400, f"{name} must be {'text' if kind is str else 'a whole number'}.")
    return fields


async def _until(done: Callable[[], bool]) -> None:
    """It polls, so that a request that waits holds none of the server's threads."""
    for _ in range(int(_LONGEST_WAIT / _POLL)):
        if done():
            return
        await asyncio.sleep(_POLL)


async def _state(running: RunningGame) -> Response:
    return _json(await run_in_threadpool(play_script.state, running))


def _started(running: RunningGame) -> Response:
    return _json({"address": f"play/{running.id}.html"}, 201)


def _json(value: object, status: int = 200) -> Response:
    return JSONResponse(value, status, _HEADERS)
