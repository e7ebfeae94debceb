"""Submitting: from a snapshot to a version in the league, or to a refusal."""

import os
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from conquian_arena.errors import MachineFault, Refusal
from conquian_arena.intake import Submission, fingerprint, name_key, take
from conquian_arena.intake.names import some
from conquian_arena.intake.objects import AnyBot, BotObject, bot_object, example_object
from conquian_arena.intake.submission import Bundle
from conquian_arena.league.claims import check_claim, check_not_private
from conquian_arena.league.deadlines import lateness
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.packages import with_packages
from conquian_arena.league.register import PUBLIC, Register, public_name
from conquian_arena.league.stored_bots import StoredBot
from conquian_arena.league.submissions import Entry
from conquian_arena.league.uploads import note_choice
from conquian_arena.records.bots import BotVersion, Program
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.moments import now
from conquian_arena.workers.players import Players

if TYPE_CHECKING:
    from conquian_arena.sandbox import Sandbox


class Submitter:
    """Takes the submissions of one command. A refusal leaves the league's bots as they were.

    `update` lets a name be reused from another path. A `one_off` run skips the trial games, which
    is how an author finds faults, and numbers clashing names so that a bot can meet itself. New
    snapshots go to the folder `incoming`, if one is given, and not to the league's. Notes that
    are `for_entrant` say nothing of other bots.
    """

    def __init__(
        self,
        league: LeagueFolder,
        players: Players,
        *,
        update: bool = False,
        one_off: bool = False,
        incoming: Path | None = None,
        for_entrant: bool = False,
    ) -> None:
        self._for_entrant = for_entrant
        self._league = league
        self._bots = league.store.bots
        self._settings = league.settings
        self._players = players
        self._update = update
        self._one_off = one_off
        self._incoming = incoming or league.snapshots
        self._taken: dict[str, str] = {}  # the source of each name in this command, by its key
        self._began = now()  # a long batch is judged by when it was given
        self._paths: list[str] = []  # all that this command was given
        self._trials: dict[Program, str | Refusal | None] = {}
        self._fingerprint = cache(_fingerprint)

    def submit_all(
        self,
        bots: Sequence[AnyBot | StoredBot],
        *,
        name: str | None = None,
        entry: str | None = None,
    ) -> Iterator[Entry]:
        given = list(map(_told_apart, bots))
        self._paths = [bot for bot in given if isinstance(bot, str)]
        # Beside an object, our own examples play in this process too. They then need no sandbox.
        examples_here = self._one_off and any(isinstance(bot, BotObject) for bot in given)
        for bot in given:
            with self._league.submitting():
                if isinstance(bot, str):
                    outcome = self._submit_files(bot, name, entry, examples_here)
                elif isinstance(bot, StoredBot):
                    outcome = self._submit_stored(bot)
                else:
                    outcome = self._submit_object(bot, name)
            yield outcome

    def snapshot(
        self, spec: str | Bundle, name: str | None, entry: str | None = None
    ) -> Submission:
        """Raises Refusal."""
        limits = {"max_bytes": self._settings.max_bytes, "max_files": self._settings.max_files}
        return self.add_packages(take(spec, self._incoming, name=name, entry=entry, **limits))

    def add_packages(self, new: Submission) -> Submission:
        """Raises Refusal."""
        known = [bot.program for bot in self._bots.all()]
        for program in known if self._incoming != self._league.snapshots else ():
            if program.packages:  # a trial looks for them beside the bot
                link = self._incoming / program.packages.digest
                with suppress(FileExistsError):
                    link.symlink_to(self._league.snapshots.absolute() / link.name)
        return with_packages(new, self._incoming, self._settings, known)

    def version_of(self, key: str | None, new: Submission) -> BotVersion | None:
        """The version of the bot with this key that has the same content."""
        return next((bot for bot in self._bots.versions(key or "") if self._same(bot, new)), None)

    def try_early(self, owner: Entrant, new: Submission, sent: datetime) -> None:
        """Hold the trial that `enter_for` needs, so that nobody need wait for it under the lock."""
        with suppress(Refusal):  # `enter_for` meets the same error, and reports it
            lateness(self._league, owner, sent)
            if not owner.disqualified and self._is_new(new, owner.bot or "", pardon=False):
                self._try_out(new, self._players.sandbox, owned=True)

    def enter_for(
        self, register: Register, owner: Entrant, path: str, new: Submission, sent: datetime | bool
    ) -> Entry:
        """Make `new` the bot of this person or team. That never lifts a sanction.

        `sent` is as for `lateness`.
        """
        # Their alias may be the name that another entrant's bot is still stored under.
        new = replace(new, name=_numbered(owner.alias, self._bots.keys() - {owner.bot}))
        sandbox, key = self._players.sandbox, owner.bot or name_key(new.name)
        try:
            if owner.disqualified:
                raise Refusal("its entrant is disqualified.")
            is_new = self._is_new(new, key, pardon=False)
            late = lateness(self._league, owner, sent) if is_new else None
            trial = self._trial(new, key, sandbox, pardon=False, owned=True)
        except Refusal as error:
            register.update(owner, refusal=str(error))
            return Entry(path, "refused", owner.alias, notes=(str(error),))
        with self._league.store.database.transaction(write=True):
            entry = self._store(path, new, key, trial, pardon=False)._replace(name=owner.alias)
            register.update(owner, bot=key, refusal=None)
            if is_new:
                unjudged = sent is True and self._settings.deadline is None
                register.update(owner, late=bool(late) or unjudged)
        return entry._replace(notes=(late, *entry.notes)) if late else entry

    def _submit_files(
        self, path: str, name: str | None, entry: str | None, examples_here: bool
    ) -> Entry:
        try:
            new = self.snapshot(path, name and name.removeprefix(PUBLIC), entry)
        except Refusal as refusal:
            return Entry(path, "refused", notes=(str(refusal),))
        register = self._league.register()
        if name is not None and self._means_an_entrant(name, register):
            owner = register.recipient(register.find(name))
            outcome = self.enter_for(register, owner, path, new, self._began)
            if outcome.version is not None:
                note_choice(self._league, owner, outcome.version)
            return outcome
        example = new.example if examples_here else None
        sandbox = None if example else self._players.sandbox
        outcome = self._judge(path, new, sandbox, named=name is not None)
        if example:
            self._players.objects[self._league.current(outcome.name).id] = example_object(example)
        return outcome

    def _submit_stored(self, bot: StoredBot) -> Entry:
        """Its source is no path, so that nobody is told to debug another person's files."""
        name, source = _numbered(bot.name, self._taken), f"league:{bot.name}"
        self._taken[name_key(name)] = source
        version = self._league.take_copy(bot.version, bot.snapshots, name, source)
        return Entry(bot.name, "accepted", version.name, version.version)

    def _submit_object(self, bot: BotObject, name: str | None) -> Entry:
        """Nothing shows whether an object's code has changed, so another is a new version."""
        new, objects = bot.submission(name), self._players.objects
        if self._one_off:
            new = replace(new, name=_numbered(new.name, self._taken))
        key = name_key(new.name)
        current = next((version for version in self._bots.versions(key) if version.current), None)
        if current and current.id in objects and objects[current.id].given is bot.given:
            return Entry(bot.name, "unchanged", current.name, current.version)
        replaces = current and not (current.in_process or self._update or name)
        if key in self._taken or replaces or (current and current.entrant is not None):
            taken = f"the name {new.name} belongs to another bot. Submit this one with name=NAME."
            return Entry(bot.name, "refused", new.name, notes=(taken,))
        if current is None:
            try:
                check_not_private(new, self._league.register())
            except Refusal as refusal:
                return Entry(bot.name, "refused", new.name, notes=(str(refusal),))
        version = self._add(new, bot.file_name, key)
        self._bots.reinstate(version)
        objects[version.id] = bot
        notes = _changes(version, current, again=False) + _pardons(version, current)
        return Entry(bot.name, "accepted", version.name, version.version, tuple(notes))

    def _judge(
        self, path: str, new: Submission, sandbox: "Sandbox | None", *, named: bool
    ) -> Entry:
        if self._one_off:
            new = replace(new, name=_numbered(new.name, self._taken))
        try:
            return self._enter(path, new, sandbox, named=named)
        except Refusal as error:
            return Entry(path, "refused", new.name, notes=(str(error),))

    def _enter(
        self, path: str, new: Submission, sandbox: "Sandbox | None", *, named: bool
    ) -> Entry:
        key = name_key(new.name)
        current = self._current(key)
        if current is None:
            check_not_private(new, self._league.register())
        elif current.entrant is not None:
            raise Refusal(
                f"the name {new.name} is an entrant's. If it is their bot, add --name "
                f"{public_name(current.name)}, or use `conquian collect`."
            )
        if self._taken.get(key, new.source) != new.source:
            raise Refusal(
                f"the name {new.name} was just taken by {self._taken[key]}. "
                "Submit this one by itself, with --name NAME."
            )
        if not (named or self._one_off):
            check_claim(path, new, current, self._paths)
        moved = current is not None and current.source != new.source
        may_move = self._update or named
        # Naming one bot is a decision about it. A batch is only a delivery, and lifts no sanction.
        pardon = len(self._paths) == 1
        if current and moved and not may_move and self._is_new(new, key, pardon=pardon):
            raise Refusal(
                f"the name {current.name} belongs to {current.source}. If this is a new version "
                "of that bot, add --update. If it is another bot, add --name NAME."
            )
        # The examples are the organiser's, and may be added at any time.
        is_entry = new.example is None and self._is_new(new, key, pardon=False)
        late = lateness(self._league, None, self._began) if is_entry else None
        trial = self._trial(new, key, sandbox, pardon=pardon, owned=False)
        trial = [late, *trial] if late and trial is not None else trial
        self._taken[key] = new.source
        with self._league.store.database.transaction(write=True):
            if not (current and moved and not may_move):
                return self._store(path, new, key, trial, pardon=pardon)
            entry = self._store(
                path, replace(new, source=current.source), key, trial, pardon=pardon
            )
        twin = (
            f"It is the same as {current.source}, which has this name. "
            "To enter it as another bot, add --name NAME."
        )
        return entry._replace(notes=(*entry.notes, twin))

    def _current(self, key: str) -> BotVersion | None:
        return next((version for version in self._bots.versions(key) if version.current), None)

    def _means_an_entrant(self, name: str, register: Register) -> bool:
        current = self._current(name_key(name.removeprefix(PUBLIC)))
        if current and current.entrant is None:
            self._league.current(name)  # raises if an entrant's bot could be meant too
            return False
        return name.startswith(PUBLIC) or bool(register.meaning(name))

    def _is_new(self, new: Submission, key: str, *, pardon: bool) -> bool:
        """Whether it would change what plays."""
        same = self.version_of(key, new)
        return not (same and same.current) or (pardon and not same.retired and not same.playing)

    def _trial(
        self, new: Submission, key: str, sandbox: "Sandbox | None", *, pardon: bool, owned: bool
    ) -> list[str] | None:
        """The notes on a bot that has passed, or None if it changes nothing. Raises Refusal."""
        if not self._is_new(new, key, pardon=pardon):
            return None
        faults = self._try_out(new, sandbox, owned=owned) if sandbox else None
        return [*new.notes, *filter(None, [faults, self._twins(new, key)])]

    def _store(
        self, path: str, new: Submission, key: str, trial: list[str] | None, *, pardon: bool
    ) -> Entry:
        before, same = self._current(key), self.version_of(key, new)
        bot = same or self._add(new, new.plain_name or new.name, key)
        self._bots.set_source(bot, new.source)
        if trial is None:
            return Entry(path, "unchanged", bot.name, bot.version, tuple(_sanctions(bot)))
        self._bots.make_current(bot)
        if pardon:
            self._bots.reinstate(bot)
        notes = _changes(bot, before, again=same is not None)
        notes += _pardons(bot, before) if pardon else _sanctions(bot)
        return Entry(path, "accepted", bot.name, bot.version, (*notes, *trial))

    def _try_out(self, new: Submission, sandbox: "Sandbox", *, owned: bool) -> str | None:
        """Try each program once, since a class may hand in one starter many times.

        The verdict on an `owned` bot is worded for its entrant.
        """
        from conquian_arena.league.trial import try_out  # it needs POSIX and gRPC

        program, games = new.program, not self._one_off
        if program not in self._trials:
            try:
                folder = self._folder(program)
                self._trials[program] = try_out(
                    program,
                    folder,
                    sandbox,
                    self._settings,
                    games=games,
                    for_entrant=owned,
                )
            except Refusal as error:
                self._trials[program] = error
        if isinstance(result := self._trials[program], Refusal):
            raise result
        return result

    def _folder(self, program: Program) -> Path:
        folder = self._incoming / program.digest
        return folder if folder.exists() else self._league.snapshots / program.digest

    def _add(self, new: Submission, file_name: str, key: str) -> BotVersion:
        """In a one-off run an object or a variant is dealt the cards that its file would be."""
        deal_name = None
        self._taken[key] = new.source
        if self._one_off:
            dealt = {name_key(bot.deal_name or bot.name) for bot in self._bots.all()}
            deal_name = _numbered(file_name, dealt)
        return self._bots.add(key, new.name, new.program, new.source, deal_name)

    def _same(self, bot: BotVersion, new: Submission) -> bool:
        """A lone file is the same under any file name; in a folder the names matter."""
        if bot.program == new.program:
            return True
        if replace(bot.program, digest=new.program.digest, entry=new.program.entry) != new.program:
            return False
        folders = [self._folder(program) for program in (bot.program, new.program)]
        lone = all(
            [file.name for file in folder.glob("*")] == [program.entry]
            for folder, program in zip(folders, (bot.program, new.program), strict=True)
        )
        return lone and self._fingerprint(folders[0]) == self._fingerprint(folders[1])

    def _twins(self, new: Submission, key: str) -> str | None:
        if self._one_off or self._for_entrant:
            return None
        content = self._fingerprint(self._folder(new.program))
        twins = [
            bot.name
            for bot in self._bots.all()
            if bot.current
            and name_key(bot.id_name or bot.name) != key
            and bot.program.bot_class == new.program.bot_class
            and bot.program.parameters_json == new.program.parameters_json
            and self._fingerprint(self._folder(bot.program)) == content
        ]
        return f"Its content is identical to that of {some(twins)}." if twins else None


def _told_apart(bot: AnyBot | StoredBot) -> str | BotObject | StoredBot:
    if isinstance(bot, str | os.PathLike):
        return os.fspath(bot)
    return bot if isinstance(bot, StoredBot) else bot_object(bot)


def _numbered(name: str, taken: Container[str]) -> str:
    """`name`, or else `name-2` and so on: the first whose key is not `taken`."""
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(name for name in names if name_key(name) not in taken)


def _fingerprint(folder: Path) -> str:
    try:
        return fingerprint(folder)
    except MachineFault:  # another bot's lost snapshot is for `verify` to report
        return str(folder)


def _changes(bot: BotVersion, before: BotVersion | None, *, again: bool) -> list[str]:
    if before is None or bot.version == before.version:
        return []
    return [f"It plays {'again, with its games, ' * again}in place of version {before.version}."]


def _pardons(bot: BotVersion, before: BotVersion | None) -> list[str]:
    was_retired = before is not None and before.retired
    lifted = ["Its suspension is lifted."] * bool(bot.suspension)
    return lifted + ["It is no longer retired."] * was_retired


def _sanctions(bot: BotVersion) -> list[str]:
    if bot.retired or bot.suspension:
        state = "retired" if bot.retired else "suspended"
        return [f"It is {state}; `conquian reinstate` brings it back."]
    return []
