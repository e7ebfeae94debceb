"""Which bots the user has called their own, on a system with no sandbox. Each is asked once."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from click import get_app_dir

from conquian_arena.errors import ArenaError, argument, log
from conquian_arena.sandbox.base import GET_LINUX


def require_own(path: str) -> None:
    """Raise ArenaError unless the user says, or has said, that the bot at `path` is theirs."""
    answers, key = Path(get_app_dir("conquian"), "own-bots.json"), os.path.normcase(path)
    own = _read(answers)
    if key in own:
        return
    if not _user_says_yes(path):
        raise ArenaError(
            f"{path} was not started, since this system has no sandbox. If it is your own code, "
            f"say so at a terminal, or pass {argument('sandbox', 'none')}. "
            f"For anyone else's, {GET_LINUX}."
        )
    try:
        answers.parent.mkdir(parents=True, exist_ok=True)
        answers.write_text(json.dumps([*own, key], indent=2), encoding="utf-8")
        log.info("That is remembered in %s.", answers)
    except OSError as error:
        log.info("That could not be remembered in %s: %s.", answers, error.strerror)


def _read(answers: Path) -> list[str]:
    with suppress(OSError, ValueError):  # the question is then asked again
        if isinstance(own := json.loads(answers.read_bytes()), list):
            return own
    return []


def _user_says_yes(path: str) -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr and sys.stderr.isatty()):
        return False
    shown = path if path.isprintable() else ascii(path)
    sys.stderr.write(
        "This system has no sandbox, so a bot can do all that you can.\n"
        f"Is {shown} your own code? [y/N] "
    )
    sys.stderr.flush()
    return sys.stdin.readline().strip().lower() in ("y", "yes")
