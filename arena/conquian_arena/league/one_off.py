"""Bots outside a lasting league: in the new league of a match or a sweep, or by themselves."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from conquian_arena.errors import ArenaError, Refusal, UsageError, log
from conquian_arena.intake import Submission, take
from conquian_arena.intake.names import name_key, numbered
from conquian_arena.intake.objects import AnyBot, BotObject, example_object, path_or_object
from conquian_arena.intake.variants import is_file_or_example, read_variant
from conquian_arena.league import recent
from conquian_arena.league.admission import Admission
from conquian_arena.league.folder import LeagueFolder, is_league
from conquian_arena.league.lookup import DEFAULT_LEAGUE
from conquian_arena.league.settings import Settings
from conquian_arena.league.submissions import Entry, Submissions
from conquian_arena.records.bots import BotVersion
from conquian_arena.workers.players import Players

_VERSIONED = re.compile(r"(.+?)(?:@v?| v)(\d{1,9})")
_BOTS = "the bots or their values"


class StoredBot(NamedTuple):
    """A bot of another league, typed as `ann`, or as `ann@2` for one version."""

    version: BotVersion
    snapshots: Path
    name: str


def with_stored_bots(
    bots: Sequence[AnyBot], folder: Path | None
) -> tuple[list[AnyBot | StoredBot], Settings | None]:
    """`bots`, and the league's settings if any came from it. A path or an example comes first.

    With no `folder`, ./league is used if there is one.
    """
    unknown = [bot for bot in bots if isinstance(bot, str) and not is_file_or_example(bot)]
    if folder is None and not (unknown and is_league(DEFAULT_LEAGUE)):
        return list(bots), None
    with LeagueFolder(folder or DEFAULT_LEAGUE) as league:
        found = {name: bot for name in unknown if (bot := _find(league, name, folder is not None))}
        resolved = [found.get(bot, bot) if isinstance(bot, str) else bot for bot in bots]
        return resolved, league.settings if found or folder else None


def _find(league: LeagueFolder, typed: str, required: bool) -> StoredBot | None:
    versioned = _VERSIONED.fullmatch(typed)
    whole_name = any(name_key(bot.name) == name_key(typed) for bot in league.store.bots.all())
    name, number = (
        (versioned[1], int(versioned[2])) if versioned and not whole_name else (typed, None)
    )
    if name.lower().endswith(".py") and number is None:  # a file that is missing, and not a name
        return None
    try:
        versions = league.versions(name)
    except ArenaError:
        if required:
            raise
        return None
    for bot in versions:
        if bot.current if number is None else bot.version == number:
            shown = bot.name if number is None else f"{bot.name}@{number}"
            return StoredBot(bot, league.snapshots, shown)
    raise UsageError(f"{versions[0].name} has no version {number}. Its last is {len(versions)}.")


def enter_all(
    league: LeagueFolder, players: Players, bots: Sequence[AnyBot | StoredBot]
) -> Submissions:
    """Enter the bots in a new league. Equal names are numbered, so that a bot can meet itself."""
    admission = Admission(league, players)
    given = [bot if isinstance(bot, StoredBot) else path_or_object(bot) for bot in bots]
    # Beside an object, our own examples play in this process too. They then need no sandbox.
    examples_here = any(isinstance(bot, BotObject) for bot in given)
    entries = [
        _copy(league, bot) if isinstance(bot, StoredBot) else _enter(admission, bot, examples_here)
        for bot in given
    ]
    return Submissions(tuple(entries))


def _copy(league: LeagueFolder, bot: StoredBot) -> Entry:
    """Copy a stored bot. Its source is no path, so nobody is told to debug another's files."""
    name = numbered(bot.name, league.store.bots.keys())
    version = league.take_copy(bot.version, bot.snapshots, name, f"league:{bot.name}")
    return Entry(bot.name, "accepted", version.name, version.version)


def _enter(admission: Admission, bot: str | BotObject, examples_here: bool) -> Entry:
    """Enter a bot with no trial games, since a one-off run is how an author finds its faults."""
    bots = admission.league.store.bots
    if isinstance(bot, BotObject):
        path, new, file_name = bot.name, bot.submission(None), bot.file_name
    else:
        try:
            path, new = bot, admission.prepare(bot, None)
        except Refusal as refusal:
            return Entry(bot, "refused", notes=(str(refusal),))
        file_name = new.plain_name
        if examples_here and new.example:
            bot = example_object(new.example)
        else:
            admission.players.approve(new)
    new = replace(new, name=numbered(new.name, bots.keys()))
    try:
        is_untried = isinstance(bot, str) and not new.example
        warnings = admission.try_out(new, games=False) if is_untried else []
    except Refusal as refusal:
        return Entry(path, "refused", new.name, notes=(str(refusal),))
    # An object or a variant is dealt the cards that its file would be.
    dealt = {name_key(other.deal_name or other.name) for other in bots.all()}
    key, deal_name = name_key(new.name), numbered(file_name or new.name, dealt)
    entry = admission.enter(path, new, key, warnings, deal_name=deal_name)
    if isinstance(bot, BotObject):
        admission.players.objects[bots.versions(key)[-1].id] = bot
    return entry


@contextmanager
def new_league(
    bots: Sequence[AnyBot | StoredBot],
    settings: Settings,
    seed: str | None,
    out: Path | None,
    players: Players,
    variants: int = 0,
) -> Iterator[tuple[LeagueFolder, list[int]]]:
    """Yield a locked league that holds `bots`, and their ids. If one is refused, nothing is left.

    The first `variants` of them are dealt the same cards.
    """
    folder = out or recent.new_run_folder()
    with LeagueFolder.drafting(folder, settings, seed) as draft:
        draft.settings = settings  # reading them back would load chardet, which is slow
        submitted = enter_all(draft, players, bots)
        submitted.raise_if_refused()
        versions = [draft.current(entry.name) for entry in submitted.entries]
        for variant in versions[1:variants]:
            draft.store.bots.deal_as(variant, versions[0])
    for entry in submitted.entries:
        for note in entry.notes:
            log.info("%s: %s", entry.name, note)
    with LeagueFolder(folder) as league, league.running():
        league.settings = settings
        recent.prune()
        yield league, [version.id for version in versions]


@contextmanager
def resumable_league(
    bots: Sequence[AnyBot | StoredBot],
    settings: Settings,
    seed: str | None,
    out: Path | None,
    players: Players,
    *,
    variants: int = 0,
    test: list[float] | None = None,
) -> Iterator[tuple[LeagueFolder, list[int]]]:
    """As `new_league`, but `out` may hold the same sweep of `variants`, or the same match.

    `test` has the bounds of a match's sequential test.
    """
    job = "sweep" if variants else "match"
    asked = {
        _BOTS: list(map(_typed, bots)),
        "the rules or limits": [settings.rules.to_dict(), asdict(settings.limits)],
        "the seed": seed,
    }
    if not variants:
        asked["the sequential test"] = test
    if out is None or not is_league(out):
        with new_league(bots, settings, seed, out, players, variants) as (league, ids):
            league.store.facts.sweep.set(asked)
            yield league, ids
        return
    with LeagueFolder(out) as league, league.running():
        before = league.store.facts.sweep.get()
        stored = sorted(league.store.bots.all(), key=lambda bot: bot.id)
        if before.keys() != asked.keys():
            why: str | None = f"it is a league already, and no {job}"
        else:
            first = max(variants - 1, 0)
            why = _difference(before, asked) or _changed_bot(bots, stored, first, players)
        if why:
            raise ArenaError(f"This {job} cannot go on in {out}: {why}. Name another folder.")
        yield league, [bot.id for bot in stored]


def _typed(bot: AnyBot | StoredBot) -> str | None:
    if isinstance(bot, StoredBot):
        return f"league:{bot.name}"
    return os.fspath(bot) if isinstance(bot, str | os.PathLike) else None


def _difference(before: dict[str, Any], asked: dict[str, Any]) -> str | None:
    if None in asked[_BOTS]:
        return "a bot that is a Python object cannot be shown to be the same as before"
    changed = [what for what in asked if asked[what] != before[what]]
    return f"it was begun with a difference in {changed[0]}" if changed else None


def _changed_bot(
    bots: Sequence[AnyBot | StoredBot], stored: list[BotVersion], first: int, players: Players
) -> str | None:
    """Compare the bots' files from the `first` on. Variants before it share its files."""
    if len(stored) != len(bots):
        return "other bots have been submitted to it"
    for bot, then in zip(bots[first:], stored[first:], strict=True):
        if isinstance(bot, StoredBot):
            name, now = bot.name, bot.version.program
        else:
            with temporary_snapshot(str(bot)) as (submission, _):
                name, now = read_variant(str(bot)).path, submission.program
                players.approve(submission)
        if now.digest != then.program.digest:
            return f"{name} has changed since it began"
    return None


@contextmanager
def temporary_snapshot(
    spec: str, entry: str | None = None, settings: Settings | None = None
) -> Iterator[tuple[Submission, Path]]:
    """The bot as a league with these settings, or the usual, would take it in, and its folder."""
    with TemporaryDirectory(prefix="conquian-") as temporary:
        snapshots = Path(temporary).resolve()
        league = settings or Settings
        limits = {"max_bytes": league.max_bytes, "max_files": league.max_files}
        try:
            submission = take(spec, snapshots, name=None, entry=entry, **limits)
        except Refusal as refusal:
            raise Refusal(f"{spec}: {refusal}") from None
        for note in submission.notes:
            log.info("%s: %s", submission.name, note)
        yield submission, snapshots / submission.program.digest
