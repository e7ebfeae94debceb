"""A worker's main loop: blocks come in over a socket, and reports go out.

The end of that socket is the only order to stop, so Ctrl-C and the runner's death are one case.
"""

import gc
import os
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from threading import Event, Thread

from conquian_arena.errors import ArenaError
from conquian_arena.hosting.host import Host
from conquian_arena.records.work import Block


def serve(runner: Connection) -> None:
    sandbox, snapshots = runner.recv()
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
    with Host(sandbox, snapshots, stop) as host:
        try:
            for block in iter(blocks.get, None):
                for report in host.play(block):
                    runner.send(report)
        except ArenaError as error:
            runner.send(error)
        except OSError as error:
            runner.send(ArenaError(f"A worker could not go on: {error}. No bot is to blame."))


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):  # the runner has gone
        serve(Connection(int(sys.argv[1])))
    os._exit(0)  # every bot is ended by now, and gRPC's own shutdown is slow
