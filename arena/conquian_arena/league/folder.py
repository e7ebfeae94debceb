"""A league on disk: league.toml, league.db, the secret, and a snapshot of each bot.

Nothing in it refers to where it lies, so it can be copied or moved.
"""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Self

from conquian_arena.errors import (
    ArenaError,
    MachineFault,
    Refusal,
    did_you_mean,
    for_caller,
    log,
)
from conquian_arena.intake import name_key
from conquian_arena.intake.snapshots import copy, is_intact, unused
from conquian_arena.intake.variants import bot_name
from conquian_arena.league import settings
from conquian_arena.league.drafts import drafted
from conquian_arena.league.outdated import why_outdated
from conquian_arena.league.register import PUBLIC, Register, described, public_name
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import BotVersion, Program
from conquian_arena.records.entrants import Audience
from conquian_arena.store import Store
from conquian_arena.store.damage import damage
from conquian_arena.store.lock import is_locked, locked
from conquian_arena.store.one_host import on_this_host_only

SETTINGS, DATABASE, SECRET, SNAPSHOTS = "league.toml", "league.db", "secret", "bots"
FINALS, UPLOADS = "finals", "uploads"
RUN_LOCK, SUBMIT_LOCK, HOST_LOCK = "run.lock", "submit.lock", "host.lock"
RUN_WANTED = "run.wanted"  # a command keeps touching it while it waits for the host to give way


class LeagueFolder:
    """Opens the league in `folder`. Use it in a `with` block, from one thread."""

    def __init__(self, folder: Path, audience: Audience = "organiser") -> None:
        if not is_league(folder):
            raise _no_league(folder)
        self.folder = folder
        self._is_open = True
        self.snapshots = folder / SNAPSHOTS
        self._intact: set[Program] = set()  # many bots may share one snapshot of packages
        with ExitStack() as opened:
            opened.enter_context(on_this_host_only(folder))
            self.store = Store(folder / DATABASE, audience=audience)
            opened.callback(self.store.database.close)
            self._opened = opened.pop_all()

    @classmethod
    def create(cls, folder: Path, chosen: Settings, seed: str | None = None) -> Self:
        """Make a league in a new or empty folder. A `seed` replaces the random secret."""
        with cls.drafting(folder, chosen, seed):
            pass
        return cls(folder)

    @classmethod
    @contextmanager
    def drafting(cls, folder: Path, chosen: Settings, seed: str | None = None) -> Iterator[Self]:
        """Yield a new league to fill. It appears in `folder` only if the block succeeds."""
        if is_league(folder):
            raise ArenaError(
                f"{folder} is a league already, and was left as it is. Its settings are in "
                f"{folder / SETTINGS}. For a new league, name another folder."
            )
        secret = secrets.token_bytes(32)
        if seed is not None:
            secret = sha256(b"seed " + os.fsencode(seed)).digest()
        try:
            with drafted(folder, "A new league", last=DATABASE) as draft:
                _lay_out(draft, chosen, secret, predictable=seed is not None)
                with cls(draft) as league:
                    yield league
        except OSError as error:
            raise MachineFault(f"Cannot make a league in {folder}: {error.strerror}.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        """Close the league. After an unforeseen error, look for damage to the database."""
        try:
            unforeseen = isinstance(error, Exception) and not isinstance(
                error, ArenaError | OSError
            )
            if unforeseen and (found := damage(self.store.database)):
                raise ArenaError(
                    f"{self.folder / DATABASE} is damaged: {found[0]} Restore it from a copy."
                ) from error
            if self._is_open and self.store.database.was_written and not unforeseen:
                with suppress(ArenaError):  # the next writer will note what this one could not
                    self.store.history.note_bots()
        finally:
            self.close()

    def close(self) -> None:
        self._is_open = False
        self._opened.close()

    @cached_property
    def settings(self) -> Settings:
        """league.toml, provided that its rules are those of the stored games."""
        chosen = settings.read(self.folder / SETTINGS)
        played = self.store.facts.rules()
        if chosen.rules != played and self.store.lineups.has_games():
            lines = "; ".join(
                f"{'rules' if key == 'name' else key} = {value!r}".replace("'", '"')
                for key, value in played.to_dict().items()
            )
            raise ArenaError(
                f"{self.folder / SETTINGS} asks for {chosen.rules}, but this league has games of "
                f"{played}, and the two cannot be ranked together. Nothing was changed.\n"
                f"Put the rules back ({lines}), or start another league: "
                + for_caller(command="conquian init --league DIR", python="League.create(DIR)")
            )
        return chosen

    @cached_property
    def secret(self) -> bytes:
        """What every deal is derived from. Whoever reads it can work out the cards."""
        path = self.folder / SECRET
        try:
            secret = bytes.fromhex(path.read_text())
        except (OSError, ValueError):
            secret = b""
        if _fingerprint(secret) != self.store.facts.secret_fingerprint.get():
            raise ArenaError(
                f"{path} is missing, unreadable or not this league's, so no more deals can be "
                "made. Restore it from a copy. The games that are stored can still be read."
            )
        with suppress(OSError):  # a copy made with zip or git has lost its mode
            path.chmod(0o600)
        return secret

    def take_copy(self, bot: BotVersion, source: Path, name: str, origin: str) -> BotVersion:
        """Enter a version of another league, whose snapshots are in `source`, with no trial."""
        if bot.in_process:
            raise ArenaError(f"{bot.name} is a Python object, so its league has no copy of it.")
        copy(bot.program, source, self.snapshots)
        return self.store.bots.add(name_key(name), name, bot.program, origin)

    def finals(self) -> list[Path]:
        """The finals' folders, oldest first. Each is a league, so its games stay out of this."""
        folders = (self.folder / FINALS).glob("[0-9]*")
        return sorted((f for f in folders if f.name.isdecimal()), key=lambda f: int(f.name))

    def register(self) -> Register:
        return Register(self.store, lambda: self.secret)

    def versions(self, name: str) -> list[BotVersion]:
        """Every version of the bot that `name` means: see `bot_name`. It may name an entrant."""
        bots = self.store.bots.all()
        names = {bot.name for bot in bots}
        sources = {bot.source: bot.name for bot in bots}
        meant = bot_name(name.removeprefix(PUBLIC), names, sources)
        register = self.register()
        if found := [bot for bot in bots if bot.name == meant]:
            if others := register.rivals_for(name, found[0]):
                raise ArenaError(
                    f"{name} could be the bot {meant} or the entrant {described(others)}. "
                    f"Say which, as in {public_name(meant)} or {public_name(others[0].alias)}."
                )
            return found
        if register.meaning(name):
            owner = register.owner(entrant := register.find(name))
            if owner.bot is None:
                raise Refusal(f"{entrant.name} has no bot yet. `conquian entrants` says why.")
            return self.store.bots.versions(owner.bot)
        names |= {entrant.name for entrant in register.entrants()}
        raise Refusal(
            f"{self.folder} has no bot called {name!r}.{did_you_mean(name, names)} "
            "`conquian bots` lists them."
        )

    def current(self, name: str) -> BotVersion:
        if found := [bot for bot in self.versions(name) if bot.current]:
            return found[0]
        raise Refusal(f"{name} has no bot in play. `conquian entrants` says why.")

    def check_snapshot(self, bot: BotVersion) -> None:
        """Raise ArenaError unless the version's files are those that were submitted."""
        if bot.in_process:
            return
        for snapshot in bot.program.snapshots:
            folder = self.snapshots / snapshot.digest
            if snapshot not in self._intact and not is_intact(folder, snapshot):
                raise ArenaError(
                    f"The snapshot of {bot.name}, version {bot.version}, is missing or has been "
                    f"changed: {folder}. Submitting the same files again restores it."
                )
            self._intact.add(snapshot)

    def check_playable(self, bot: BotVersion) -> None:
        """Raise ArenaError unless the version's files are intact, and this release can run them."""
        self.check_snapshot(bot)
        if why := why_outdated(bot, self.snapshots):
            raise ArenaError(why)

    def outdated(self) -> set[int]:
        """The ids of the versions that would play, if this release could run them."""
        bots = [self.store.bots.whole(bot) for bot in self.store.bots.all() if bot.playing]
        return {bot.id for bot in bots if why_outdated(bot, self.snapshots)}

    def leave_out_outdated(self, bots: Iterable[BotVersion]) -> list[BotVersion]:
        """Return the `bots` that this release can run, and log what to do about the others."""
        kept = []
        for bot in bots:
            if why := why_outdated(bot, self.snapshots):
                log.info("%s", why)
            else:
                kept.append(bot)
        return kept

    def running(self) -> AbstractContextManager[None]:
        """Hold the right to play this league's games. A host gives way."""

        def refuse_or_ask() -> None:
            if not is_locked(self.folder / HOST_LOCK):
                raise ArenaError(
                    f"Another `conquian run` is already playing {self.folder}. Wait for it, or "
                    "stop it with Ctrl-C. Meanwhile `conquian table` and `conquian submit` work."
                )
            (self.folder / RUN_WANTED).touch()

        return locked(self.folder / RUN_LOCK, refuse_or_ask)

    def hosting(self) -> AbstractContextManager[None]:
        """Hold the right to host this league."""

        def refuse() -> None:
            raise ArenaError(f"Another `conquian host` has {self.folder} already. Stop that first.")

        return locked(self.folder / HOST_LOCK, refuse)

    @contextmanager
    def submitting(self) -> Iterator[None]:
        """Wait for the right to take in a bot. Afterwards, delete what no version refers to."""
        say_once = cache(lambda: log.info("Waiting for another `conquian submit`."))
        with locked(self.folder / SUBMIT_LOCK, say_once):
            # A killed submit leaves these. But so does a damaged database, which may be restored.
            left = unused(self.snapshots, self.store.bots.digests())
            spared = left if left and damage(self.store.database) else set()
            try:
                yield
            finally:
                for folder in unused(self.snapshots, self.store.bots.digests()) - spared:
                    shutil.rmtree(folder, ignore_errors=True)


def is_league(folder: Path) -> bool:
    return os.path.isfile(folder / DATABASE)


def _lay_out(folder: Path, chosen: Settings, secret: bytes, *, predictable: bool) -> None:
    (folder / SNAPSHOTS).mkdir()
    with open(folder / SECRET, "x", opener=lambda path, how: os.open(path, how, 0o600)) as file:
        print(secret.hex(), file=file, flush=True)
        os.fsync(file.fileno())
    (folder / SETTINGS).write_text(settings.render(chosen), encoding="utf-8")
    store = Store(folder / DATABASE, create=True)
    try:
        with store.database.transaction(write=True):
            store.facts.set_rules(chosen.rules)
            store.facts.secret_fingerprint.set(_fingerprint(secret))
            store.facts.predictable.set(predictable)
    finally:
        store.database.close()


def _fingerprint(secret: bytes) -> str:
    return sha256(b"fingerprint " + secret).hexdigest()[:16]


def _no_league(folder: Path) -> ArenaError:
    if os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK):
        return ArenaError(f"You may not read {folder}. A league is private to its owner.")
    if os.path.isfile(folder / SETTINGS):
        return ArenaError(f"{folder} has lost its {DATABASE}. Restore the league from a copy.")
    advice = "Make one with `conquian init`, or name another folder with --league DIR."
    if is_league(Path()):
        advice = "You are inside one: add `--league .`, or go up a folder."
    advice = for_caller(command=advice, python="Make one with `League.create`, or name another.")
    return ArenaError(f"There is no league at {os.path.join(os.curdir, folder)}. {advice}")
