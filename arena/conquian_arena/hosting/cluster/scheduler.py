"""Where a Dask scheduler is, and how to connect to it."""

# Much of Dask has no annotations.
# mypy: allow-untyped-calls
import asyncio
import logging
import re
import shlex
import socket
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from conquian_arena.errors import ArenaError, UsageError

if TYPE_CHECKING:
    from distributed import Client, Security

_ADDRESS = re.compile(
    r"(?:(?P<scheme>tcp|tls)://)?(?P<host>[\w.-]+|\[[\w:.%]+\])(?::(?P<port>[0-9]{1,5}))?/?"
)
_USUAL_PORT = 8786
_PATIENCE = 3.0  # seconds to reach the scheduler


@dataclass(frozen=True)
class Scheduler:
    """What the command line says. A file that it does not name comes from Dask's own settings."""

    scheme: str | None
    place: str  # host:port
    files: dict[str, str]  # as arguments of Dask's Security

    @classmethod
    def parse(
        cls, address: str, ca_file: Path | None, cert: Path | None, key: Path | None
    ) -> "Scheduler":
        parts = _ADDRESS.fullmatch(address.strip())
        if not parts or not 0 < (port := int(parts["port"] or _USUAL_PORT)) < 1 << 16:
            raise UsageError(
                f"--scheduler {address!r} is not an address. Give the one that `dask scheduler` "
                "prints, in the form tcp://HOST:PORT or tls://HOST:PORT."
            )
        if not find_spec("distributed"):
            raise ArenaError(
                "--scheduler needs Dask, which is not installed. In the folder that Conquian "
                f"Arena came in, run: {shlex.quote(sys.executable)} -m pip install '.[cluster]'"
            )
        named = {"tls_ca_file": ca_file, "tls_client_cert": cert, "tls_client_key": key}
        files = {field: str(path) for field, path in named.items() if path}
        return cls(parts["scheme"], f"{parts['host']}:{port}", files)

    async def connect(self) -> tuple["Client", str]:
        """A client, and the address in full."""
        from distributed import Client
        from distributed.comm.core import connect

        # Dask logs a trace for each failure that we handle, or put in plain words.
        for name in ("distributed", "distributed.client", "tornado", "tornado.application"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        address, security = self._settle()
        try:
            # A client would go on trying for as long as it waits for a busy scheduler.
            async with asyncio.timeout(_PATIENCE + 1):
                arguments = security.get_connection_args("client")
                (await connect(address, timeout=_PATIENCE, **arguments)).abort()
            async with asyncio.timeout(3 * _PATIENCE):
                client: Client = await Client(
                    address, security=security, asynchronous=True, set_as_default=False
                )
        except Exception as error:  # what is not a scheduler can answer with anything
            raise ArenaError(_unreachable(address, error)) from None
        return client, address

    def _settle(self) -> tuple[str, "Security"]:
        from distributed import Security

        try:
            security = Security(**self.files)
            context = security.get_connection_args("client")["ssl_context"]
        except (OSError, ValueError, TypeError) as error:
            raise ArenaError(
                f"The TLS settings cannot be used: {error}. Check that --tls-ca-file, --tls-cert "
                "and --tls-key, or Dask's distributed.comm.tls, name PEM files that exist, and "
                "that the key is the certificate's."
            ) from None
        required = self.files or security.require_encryption
        scheme = self.scheme or ("tls" if required or context else "tcp")
        if scheme == "tcp" and required:
            raise UsageError(
                f"tcp://{self.place} is not encrypted, and your TLS settings ask for encryption. "
                f"Pass --scheduler tls://{self.place}."
            )
        if scheme == "tls" and not context:
            raise UsageError(
                f"tls://{self.place} needs certificates. Pass --tls-ca-file, --tls-cert and "
                "--tls-key, or set distributed.comm.tls in Dask's configuration."
            )
        return f"{scheme}://{self.place}", security


def _refuses(address: str) -> bool:
    """Dask reports only its last attempt, which may have had too little time left to be refused."""
    place = urlsplit(address)
    try:
        socket.create_connection((place.hostname, place.port or 0), timeout=0.5).close()
    except OSError as error:
        return isinstance(error, ConnectionRefusedError)
    return False


def _unreachable(address: str, error: BaseException) -> str:
    causes = [error]
    while cause := causes[-1].__cause__:
        causes.append(cause)
    said = " ".join(map(repr, causes))
    if "CERTIFICATE_VERIFY_FAILED" in said or "SSLCertVerificationError" in said:
        why = "its certificate has expired, or is not signed by the authority in your CA file"
    elif "ConnectionRefusedError" in said or ("TimeoutError" in said and _refuses(address)):
        why = "nothing is listening there"
    elif "gaierror" in said:
        why = "that host name is not known"
    elif "TimeoutError" in said:
        why = "no scheduler answered in time"
    elif address.startswith("tls"):
        why = "the connection failed; it may not use TLS, or may not accept your certificate"
    else:
        why = "the connection failed; it may want TLS, or may not be a scheduler"
    return (
        f"Cannot reach a Dask scheduler at {address}: {why}. Check that `dask scheduler` is "
        "running, and use the address that it prints."
    )
