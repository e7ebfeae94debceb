"""The game-by-game TrueSkill table."""

from rich.text import Text

from conquian_arena.ranking.sequential import SequentialStandings
from conquian_arena.terminal import tables
from conquian_arena.terminal.console import out, print_json
from conquian_arena.terminal.tables import Cell, Name, count

_CSV_FIELDS = ("rank", "name", "version", "mu", "sigma", *tables.RECORD_FIELDS, "conservative")
_LEGEND = (
    "Rating is mu - 3 sigma, one game after another. It depends on their order and forgets old"
    " games, so it is only for comparison: `conquian table` gives the standings."
)


def show_sequential(standings: SequentialStandings, format: str) -> None:
    if format == "table":
        _print(standings)
        return
    bots = [
        {
            "rank": rank,
            "name": row.entrant.name,
            "version": row.entrant.version,
            "mu": round(row.mu, 6),
            "sigma": round(row.sigma, 6),
            **tables.record_fields(row.record),
            "conservative": round(row.conservative, 6),
        }
        for rank, row in enumerate(standings.bots, start=1)
    ]
    if format == "csv":
        tables.print_rows(_CSV_FIELDS, bots)
        return
    unranked = [
        {"name": bot.name, "version": bot.version, "suspension": bot.suspension}
        for bot in standings.unranked
    ]
    print_json(
        {
            "games": standings.games,
            "bots": bots,
            "unranked": unranked,
            "rules": standings.rules.to_dict(),
            **tables.caveat_fields(standings.sandboxes, standings.predictable),
        }
    )


def _print(standings: SequentialStandings) -> None:
    console = out()
    if not standings.bots:
        console.print("There are no games to rate yet. Play some with: conquian run")
        return
    games = count(standings.games, "game")
    tables.print_title(console, "Sequential TrueSkill", standings.rules, games)
    rows: list[list[Cell]] = [
        [
            str(rank),
            Name(row.entrant),
            Text(f"{row.conservative:.2f}", "bold"),
            f"{row.mu:.2f}",
            f"{row.sigma:.2f}",
            *tables.record_cells(row.record),
        ]
        for rank, row in enumerate(standings.bots, start=1)
    ]
    headings = ("#", "Bot", "Rating", "Mu", "Sigma", *tables.RECORD_HEADINGS)
    tables.print_table(console, headings, rows)
    caveats = tables.caveats(standings.sandboxes, standings.predictable)
    suspensions = tables.suspensions(standings.unranked)
    tables.print_notes(console, [*suspensions, *caveats, Text(_LEGEND, "dim")])
