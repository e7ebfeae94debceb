"""Imports `grpc` without `grpc.aio` and asyncio, which are a quarter of what a bot imports."""

import sys
from importlib import import_module
from types import ModuleType

_UNUSED = ("asyncio", "grpc.aio")


class _LazyModule(ModuleType):
    """A placeholder for a module while gRPC loads. It imports the real one if it is ever used."""

    def __getattr__(self, name: str) -> object:
        _remove_placeholders()
        return getattr(import_module(self.__name__), name)


def _remove_placeholders() -> None:
    for name in _UNUSED:
        if isinstance(sys.modules.get(name), _LazyModule):
            del sys.modules[name]


if "grpc" not in sys.modules:
    sys.modules.update({name: _LazyModule(name) for name in _UNUSED if name not in sys.modules})
try:
    import grpc
finally:
    _remove_placeholders()

__all__ = ["grpc"]
