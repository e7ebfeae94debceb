"""`conquian serve`: a league's live site, with no uploads."""

from pathlib import Path

from conquian_arena.records.entrants import Audience
from conquian_arena.site.live import LiveSite
from conquian_arena.site.routes import serve_site
from conquian_arena.terminal.console import note
from conquian_arena.web import server


def serve_league(folder: Path, title: str, audience: Audience, host: str, port: int) -> None:
    """Print the address, and serve until Ctrl-C."""
    live = LiveSite(folder, title, audience)
    live.standings()  # a league that cannot be read is an error now, not on the first visit
    with server.listen(host, port) as listener:
        print(server.address_of(listener), flush=True)
        readers = "this machine" if server.is_private(listener) else "anyone who can reach it"
        note(f"Serving {folder} to {readers}. Ctrl-C stops.")
        serve_site(live, listener, lambda trouble: note(f"Error: {trouble}"))
