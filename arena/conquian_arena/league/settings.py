"""league.toml: what is played, how much of it, and within which limits."""

import json
import os
import re
import shutil
import tempfile
import textwrap
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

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

MAX_DEALS = 10_000_000
ANY = ("*",)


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

    def given(kind: type) -> dict[str, Any]:
        keys = {each.name for each in fields(kind)}
        return {key: value for key, value in file.values.items() if key in keys}

    rules = _rules(file)
    values = given(Settings)
    values.update(rules=rules, limits=Limits(**given(Limits)))
    values.setdefault("deals", rule_set(rules).default_deals)
    return Settings(**values)


def render(settings: Settings) -> str:
    """A commented league.toml.

    `deals` and the rules' options are commented out while they have their defaults. Those defaults
    depend on `rules` and `scoring`, which the organiser may change by hand.
    """
    rules = settings.rules
    options = rules if rule_set(rules).has_options else Rules.rummy()
    values = vars(settings) | vars(settings.limits) | options.to_dict() | {"rules": rules.name}
    usual = Rules.rummy().to_dict()
    usual["target"] = Rules.rummy(scoring=options.scoring).target
    usual["deals"] = rule_set(rules).default_deals

    lines = ['# The settings of this league. To use a line that starts with "#", remove the "#".']
    for key, setting in _TABLE.items():
        is_unset = setting.example and values[key] == getattr(Settings, key)
        line = _line(key, setting.written(setting.example if is_unset else values[key]))
        if is_unset or values[key] == usual.get(key):
            line = f"# {line}"
        lines += ["", *(f"# {text}" for text in textwrap.wrap(setting.help, 96)), line]
    return "\n".join(lines) + "\n"


def public_values(settings: Settings) -> dict[str, Any]:
    """What anyone may know of the settings, as league.toml writes it. Unset keys are left out."""
    rules = settings.rules.to_dict()
    values = vars(settings) | vars(settings.limits) | rules | {"rules": rules["name"]}
    return {key: _TABLE[key].written(values[key]) for key in _PUBLIC if values.get(key) is not None}


def from_public_values(label: str, values: Mapping[str, Any]) -> Settings:
    """The reverse of `public_values`. It ignores other keys, which a later release may add."""
    lines = [_line(key, values[key]) for key in _PUBLIC if key in values]
    return parse(label, "\n".join(lines).encode())


def render_public(settings: Settings) -> str:
    """A league.toml for entrants."""
    heading = "# The league's settings. In this folder, `conquian check` and `match` follow them."
    lines = [_line(key, value) for key, value in public_values(settings).items()]
    return "\n".join([heading, *lines, ""])


def _line(key: str, value: object) -> str:
    return f"{key} = {json.dumps(value, ensure_ascii=False)}"


def write_deals(path: Path, deals: int) -> None:
    """Set `deals` in `path`, atomically. Comments and line ends stay; the file becomes UTF-8."""
    if not 1 <= deals <= MAX_DEALS:
        raise ArenaError(f"deals must be from 1 to {MAX_DEALS:,}, not {deals}.")
    text = TomlFile(str(path), load(path), _SCHEMAS).edited("deals", deals)
    try:
        _replace(path.resolve(), text.encode())
    except OSError as error:
        raise ArenaError(f"Cannot write {path}: {error.strerror}. It is unchanged.") from None


def copy_without_deadline(path: Path, target: Path) -> None:
    text = TomlFile(str(path), load(path), _SCHEMAS).edited("deadline", None)
    target.write_bytes(text.encode())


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


def _one_of(words: Collection[Any]) -> CoreSchema:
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


class _Setting(NamedTuple):
    """One key of league.toml. Its default is the field's, in `Settings`, `Limits` or `Rules`."""

    schema: CoreSchema
    help: str
    example: object = None  # if there is one, a new file has it as a comment and sets no value
    written: Callable[[Any], object] = lambda value: value


def _size(least: int, like: str, help: str, example: int | None = None) -> _Setting:
    """A size. One below `least` is most likely a bare number that was meant as megabytes."""
    wanted = f'at least {format_size(least)}, written with its unit as in "{like}"'
    enough = expected(wanted, core_schema.int_schema(ge=least))
    schema = core_schema.chain_schema([_from_text(parse_size), enough])
    return _Setting(schema, help, example, format_size)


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
_TIME = _from_text(parse_duration)
_USUAL_DEALS = " and ".join(f"{each.default_deals} for {each.name}" for each in RULE_SETS.values())
_TABLE = {
    "rules": _Setting(
        _one_of(RULE_SETS), '"classic" or "rummy". They cannot change once the league has games.'
    ),
    "players": _Setting(_OPTION_NUMBER, "Rummy only: 2, 3 or 4."),
    "scoring": _Setting(
        _one_of(OPTIONS["scoring"]), 'Rummy only: "deadwood", "cards" or "single".'
    ),
    "pickup": _Setting(_one_of(OPTIONS["pickup"]), 'Rummy only: "pair", "any" or "second".'),
    "turnovers": _Setting(
        _OPTION_NUMBER,
        "Rummy only: how often the discards become a new stock, 0 to 5.",
    ),
    "target": _Setting(
        _OPTION_NUMBER,
        "Rummy only: the score that ends a game. Its default follows scoring.",
    ),
    "max_rounds": _Setting(_OPTION_NUMBER, "Rummy only: the most rounds in a game."),
    "deals": _Setting(
        _COUNT,
        f"Deals for each pair of bots: {_USUAL_DEALS}, unless set here. Each is played once in "
        "every seat rotation. If you raise it, only the added deals are played.",
    ),
    "move_time": _Setting(_TIME, 'A bot\'s time for one decision: seconds, or text like "500ms".'),
    "start_time": _Setting(_TIME, "A bot's time for starting up."),
    "memory": _size(LEAST_MEMORY, "512 MiB", "The memory that a bot's process may use."),
    "max_bytes": _size(1000, "100 MB", "The largest submission, unpacked."),
    "max_files": _Setting(_COUNT, "The most files in a submission."),
    "packages": _Setting(
        parsed(_packages),
        'What a bot\'s requirements.txt may ask for: a list of names, or "any". Without this line, '
        "nothing is installed.",
        ("scikit-learn", "onnxruntime"),
        lambda names: "any" if names == ANY else list(names),
    ),
    "max_package_bytes": _size(
        1000, "1 GB", "The most that one bot's packages may hold.", Settings.max_package_bytes
    ),
    "install_time": _Setting(
        _TIME, "The time to install one bot's packages.", Settings.install_time
    ),
    "title": _Setting(_from_text(str), "The name on the league's site.", "Conquian league"),
    "deadline": _Setting(
        parsed(parse_moment),
        "When entries close. With no zone, the time is this machine's.",
        "2027-03-04 17:00 Europe/Madrid",
        str,
    ),
    "late": _Setting(
        _one_of(("refuse", "mark")), 'Whether to "refuse" a later entry, or "mark" it.', "mark"
    ),
    "address": _Setting(
        _from_text(_address),
        "For `conquian host`, as are all that follow: the address that entrants use.",
        "https://example.org/league/",
    ),
    "join_code": _Setting(
        _from_text(_join_code), "A code with which anyone may join.", "a few words of your own"
    ),
    "daily_uploads": _Setting(_COUNT, "One entrant's uploads in a day.", Settings.daily_uploads),
    "entrant_disk": _size(
        1000, "1 GB", "The room for one entrant's uploads.", Settings.entrant_disk
    ),
    "browser_games": _Setting(
        _integer("a whole number from 0 to 100", 0, 100),
        "How many entrants may be playing a bot on the site at once. 0 turns that off.",
        Settings.browser_games,
    ),
}
_PUBLIC = (
    *("title", "rules", *OPTIONS, "deals", "move_time", "start_time", "memory", "max_bytes"),
    *("max_files", "packages", "max_package_bytes", "install_time", "deadline", "late", "address"),
)
_SCHEMAS = {key: setting.schema for key, setting in _TABLE.items()}
