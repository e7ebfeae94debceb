"""The compiled form of `_engine` and `_native`. `conquian` imports this before anything else.

The modules in `compiled.PARTS` are written in Cython's pure-Python mode. Where the build could
compile them, they are one extension module, which stands in for each of them from here on.
"""

import sys
from importlib import import_module

from conquian._extension import compiled

try:
    _module = import_module(f"{__name__}.{compiled.name()}")
except ImportError:
    COMPILED = False
else:
    COMPILED = True
    for _part in compiled.PARTS:
        _package, _, _name = f"conquian.{_part}".rpartition(".")
        sys.modules[f"conquian.{_part}"] = _module
        setattr(import_module(_package), _name, _module)
