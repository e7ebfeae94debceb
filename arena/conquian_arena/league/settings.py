"""league.toml: what is played, how much of it, and within which limits."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from conquian import ConquianError, Rules
from conquian.rules import NAMES, OPTIONS
from conquian_arena.errors import ArenaError, did_you_mean
from conquian_arena.league import toml_file
from conquian_arena.league.toml_file import TomlFile
from conquian_arena.league.units import format_size, parse_duration, parse_size
from conquian_arena.records.bots import Limits

__all__ = [
    "MAX_DEALS",
    "Settings",
    "default_deals",
    "parse_duration",
    "parse_size",
    "read",
    "render",
    "write_deals",
]

MAX_DEALS = 10_000_000
_MAX_BYTES = 100_000_000
_MAX_FILES = 5_000
_LEAST_MEMORY = 32 << 20
_OPTION_HELP = {
    "players": "2, 3 or 4",
    "scoring": '"deadwood", "cards" or "single"',
    "pickup": '"pair", "any" or "second"',
    "turnovers": "how often the discards become a new stock, 0 to 5",
    "target": "the score that ends a game; its default follows scoring",
    "max_rounds": "a game ends after this many rounds at the latest",
}
_LIMIT_KEYS = ("move_time", "start_time", "memory", "max_bytes", "max_files")
_KEYS = ("rules", *_OPTION_HELP, "deals", *_LIMIT_KEYS)

T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    rules: Rules
    deals: int  # for each pairing
    limits: Limits = field(default_factory=Limits)
    max_bytes: int = _MAX_BYTES  # of one submission, unpacked
    max_files: int = _MAX_FILES  # in one submission


def default_deals(rules: Rules) -> int:
    """A rummy game has many rounds, so it gets fewer deals."""
    return 200 if rules.name == "classic" else 20


def read(path: Path) -> Settings:
    """The settings in `path`. A key that is left out has its default."""
    return _settings(TomlFile(str(path), _load(path), _KEYS))


def render(settings: Settings) -> str:
    """A commented league.toml.

    Defaults that follow from other keys are commented out, so that changing `rules` or `scoring`
    by hand changes them too.
    """
    rules, limits = settings.rules, settings.limits
    chosen = rules if rules.name == "rummy" else Rules.rummy()
    options = []
    for key, meaning in _OPTION_HELP.items():
        usual = Rules.rummy(scoring=chosen.scoring) if key == "target" else Rules.rummy()
        line = _line(key, getattr(chosen, key), default=getattr(usual, key))
        options.append(f"{line:<24}# {meaning}")
    option_lines = "\n".join(options)
    return f"""\
# The settings of this league. To use a line that starts with "#", remove the "#".

# "classic" or "rummy". The rules cannot change once the league has games.
rules = "{rules.name}"

# Options of rummy only.
{option_lines}

# Deals for each pair of bots: 200 for classic and 20 for rummy, unless set here.
# Each is played once in every seat rotation. Raising it replays nothing.
{_line("deals", settings.deals, default=default_deals(rules))}

# A bot's time for one decision and for starting up: seconds, or text like "500ms".
move_time = {limits.move_time!r}
start_time = {limits.start_time!r}

# The memory that a bot's process may use.
memory = "{format_size(limits.memory)}"

# The largest submission, unpacked.
max_bytes = "{format_size(settings.max_bytes)}"
max_files = {settings.max_files}
"""


def write_deals(path: Path, deals: int) -> None:
    """Set `deals` in `path`, atomically. Comments and line ends stay; the file becomes UTF-8."""
    import tomlkit

    if not 1 <= deals <= MAX_DEALS:
        raise ArenaError(f"deals must be from 1 to {MAX_DEALS:,}, not {deals}.")
    data = _load(path)
    key = TomlFile(str(path), data, _KEYS).spelling.get("deals")
    original = toml_file.decode(data)
    text = toml_file.tidy(original)
    if key is None:
        text = re.sub(r"(?m)^# deals = [1-9][0-9]*$", f"deals = {deals}", text, count=1)
    document = tomlkit.parse(text)
    document[key or "deals"] = deals
    text = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in original else "\n")
    try:
        _replace(path.resolve(), text.encode())
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}. It is unchanged.") from None


def _replace(path: Path, data: bytes) -> None:
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _line(key: str, value: object, *, default: object) -> str:
    line = f'{key} = "{value}"' if isinstance(value, str) else f"{key} = {value}"
    return f"# {line}" if value == default else line


def _load(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise ArenaError(f"Cannot read {path}: it is not an ordinary file.")
        with path.open("rb") as file:
            return file.read(toml_file.MAX_BYTES + 1)
    except OSError as error:
        raise ArenaError(f"Cannot read {path}: {error.strerror}.") from None


def _settings(file: TomlFile) -> Settings:
    rules, usual = _rules(file), Limits()
    return Settings(
        rules=rules,
        deals=_value(file, "deals", _count, default_deals(rules)),
        limits=Limits(
            move_time=_value(file, "move_time", parse_duration, usual.move_time),
            start_time=_value(file, "start_time", parse_duration, usual.start_time),
            memory=_value(file, "memory", _memory, usual.memory),
        ),
        max_bytes=_value(file, "max_bytes", _submission_size, _MAX_BYTES),
        max_files=_value(file, "max_files", _count, _MAX_FILES),
    )


def _rules(file: TomlFile) -> Rules:
    name = _value(file, "rules", _one_of(NAMES), "classic")
    chosen: dict[str, object] = {"name": name}
    rules = Rules.from_dict(chosen)
    # Options join one at a time, so that a refusal belongs to one line.
    for key in (key for key in file.values if key in _OPTION_HELP):
        words = tuple(map(str, OPTIONS[key])) if isinstance(OPTIONS[key][0], str) else ()
        parse: Callable[[str], object] = _one_of(words) if words else _whole
        chosen[key] = _value(file, key, parse, None)
        try:
            rules = Rules.from_dict(chosen)
        except ConquianError as error:
            raise file.error(key, str(error)) from None
    return rules


def _value(file: TomlFile, key: str, parse: Callable[[str], T], default: T) -> T:
    if key not in file.values:
        return default
    try:
        return parse(str(file.values[key]).strip())
    except ValueError as error:
        ending = "" if str(error).endswith("?") else "."
        raise file.error(key, f"{key}: {error}{ending}") from None


def _one_of(words: tuple[str, ...]) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.casefold() not in words:
            problem = f'"{text[:40]}" is not one of {", ".join(words)}'
            hint = did_you_mean(text, words)
            raise ValueError(f"{problem}.{hint}" if hint else problem)
        return text.casefold()

    return parse


def _whole(text: str) -> int:
    if not re.fullmatch(r"[+-]?\d{1,18}(\.0)?", text):
        raise ValueError(f'"{text[:40]}" is not a whole number')
    return int(text.removesuffix(".0"))


def _count(text: str) -> int:
    count = _whole(text)
    if not 1 <= count <= MAX_DEALS:
        raise ValueError(f"{count} is out of range: give a number from 1 to {MAX_DEALS:,}")
    return count


def _memory(text: str) -> int:
    return _size_from(text, _LEAST_MEMORY, "512 MiB")


def _submission_size(text: str) -> int:
    return _size_from(text, 1000, "100 MB")


def _size_from(text: str, least: int, example: str) -> int:
    """The floor mostly catches a bare number that was meant as megabytes."""
    size = parse_size(text)
    if size < least:
        raise ValueError(
            f"{format_size(size)} is too little, as the least is {format_size(least)}. "
            f'Give a size with its unit, such as "{example}"'
        )
    return size
