"""Where a Dask scheduler is, as the user gave it."""

import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from conquian_arena.errors import ArenaError, UsageError, argument
from conquian_arena.installing import how_to_install

_ADDRESS = re.compile(
    r"(?:(?P<scheme>tcp|tls)://)?(?P<host>[\w.-]+|\[[\w:.%]+\])(?::(?P<port>[0-9]{1,5}))?/?"
)
_DEFAULT_PORT = 8786


@dataclass(frozen=True)
class ClusterAddress:
    scheme: str | None
    host: str
    port: int
    tls_files: dict[str, str]  # arguments of Dask's Security, which takes the rest from its config

    @classmethod
    def parse(cls, address: str, ca_file: Path | None, cert: Path | None, key: Path | None) -> Self:
        parts = _ADDRESS.fullmatch(address.strip())
        if not parts or not 0 < (port := int(parts["port"] or _DEFAULT_PORT)) < 1 << 16:
            raise UsageError(
                f"{argument('scheduler')} {address!r} is not an address. Give the one that "
                "`dask scheduler` prints, in the form tcp://HOST:PORT or tls://HOST:PORT."
            )
        if not find_spec("distributed"):
            raise ArenaError(
                f"{argument('scheduler')} needs Dask, which is not installed. In the folder that "
                f"Conquian Arena came in, {how_to_install('.[cluster]')}"
            )
        named = {"tls_ca_file": ca_file, "tls_client_cert": cert, "tls_client_key": key}
        tls_files = {field: str(path) for field, path in named.items() if path}
        return cls(parts["scheme"], parts["host"], port, tls_files)
