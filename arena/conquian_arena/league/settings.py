"""league.toml: what is played, how much of it, and within which limits."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name
from pydantic_core import CoreSchema, core_schema

from conquian import ConquianError, Rules
from conquian._arena import CLASSIC, OPTIONS, RULE_SETS, rule_set
from conquian_arena.errors import ArenaError, did_you_mean
from conquian_arena.records import toml_file
from conquian_arena.records.bots import Limits
from conquian_arena.records.moments import parse_moment
from conquian_arena.records.schemas import LARGEST, expected, parsed
from conquian_arena.records.toml_file import TomlFile
from conquian_arena.records.units import LEAST_MEMORY, format_size, parse_duration, parse_size

__all__ = [
    "MAX_DEALS",
    "Settings",
    "load",
    "parse",
    "parse_duration",
    "parse_size",
    "read",
    "render",
    "write_deals",
]

MAX_DEALS = 10_000_000
ANY = ("*",)
_OPTION_HELP = {
    "players": "2, 3 or 4",
    "scoring": '"deadwood", "cards" or "single"',
    "pickup": '"pair", "any" or "second"',
    "turnovers": "how often the discards become a new stock, 0 to 5",
    "target": "the score that ends a game; its default follows scoring",
    "max_rounds": "a game ends after this many rounds at the latest",
}


@dataclass(frozen=True)
class Settings:
    rules: Rules
    deals: int  # for each pairing
    limits: Limits = field(default_factory=Limits)
    max_bytes: int = 100_000_000  # of one submission, unpacked
    max_files: int = 5_000  # in one submission
    packages: tuple[str, ...] = ()  # that a bot may require, by their canonical names; or ANY
    max_package_bytes: int = 1_000_000_000  # of one bot's packages, unpacked
    install_time: float = 300.0  # seconds, for one bot's packages
    title: str | None = None  # of its site
    deadline: datetime | None = None
    late: str = "refuse"  # or "mark": what becomes of an entry after the deadline
    address: str | None = None  # where entrants reach it when it is hosted; ends with a slash
    join_code: str | None = None  # lets anyone who knows it join
    daily_uploads: int = 30  # by one entrant
    entrant_disk: int = 1_000_000_000  # bytes, for all of one entrant's uploads
    browser_games: int = 4  # in progress at once, between entrants and its bots

    def allows_package(self, name: str) -> bool:
        return self.packages == ANY or name in self.packages


def read(path: Path) -> Settings:
    return parse(str(path), load(path))


def parse(label: str, data: bytes) -> Settings:
    """The settings in a file's bytes. A key that is left out has its default."""
    file = TomlFile(label, data, _SCHEMAS)

    def given(*keys: str) -> dict[str, Any]:
        return {key: file.values[key] for key in keys if key in file.values}

    rules = _rules(file)
    return Settings(
        rules=rules,
        deals=file.values.get("deals", rule_set(rules).default_deals),
        limits=Limits(**given("move_time", "start_time", "memory")),
        **given("max_bytes", "max_files", "packages", "max_package_bytes", "install_time"),
        **given("title", "deadline", "late"),
        **given("address", "join_code", "daily_uploads", "entrant_disk", "browser_games"),
    )


def render(settings: Settings) -> str:
    """A commented league.toml.

    `deals` and the rules' options are commented out while they have their defaults. Those defaults
    depend on `rules` and `scoring`, which the organiser may change by hand.
    """
    rules, limits = settings.rules, settings.limits
    chosen = rules if rule_set(rules).has_options else Rules.rummy()
    options = []
    for key, meaning in _OPTION_HELP.items():
        usual = Rules.rummy(scoring=chosen.scoring) if key == "target" else Rules.rummy()
        line = _line(key, getattr(chosen, key), default=getattr(usual, key))
        options.append(f"{line:<24}# {meaning}")
    option_lines = "\n".join(options)
    usual_deals = " and ".join(
        f"{each.default_deals} for {each.name}" for each in RULE_SETS.values()
    )
    return f"""\
# The settings of this league. To use a line that starts with "#", remove the "#".

# "classic" or "rummy". The rules cannot change once the league has games.
rules = "{rules.name}"

# Options of rummy only.
{option_lines}

# Deals for each pair of bots: {usual_deals}, unless set here.
# Each is played once in every seat rotation. If you raise it, only the added deals are played.
{_line("deals", settings.deals, default=rule_set(rules).default_deals)}

# A bot's time for one decision and for starting up: seconds, or text like "500ms".
move_time = {limits.move_time!r}
start_time = {limits.start_time!r}

# The memory that a bot's process may use.
memory = "{format_size(limits.memory)}"

# The largest submission, unpacked.
max_bytes = "{format_size(settings.max_bytes)}"
max_files = {settings.max_files}

# What a bot's requirements.txt may ask for: a list of names, or "any". Without this line, nothing
# is installed.
# packages = ["scikit-learn", "onnxruntime"]

# The name on the league's site.
# title = "Conquian league"

# With no zone, the time is this machine's. A later entry is refused, or taken and marked as late.
# deadline = "2027-03-04 17:00 Europe/Madrid"
# late = "mark"

# For `conquian host`: the address that entrants use, a code with which anyone may join, and the
# most that one entrant may upload.
# address = "https://example.org/league/"
# join_code = "a few words of your own"
# daily_uploads = {Settings.daily_uploads}
# entrant_disk = "{format_size(Settings.entrant_disk)}"

# How many entrants may be playing a bot on the host's site at once. 0 turns that off.
# browser_games = {Settings.browser_games}
"""


def write_deals(path: Path, deals: int) -> None:
    """Set `deals` in `path`, atomically. Comments and line ends stay; the file becomes UTF-8."""
    import tomlkit

    if not 1 <= deals <= MAX_DEALS:
        raise ArenaError(f"deals must be from 1 to {MAX_DEALS:,}, not {deals}.")
    data = load(path)
    key = TomlFile(str(path), data, _SCHEMAS).spelling.get("deals")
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


def copy_without_deadline(path: Path, target: Path) -> None:
    import tomlkit

    data = load(path)
    document = tomlkit.parse(toml_file.tidy(toml_file.decode(data)))
    if key := TomlFile(str(path), data, _SCHEMAS).spelling.get("deadline"):
        del document[key]
    target.write_text(tomlkit.dumps(document), encoding="utf-8")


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


def load(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise ArenaError(f"Cannot read {path}: it is not an ordinary file.")
        with path.open("rb") as file:
            return file.read(toml_file.MAX_BYTES + 1)
    except OSError as error:
        raise ArenaError(f"Cannot read {path}: {error.strerror}.") from None


def _rules(file: TomlFile) -> Rules:
    chosen = {"name": file.values.get("rules", CLASSIC.name)}
    rules = Rules.from_dict(chosen)
    # The options are added one at a time, so that an error can name the line of the wrong one.
    for key in (key for key in file.values if key in OPTIONS):
        chosen[key] = file.values[key]
        try:
            rules = Rules.from_dict(chosen)
        except ConquianError as error:
            raise file.error(key, str(error)) from None
    return rules


def _from_text(parse: Callable[[str], object]) -> CoreSchema:
    """Every value is read as text, so that quotes around a number make no difference."""
    return parsed(lambda value: parse(str(value).strip()))


def _one_of(words: Collection[str]) -> CoreSchema:
    def parse(text: str) -> str:
        if text.casefold() not in words:
            hint = did_you_mean(text, words)
            raise ValueError(f'"{text[:40]}" is not one of {", ".join(words)}.{hint}')
        return text.casefold()

    return _from_text(parse)


def _integer(wanted: str, least: int, most: int) -> CoreSchema:
    number = core_schema.int_schema(ge=least, le=most)
    # int() reads the digits of every script, and int_schema only ASCII.
    digits = _from_text(lambda text: int(text) if text.isdecimal() else text)
    return expected(wanted, core_schema.chain_schema([digits, number]))


def _size(least: int, example: str) -> CoreSchema:
    """A size below `least` is most likely a bare number that was meant as megabytes."""
    enough = core_schema.int_schema(ge=least)
    wanted = f'at least {format_size(least)}, written with its unit as in "{example}"'
    return core_schema.chain_schema([_from_text(parse_size), expected(wanted, enough)])


def _packages(value: object) -> tuple[str, ...]:
    names = value.replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(names, list):
        raise ValueError('write a list of names, as in ["scikit-learn"], or "any"')
    try:
        canonical = tuple(canonicalize_name(str(name).strip(), validate=True) for name in names)
    except ValueError:
        raise ValueError('list bare names, with no versions, as in ["scikit-learn"]') from None
    return ANY if canonical == ("any",) else canonical


def _address(text: str) -> str:
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[\w./~-]*)?", text, re.A):
        raise ValueError('write it as in "https://example.org/league/"')
    return text.rstrip("/") + "/"


def _join_code(text: str) -> str:
    if len(text) < 8:
        raise ValueError("it could be guessed. Give it at least 8 characters")
    return text


_COUNT = _integer(f"a whole number from 1 to {MAX_DEALS:,}", 1, MAX_DEALS)
_OPTION_NUMBER = _integer("a whole number", -LARGEST, LARGEST)  # Rules checks its range
_SCHEMAS = {
    "rules": _one_of(RULE_SETS),
    **{
        key: _OPTION_NUMBER if isinstance(valid, range) else _one_of(valid)
        for key, valid in OPTIONS.items()
    },
    "deals": _COUNT,
    "move_time": _from_text(parse_duration),
    "start_time": _from_text(parse_duration),
    "memory": _size(LEAST_MEMORY, "512 MiB"),
    "max_bytes": _size(1000, "100 MB"),
    "max_files": _COUNT,
    "title": _from_text(str),
    "deadline": parsed(parse_moment),
    "late": _one_of(("refuse", "mark")),
    "address": _from_text(_address),
    "join_code": _from_text(_join_code),
    "daily_uploads": _COUNT,
    "entrant_disk": _size(1000, "1 GB"),
    "browser_games": _integer("a whole number from 0 to 100", 0, 100),
    "packages": parsed(_packages),
    "max_package_bytes": _size(1000, "1 GB"),
    "install_time": _from_text(parse_duration),
}
