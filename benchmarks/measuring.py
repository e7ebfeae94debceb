"""Runs a command, and measures it together with every process that it starts."""

import os
import platform
import re
import resource
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from conquian._extension import COMPILED

CONQUIAN = (sys.executable, "-P", "-m", "conquian_arena")


class Sample(NamedTuple):
    seconds: float
    megabytes: float  # resident, in the runner and its workers together; bots are not counted
    descriptors: int  # open in the same processes
    bots: int  # processes
    runner_cpu: float  # seconds so far, in the one process that writes the database


class Measured(NamedTuple):
    output: str
    seconds: float
    cpu: float
    samples: list[Sample]

    @property
    def megabytes(self) -> float:
        return max(sample.megabytes for sample in self.samples)


def measure(
    *command: object,
    cwd: Path | None = None,
    watch: Callable[[psutil.Process, Sample], None] | None = None,
    statuses: tuple[int, ...] = (0,),
    typed: str = "",
) -> Measured:
    """`watch` is called with each sample, five times a second. Without it none are taken."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    samples = []
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, stdin=subprocess.PIPE, stdout=out, stderr=err
        )
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.write(typed.encode())
        runner = psutil.Process(process.pid)
        while watch and process.poll() is None:
            with suppress(psutil.Error):
                samples.append(_sample(runner, time.monotonic() - began))
                watch(runner, samples[-1])
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
        status, seconds = process.wait(), time.monotonic() - began
        out.seek(0)
        err.seek(0)
        if status not in statuses:
            raise SystemExit(f"{command} ended with status {status}:\n{err.read()}")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Measured(out.read(1 << 20), seconds, cpu, samples)


@contextmanager
def started(*command: object, cwd: Path | None = None) -> Iterator[psutil.Popen]:
    """Yield the command's process, and stop it afterwards."""
    words, pipes = (
        list(map(str, command)),
        {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL},
    )
    with psutil.Popen(words, cwd=cwd, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(*command: object, cwd: Path | None = None) -> Iterator[tuple[str, psutil.Popen]]:
    """Yield the address that a server prints, and its process."""
    with started(*command, cwd=cwd) as server:
        yield server.stdout.readline().strip(), server


def fetch(address: str, token: str | None = None) -> bytes:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(address, headers=headers)) as response:
        return response.read()


def cpu_seconds(process: psutil.Process) -> float:
    """So far, with those of its children that have ended."""
    return sum(process.cpu_times()[:4])


def own_cpu_seconds() -> float:
    return cpu_seconds(psutil.Process())


def only_sample(runner: psutil.Process, sample: Sample) -> None:
    pass


def _sample(runner: psutil.Process, seconds: float) -> Sample:
    workers = runner.children()
    own = [runner, *workers]
    return Sample(
        seconds,
        sum(process.memory_info().rss for process in own) / 1e6,
        sum(process.num_fds() for process in own),
        sum(len(worker.children()) for worker in workers),
        sum(runner.cpu_times()[:2]),
    )


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"Linux {platform.release().partition('-')[0]}, Python {platform.python_version()}, "
        f"{'compiled' if COMPILED else 'plain'} engine, load {os.getloadavg()[0]:.1f}"
    )
