"""The files that `conquian new` writes."""

import json
import keyword
import re
import sys
import unicodedata
from importlib.machinery import PathFinder
from pathlib import Path
from string import Template
from typing import NamedTuple

import conquian
from conquian_arena.errors import ArenaError, UsageError
from conquian_arena.installing import carried_files
from conquian_arena.intake import BadName, check_name
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import Limits

_TEMPLATES = Path(__file__).parent / "starters"
_PROTO = "proto/conquian/v1/arena.proto"
_RESERVED = {"conftest", "test", "setup"}  # pytest and pip run these themselves
_FIELD_RENAMED_FOR_CPP = "uint32 stock_size =", "uint32 cards_in_stock ="


class Starter(NamedTuple):
    files: list[Path]
    bot: Path  # the file or folder to submit
    build: str | None  # the command that builds it, given that folder


def write_starter(name: str, language: str) -> Starter:
    """Write a working bot in "python", "javascript", "go" or "cpp"."""
    if language == "python":
        files, build = python_starter(name), None
    elif language == "javascript":
        files, build = javascript_starter(name), "npm install --prefix"
    else:
        files, build = compiled_starter(name, language), "make -C"
    write(files)
    first = next(iter(files))
    return Starter(list(files), first.parent if build else first, build)


def python_starter(name: str, league: Settings | None = None) -> dict[Path, str]:
    """A bot and its test, in that order. The file's name is one that the test can import.

    For a `league`, they have its limits, and one more test plays by its rules.
    """
    path = _checked_path(re.sub(r"\.py$", "", name, flags=re.I))
    letters = unicodedata.normalize("NFKC", path.name)
    module = re.sub("_+", "_", "".join(c if f"_{c}".isidentifier() else "_" for c in letters))
    module = module.strip("_") or "my_bot"
    if not module.isidentifier():
        module = f"bot_{module}"
    if _is_taken(module):
        module += "_bot"
    title = "".join(word[0].upper() + word[1:] for word in module.split("_"))
    if keyword.iskeyword(title) or title in conquian.__all__ or title.startswith("Test"):
        title = f"My{title}"
    limits = league.limits if league else Limits()

    def filled(template: str, **values: object) -> str:
        text = (_TEMPLATES / template).read_text(encoding="utf-8")
        return Template(text).substitute(values, module=module, title=title)

    bot = filled(
        "bot.py.in", start_time=_seconds(limits.start_time), move_time=_seconds(limits.move_time)
    )
    tests = filled("test_bot.py.in")
    if league:
        rules = json.dumps(league.rules.to_dict())
        tests += filled("test_league.py.in", rules=rules, move_seconds=limits.move_time)
    return {path.with_name(f"{module}.py"): bot, path.with_name(f"test_{module}.py"): tests}


def javascript_starter(name: str) -> dict[Path, str]:
    """A folder with the JavaScript example, and this release's arena.proto."""
    folder = _checked_path(name)
    wanted = ("example_bots/javascript/", _PROTO)
    sources = [path for name, path in carried_files().items() if name.startswith(wanted)]
    files = {folder / source.name: source.read_text(encoding="utf-8") for source in sources}
    package = json.loads(files[folder / "package.json"])
    del package["scripts"]  # they copy arena.proto from a checkout
    return files | {folder / "package.json": json.dumps(package, indent=2) + "\n"}


def compiled_starter(name: str, language: str) -> dict[Path, str]:
    """A folder with a bot in "go" or "cpp", its Makefile, and this release's arena.proto."""
    folder = _checked_path(name)
    sources = [*sorted((_TEMPLATES / language).iterdir()), carried_files()[_PROTO]]
    files = {folder / source.name: source.read_text(encoding="utf-8") for source in sources}
    if language == "cpp":
        proto = folder / "arena.proto"
        files[proto] = files[proto].replace(*_FIELD_RENAMED_FOR_CPP)
    return files


def write(files: dict[Path, str]) -> None:
    """Write all of `files` or none, and overwrite nothing."""
    if taken := [str(path) for path in files if path.is_symlink() or path.exists()]:
        exist = "exists" if len(taken) == 1 else "exist"
        raise ArenaError(
            f"{' and '.join(taken)} already {exist}, so nothing was written. Choose another name."
        )
    written: list[Path] = []
    try:
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                written.append(path)
                file.write(text)
    except OSError:
        for path in written:
            path.unlink()
        raise


def _seconds(time: float) -> str:
    return "1 second" if time == 1 else f"{time:g} seconds"


def _checked_path(name: str) -> Path:
    path = Path(name)
    try:
        last = check_name(path.name.strip("."))
    except BadName as error:
        raise UsageError(f"{error.problem} Try: conquian new mybot") from None
    return path.with_name(last)


def _is_taken(module: str) -> bool:
    """Whether a file of this name would hide a module that Python or pytest may need."""
    installed = [part for part in sys.path if part and Path(part).resolve() != Path.cwd()]
    return (
        keyword.iskeyword(module)
        or module.lower() in _RESERVED
        or module in sys.stdlib_module_names
        or PathFinder.find_spec(module, installed) is not None
    )
