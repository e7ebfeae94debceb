"""The name of the compiled copy of `masks.py`. The build runs this file too, by its path."""

import os
from binascii import crc32

SOURCE = os.path.join(os.path.dirname(__file__), "masks.py")
PREFIX = "_masks_"


def name() -> str:
    """It holds a checksum of the source, so that a copy left by an older checkout is not loaded."""
    with open(SOURCE, "rb") as source:
        return f"{PREFIX}{crc32(source.read()):08x}"
