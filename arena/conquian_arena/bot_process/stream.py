"""A gRPC server for one bot. Each has its own socket, so no bot can speak for another."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

# gRPC reads these on import. Its fork handlers are not needed, as bots start by vfork and exec.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

from conquian._arena import wire
from conquian._arena.wire import grpc
from conquian_arena.errors import MachineFault

_LONGEST_TEMP = 70  # a socket's whole path is limited to about 104 bytes


class Stream:
    """Carries one message each way in turn. `inbox` gets None when the stream ends."""

    def __init__(self) -> None:
        temp = tempfile.gettempdir()
        usable = len(os.fsencode(temp)) <= _LONGEST_TEMP and not set(temp) & set("%?#")
        self._folder = tempfile.mkdtemp(prefix="conquian-", dir=temp if usable else "/tmp")
        self.socket = Path(self._folder, "arena")
        self.inbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._taken = False
        self._threads = ThreadPoolExecutor(1)
        handler: grpc.RpcMethodHandler[bytes, bytes]
        handler = grpc.stream_stream_rpc_method_handler(self._serve)
        self._server = grpc.server(
            self._threads,
            [grpc.method_handlers_generic_handler(wire.SERVICE, {wire.METHOD: handler})],
            options=[
                ("grpc.max_receive_message_length", wire.MAX_MESSAGE),
                ("grpc.max_concurrent_streams", 1),
                ("grpc.max_allowed_incoming_connections", 4),
                ("grpc.keepalive_time_ms", 2**31 - 1),  # never: a paused bot cannot answer
                ("grpc.http2.bdp_probe", 0),  # the same goes for these pings
                ("grpc.http2.lookahead_bytes", 1 << 20),
                ("grpc.http2.settings_timeout", 2**31 - 1),
            ],
            maximum_concurrent_rpcs=1,
        )
        try:
            self._server.add_insecure_port(f"unix:{self.socket}")
        except RuntimeError:
            self.remove_socket_file()
            raise MachineFault(f"Cannot open a socket in {temp}. Is that disk full?") from None
        self._server.start()

    def send(self, message: bytes) -> None:
        self._outbox.put(message)

    def remove_socket_file(self) -> None:
        """A bot that has connected stays connected, and nothing else can connect."""
        shutil.rmtree(self._folder, ignore_errors=True)

    def close(self) -> None:
        self.remove_socket_file()
        self._outbox.put(None)
        self._server.stop(None)
        self._threads.shutdown()

    def _serve(self, messages: Iterator[bytes], context: object) -> Iterator[bytes]:
        if self._taken:
            return
        self._taken = True
        try:
            for message in messages:
                self.inbox.put(message)
                if (outgoing := self._outbox.get()) is None:
                    break
                yield outgoing
        except grpc.RpcError:
            pass
        finally:
            self.inbox.put(None)
