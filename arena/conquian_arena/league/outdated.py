"""Stored bots that need a part of the SDK that is gone. They sit out, and are never blamed."""

from functools import cache
from pathlib import Path

from conquian_arena.intake.entry import needed_files
from conquian_arena.intake.snapshots import files_in
from conquian_arena.intake.sources import read_sources
from conquian_arena.records.bots import BotVersion

_REMOVED = "conquian.valuation"  # the first champion's network


def why_outdated(bot: BotVersion, snapshots: Path) -> str | None:
    """Say why this release cannot play the bot, and what to do. None if it can."""
    if not _needs_removed(snapshots.absolute() / bot.program.digest, bot.program.entry):
        return None
    step = "Submit `champion` again" if bot.is_example else "Base it on today's `champion`"
    return (
        f"{bot.name} cannot play, as it needs the old champion's network, {_REMOVED}, which "
        f"release 0.2.0 removed. Its games and its rating are kept. {step} to let it play on."
    )


@cache
def _needs_removed(snapshot: Path, entry: str) -> bool:
    if not entry:
        return False
    files = files_in(snapshot)
    # Parsing is slow, and almost no bot has the word.
    if not any(b"valuation" in files[path].read() for path in files if path.endswith(".py")):
        return False
    sources = read_sources(files)
    return entry in sources and any(
        f"{name}.".startswith(f"{_REMOVED}.")
        for path in needed_files(entry, sources)
        for name in sources[path].needs
    )
