"""A list of games."""

from rich.text import Text

from conquian_arena.terminal.console import note, out, plain, print_csv, print_json
from conquian_arena.terminal.run_summary import SHORT_ID
from conquian_arena.terminal.tables import Cell, count, print_table, print_title, shorten
from conquian_arena.workbench.listing import Listing, Query, Row

_RESULTS = {"win": ("won", "green"), "draw": ("drew", ""), "loss": ("lost", "red")}
_SHORTEST_NAME = 7


def show_games(listing: Listing, query: Query, output_format: str, flag: str) -> None:
    """`flag` is what `conquian replay` needs to find these games."""
    rows, total = listing
    more = f"These are the first {len(rows):,} of {total:,}. --limit 0 lists them all."
    if output_format == "json":
        print_json({"total": total, "games": [_fields(row) for row in rows]})
    elif output_format == "csv":
        _print_csv(rows)
    else:
        _print_table(listing, query)
    if len(rows) < total:
        note(more)
    if rows and output_format == "table":
        note(f"See one:  conquian replay {rows[0].id[:SHORT_ID]}{flag}")


def _fields(row: Row) -> dict[str, object]:
    return row._asdict() | {
        "rules": row.rules.to_dict(),
        "forfeit": row.forfeit and row.forfeit._asdict(),
    }


def _print_csv(rows: list[Row]) -> None:
    seats = range(max((len(row.bots) for row in rows), default=2))
    header = ["id", "deal", "winner", "result", "rounds", "moves"]
    header += [f"forfeit_{field}" for field in ("seat", "kind", "message")]
    header += [f"{field}_{seat}" for seat in seats for field in ("bot", "version", "points")]

    def cells(row: Row) -> list[object]:
        by_seat = zip(row.bots, row.versions, row.points, strict=True)
        filled: list[object] = [row.id, row.deal, row.winner, row.result, row.rounds, row.moves]
        filled += [*(row.forfeit or [None] * 3), *(cell for seat in by_seat for cell in seat)]
        return filled + [None] * (len(header) - len(filled))

    print_csv(header, map(cells, rows))


def _print_table(listing: Listing, query: Query) -> None:
    console, (rows, total) = out(), listing
    facts = [f"{query.bot} v {query.opponent}" if query.opponent else query.bot] * bool(query.bot)
    found = count(total, "game")
    if rows and query.lost_both:
        players = len(rows[0].bots)
        seats_lost = "both seats" if players == 2 else "every seat"
        found = f"{count(total // players, 'deal')} lost from {seats_lost}"
    if not rows:
        console.print("No game matches." if query != Query(limit=query.limit) else "No games yet.")
        return
    print_title(
        console, "Games", *list(dict.fromkeys(row.rules for row in rows))[:3], *facts, found
    )

    seats = range(max(len(row.bots) for row in rows))
    scored = any(row.rules.name == "rummy" for row in rows)
    headings = ["Game", *["Deal"] * query.lost_both, *(f"Seat {seat}" for seat in seats), "Result"]
    headings.append("Points" if scored else "Moves")

    def cells(row: Row, width: int) -> list[Cell]:
        names = [_name(row, seat, width) if seat < len(row.bots) else "" for seat in seats]
        last = "-".join(map(str, row.points)) if scored else str(row.moves)
        deal = [Text(row.deal[:6], "dim")] * query.lost_both
        return [row.id[:SHORT_ID], *deal, *names, _result(row, width), last]

    others = [cells(row, _SHORTEST_NAME) for row in rows]
    taken = sum(max(map(len, column)) + 1 for column in zip(headings, *others, strict=True))
    width = _SHORTEST_NAME + max(0, console.width + 1 - taken) // (len(seats) + 1)
    print_table(
        console, headings, [cells(row, width) for row in rows], left=range(len(headings) - 1)
    )
    console.print()


def _name(row: Row, seat: int, width: int) -> Text:
    version = f" v{row.versions[seat]}" if row.versions[seat] > 1 else ""
    name = shorten(plain(row.bots[seat]), max(3, width - len(version)))
    return Text.assemble((name, "bold" if seat == row.winner else ""), (version, "dim"))


def _result(row: Row, width: int) -> Text:
    if row.result:
        return Text.assemble(_RESULTS[row.result], f" ({row.forfeit.kind})" if row.forfeit else "")
    if row.forfeit:
        return Text(f"{_name(row, row.forfeit.seat, width)}: {row.forfeit.kind}", "red")
    if row.winner is None:
        return Text("draw", "dim")
    return Text(f"{_name(row, row.winner, width)} won")
