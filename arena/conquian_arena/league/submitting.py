"""Submitting: from a snapshot to a version in the league, or to a refusal."""

import shutil
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from conquian_arena.errors import ArenaError
from conquian_arena.hosting.sandbox import Sandbox
from conquian_arena.league.folder import League
from conquian_arena.league.intake import Submission, fingerprint, name_key, take
from conquian_arena.league.intake.names import some
from conquian_arena.league.trial import try_out
from conquian_arena.records.bots import Entrant


class Entry(NamedTuple):
    """What became of one submission."""

    path: str  # as the user gave it
    status: Literal["accepted", "unchanged", "refused"]
    name: str = ""
    version: int | None = None
    notes: tuple[str, ...] = ()  # for a refusal, the reason


class Desk:
    """Takes the submissions of one command. A refusal leaves the league as it was.

    `update` lets a name be reused from another path. A `one_off` run skips the trial games, which
    is how an author finds faults, and numbers clashing names so that a bot can meet itself.
    """

    def __init__(
        self, league: League, sandbox: Sandbox, *, update: bool = False, one_off: bool = False
    ) -> None:
        self._league = league
        self._bots = league.store.bots
        self._settings = league.settings
        self._sandbox = sandbox
        self._update = update
        self._one_off = one_off
        self._taken: dict[str, str] = {}  # the source of each name in this command, by its key
        self._fingerprint = cache(_fingerprint)

    def submit(self, path: str, *, name: str | None = None, entry: str | None = None) -> Entry:
        try:
            handed_in = take(
                path,
                self._league.snapshots,
                name=name,
                entry=entry,
                max_bytes=self._settings.max_bytes,
                max_files=self._settings.max_files,
            )
        except ArenaError as error:
            return Entry(path, "refused", notes=(str(error).removeprefix(f"{path}: "),))
        try:
            if self._one_off:
                handed_in = replace(handed_in, name=self._free_name(handed_in.name))
            return self._enter(path, handed_in, named=name is not None)
        except ArenaError as error:
            return Entry(path, "refused", handed_in.name, notes=(str(error),))
        finally:
            digest = handed_in.program.digest
            if all(entrant.program.digest != digest for entrant in self._bots.entrants()):
                shutil.rmtree(self._league.snapshots / digest, ignore_errors=True)

    def _enter(self, path: str, new: Submission, *, named: bool) -> Entry:
        key = name_key(new.name)
        versions = self._bots.versions(key)
        current = next((version for version in versions if version.current), None)
        same = next((version for version in versions if self._same(version, new)), None)
        if self._taken.get(key, new.source) != new.source:
            raise ArenaError(
                f"the name {new.name} was just taken by {self._taken[key]}. "
                "Submit this one by itself, with --name NAME."
            )
        moved = current is not None and current.source != new.source
        if current and same is current and (current.retired or current.suspension is None):
            self._taken[key] = new.source
            notes = ["It is retired; `conquian reinstate` brings it back."] * current.retired
            if moved and (self._update or named):
                self._bots.set_source(current, new.source)
            elif moved:
                notes.append(
                    f"It is the same as {current.source}, which has this name. "
                    "To enter it as another bot, add --name NAME."
                )
            return Entry(path, "unchanged", current.name, current.version, tuple(notes))
        if current and moved and not (self._update or named):
            raise ArenaError(
                f"the name {current.name} belongs to {current.source}. If this is a new version "
                "of that bot, add --update. If it is another bot, add --name NAME."
            )

        folder = self._league.snapshots / new.program.digest
        faults = try_out(
            new.program, folder, self._sandbox, self._settings, games=not self._one_off
        )
        notes = [*new.notes, *filter(None, [faults, self._twins(new, key)])]
        if same:
            self._bots.reinstate(same, new.source)
        entrant = same or self._bots.add(key, new.name, new.program, new.source)
        self._taken[key] = new.source
        return Entry(
            path,
            "accepted",
            entrant.name,
            entrant.version,
            (*_changes(entrant, same, current), *notes),
        )

    def _same(self, entrant: Entrant, new: Submission) -> bool:
        """A lone file is the same under any file name; in a folder the names matter."""
        if entrant.program == new.program:
            return True
        folders = [self._league.snapshots / p.digest for p in (entrant.program, new.program)]
        lone = all(
            [file.name for file in folder.glob("*")] == [program.entry]
            for folder, program in zip(folders, (entrant.program, new.program), strict=True)
        )
        return lone and self._fingerprint(folders[0]) == self._fingerprint(folders[1])

    def _twins(self, new: Submission, key: str) -> str | None:
        if self._one_off:
            return None
        snapshots = self._league.snapshots
        content = self._fingerprint(snapshots / new.program.digest)
        twins = [
            entrant.name
            for entrant in self._bots.entrants()
            if entrant.current
            and name_key(entrant.name) != key
            and self._fingerprint(snapshots / entrant.program.digest) == content
        ]
        return f"Its content is identical to that of {some(twins)}." if twins else None

    def _free_name(self, name: str) -> str:
        names = (name if number == 1 else f"{name}-{number}" for number in count(1))
        return next(name for name in names if name_key(name) not in self._taken)


def _fingerprint(folder: Path) -> str:
    try:
        return fingerprint(folder)
    except ArenaError:  # another bot's lost snapshot is for `verify` to report
        return str(folder)


def _changes(entrant: Entrant, same: Entrant | None, before: Entrant | None) -> list[str]:
    if before is None:
        return []
    changes = []
    if entrant.version != before.version:
        again = "again, with its games, " if same else ""
        changes.append(f"It plays {again}in place of version {before.version}.")
    if same and same.suspension:
        changes.append("Its suspension is lifted.")
    if before.retired:
        changes.append("It is no longer retired.")
    return changes
