"""Keeps the games going and the uploads judged, each in a process that may die without loss."""

import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

from conquian_arena.errors import ArenaError, log
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hosted import keep_settings
from conquian_arena.records.uploads import Upload
from conquian_arena.server import jobs
from conquian_arena.server.judging import refuse
from conquian_arena.workers.batches import cores

_LOOK_EVERY = 0.1  # seconds
_READ_SETTINGS_EVERY = 1.0  # seconds
_RETRY_AFTER = 5.0  # seconds
_AFTER_CRASHES = (0, 1, 5, 60)  # seconds until an upload is tried again, as its judges crash
_MOST_CRASHES = len(_AFTER_CRASHES)
_RECENTLY = 3600  # seconds in which an entrant's uploads move their next one back in the queue
_UNJUDGED = (
    "the host stopped each time that it checked this file, so this is no verdict on your bot. "
    "Your later upload is judged in its place. Tell the organiser if that one waits too."
)


class Supervisor(Thread):
    """Keeps one child playing the games, and starts a judge for each upload in the queue."""

    def __init__(self, folder: Path, sandbox: str, play: list[str], stop: Event) -> None:
        super().__init__(name="supervisor")
        self._folder, self._sandbox, self._play, self._quit = folder, sandbox, play, stop
        self._player: jobs.Process | None = None
        self._judges: dict[Upload, jobs.Process] = {}
        self._crashes: Counter[str] = Counter()  # by upload
        self._not_before: dict[str, float] = {}  # by upload, or "" for the player
        self._settings_due = 0.0
        self.settings_error = ""  # why league.toml cannot be used just now
        self.troubles: set[str] = set()  # "games" or "uploads", while they are held up

    def run(self) -> None:
        try:
            while not self._quit.is_set():
                try:
                    # While one connection stays open, requests need not rebuild SQLite's index.
                    with LeagueFolder(self._folder) as league:
                        while not self._quit.wait(_LOOK_EVERY):
                            self._keep_settings()
                            self._keep_playing()
                            self._keep_judging(league)
                except (ArenaError, OSError) as error:
                    log.info("Error: %s", error)
                    self._quit.wait(_RETRY_AFTER)
        finally:
            self._quit.set()
            for process in filter(None, [*self._judges.values(), self._player]):
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(10)

    def _keep_settings(self) -> None:
        if time.monotonic() < self._settings_due:
            return
        self._settings_due = time.monotonic() + _READ_SETTINGS_EVERY
        try:
            keep_settings(self._folder)
        except ArenaError as error:
            if str(error) != self.settings_error:
                log.info("Error: %s\nThe host goes on with the last good settings.", error)
            self.settings_error = str(error)
        else:
            self.settings_error = ""

    def _keep_playing(self) -> None:
        if self._player and self._player.poll() is not None:
            log.info("The games stopped, and will go on in %g seconds.", _RETRY_AFTER)
            self._player, self._not_before[""] = None, time.monotonic() + _RETRY_AFTER
            self.troubles.add("games")
        elif self._player is None and self._is_due(""):
            self._player = jobs.start(self._play)
        elif self._player and time.monotonic() > self._not_before.get("", 0) + 12 * _RETRY_AFTER:
            self.troubles.discard("games")

    def _keep_judging(self, league: LeagueFolder) -> None:
        for upload, process in list(self._judges.items()):
            if (status := process.poll()) is not None:
                del self._judges[upload]
                self._note_end(league, upload, status)
        # One more than the cores, and one at a time for each entrant: a slow trial blocks nobody.
        room = cores() + 1 - len(self._judges)
        if room and not league.store.facts.paused.get():
            busy = {upload.owner for upload in self._judges}
            queue = league.store.uploads.queue(time.time() - _RECENTLY)
            for upload in [u for u in queue if u.owner not in busy and self._is_due(u.id)][:room]:
                job = jobs.command("judge", self._folder, sandbox=self._sandbox, upload=upload.id)
                self._judges[upload] = jobs.start(job)

    def _note_end(self, league: LeagueFolder, upload: Upload, status: int) -> None:
        if status == 0:
            self.troubles.discard("uploads")
            self._not_before.pop(upload.id, None)
        elif status == jobs.TRY_LATER:
            self.troubles.add("uploads")
            self._not_before[upload.id] = time.monotonic() + _RETRY_AFTER
        else:
            self._crashes[upload.id] += 1
            self.troubles.add("uploads")
            crashes = min(self._crashes[upload.id], _MOST_CRASHES)
            self._not_before[upload.id] = time.monotonic() + _AFTER_CRASHES[crashes - 1]
            waiting = league.store.uploads.with_status("waiting")
            theirs = [each.id for each in waiting if each.owner == upload.owner]
            # It waits for as long as it holds up no later upload of theirs.
            if crashes == _MOST_CRASHES and upload.id in theirs and len(theirs) > 1:
                refuse(league, upload, _UNJUDGED)

    def _is_due(self, key: str) -> bool:
        return time.monotonic() >= self._not_before.get(key, 0)
