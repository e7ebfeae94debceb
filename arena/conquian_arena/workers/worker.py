"""A worker's main loop: blocks come in over a socket, and reports go out.

The end of that socket is the only order to stop, so Ctrl-C and the runner's death are one case.
"""

import gc
import os
import resource
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from threading import Event, Thread

from conquian_arena.errors import ArenaError
from conquian_arena.records.blocks import Block
from conquian_arena.workers.idle_budget import idle_budget
from conquian_arena.workers.process_cache import ProcessCache


def serve(runner: Connection) -> None:
    for limit in (resource.RLIMIT_NPROC, resource.RLIMIT_NOFILE):  # each bot costs several of both
        with suppress(ValueError, OSError):
            resource.setrlimit(limit, (resource.getrlimit(limit)[1],) * 2)
    sandbox, snapshots, workers = runner.recv()
    blocks: SimpleQueue[Block | None] = SimpleQueue()
    stop = Event()

    def listen() -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    blocks.put(runner.recv())
        finally:
            stop.set()
            blocks.put(None)

    Thread(target=listen, daemon=True).start()
    # Games in flight are many small lists and no cycles, so frequent collections find nothing.
    gc.freeze()
    gc.set_threshold(50_000)
    with ProcessCache(sandbox, snapshots, stop, idle_budget(workers)) as processes:
        try:
            for block in iter(blocks.get, None):
                for report in processes.play(block):
                    runner.send(report)
        except ArenaError as error:
            runner.send(error)
        except OSError as error:
            runner.send(ArenaError(f"A worker could not go on: {error}. No bot is to blame."))


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):  # the runner has gone
        serve(Connection(int(sys.argv[1])))
    os._exit(0)  # every bot is ended by now, and gRPC's own shutdown is slow
