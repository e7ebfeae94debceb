"""The list of a league's bots and their versions."""

from collections import Counter

from conquian_arena.records.bots import Entrant
from conquian_arena.records.totals import Totals
from conquian_arena.terminal.console import out, plain, print_json, say
from conquian_arena.terminal.tables import (
    Cell,
    print_notes,
    print_rows,
    print_table,
    shorten,
    suspensions,
)

_FIELDS = ("name", "version", "status", "games", "submitted", "source", "digest", "suspension")
_FIXED_WIDTH = 45  # of the columns other than the name and the source, with the gaps


def show_roster(totals: Totals, format: str) -> None:
    games: Counter[int] = Counter()
    for tally in totals.games:
        games.update(dict.fromkeys(tally.seats, tally.games))
    rows = [_fields(entrant, games[entrant.id]) for entrant in totals.entrants]
    if format == "json":
        print_json({"bots": rows})
    elif format == "csv":
        print_rows(_FIELDS, rows)
    elif rows:
        _print(totals, games)
    else:
        say("This league has no bots yet. Add some with `conquian submit`.")


def _status(entrant: Entrant) -> str:
    if not entrant.current:
        return "older"
    return "retired" if entrant.retired else "suspended" if entrant.suspension else "playing"


def _fields(bot: Entrant, games: int) -> dict[str, object]:
    values = bot.name, bot.version, _status(bot), games, bot.submitted, bot.source
    return dict(zip(_FIELDS, (*values, bot.program.digest, bot.suspension), strict=True))


def _print(totals: Totals, games: Counter[int]) -> None:
    console = out()
    room = max(console.width - _FIXED_WIDTH, 20)
    names = [shorten(plain(bot.name), room * 3 // 5) for bot in totals.entrants]
    room -= max(map(len, names))
    rows: list[list[Cell]] = [
        [
            *(name, str(bot.version), _status(bot), f"{games[bot.id]:,}", bot.submitted[:10]),
            shorten(plain(bot.source), room),
        ]
        for name, bot in zip(names, totals.entrants, strict=True)
    ]
    headings = "Bot", "Version", "Status", "Games", "Submitted", "From"
    print_table(console, headings, rows, left=(0, 2, 4, 5))
    print_notes(console, suspensions(bot for bot in totals.entrants if bot.current))
