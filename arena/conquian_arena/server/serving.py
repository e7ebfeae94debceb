"""Starts and stops a hosted league."""

import secrets
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Event, Thread
from urllib.parse import urlsplit

import uvicorn
from starlette.applications import Starlette

from conquian_arena.errors import ArenaError, log
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hosted import keep_settings
from conquian_arena.server import guards
from conquian_arena.server.context import Host
from conquian_arena.server.invitations import LOCAL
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
    any_port: bool,
) -> None:
    """Host until `stop` is set, or Ctrl-C. `play` is the command that plays the games.

    With `any_port`, the system chose the listener's port, and no fixed one is taken besides.
    """
    address, private = server.address_of(listener), server.is_private(listener)
    address = address.replace("http:", "https:") if https else address
    with LeagueFolder(folder) as league, league.hosting(), ExitStack() as opened:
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
        earlier = _for_earlier_links(league, address, may_listen=not (https or any_port))
        listeners = [listener, *map(opened.enter_context, earlier)]
        ready(address)
        _advise(league, is_exposed=not (private or https))
        try:
            _serve(uvicorn.Server(config), listeners, supervisor, stop)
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


def _for_earlier_links(
    league: LeagueFolder, address: str, *, may_listen: bool
) -> Iterator[socket.socket]:
    """Listen on the other local ports that invitations name, or else say how to use those."""
    if league.settings.address:
        return
    for earlier in league.store.facts.link_addresses.get():
        port = urlsplit(earlier).port or 0
        is_local = earlier.startswith(LOCAL)
        if earlier == address or (is_local and address.endswith(f":{port}/") and may_listen):
            continue
        if is_local and may_listen:
            with suppress(ArenaError):
                yield server.listen("127.0.0.1", port)
                log.info("Some invitations lead to %s, so it answers there too.", earlier)
                continue
        log.info(
            "Some invitations lead to %s. Such a link still works if it is pasted into %s",
            *(earlier, f"{address}sign-in.html"),
        )


def _advise(league: LeagueFolder, *, is_exposed: bool) -> None:
    if is_exposed:
        log.info("This is plain HTTP, so anyone on the network could read an entrant's token.")
    if league.store.facts.predictable.get():
        log.info("This league has a --seed. Whoever guesses it knows every card.")
    if None not in league.store.tokens.invited():
        log.info("For the link to your own page: conquian entrants invite --organiser")


def _serve(
    web: uvicorn.Server, listeners: list[socket.socket], supervisor: Thread, stop: Event
) -> None:
    """Serve until `stop`. In a thread, uvicorn leaves the caller's signals and loop alone."""

    def run() -> None:
        try:
            web.run(listeners)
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
