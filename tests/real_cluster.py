"""A real `dask scheduler` and `dask worker`s on loopback, and leagues to play on them."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from threading import Thread

import psutil

from command import COMMAND
from conquian import Rules
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.one_off import enter_all
from conquian_arena.league.settings import Settings
from conquian_arena.workers.players import Players

_DASK = [sys.executable, "-P", "-m", "dask"]
_LOOPBACK = ["--host", "127.0.0.1"]
_NO_DASHBOARD = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_THRIFT = {  # an idle Dask process spends its time watching itself
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__WORKER__MEMORY__MONITOR_INTERVAL": "60s",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "60s",
    "OPENBLAS_NUM_THREADS": "1",
}


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def make_league(folder, *bots, deals):
    with LeagueFolder.create(
        folder, Settings(rules=Rules.classic(), deals=deals), "seed"
    ) as league:
        enter_all(league, Players("auto"), bots).raise_if_refused()
    return folder


def stored(folder):
    with LeagueFolder(folder) as league:
        return next(iter(league.store.database.rows("SELECT count(*) FROM games")))[0]


def alive(processes):
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


class Started(subprocess.Popen):
    """A process whose output can be read while it runs."""

    def __init__(self, command, folder, env):
        folder.mkdir()
        self.folder = folder
        scratch = {"DASK_TEMPORARY_DIRECTORY": str(folder)}
        with (folder / "output").open("w") as output:
            super().__init__(
                [str(word) for word in command],
                cwd=folder,
                env=os.environ | scratch | _THRIFT | {key: str(env[key]) for key in env},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    @property
    def said(self):
        return (self.folder / "output").read_text()

    def says(self, text):
        until(lambda: self.poll() is not None or text in self.said)
        assert text in self.said, self.said

    def ends(self, status):
        assert self.wait(120) == status, self.said
        assert "Traceback" not in self.said and "Warning" not in self.said, self.said
        return self.said

    def offspring(self):
        return alive(psutil.Process(self.pid).children(recursive=True))


class Cluster(ExitStack):
    """Each process has a folder of its own, and is ended on leaving."""

    def __init__(self, folder, address=None):
        super().__init__()
        self._folder = folder
        self._started = 0
        self.address = address

    def scheduler(self, *arguments):
        options = [*_LOOPBACK, *_NO_DASHBOARD, "--port", 0, "--scheduler-file", "where.json"]
        options += arguments
        # A scheduler needs no copy of the arena, so this one cannot import it.
        hidden = self._folder / "hidden-arena"
        hidden.mkdir()
        for package in ("conquian", "conquian_arena"):
            (hidden / f"{package}.py").write_text("raise ImportError('not on the scheduler')")
        process = self._start([*_DASK, "scheduler", *options], {"PYTHONPATH": hidden})
        process.says("Scheduler at:")
        file = process.folder / "where.json"
        until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        return process

    def worker(self, *arguments, threads=1, listen=None, contact=None, **env):
        place = ["--listen-address", listen, "--contact-address", contact] if listen else _LOOPBACK
        options = [*place, *_NO_DASHBOARD, "--no-nanny", "--nthreads", threads, *arguments]
        process = self._start([*_DASK, "worker", self.address, *options], env)
        process.says("Registered to:")
        process.address = process.said.partition("Start worker at:")[2].split()[0]
        return process

    def run(self, league, *arguments, address=None, **env):
        options = ["--league", league, "--scheduler", address or self.address, *arguments]
        return self._start([*COMMAND, "run", *options], env)

    def _start(self, command, env):
        self._started += 1
        process = Started(command, self._folder / f"process-{self._started}", env)
        self.callback(process.wait)
        self.callback(process.kill)
        return process


class Relay:
    """Stands between a runner and its scheduler, and keeps all that the runner sends."""

    def __init__(self, address):
        self._target = "127.0.0.1", int(address.rpartition(":")[2])
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._streams = []
        self.address = f"tcp://127.0.0.1:{self._listener.getsockname()[1]}"
        Thread(target=self._accept, daemon=True).start()

    @property
    def sent(self):
        return b"".join(self._streams)

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.create_connection(self._target)
                self._streams.append(bytearray())
                for ends in (near, far, self._streams[-1]), (far, near, bytearray()):
                    Thread(target=self._copy, args=ends, daemon=True).start()

    @staticmethod
    def _copy(source, sink, kept):
        with suppress(OSError), source:
            while data := source.recv(1 << 16):
                kept += data
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)
