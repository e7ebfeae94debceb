"""The pages and requests by which people play bots, for any server to mount at its root."""

import asyncio
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Literal

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from conquian import ConquianError, IllegalMove, Move
from conquian_arena.errors import UsageError
from conquian_arena.play import play_script
from conquian_arena.play.game_room import Full, GameRoom
from conquian_arena.play.prompts import hint
from conquian_arena.play.running_game import OutOfTurn, RunningGame
from conquian_arena.web import rendering
from conquian_arena.web.application import Endpoint, call, limited, root_of
from conquian_arena.web.replay_script import replay_values, table_fields

_LARGEST_BODY = 2048  # bytes
_LONGEST_WAIT = 15.0  # seconds that a request is held for a bot; the page then asks again
_POLL = 0.02
_GONE = "That game is no longer here. Only your last few are kept, until the server stops."
_UNFINISHED = "A game has a replay only once it is played to the end."
_NO_BOT_PAGES = SimpleNamespace(bot=lambda name: None)


@dataclass
class PlayPages:
    """Answers one person's requests. `shell` holds the values for base.html."""

    room: GameRoom
    owner: str
    shell: Mapping[str, object]
    check_may_start: Callable[[], None] = lambda: None

    def lobby(self, request: Request, notice: str = "") -> Response:
        values = {
            "games": self.room.games_of(self.owner).values(),
            "opponents": self.room.opponents.names(),
            "chosen": request.query_params.get("bot"),
            "idle_time": self.room.caps.idle_time,
            "notice": notice,
        }
        return self._page(request, "play-lobby", values, 404 if notice else 200)

    def table(self, request: Request) -> Response:
        if (running := self._find(request)) is None:
            return self.lobby(request, _GONE)
        script = table_fields(running.game.rules, play_script.seat_names(running))
        script["seat"] = running.game.seat
        return self._page(request, "play", {"running": running, "script": script})

    async def replay(self, request: Request) -> Response:
        running = self._find(request)
        if running is None or (record := running.status.record) is None:
            notice = _UNFINISHED if running else _GONE
            return await run_in_threadpool(self.lobby, request, notice)
        review = await asyncio.wrap_future(self.room.review(running))

        def page() -> Response:
            named = record._replace(bots=play_script.seat_names(running))
            values = replay_values(named, (), review, running.game.seat)
            values |= {"running": running, "addresses": _NO_BOT_PAGES}
            return self._page(request, "play-replay", values)

        return await run_in_threadpool(page)

    async def start(self, request: Request) -> Response:
        await run_in_threadpool(self.check_may_start)
        asked = await _fields(request, opponent=str, seat=int)
        started = await run_in_threadpool(
            self.room.start, self.owner, asked["opponent"], asked["seat"]
        )
        return _started(started)

    async def again(self, request: Request) -> Response:
        await run_in_threadpool(self.check_may_start)
        running = self._game(request)
        await _fields(request)
        return _started(await run_in_threadpool(self.room.start_from_next_seat, running))

    async def state(self, request: Request) -> Response:
        running = self._game(request)
        await _until(lambda: running.status.stage != "waiting")
        return await _state(running)

    async def answer(self, request: Request) -> Response:
        """Play the person's move, and show it at once, with no wait for the bot."""
        running = self._game(request)
        asked = await _fields(request, answers=int, move=str)
        running.answer(asked["answers"], Move.parse(asked["move"]) if asked["move"] else None)
        return await _state(running)

    async def hint(self, request: Request) -> Response:
        stage, _, view, *_ = self._game(request).status
        if stage != "choose" or view is None:
            raise OutOfTurn("There is no choice to make just now.")
        move, text = await run_in_threadpool(hint, view)
        return JSONResponse({"text": text, "move": play_script.choice(view, move)})

    async def leave(self, request: Request) -> Response:
        running = self._game(request)
        await _fields(request)
        running.leave()
        await _until(lambda: running.ended)
        return JSONResponse({"address": "play.html"})

    def _find(self, request: Request) -> RunningGame | None:
        return self.room.games_of(self.owner).get(request.path_params["id"])

    def _game(self, request: Request) -> RunningGame:
        if (running := self._find(request)) is None:
            raise HTTPException(404, _GONE)
        return running

    def _page(
        self, request: Request, page: str, values: dict[str, Any], status: int = 200
    ) -> Response:
        rules = values["running"].game.rules if "running" in values else self.room.rules
        values = {**self.shell, "rules": rules, **values}
        return HTMLResponse(rendering.render(page, root_of(request), **values), status)


def play_endpoints(pages_for: Callable[[Request], PlayPages]) -> list[Endpoint]:
    """Return the routes. `pages_for` runs in a thread, and may refuse a request by raising."""

    def endpoint(method: Literal["GET", "POST"], path: str, answer: Callable[..., Any]) -> Endpoint:
        async def respond(request: Request) -> Response:
            pages = await run_in_threadpool(pages_for, request)
            try:
                return await call(answer, pages, request)
            except IllegalMove as error:
                return JSONResponse({"refusal": play_script.with_cards_marked(str(error))})
            except OutOfTurn as error:
                raise HTTPException(409, str(error)) from None
            except Full as error:
                raise HTTPException(429, str(error)) from None
            except (ConquianError, UsageError) as error:
                raise HTTPException(400, str(error)) from None

        return Endpoint(method, path, "entrant", respond, limits_itself=True)

    return [
        endpoint("GET", "/play.html", PlayPages.lobby),
        endpoint("POST", "/play/games", PlayPages.start),
        endpoint("GET", "/play/{id}.html", PlayPages.table),
        endpoint("GET", "/play/{id}/replay.html", PlayPages.replay),
        endpoint("GET", "/play/{id}/state", PlayPages.state),
        endpoint("GET", "/play/{id}/hint", PlayPages.hint),
        endpoint("POST", "/play/{id}/answers", PlayPages.answer),
        endpoint("POST", "/play/{id}/leave", PlayPages.leave),
        endpoint("POST", "/play/{id}/again", PlayPages.again),
    ]


async def _fields(request: Request, **types: type) -> dict[str, Any]:
    """Return the body's fields. Another site's page cannot send JSON without our consent."""
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise HTTPException(415, "Send application/json.")
    body = await limited(request, _LARGEST_BODY).body()
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise HTTPException(400, "The body must be a JSON object.")
    for name, kind in types.items():
        if type(fields.get(name)) is not kind:
            wanted = "text" if kind is str else "a whole number"
            raise HTTPException(400, f"{name} must be {wanted}.")
    return fields


async def _until(done: Callable[[], bool]) -> None:
    """Wait until `done`. It polls, so that a waiting request holds none of the threads."""
    for _ in range(int(_LONGEST_WAIT / _POLL)):
        if done():
            return
        await asyncio.sleep(_POLL)


async def _state(running: RunningGame) -> Response:
    return JSONResponse(await run_in_threadpool(play_script.state, running))


def _started(running: RunningGame) -> Response:
    return JSONResponse({"address": f"play/{running.id}.html"}, 201)
