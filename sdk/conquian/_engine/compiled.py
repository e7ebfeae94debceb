"""What is compiled, and under what name. The build runs this file too, by its path."""

import os
from binascii import crc32

# Each imports only earlier ones, by `from ... import`. No two may define the same name.
PARTS = (
    "bits", "card_sets", "melds", "codes", "round", "classic", "rummy", "game", "chance",
    "sampling", "counting", "playouts", "packing", "wire_writing", "wire_reading",
    "goals", "tells", "afterstates", "batches",
)  # fmt: skip
FILES = ("c_types.pxi", *(f"{part}.py" for part in PARTS))
PREFIX = "_compiled_"


def name() -> str:
    """It holds a checksum of the source, so that a copy left by an older checkout is not loaded."""
    checksum = 0
    for file in FILES:
        with open(os.path.join(os.path.dirname(__file__), file), "rb") as source:
            checksum = crc32(source.read(), checksum)
    return f"{PREFIX}{checksum:08x}"
