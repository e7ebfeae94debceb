"""Stands in for the user of a system with no sandbox."""

from conquian_arena.workers import own_bots


def answer_questions(monkeypatch, home, yes):
    """Answer whether each bot is their own, and return the list of the paths asked about."""
    for name in ("HOME", "APPDATA", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(home))
    asked = []
    monkeypatch.setattr(own_bots, "_user_says_yes", lambda path: asked.append(path) or yes)
    return asked
