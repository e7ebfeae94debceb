"""From whatever was handed in to an immutable snapshot. No code of a bot ever runs here."""

from conquian_arena.league.intake.builtin import examples
from conquian_arena.league.intake.names import check_name, name_key
from conquian_arena.league.intake.snapshots import digest_of, fingerprint
from conquian_arena.league.intake.submission import Submission, take

__all__ = ["Submission", "check_name", "digest_of", "examples", "fingerprint", "name_key", "take"]
