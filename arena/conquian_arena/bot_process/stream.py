"""A gRPC server for one bot. Each has its own socket, so no bot can speak for another.

That is a Unix socket in a private folder. On Windows it is a loopback port, which any program can
reach, so there a call is served only if it shows a key that the bot alone was given.
"""

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

# gRPC reads these on import. Its fork handlers are not needed, as bots start by vfork and exec.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

from conquian._arena import wire
from conquian._arena.wire import grpc
from conquian_arena.errors import MachineFault
from conquian_arena.sandbox import Address

ON_LOOPBACK = sys.platform == "win32"
_LONGEST_TEMP = 70  # a socket's whole path is limited to about 104 bytes


class Stream:
    """Carries one message each way in turn. `inbox` gets None when the stream ends."""

    def __init__(self) -> None:
        self._folder = ""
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
                ("grpc.so_reuseport", 0),
                ("grpc.keepalive_time_ms", 2**31 - 1),  # never: a paused bot cannot answer
                ("grpc.http2.bdp_probe", 0),  # the same goes for these pings
                ("grpc.http2.lookahead_bytes", 1 << 20),
                ("grpc.http2.settings_timeout", 2**31 - 1),
                # On a port, a low cap would let strangers keep the bot out.
                ("grpc.max_allowed_incoming_connections", 1 << 16 if ON_LOOPBACK else 4),
            ],
            maximum_concurrent_rpcs=None if ON_LOOPBACK else 1,
        )
        self.address = self._open_port() if ON_LOOPBACK else self._open_socket_file()
        self._server.start()

    def send(self, message: bytes) -> None:
        self._outbox.put(message)

    def remove_socket_file(self) -> None:
        """A bot that has connected stays connected, and nothing else can connect."""
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def close(self) -> None:
        self.remove_socket_file()
        self._outbox.put(None)
        self._server.stop(None)
        self._threads.shutdown()

    def _open_port(self) -> Address:
        port = self._server.add_insecure_port("127.0.0.1:0")
        return Address(f"127.0.0.1:{port}", secrets.token_hex(16))

    def _open_socket_file(self) -> Address:
        temp = tempfile.gettempdir()
        usable = len(os.fsencode(temp)) <= _LONGEST_TEMP and not set(temp) & set("%?#")
        self._folder = tempfile.mkdtemp(prefix="conquian-", dir=temp if usable else "/tmp")
        address = Address(f"unix:{self._folder}/arena")
        try:
            self._server.add_insecure_port(address.target)
        except RuntimeError:
            self.remove_socket_file()
            raise MachineFault(f"Cannot open a socket in {temp}. Is that disk full?") from None
        return address

    def _has_key(self, context: grpc.ServicerContext) -> bool:
        shown = dict(context.invocation_metadata()).get(wire.KEY_HEADER, "")
        return secrets.compare_digest(str(shown).encode(), self.address.key.encode())

    def _serve(self, messages: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[bytes]:
        if self._taken or (self.address.key and not self._has_key(context)):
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
