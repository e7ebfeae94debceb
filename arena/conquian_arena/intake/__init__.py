"""Turns a submitted file, folder or zip into an immutable snapshot. No bot's code runs here."""

from conquian_arena.intake.builtin import examples
from conquian_arena.intake.names import BadName, check_name, name_key
from conquian_arena.intake.snapshots import digest_of, fingerprint
from conquian_arena.intake.submission import Submission, take

__all__ = [
    "BadName",
    "Submission",
    "check_name",
    "digest_of",
    "examples",
    "fingerprint",
    "name_key",
    "take",
]
