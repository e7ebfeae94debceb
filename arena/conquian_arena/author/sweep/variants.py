"""The variants of a sweep, and the league in which they play."""

import math
import os
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import product
from typing import Any

from conquian import Bot
from conquian_arena.errors import UsageError, argument, for_caller
from conquian_arena.intake.objects import AnyBot
from conquian_arena.intake.variants import read_variant
from conquian_arena.records.parameters import Parameters, as_json

_MOST_VARIANTS = 256


def parameter_grid(values: Mapping[str, Iterable[Any]]) -> list[Parameters]:
    """Each combination of the values, once."""
    # NumPy's numbers become Python's.
    lists = [[v.tolist() if hasattr(v, "tolist") else v for v in each] for each in values.values()]
    if (count := math.prod(map(len, lists))) > _MOST_VARIANTS:
        raise UsageError(f"That is {count:,} variants, and a sweep takes {_MOST_VARIANTS} at most.")
    combinations = [dict(zip(values, each, strict=True)) for each in product(*lists)]
    try:
        grid = {as_json(each): each for each in combinations}
    except ValueError as error:
        raise UsageError(f"{argument('set')}: {error}.") from None
    if len(grid) < 2:
        example = for_caller(command="--set w=0,1,3", python='`set={"w": [0, 1, 3]}`')
        raise UsageError(f"A sweep needs two variants or more, as in {example}.")
    return list(grid.values())


def with_parameters(bot: Any, parameters: Parameters) -> AnyBot:
    if isinstance(bot, str | os.PathLike):
        given = read_variant(os.fspath(bot))
        return str(given._replace(parameters={**given.parameters, **parameters}))
    if isinstance(bot, Bot) or not callable(bot):
        raise UsageError("To sweep a bot in this process, give its class and not an instance.")
    return partial(bot, **parameters)
