"""What is compiled, and under what name. The build runs this file too, by its path."""

import os
from binascii import crc32

# Each imports only earlier ones, by `from ... import`. No two may define the same name.
PARTS = (
    "_engine.bits", "_engine.melds", "_engine.codes", "_engine.round", "_engine.classic",
    "_engine.rummy", "_engine.game", "_engine.chance", "_engine.sampling", "_engine.counting",
    "_engine.playouts", "_native.card_sets", "_native.values", "_native.packing",
    "_native.game_in_play", "_native.wire_writing", "_native.wire_reading", "_native.goals",
    "_native.tells", "_native.afterstates", "_native.batches",
)  # fmt: skip
PREFIX = "_compiled_"

_SDK = os.path.dirname(os.path.dirname(__file__))
C_TYPES = os.path.join(_SDK, "_extension", "c_types.pxi")
SOURCES = tuple(os.path.join(_SDK, *part.split(".")) + ".py" for part in PARTS)


def name() -> str:
    """The module's name. Its checksum of the source keeps an older checkout's copy from loading."""
    checksum = 0
    for file in (C_TYPES, *SOURCES):
        with open(file, "rb") as source:
            checksum = crc32(source.read(), checksum)
    return f"{PREFIX}{checksum:08x}"
