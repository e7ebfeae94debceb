"""From keyword arguments, which are named as the flags are, to checked values."""

import math
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from threading import Event
from typing import Any, Literal, TypedDict, TypeVar

from conquian import ConquianError, Rules
from conquian._arena import OPTIONS, RULE_SETS, rule_set
from conquian_arena.errors import UsageError, argument, arguments
from conquian_arena.league.settings import MAX_DEALS, Settings
from conquian_arena.records.bots import Limits
from conquian_arena.records.games import FORFEIT_KINDS
from conquian_arena.records.moments import parse_moment
from conquian_arena.records.runs import Progress
from conquian_arena.records.units import parse_duration, parse_memory
from conquian_arena.reports.listing import Query
from conquian_arena.scheduling.run import Runner
from conquian_arena.workers.cluster import ClusterAddress
from conquian_arena.workers.players import Players

AnyPath = str | os.PathLike[str]
ProgressOption = bool | Callable[[Progress], None]
Word = TypeVar("Word", bound=str)

_MOST_JOBS = 1024
_INTAKE_SETTINGS = ("max_bytes", "max_files", "packages", "max_package_bytes", "install_time")
_RESULTS: tuple[Literal["win", "draw", "loss"], ...] = ("win", "draw", "loss")


class GameOptions(TypedDict, total=False):
    """The game and its limits. None stands for the default."""

    rules: str | Rules | None
    players: int | None
    scoring: str | None
    pickup: str | None
    turnovers: int | None
    target: int | None
    max_rounds: int | None
    move_time: float | str | None
    start_time: float | str | None
    memory: float | str | None


def settings_from(
    options: GameOptions, deals: int | None = None, usual: Settings | None = None
) -> Settings:
    """With `usual`, its packages apply, and those of its rules and limits that are not set."""
    if usual and options.get("rules") is None:
        options = options | {"rules": usual.rules}
    rules = possible_rules(options)[0]
    deals = checked_deals(deals) or rule_set(rules).default_deals
    if usual is None:
        return Settings(rules, deals, limits_from(options, Limits()))
    intake = {name: getattr(usual, name) for name in _INTAKE_SETTINGS}
    return Settings(rules, deals, limits_from(options, usual.limits), **intake)


def limits_from(options: GameOptions, usual: Limits) -> Limits:
    """`usual`, with the limits that `options` sets."""
    parsers: dict[str, Callable[[str], float]] = {
        "move_time": parse_duration,
        "start_time": parse_duration,
        "memory": parse_memory,
    }
    changes: dict[str, Any] = {}
    for name, parse in parsers.items():
        if (value := options.get(name)) is not None:
            try:
                changes[name] = parse(str(value))
            except ValueError as error:
                raise UsageError(f"{argument(name)}: {error}.") from None
    return replace(usual, **changes)


def possible_rules(options: GameOptions) -> list[Rules]:
    """The rules that `options` names; or with no name, each rule set that takes these options."""
    named = options.get("rules")
    if isinstance(named, Rules):
        bases = [named.to_dict()]
    else:
        bases = [{"name": name} for name in ([named] if named else RULE_SETS)]
    changes = {key: value for key, value in options.items() if key in OPTIONS and value is not None}
    possible, problem = [], ""
    for base in bases:
        try:
            possible.append(Rules.from_dict({**base, **changes}))
        except ConquianError as error:
            problem = str(error)
    if not possible:
        raise UsageError(problem)
    return possible


def at_most_one(why: str, **values: object) -> None:
    """Raise UsageError if several of these arguments were given."""
    given = [value for value in values.values() if value or value == ""]
    if len(given) > 1:
        raise UsageError(f"{arguments(*values)} {why}. Choose one.")


def checked_choice(name: str, value: str | None, words: Collection[Word]) -> Word | None:
    """The one of `words` that `value` is, in any case."""
    if value is None:
        return None
    for word in words:
        if word == value.lower():
            return word
    raise UsageError(f"{argument(name)} must be one of {', '.join(words)}, not {value[:40]!r}.")


def checked_deals(deals: int | None) -> int | None:
    return None if deals is None else checked_number("deals", deals, 1, MAX_DEALS)


def checked_jobs(jobs: int | None) -> int | None:
    return None if jobs is None else checked_number("jobs", jobs, 1, _MOST_JOBS)


def checked_time(time: float | str | None) -> float:
    """The seconds of a budget of time. None is no limit."""
    try:
        return math.inf if time is None else parse_duration(str(time), most_hours=24 * 365)
    except ValueError as error:
        raise UsageError(f"{argument('time')}: {error}.") from None


def checked_moment(subject: str, moment: datetime | str, *, day_ends: bool = False) -> datetime:
    try:
        return parse_moment(moment, day_ends=day_ends)
    except ValueError as error:
        raise UsageError(f"{subject}: {error}.") from None


def checked_number(name: str, value: int, least: int, most: int) -> int:
    if not least <= value <= most:
        raise UsageError(
            f"{argument(name)} must be a whole number from {least} to {most:,}, not {value}."
        )
    return int(value)  # it may be one of NumPy's


def path_or_none(path: AnyPath | None) -> Path | None:
    return Path(path) if path else None


def seed_text(seed: str | int | None) -> str | None:
    return None if seed is None else str(seed)


def site_title(title: str | None) -> str:
    return (title or "").encode(errors="replace").decode().strip() or "Conquian league"


def query_from(
    bot: str | None,
    opponent: str | None,
    result: str | None,
    forfeit: bool,
    kind: str | None,
    lost_both: bool,
    limit: int | None,
    differed: bool = False,
) -> Query:
    outcome = checked_choice("result", result, _RESULTS)
    kinds = checked_choice("kind", kind, FORFEIT_KINDS) or ("any" if forfeit else None)
    if bot is None and (lost_both or outcome in ("win", "loss")):
        asked = argument("lost_both") if lost_both else argument("result", outcome)
        raise UsageError(f"{asked} is from one bot's side. Name it with {argument('bot', 'NAME')}.")
    if (lost_both or differed) and (outcome or kinds):
        asked = argument("lost_both" if lost_both else "differed")
        raise UsageError(
            f"{asked} lists whole deals. Drop {arguments('result', 'forfeit', 'kind')}."
        )
    limit = checked_number("limit", limit or 0, 0, 10**12)
    return Query(bot, opponent, outcome, kinds, lost_both, limit or None, differed)


@contextmanager
def watching(
    progress: ProgressOption, verb: str, things: str = "games"
) -> Iterator[Callable[[Progress], None]]:
    """The function that is to be told of progress. True asks for the commands' own display."""
    if callable(progress):
        yield progress
    elif progress:
        from conquian_arena.terminal.progress import show_progress

        with show_progress(verb, things) as show:
            yield show
    else:
        yield lambda progress: None


@contextmanager
def running(
    players: Players,
    jobs: int | None,
    progress: ProgressOption,
    stop: Event | None,
    cluster: ClusterAddress | None = None,
) -> Iterator[Runner]:
    """Yield what plays a schedule as these arguments ask."""
    with watching(progress, "Playing") as watch:
        yield Runner(players, watch, stop or Event(), checked_jobs(jobs), cluster)


def checked_cluster(address: str | None, *tls_files: AnyPath | None) -> ClusterAddress | None:
    if address is not None:
        return ClusterAddress.parse(address, *map(path_or_none, tls_files))
    if any(tls_files):
        raise UsageError(
            f"The TLS files are for a cluster. Add {argument('scheduler', 'ADDRESS')}."
        )
    return None
