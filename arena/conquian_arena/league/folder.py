"""A league on disk: league.toml, league.db, the secret, and a snapshot of each bot.

Nothing in it refers to where it lies, so it can be copied or moved.
"""

import fcntl
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Self

from conquian_arena.errors import ArenaError, did_you_mean
from conquian_arena.league import settings
from conquian_arena.league.intake import digest_of, name_key
from conquian_arena.league.settings import Settings
from conquian_arena.league.store import Store
from conquian_arena.records.bots import Entrant

SETTINGS, DATABASE, SECRET, SNAPSHOTS = "league.toml", "league.db", "secret", "bots"


class Busy(ArenaError):
    """Another run has this league."""


class League:
    """Opens the league in `folder`. Use it in a `with` block, from one thread."""

    def __init__(self, folder: Path) -> None:
        if not is_league(folder):
            raise _no_league(folder)
        self.folder = folder
        self.snapshots = folder / SNAPSHOTS
        self.store = Store(folder / DATABASE)

    @classmethod
    def create(cls, folder: Path, chosen: Settings, seed: str | None = None) -> Self:
        """Make a league in a new or empty folder. A `seed` replaces the random secret."""
        if is_league(folder):
            raise ArenaError(
                f"{folder} is a league already, and was left as it is. Its settings are in "
                f"{folder / SETTINGS}. For a new league, name another folder."
            )
        existed = folder.exists()
        if existed and (not folder.is_dir() or any(folder.iterdir())):
            raise ArenaError(f"{folder} is in use. A new league needs a new or empty folder.")
        secret = secrets.token_bytes(32)
        if seed is not None:
            secret = sha256(b"seed " + os.fsencode(seed)).digest()
        try:
            _lay_out(folder, chosen, secret, predictable=seed is not None)
        except BaseException as error:
            erase(folder, keep_folder=existed)
            if isinstance(error, OSError):
                raise ArenaError(f"Cannot make a league in {folder}: {error.strerror}.") from None
            raise
        return cls(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.store.database.close()

    @cached_property
    def settings(self) -> Settings:
        """league.toml, provided that its rules are those of the stored games."""
        chosen = settings.read(self.folder / SETTINGS)
        played = self.store.database.rules()
        if chosen.rules != played and self.store.tables.has_games():
            lines = "; ".join(
                f"{'rules' if key == 'name' else key} = {value!r}".replace("'", '"')
                for key, value in played.to_dict().items()
            )
            raise ArenaError(
                f"{self.folder / SETTINGS} asks for {chosen.rules}, but this league has games of "
                f"{played}, and the two cannot be ranked together. Nothing was changed.\n"
                f"Put the rules back ({lines}), or start another league: conquian init --league DIR"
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
        if _fingerprint(secret) != self.store.database.fact("secret"):
            raise ArenaError(
                f"{path} is missing, unreadable or not this league's, so no more deals can be "
                "made. Restore it from a copy. The games that are stored can still be read."
            )
        with suppress(OSError):  # a copy made with zip or git has lost its mode
            path.chmod(0o600)
        return secret

    def versions(self, name: str) -> list[Entrant]:
        """Every version of the bot called `name`, in any letter case."""
        if found := self.store.bots.versions(name_key(name.encode(errors="replace").decode())):
            return found
        names = {entrant.name for entrant in self.store.bots.entrants()}
        raise ArenaError(
            f"{self.folder} has no bot called {name!r}.{did_you_mean(name, names)} "
            "`conquian bots` lists them."
        )

    def current(self, name: str) -> Entrant:
        return next(entrant for entrant in self.versions(name) if entrant.current)

    def check_snapshot(self, entrant: Entrant) -> None:
        """Raise ArenaError unless the version's files are those that were submitted."""
        folder = self.snapshots / entrant.program.digest
        with suppress(ArenaError):
            if digest_of(folder, entrant.program) == entrant.program.digest:
                return
        raise ArenaError(
            f"The snapshot of {entrant.name}, version {entrant.version}, is missing or has been "
            f"changed: {folder}. Submitting the same files again restores it."
        )

    @contextmanager
    def running(self) -> Iterator[None]:
        """Hold the right to play this league's games. The system frees it however we end."""
        lock = os.open(self.folder, os.O_RDONLY)
        try:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Busy(
                    f"Another `conquian run` is already playing {self.folder}. Wait for it, or "
                    "stop it with Ctrl-C. Meanwhile `conquian table` and `conquian submit` work."
                ) from None
            yield
        finally:
            os.close(lock)


def is_league(folder: Path) -> bool:
    return os.path.isfile(folder / DATABASE)


def erase(folder: Path, *, keep_folder: bool) -> None:
    """Undo `League.create`."""
    shutil.rmtree(folder / SNAPSHOTS, ignore_errors=True)
    with suppress(OSError):
        for name in (SETTINGS, SECRET, DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm"):
            (folder / name).unlink(missing_ok=True)
        if not keep_folder:
            folder.rmdir()


def _lay_out(folder: Path, chosen: Settings, secret: bytes, *, predictable: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)  # it holds the secret, and other people's code and logs
    (folder / SNAPSHOTS).mkdir()
    with open(folder / SECRET, "x", opener=lambda path, how: os.open(path, how, 0o600)) as file:
        print(secret.hex(), file=file, flush=True)
        os.fsync(file.fileno())
    (folder / SETTINGS).write_text(settings.render(chosen), encoding="utf-8")
    database = Store(folder / DATABASE, create=True).database
    try:
        with database.transaction(write=True):
            database.set_fact("rules", chosen.rules.to_dict())
            database.set_fact("secret", _fingerprint(secret))
            database.set_fact("predictable", predictable)
    finally:
        database.close()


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
    return ArenaError(f"There is no league at {os.path.join(os.curdir, folder)}. {advice}")
