"""Reads `--marks`: the mark for clearly beating each baseline."""

import math
from collections.abc import Mapping, Sequence

from conquian_arena.errors import UsageError, argument
from conquian_arena.intake import name_key


def read_marks(marks: str | Mapping[str, float], baselines: Sequence[str]) -> dict[str, float]:
    """The marks by the names in `baselines`. As text they are written greedy=60,counter=100."""
    names = {name_key(name): name for name in baselines}
    found: dict[str, float] = {}
    for typed, mark in _split(marks):
        name = names.get(name_key(typed.strip().removeprefix("example:")))
        if name is None:
            raise UsageError(
                f"{argument('marks')} names {typed[:40]!r}, which is not among the baselines of "
                f"{argument('against')}: {', '.join(baselines)}."
            )
        if name in found:
            raise UsageError(f"{argument('marks')} names {name} twice. Give it one mark.")
        if not 0 <= mark < math.inf:
            raise UsageError(f"The mark for {name} must be 0 or more, not {mark}.")
        found[name] = int(mark) if mark == int(mark) else float(mark)
    return found


def marked_baselines(marks: str | Mapping[str, float] | None) -> list[str]:
    return [] if marks is None else [name for name, _ in _split(marks)]


def _split(marks: str | Mapping[str, float]) -> list[tuple[str, float]]:
    if not isinstance(marks, str):
        return list(marks.items())
    items = [item.rpartition("=") for item in marks.split(",")]
    try:
        if all(name for name, _, _ in items):
            return [(name, float(mark)) for name, _, mark in items]
    except ValueError:
        pass
    raise UsageError(
        f"{argument('marks')} takes a number for each baseline, as in "
        f"{argument('marks', 'greedy=60,counter=92.5')}, and not {marks[:60]!r}."
    )
