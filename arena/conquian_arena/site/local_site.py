"""`conquian serve`: a league's live site, with no uploads."""

from pathlib import Path

from conquian_arena.records.entrants import Audience
from conquian_arena.site.live import LiveSite
from conquian_arena.site.routes import site_endpoints
from conquian_arena.terminal.console import note
from conquian_arena.web import server
from conquian_arena.web.application import ErrorPages, web_application


def serve_league(folder: Path, title: str, audience: Audience, host: str, port: int) -> None:
    """Print the address, and serve until Ctrl-C."""
    live = LiveSite(folder, title, audience)
    live.standings()  # a league that cannot be read is an error now, not on the first visit
    with server.listen(host, port) as listener:
        print(server.address_of(listener), flush=True)
        private = server.is_private(listener)
        readers = "this machine" if private else "anyone who can reach it"
        note(f"Serving {folder} to {readers}. Ctrl-C stops.")
        application = web_application(
            site_endpoints(live),
            ErrorPages({"title": title}, lambda fault: note(f"Error: {fault}")),
            answers_to=lambda name: server.is_loopback(name) or not private,
            advice="Use localhost or, to share it, start it with --host.",
            compress=not private,
        )
        server.run(application, listener)
