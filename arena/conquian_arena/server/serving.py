"""Starts and stops a hosted league."""

import secrets
import socket
import ssl
from collections.abc import Callable
from pathlib import Path
from threading import Event, Thread

import uvicorn
from starlette.applications import Starlette

from conquian_arena.errors import ArenaError, log
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hosted import keep_settings
from conquian_arena.server import guards
from conquian_arena.server.context import Host
from conquian_arena.server.receiving import remove_leftovers
from conquian_arena.server.routes import ROUTES
from conquian_arena.server.supervisor import Supervisor
from conquian_arena.site.live import LiveSite
from conquian_arena.site.routes import site_endpoints
from conquian_arena.web import server
from conquian_arena.web.application import ErrorPages, web_application

_MOST_CONNECTIONS = 900  # under the usual limit of open files


def host_league(
    site: LiveSite,
    folder: Path,
    listener: socket.socket,
    *,
    sandbox: str,
    play: list[str],
    https: tuple[Path, Path] | None,
    ready: Callable[[str], None],
    stop: Event,
) -> None:
    """Host until `stop` is set, or Ctrl-C. `play` is the command that plays the games."""
    address, private = server.address_of(listener), server.is_private(listener)
    address = address.replace("http:", "https:") if https else address
    with LeagueFolder(folder) as league, league.hosting():
        keep_settings(folder)
        remove_leftovers(league)
        supervisor = Supervisor(folder, sandbox, play, stop)
        host = Host(folder, site, supervisor, sandbox, _remembered(league, address))
        app = _application(host, private=private)
        certificate, key = https or (None, None)
        config = server.configured(
            app, ssl_certfile=certificate, ssl_keyfile=key, limit_concurrency=_MOST_CONNECTIONS
        )
        try:
            config.load()
        except (ssl.SSLError, OSError):
            raise ArenaError(
                f"{certificate} and {key} are not a certificate and its key."
            ) from None
        ready(address)
        _advise(league, is_exposed=not (private or https))
        try:
            _serve(uvicorn.Server(config), listener, supervisor, stop)
        finally:
            if host.room:
                host.room.close()


def _application(host: Host, *, private: bool) -> Starlette:
    """Put together the host's routes, behind their guards, and the public site."""
    address = host.site.pages.settings.address
    app = web_application(
        [*map(guards.guarded, ROUTES), *site_endpoints(host.site)],
        ErrorPages({"title": host.site.title, "hosted": True}),
        answers_to=lambda name: guards.is_own_name(name, address, private=private),
        advice="Set the league's address in league.toml.",
        headers=guards.HEADERS,
        compress=not private,
    )
    app.state.host = host
    return app


def _remembered(league: LeagueFolder, address: str) -> str:
    """Note the address, for invitations. Returns the name of the league's cookie."""
    facts = league.store.facts
    cookie = facts.cookie_name.get() or f"conquian-{secrets.token_hex(4)}"
    for fact, value in ((facts.cookie_name, cookie), (facts.host_address, address)):
        if fact.get() != value:  # so that it can start on a full disk
            fact.set(value)
    return cookie


def _advise(league: LeagueFolder, *, is_exposed: bool) -> None:
    if is_exposed:
        log.info("This is plain HTTP, so anyone on the network could read an entrant's token.")
    if league.store.facts.predictable.get():
        log.info("This league has a --seed. Whoever guesses it knows every card.")
    if None not in league.store.tokens.invited():
        log.info("For the link to your own page: conquian entrants invite --organiser")


def _serve(web: uvicorn.Server, listener: socket.socket, supervisor: Thread, stop: Event) -> None:
    """Serve until `stop`. In a thread, uvicorn leaves the caller's signals and loop alone."""

    def run() -> None:
        try:
            web.run([listener])
        finally:
            stop.set()

    threads = [Thread(target=run, name="server"), supervisor]
    for thread in threads:
        thread.start()
    try:
        stop.wait()
    finally:
        stop.set()
        web.should_exit = True
        for thread in threads:
            thread.join()
