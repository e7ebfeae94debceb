"""Tells whether two machines would referee alike."""

import hashlib
from importlib.metadata import version
from pathlib import Path

import conquian


def installed() -> str:
    """The version, with a hash of the code that plays: two checkouts may share a version."""
    arena = Path(__file__).parents[2]
    names = "records", "referee", "sandbox", "bot_process", "workers"
    folders = [arena / name for name in names]
    code = hashlib.sha256()
    for folder in (Path(conquian.__file__).parent, *folders):
        for file in sorted(folder.rglob("[a-z_]*.py")):
            code.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return f"{version('conquian-arena')} (code {code.hexdigest()[:8]})"


_LOADED = installed()


def objection(runners: str) -> str | None:
    """Why this worker cannot serve a runner of that release. Keep its name and form for ever."""
    if (own := installed()) != runners:
        return f"It has release {own}, and the runner has {runners}. Install the same on both."
    if own != _LOADED:
        return "Its release has changed since it started. Restart it."
    return None
