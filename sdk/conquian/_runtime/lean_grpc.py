"""Imports `grpc` without `grpc.aio` and asyncio, which are a quarter of a bot's start in CPU time.

Both are imported as usual when they are first asked for.
"""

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


def _load_aio(name: str) -> ModuleType:
    """The `__getattr__` of `grpc`, so that `grpc.aio` is the real module and no placeholder."""
    if name != "aio":
        raise AttributeError(f"module 'grpc' has no attribute {name!r}")
    return import_module("grpc.aio")


if "grpc" not in sys.modules:
    sys.modules.update({name: _LazyModule(name) for name in _UNUSED if name not in sys.modules})
try:
    import grpc
finally:
    _remove_placeholders()
if isinstance(vars(grpc).get("aio"), _LazyModule):
    del vars(grpc)["aio"]
    vars(grpc)["__getattr__"] = _load_aio

__all__ = ["grpc"]
