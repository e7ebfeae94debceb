"""The example bots, found on disk without importing them."""

from importlib.util import find_spec
from pathlib import Path

PACKAGE = "conquian_bots"


def examples() -> list[str]:
    """The names of the example bots, in alphabetical order."""
    return sorted(example_paths())


def example_paths() -> dict[str, Path]:
    """Each example's file or folder, by name."""
    spec = find_spec(PACKAGE)
    folders = spec.submodule_search_locations if spec else None
    return {
        path.stem: path
        for folder in folders or ()
        for path in Path(folder).iterdir()
        if not path.name.startswith(("_", "."))
        and (path.suffix == ".py" or (path / "bot.py").is_file())
    }
