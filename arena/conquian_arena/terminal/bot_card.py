"""One bot's card."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from conquian_arena.ranking.card import BotCard
from conquian_arena.ranking.head_to_head import Meeting
from conquian_arena.records.bots import Entrant
from conquian_arena.terminal import tables
from conquian_arena.terminal.console import out, print_json
from conquian_arena.terminal.cross import meeting_fields
from conquian_arena.terminal.standings import rank_range, rating_cell, standing_fields
from conquian_arena.terminal.tables import RECORD_HEADINGS, Cell, Name, count, record_cells

_CSV_FIELDS = (
    *("opponent", "opponent_version", *tables.RECORD_FIELDS, "deals"),
    *("score", "score_low", "score_high", "clear"),
)


def show_card(card: BotCard, format: str) -> None:
    """As CSV, the card is its table of opponents."""
    if format == "json":
        print_json(_as_json(card))
    elif format == "csv":
        tables.print_rows(_CSV_FIELDS, (meeting_fields(*row) for row in card.opponents))
    else:
        _print(card)


def _as_json(card: BotCard) -> dict[str, object]:
    usage, standings = card.usage, card.standings
    return {
        **standing_fields(card.standing),
        "opponents": [meeting_fields(*row) for row in card.opponents],
        "seats": [
            {"seat": seat, **tables.record_fields(record)} for seat, record in enumerate(card.seats)
        ],
        "forfeits_by_kind": dict(card.forfeits),
        "time": {
            "decisions": usage.decisions,
            "mean_seconds": usage.seconds / usage.decisions if usage.decisions else None,
            "longest_seconds": usage.longest if usage.decisions else None,
        },
        "versions": [standing_fields(row) for row in card.versions],
        "rules": standings.rules.to_dict(),
        **tables.caveat_fields(standings.sandboxes, standings.predictable),
    }


def _print(card: BotCard) -> None:
    console, standings, bot = out(), card.standings, card.standing.entrant
    tables.print_title(console, bot.name, f"version {bot.version}", standings.rules)
    tables.print_facts(console, _facts(card))
    notes = [
        *tables.suspensions([bot]),
        *tables.caveats(standings.sandboxes, standings.predictable),
    ]
    if card.opponents:
        rows = [_opponent_row(*row) for row in card.opponents]
        _section(console, ("Opponent", "Score", "95% range", *RECORD_HEADINGS), rows)
        notes.append(Text("A draw counts half. + and - mark scores that are clear of 50%.", "dim"))
    if card.standing.record.games:
        rows = [[str(seat), *record_cells(record)] for seat, record in enumerate(card.seats)]
        _section(console, ("Seat", *RECORD_HEADINGS), rows)
    if len(card.versions) > 1:
        rows = [
            [
                f"{row.entrant.version}{' (current)' if row.entrant.current else ''}",
                rating_cell(row),
                *record_cells(row.record),
            ]
            for row in card.versions
        ]
        _section(console, ("Version", "Rating", *RECORD_HEADINGS), rows)
        notes.append(Text("Versions are rated as in `conquian table --all-versions`.", "dim"))
    tables.print_notes(console, notes)


def _section(console: Console, headings: tuple[str, ...], rows: list[list[Cell]]) -> None:
    console.print()
    tables.print_table(console, headings, rows, left=[0])


def _facts(card: BotCard) -> Iterator[tuple[str, Cell]]:
    rating, record, usage = card.standing.rating, card.standing.record, card.usage
    provisional = " (provisional)" if rating and rating.provisional else ""
    yield "Rating", rating_cell(card.standing) + provisional
    if rating:
        ranked = sum(row.rating is not None for row in card.standings.bots)
        sure = rating.best_rank == rating.worst_rank
        yield "Rank", f"{rating.rank} of {ranked}" + f" (may be {rank_range(rating)})" * (not sure)
    yield "Games", tables.record_words(record)
    yield "Forfeits", ", ".join(f"{n:,} {kind}" for kind, n in card.forfeits.items()) or "none"
    if usage.decisions:
        mean, longest = _duration(usage.seconds / usage.decisions), _duration(usage.longest)
        yield "Time", f"{mean} a move, {longest} at most, over {count(usage.decisions, 'decision')}"


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def _opponent_row(opponent: Entrant, meeting: Meeting) -> list[Cell]:
    score = meeting.score
    return [
        Name(opponent),
        tables.marked(f"{score.value:.1%}", score) if score else "",
        f"{100 * score.low:.1f}-{score.high:.1%}" if score else "",
        *record_cells(meeting.record),
    ]
