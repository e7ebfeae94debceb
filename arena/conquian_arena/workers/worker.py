"""A worker's main loop: blocks come in through a pipe, and reports go out.

The end of that pipe is the only order to stop, so Ctrl-C and the runner's death are one case.
"""

import gc
import os
import pickle
from contextlib import suppress
from queue import SimpleQueue
from threading import Event, Thread
from typing import BinaryIO

from conquian_arena.errors import ArenaError
from conquian_arena.records.blocks import Block
from conquian_arena.sandbox.limits import raise_soft_limit
from conquian_arena.workers.idle_budget import idle_budget
from conquian_arena.workers.local import GREETING, send
from conquian_arena.workers.process_cache import ProcessCache


def serve(orders: BinaryIO, reports: BinaryIO) -> None:
    for limit in ("RLIMIT_NPROC", "RLIMIT_NOFILE"):  # each bot costs several of both
        raise_soft_limit(limit)
    reports.write(GREETING)
    sandbox, snapshots, workers = pickle.load(orders)
    inbox: SimpleQueue[tuple[Block, ...] | None] = SimpleQueue()
    stop = Event()

    def listen() -> None:
        try:
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    inbox.put(pickle.load(orders))
        finally:
            stop.set()
            inbox.put(None)

    Thread(target=listen, daemon=True).start()
    # Games in flight are many small lists and no cycles, so frequent collections find nothing.
    gc.freeze()
    gc.set_threshold(50_000)
    with ProcessCache(sandbox, snapshots, stop, idle_budget(workers)) as processes:
        try:
            for blocks in iter(inbox.get, None):
                for report in processes.play(*blocks):
                    send(reports, report)
        except ArenaError as error:
            send(reports, error)
        except OSError as error:
            send(reports, ArenaError(f"A worker could not go on: {error}. No bot is to blame."))


def _take_over(descriptor: int) -> int:
    """Move a standard stream to a new descriptor, out of reach of anything that prints or reads."""
    private = os.dup(descriptor)
    with open(os.devnull, "r+b") as nothing:
        os.dup2(nothing.fileno(), descriptor)
    return private


if __name__ == "__main__":
    with suppress(EOFError, OSError):  # the runner has gone
        serve(os.fdopen(_take_over(0), "rb"), os.fdopen(_take_over(1), "wb"))
    os._exit(0)  # every bot is ended by now, and gRPC's own shutdown is slow
