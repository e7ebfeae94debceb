"""The bots that a class is measured against."""

from collections.abc import Sequence

from conquian_arena.errors import ArenaError, UsageError, argument, log
from conquian_arena.intake import examples, name_key
from conquian_arena.intake.variants import split_bots
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.submissions import Submissions
from conquian_arena.league.submitting import submit_all
from conquian_arena.records.bots import BotVersion
from conquian_arena.workers.players import Players


def enter_baselines(
    league: LeagueFolder,
    players: Players,
    against: str | Sequence[str],
    earlier: Sequence[BotVersion] = (),
) -> list[BotVersion]:
    """The bots that `--against` names. An example that the league lacks is entered.

    A bot among `earlier` is taken in that version, whatever has become of it.
    """
    typed = split_bots(against) if isinstance(against, str) else against
    names = [name.strip().removeprefix("example:") for name in typed if name.strip()]
    if not names:
        raise UsageError(
            f"{argument('against')} needs at least one bot, as in "
            f"{argument('against', 'greedy,counter')}."
        )
    lacking = {name_key(name) for name in names}.intersection(examples()) - league.store.bots.keys()
    for name in names:  # a misspelling must change nothing
        if name_key(name) not in lacking:
            _version(league, name, earlier)
    if lacking:
        specs = [f"example:{name}" for name in sorted(lacking)]
        Submissions(tuple(submit_all(league, players, specs))).raise_if_refused()
        log.info("Entered %s.", ", ".join(sorted(lacking)))
    baselines = list(dict.fromkeys(_version(league, name, earlier) for name in names))
    for bot in baselines:
        if name_key(bot.name) in examples() and not bot.is_example:
            log.info("This league's %s is not the example. It came from %s.", bot.name, bot.source)
    return baselines


def _version(league: LeagueFolder, name: str, earlier: Sequence[BotVersion]) -> BotVersion:
    bot = league.current(name)
    if kept := next((each for each in earlier if each.name == bot.name), None):
        return kept
    if not bot.playing:
        raise ArenaError(
            f"{bot.name} is retired or suspended, so it cannot be a baseline. "
            "`conquian reinstate` brings it back."
        )
    league.check_playable(bot)
    return bot
