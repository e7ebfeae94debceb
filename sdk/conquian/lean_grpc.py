"""`grpc`, without its asyncio half, which is a quarter of what a bot imports. Not public."""

import sys
from importlib import import_module
from types import ModuleType

_UNUSED = ("asyncio", "grpc.aio")


class _Postponed(ModuleType):
    """Stands in for a module while gRPC loads, and imports the real one if it is ever used."""

    def __getattr__(self, name: str) -> object:
        _withdraw()
        return getattr(import_module(self.__name__), name)


def _withdraw() -> None:
    for name in _UNUSED:
        if isinstance(sys.modules.get(name), _Postponed):
            del sys.modules[name]


if "grpc" not in sys.modules:
    sys.modules.update({name: _Postponed(name) for name in _UNUSED if name not in sys.modules})
try:
    import grpc
finally:
    _withdraw()

__all__ = ["grpc"]
