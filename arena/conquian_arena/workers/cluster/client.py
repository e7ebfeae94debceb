"""Opens a Dask client, and calls the arena's functions through it."""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls

import asyncio
import logging
import pickle
import socket
import ssl
import threading
import warnings
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress

from distributed import Client, Security
from distributed.versions import VersionMismatchWarning

from conquian_arena.errors import ArenaError, UsageError, argument, arguments
from conquian_arena.workers.cluster.address import ClusterAddress

_CONNECT_TIMEOUT = 5.0  # seconds
_CLOSE_TIMEOUT = 0.5


def pickled_call(function: Callable[..., object], *arguments: object) -> bytes:
    """Bytes that make the call when they are given to `pickle.loads`.

    A scheduler unpickles its tasks. Sent this way they are only bytes to it, so it needs no copy
    of the arena.
    """

    class Call:
        def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
            return function, arguments

    return pickle.dumps(Call())


@contextmanager
def dask_silenced() -> Iterator[None]:
    """Drop what Dask logs from this thread: tracebacks of failures that we report ourselves."""
    silenced = threading.get_ident()

    def keep(record: logging.LogRecord) -> bool:
        return record.thread != silenced

    with ExitStack() as undo:
        for name in list(logging.root.manager.loggerDict):
            if name.startswith(("distributed.", "tornado.")):
                logging.getLogger(name).addFilter(keep)
                undo.callback(logging.getLogger(name).removeFilter, keep)
        yield


@asynccontextmanager
async def open_client(address: ClusterAddress) -> AsyncIterator[Client]:
    url, security = _url_and_security(address)
    client = Client(
        url, security=security, timeout=_CONNECT_TIMEOUT, asynchronous=True, set_as_default=False
    )
    try:
        try:
            with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
                # Dask's own timeout does not cover a peer that accepts and then says nothing.
                await asyncio.wait_for(client, 2 * _CONNECT_TIMEOUT)
        except Exception as error:  # what is not a scheduler can answer with anything
            raise ArenaError(
                f"Cannot reach a Dask scheduler at {url}: {_why_unreachable(address, error)}. "
                "Check that `dask scheduler` is running, and use the address that it prints."
            ) from None
        for topic in ("print", "warn"):  # the output of other people's tasks
            client.unsubscribe_topic(topic)
        yield client
    finally:
        with suppress(OSError):
            await client.close(timeout=_CLOSE_TIMEOUT)
        client.status = "closed"  # or its finaliser tries again, and prints a warning


def _url_and_security(address: ClusterAddress) -> tuple[str, Security]:
    try:
        security = Security(**address.tls_files)
        context = security.get_connection_args("client")["ssl_context"]
    except (OSError, ValueError, TypeError) as error:
        raise ArenaError(
            f"The TLS settings cannot be used: {error}. Check that "
            f"{arguments('tls_ca_file', 'tls_cert', 'tls_key')}, or "
            "Dask's distributed.comm.tls, name PEM files that exist, and that the key is the "
            "certificate's."
        ) from None
    place = f"{address.host}:{address.port}"
    required = address.tls_files or security.require_encryption
    scheme = address.scheme or ("tls" if required or context else "tcp")
    if scheme == "tcp" and required:
        raise UsageError(
            f"tcp://{place} is not encrypted, and your TLS settings ask for encryption. "
            f"Pass {argument('scheduler', f'tls://{place}')}."
        )
    if scheme == "tls" and not context:
        raise UsageError(
            f"tls://{place} needs certificates. Pass "
            f"{arguments('tls_ca_file', 'tls_cert', 'tls_key')}, or set distributed.comm.tls in "
            "Dask's configuration."
        )
    return f"{scheme}://{place}", security


def _why_unreachable(address: ClusterAddress, error: Exception) -> str:
    if isinstance(error.__cause__, ssl.SSLCertVerificationError):
        return "its certificate has expired, or is not signed by the authority in your CA file"
    # Dask keeps only the error of its last attempt, which is often just that time ran out.
    try:
        socket.create_connection((address.host.strip("[]"), address.port), timeout=1).close()
    except ConnectionRefusedError:
        return "nothing is listening there"
    except (socket.gaierror, UnicodeError):
        return "that host name is not known"
    except OSError:
        return "that machine does not answer"
    if isinstance(error, TimeoutError):
        return "no scheduler answered in time"
    return "it is not a scheduler, or its TLS settings do not match yours"
