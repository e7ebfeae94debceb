"""The head-to-head grid."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from conquian_arena.ranking.head_to_head import HeadToHead, Meeting
from conquian_arena.records.bots import Entrant
from conquian_arena.terminal import tables
from conquian_arena.terminal.console import out, print_csv, print_json
from conquian_arena.terminal.tables import Name, count, label

_LONGEST_NAME = 16
_CELL = 4  # a space, two digits and a mark
_LEGEND = (
    "The percentage that each row's bot scored against each column's, a draw counting half."
    " + and - mark results that are clear of 50% at 95% confidence."
)


def show_cross(cross: HeadToHead, format: str) -> None:
    bots = [row.entrant for row in cross.standings.bots if row.rating]
    if format == "json":
        print_json(_as_json(cross, bots))
    elif format == "csv":
        rows = ([label(a), *(_share(cross.meetings.get((a.id, b.id))) for b in bots)] for a in bots)
        print_csv(["name", *map(label, bots)], rows)
    else:
        _print(cross, bots)


def meeting_fields(opponent: Entrant, meeting: Meeting) -> dict[str, object]:
    return {
        "opponent": opponent.name,
        "opponent_version": opponent.version,
        **tables.record_fields(meeting.record),
        "deals": meeting.deals,
        **tables.score_fields(meeting.score),
    }


def _share(meeting: Meeting | None) -> float | None:
    return round(meeting.score.value, 6) if meeting and meeting.score else None


def _as_json(cross: HeadToHead, bots: Sequence[Entrant]) -> dict[str, object]:
    standings = cross.standings
    return {
        "games": standings.games,
        "bots": [
            {
                "rank": rank,
                "name": a.name,
                "version": a.version,
                "opponents": [
                    meeting_fields(b, cross.meetings[a.id, b.id])
                    for b in bots
                    if (a.id, b.id) in cross.meetings
                ],
            }
            for rank, a in enumerate(bots, start=1)
        ],
        "rules": standings.rules.to_dict(),
        **tables.caveat_fields(standings.sandboxes, standings.predictable),
    }


def _print(cross: HeadToHead, bots: Sequence[Entrant]) -> None:
    console, standings = out(), cross.standings
    if not bots:
        console.print("No two bots have met yet. Play their games with: conquian run")
        return
    tables.print_title(console, "Head to head", standings.rules, count(standings.games, "game"))
    digits = len(str(len(bots)))
    longest = max(cell_len(label(bot)) for bot in bots)
    spare = console.width - digits - 1 - _CELL * len(bots)
    width = min(longest, max(spare, _LONGEST_NAME))
    heads = [
        Text.assemble(f"{rank:>{digits}} ", Name(bot).within(width))
        for rank, bot in enumerate(bots, start=1)
    ]
    # A grid too wide for the terminal is cut into equal panels, each with all the rows.
    panels = -(-len(bots) // max((console.width - digits - 1 - width) // _CELL, 1))
    across = -(-len(bots) // panels)
    for start in range(0, len(bots), across):
        if start:
            console.print()
        columns = range(start, min(start + across, len(bots)))
        _print_panel(console, cross, bots, heads, columns)
    suspensions = tables.suspensions(row.entrant for row in standings.bots)
    caveats = tables.caveats(standings.sandboxes, standings.predictable)
    tables.print_notes(console, [*suspensions, *caveats, Text(_LEGEND, "dim")])


def _print_panel(
    console: Console,
    cross: HeadToHead,
    bots: Sequence[Entrant],
    heads: Sequence[Text],
    columns: range,
) -> None:
    indent = max(head.cell_len for head in heads)
    heading = " " * indent + "".join(f"{column + 1:>{_CELL - 1}} " for column in columns)
    rule = "-" if console.options.ascii_only else "─"
    lines = [Text(heading, "bold"), Text(rule * len(heading), "dim")]
    for bot, head in zip(bots, heads, strict=True):
        cells = (_cell(cross, bot, bots[column]) for column in columns)
        lines.append(Text.assemble(head, " " * (indent - head.cell_len), *cells))
    for line in lines:
        line.rstrip()
    console.print(Text("\n").join(lines), soft_wrap=True)


def _cell(cross: HeadToHead, bot: Entrant, opponent: Entrant) -> Text:
    meeting = cross.meetings.get((bot.id, opponent.id))
    if meeting is None or meeting.score is None:
        return Text("  \\ " if bot is opponent else "  . ", "dim")
    return tables.marked(f"{100 * meeting.score.value:{_CELL - 1}.0f}", meeting.score)
