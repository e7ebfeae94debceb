"""The three steps by which a bot joins a league: prepare it, try it out, and enter it.

`submitting` and `one_off` take all three. An entrant's bot takes the first two, and is then entered
by `hand_ins`, since their records decide which version plays.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from conquian_arena.errors import MachineFault, Refusal, for_page
from conquian_arena.intake import Submission, fingerprint, take
from conquian_arena.intake.names import some
from conquian_arena.intake.submission import Bundle
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.packages import with_packages
from conquian_arena.league.submissions import Entry
from conquian_arena.records.bots import BotVersion, Program
from conquian_arena.workers.players import Players

_Content = tuple[str, str, str]  # a fingerprint of the files, the class and the parameters


class Admission:
    """Serves one command. New snapshots go to `incoming`, if it is given, and not to the league."""

    def __init__(
        self, league: LeagueFolder, players: Players, incoming: Path | None = None
    ) -> None:
        self.league = league
        self.players = players
        self._bots = league.store.bots
        self._settings = league.settings
        self._incoming = incoming or league.snapshots
        self._trials: dict[Program, list[str] | Refusal] = {}
        self._fingerprint = cache(_fingerprint)

    def prepare(self, spec: str | Bundle, name: str | None, entry: str | None = None) -> Submission:
        """Snapshot a bot's files, and install its packages. Raises Refusal."""
        limits = {"max_bytes": self._settings.max_bytes, "max_files": self._settings.max_files}
        return self.add_packages(take(spec, self._incoming, name=name, entry=entry, **limits))

    def add_packages(self, new: Submission) -> Submission:
        """The second half of `prepare`, for files that were unpacked by another process."""
        known = self._bots.with_packages()
        if self._incoming != self.league.snapshots:  # a trial looks for packages beside the bot
            for digest in {program.packages.digest for program in known if program.packages}:
                with suppress(FileExistsError):
                    (self._incoming / digest).symlink_to(self.league.snapshots.absolute() / digest)
        return with_packages(new, self._incoming, self._settings, known)

    def try_out(
        self, new: Submission, *, games: bool = True, for_entrant: bool = False
    ) -> list[str]:
        """Start the bot in the sandbox, and return any warnings. Raises Refusal.

        Each program is tried once, since a class may hand in one starter many times.
        """
        # A machine with no sandbox must say so before the import fails.
        program, sandbox = new.program, self.players.sandbox
        from conquian_arena.league.trial import try_out  # gRPC is slow to import

        if program not in self._trials:
            folder = self._folder(program)
            try:
                self._trials[program] = try_out(
                    program, folder, sandbox, self._settings, games=games, for_entrant=for_entrant
                )
            except Refusal as refusal:
                self._trials[program] = refusal
        if isinstance(result := self._trials[program], Refusal):
            raise result
        return result

    def enter(
        self,
        path: str,
        new: Submission,
        key: str,
        warnings: Sequence[str] = (),
        *,
        pardon: bool = False,
        deal_name: str | None = None,
    ) -> Entry:
        """Make `new` the current version of the bot with this key. `pardon` lifts its sanctions."""
        with self.league.store.database.transaction(write=True):
            before, same = self.current(key), self.version_of(key, new)
            is_change = self.is_change(new, key, pardon=pardon)
            bot = same or self._bots.add(key, new.name, new.program, new.source, deal_name)
            self._bots.set_source(bot, new.source)
            if not is_change:
                return Entry(path, "unchanged", bot.name, bot.version, tuple(sanctions(bot)))
            self._bots.make_current(bot)
            if pardon:
                self._bots.reinstate(bot)
        notes = []
        if before and before.version != bot.version:
            plays = "plays again, with its games," if same else "plays"
            notes.append(f"It {plays} in place of version {before.version}.")
        notes += _pardons(bot, before) if pardon else sanctions(bot)
        return Entry(path, "accepted", bot.name, bot.version, (*notes, *new.notes, *warnings))

    def current(self, key: str) -> BotVersion | None:
        return next((version for version in self._bots.versions(key) if version.current), None)

    def version_of(self, key: str | None, new: Submission) -> BotVersion | None:
        """The version of the bot with this key that has the same content."""
        if new.as_version().in_process:  # nothing shows whether an object's code has changed
            return None
        versions = sorted(self._bots.versions(key or ""), key=lambda bot: not bot.current)
        return next((bot for bot in versions if self._is_same(bot.program, new.program)), None)

    def is_change(self, new: Submission, key: str, *, pardon: bool = False) -> bool:
        """Whether entering it would change what plays."""
        same = self.version_of(key, new)
        if same is None or not same.current:
            return True
        return pardon and not same.retired and not same.playing

    def note_twins(self, entry: Entry, new: Submission) -> Entry:
        """Add a note that names the bots with the same content. Only organisers may see it."""
        if entry.status != "accepted":
            return entry
        content = self._content(new.program)
        same = self._names_by_content[content]
        twins = [name for name in same if name != entry.name and self._contents[name] == content]
        self._contents[entry.name] = content
        same.add(entry.name)
        return (
            entry.noting(f"Its content is identical to that of {some(twins)}.") if twins else entry
        )

    @cached_property
    def _contents(self) -> dict[str, _Content]:
        """Of each bot's current version, by name. It is read once, and `note_twins` keeps it."""
        return {bot.name: self._content(bot.program) for bot in self._bots.all() if bot.current}

    @cached_property
    def _names_by_content(self) -> defaultdict[_Content, set[str]]:
        names = defaultdict(set)
        for name, content in self._contents.items():
            names[content].add(name)
        return names

    def _content(self, program: Program) -> _Content:
        return self._fingerprint(self._folder(program)), program.bot_class, program.parameters_json

    def _is_same(self, old: Program, new: Program) -> bool:
        """A lone file is the same under any file name; in a folder the names matter."""
        if old == new:
            return True
        if replace(old, digest=new.digest, entry=new.entry) != new:
            return False
        for program in (old, new):
            if [file.name for file in self._folder(program).glob("*")] != [program.entry]:
                return False
        return self._fingerprint(self._folder(old)) == self._fingerprint(self._folder(new))

    def _folder(self, program: Program) -> Path:
        folder = self._incoming / program.digest
        return folder if folder.exists() else self.league.snapshots / program.digest


def _fingerprint(folder: Path) -> str:
    try:
        return fingerprint(folder)
    except MachineFault:  # another bot's lost snapshot is for `verify` to report
        return str(folder)


def _pardons(bot: BotVersion, before: BotVersion | None) -> list[str]:
    notes = []
    if bot.suspension:
        notes.append("Its suspension is lifted.")
    if before and before.retired:
        notes.append("It is no longer retired.")
    return notes


def sanctions(bot: BotVersion) -> list[str]:
    if bot.retired or bot.suspension:
        state = "retired" if bot.retired else "suspended"
        remedy = for_page("your organiser can bring", otherwise="`conquian reinstate` brings")
        return [f"It is {state}; {remedy} it back."]
    return []
