"""From the options that choose a game to its rules and settings."""

from conquian import ConquianError, Rules
from conquian_arena.errors import UsageError
from conquian_arena.league.settings import Settings, default_deals, parse_duration
from conquian_arena.records.bots import Limits


def chosen_rules(
    name: str,
    players: int | None,
    scoring: str | None,
    pickup: str | None,
    turnovers: int | None,
    target: int | None,
    max_rounds: int | None,
) -> Rules:
    options = {
        "name": name,
        "players": players,
        "scoring": scoring,
        "pickup": pickup,
        "turnovers": turnovers,
        "target": target,
        "max_rounds": max_rounds,
    }
    try:
        return Rules.from_dict({key: value for key, value in options.items() if value is not None})
    except ConquianError as error:
        raise UsageError(str(error)) from None


def chosen_settings(rules: Rules, deals: int | None, move_time: str | None) -> Settings:
    try:
        limits = Limits() if move_time is None else Limits(move_time=parse_duration(move_time))
    except ValueError as error:
        raise UsageError(f"--move-time: {error}.") from None
    return Settings(rules, deals or default_deals(rules), limits)
