"""The rules on plain integers, shared by the SDK's classes and the referee.

A card is one bit, a set of cards is a mask (`bits`), and a move is one integer (`codes`).

The modules in `compiled.PARTS` are written in Cython's pure-Python mode. Where the build could
compile them, they are one extension module, which stands in for each of them from here on.
"""

import sys
from importlib import import_module

from conquian._engine import compiled

try:
    _extension = import_module(f"{__name__}.{compiled.name()}")
except ImportError:
    COMPILED = False
else:
    COMPILED = True
    for _part in compiled.PARTS:
        globals()[_part] = sys.modules[f"{__name__}.{_part}"] = _extension
