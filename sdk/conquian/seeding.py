"""Seeds the global generators that beginners reach for, so that their games repeat too."""

import random
import sys
from collections.abc import Callable
from typing import Any

_seed_random = random.seed
_tripwires: dict[str, Callable[..., Any]] = {}  # the real functions, while stand-ins hold them up
_owed = 0


def seed_globals(seed: int) -> None:
    global _owed
    _owed = seed + (1 << 63)  # never the same stream as `Bot.rng`
    if not _tripwires:
        _seed_random(_owed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(_owed % 4_294_967_291)


def seed_only_once_used() -> None:
    """Skip the seeding of `random` until something calls it, which most bots never do.

    Seeding is a tenth of what a quick decision costs. Call this before the bot is imported.
    """

    def stand_in(real: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            if _tripwires:
                vars(random).update(_tripwires)
                _tripwires.clear()
                _seed_random(_owed)
            return real(*arguments, **keywords)

        return call

    for name in random.__all__:
        if hasattr(real := getattr(random, name), "__self__"):
            _tripwires[name] = real
            setattr(random, name, stand_in(real))
