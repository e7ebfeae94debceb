"""Seeds the global generators of `random`, NumPy and PyTorch, which beginners use."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


def seed_globals(seed: int) -> None:
    seed += 1 << 63  # never the same stream as `Bot.rng`
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed % 4_294_967_291)
    # Another thread may be half way through importing it.
    if "torch" in sys.modules and hasattr(sys.modules["torch"], "default_generator"):
        sys.modules["torch"].default_generator.manual_seed(seed % 4_294_967_291)


@contextmanager
def generators_restored() -> Iterator[None]:
    """Put the global generators back afterwards, so that a caller's own draws stay random."""
    with ExitStack() as afterwards:
        afterwards.callback(random.setstate, random.getstate())
        if numpy := sys.modules.get("numpy"):
            afterwards.callback(numpy.random.set_state, numpy.random.get_state())
        if torch := sys.modules.get("torch"):
            afterwards.callback(torch.set_rng_state, torch.get_rng_state())
        yield
