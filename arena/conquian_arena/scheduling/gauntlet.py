"""The groups of bots that play when only some pairings are wanted."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations

from conquian_arena.errors import UsageError
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.totals import BotIds


def against_baselines(
    bots: Iterable[BotVersion], baselines: Sequence[BotVersion], seats: int
) -> list[BotIds]:
    """Each bot meets each baseline, and baselines fill all the other seats."""
    if len(baselines) < seats - 1:
        raise UsageError(
            f"With {seats} players, baselines fill the other {seats - 1} seats. "
            f"Name at least {seats - 1}, as in --against random,greedy,counter."
        )
    return [
        (bot.id, *(baseline.id for baseline in others))
        for bot in bots
        if bot.playing and bot not in baselines
        for others in combinations(baselines, seats - 1)
    ]


def linking(versions: Sequence[BotVersion], unlinked: Collection[int], seats: int) -> list[BotIds]:
    """Each of the `unlinked` old versions meets bots that play now; the examples, if it can."""
    playing = sorted((bot for bot in versions if bot.playing), key=lambda bot: not bot.is_example)
    groups = []
    for old in versions:
        others = [bot.id for bot in playing if bot.name != old.name][: seats - 1]
        if old.id in unlinked and len(others) == seats - 1:
            groups.append((old.id, *others))
    return groups
