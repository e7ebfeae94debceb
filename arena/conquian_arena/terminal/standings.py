"""The league table."""

from collections.abc import Iterator

from rich.text import Text

from conquian_arena.ranking.fit import PROVISIONAL_DEALS
from conquian_arena.ranking.standings import Lead, Rating, Standing, Standings
from conquian_arena.terminal import tables
from conquian_arena.terminal.console import out, print_json
from conquian_arena.terminal.tables import Cell, Name, count, label

_CSV_FIELDS = (
    *("rank", "name", "version", "mu", "sigma", *tables.RECORD_FIELDS, "low", "high"),
    *("best_rank", "worst_rank", "deals", "provisional", "group", "current", "suspension"),
)


def show_standings(standings: Standings, format: str) -> None:
    if format == "json":
        print_json(_as_json(standings))
    elif format == "csv":
        tables.print_rows(_CSV_FIELDS, map(standing_fields, standings.bots))
    else:
        _print(standings)


def standing_fields(standing: Standing) -> dict[str, object]:
    bot, rating = standing.entrant, standing.rating
    return {
        "rank": rating and rating.rank,
        "name": bot.name,
        "version": bot.version,
        "mu": rating and round(rating.mu, 6),
        "sigma": rating and round(rating.sigma, 6),
        **tables.record_fields(standing.record),
        "low": rating and round(rating.low, 6),
        "high": rating and round(rating.high, 6),
        "best_rank": rating and rating.best_rank,
        "worst_rank": rating and rating.worst_rank,
        "deals": rating.deals if rating else 0,
        "provisional": rating.provisional if rating else bot.suspension is None,
        "group": rating and rating.group,
        "current": bot.current,
        "suspension": bot.suspension,
    }


def _as_json(standings: Standings) -> dict[str, object]:
    lead = standings.lead
    return {
        "games": standings.games,
        "bots": [standing_fields(row) for row in standings.bots],
        "rules": standings.rules.to_dict(),
        "stored_games": standings.stored_games,
        "draw_probability": round(standings.draw_probability, 6),
        "groups": standings.groups,
        "lead": lead
        and {"clear": lead.clear, "deals": lead.deals, "deals_needed": lead.deals_needed},
        **tables.caveat_fields(standings.sandboxes, standings.predictable),
    }


def _print(standings: Standings) -> None:
    console = out()
    if not standings.bots:
        console.print("This league has no bots to rank. Add some with: conquian submit BOT...")
        return
    tables.print_title(console, "Standings", standings.rules, count(standings.games, "game"))
    rows = [_row(row, standings.groups > 1) for row in standings.bots]
    tables.print_table(console, ("#", "Bot", "Rating", "Ranks", *tables.RECORD_HEADINGS), rows)
    tables.print_notes(console, _notes(standings))


def _row(standing: Standing, grouped: bool) -> list[Cell]:
    rating = standing.rating
    marks = f" ({rating.group})" if rating and grouped else ""
    return [
        str(rating.rank) if rating else "-",
        Name(standing.entrant, marks=marks + ("*" if rating and rating.provisional else "")),
        rating_cell(standing),
        rank_range(rating) if rating else "",
        *tables.record_cells(standing.record),
    ]


def rating_cell(standing: Standing) -> Text:
    if rating := standing.rating:
        return Text.assemble((f"{rating.mu:.2f}", "bold"), f" ±{rating.margin:.2f}")
    if standing.entrant.suspension is not None:
        return Text("suspended", "red")
    return Text("unrated", "dim")


def rank_range(rating: Rating) -> str:
    best, worst = rating.best_rank, rating.worst_rank
    return str(best) if best == worst else f"{best}-{worst}"


def _notes(standings: Standings) -> Iterator[Cell]:
    ratings = [row.rating for row in standings.bots if row.rating]
    if standings.lead:
        yield from _lead_notes(standings.lead)
    if standings.groups > 1:
        yield Text(
            f"No games link groups (1) to ({standings.groups}), so ratings compare only within a"
            " group. Link them with: conquian run",
            "yellow",
        )
    waiting = sum(not row.rating and row.entrant.playing for row in standings.bots)
    if waiting:
        playing = sum(row.entrant.playing for row in standings.bots)
        step = "run" if playing >= standings.rules.players else "submit BOT..."
        yield f"No results yet for {count(waiting, 'bot')}. Next: conquian {step}"
    yield from tables.suspensions(row.entrant for row in standings.bots)
    yield from tables.caveats(standings.sandboxes, standings.predictable)
    if left_out := standings.stored_games - standings.games:
        yield Text(f"Left out: {count(left_out, 'game')} of old, retired or suspended bots.", "dim")
    if any(rating.provisional for rating in ratings):
        yield Text(f"* Provisional: fewer than {PROVISIONAL_DEALS} deals.", "dim")
    if ratings:
        yield Text("Rating: TrueSkill, with its 95% interval. Ranks: where it may truly be.", "dim")


def _lead_notes(lead: Lead) -> Iterator[str]:
    first, second = label(lead.first), label(lead.second)
    if lead.clear:
        yield f"{first} is clearly ahead of {second}."
    elif lead.deals_needed is None:
        yield f"{first} and {second} are so close that more deals may never separate them."
    else:
        more = count(lead.deals_needed - lead.deals, "more deal")
        in_all = f" ({lead.deals_needed:,} in all)" if lead.deals else ""
        yield f"{first} and {second} cannot be told apart yet."
        yield f"If the gap holds, that takes about {more} a pairing{in_all}."
