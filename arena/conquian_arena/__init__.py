"""Play Conquian bots against each other from Python: `match`, `tournament` and `League`.

The names below are the whole public interface. Submodules may change between releases.
"""

TYPE_CHECKING = False  # and not typing's: this runs before the command can catch Ctrl-C
if TYPE_CHECKING:
    from conquian_arena.api import (
        ArenaError,
        Final,
        GameList,
        League,
        MatchResult,
        Progress,
        Refused,
        Replay,
        RunSummary,
        Standings,
        SweepResult,
        UsageError,
        match,
        review,
        submit,
        sweep,
        tournament,
    )
else:

    def __getattr__(name: str) -> object:
        """The API loads on first use, since workers and `--help` import this package too."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("conquian_arena.api"), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "ArenaError",
    "Final",
    "GameList",
    "League",
    "MatchResult",
    "Progress",
    "Refused",
    "Replay",
    "RunSummary",
    "Standings",
    "SweepResult",
    "UsageError",
    "match",
    "review",
    "submit",
    "sweep",
    "tournament",
]
