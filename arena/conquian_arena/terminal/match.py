"""The result of a match."""

import math
from collections.abc import Iterator

from rich.text import Text

from conquian_arena.ranking.match import MatchSummary
from conquian_arena.ranking.score import elo
from conquian_arena.ranking.sprt import Sprt
from conquian_arena.terminal import tables
from conquian_arena.terminal.console import out, print_json
from conquian_arena.terminal.tables import Cell, count


def show_match(match: MatchSummary, format: str) -> None:
    fields = _fields(match)
    if format == "json":
        print_json(
            {
                **fields,
                "bots": [match.first.name, match.second.name],
                "suspensions": [match.first.suspension, match.second.suspension],
                "sprt": match.sprt and _test_fields(match.sprt),
                "rules": match.rules.to_dict(),
                **tables.caveat_fields(match.sandboxes, match.predictable),
            }
        )
    elif format == "csv":
        names = {"name": match.first.name, "opponent": match.second.name}
        tables.print_rows([*names, *fields], [{**names, **fields}])
    else:
        _print(match)


def _fields(match: MatchSummary) -> dict[str, object]:
    score = match.score
    return {
        **tables.record_fields(match.record),
        "opponent_forfeits": match.forfeits[1],
        "deals": match.deals,
        **tables.score_fields(score),
        "elo": score and _finite_elo(score.value),
        "elo_low": score and _finite_elo(score.low),
        "elo_high": score and _finite_elo(score.high),
        "stronger": match.stronger,
        "verdict": match.verdict,
    }


def _finite_elo(share: float) -> float | None:
    return round(elo(share), 2) if math.isfinite(elo(share)) else None


def _test_fields(test: Sprt) -> dict[str, object]:
    return {
        "decision": test.decision,
        "llr": round(test.llr, 4),
        "bound": round(test.bound, 4),
        "elo0": test.elo0,
        "elo1": test.elo1,
        "deals": test.deals,
        "counts": test.counts,
    }


def _print(match: MatchSummary) -> None:
    console = out()
    title = f"{match.first.name} against {match.second.name}"
    tables.print_title(console, title, match.rules, count(match.deals, "deal"))
    tables.print_facts(console, _facts(match))
    suspensions = tables.suspensions([match.first, match.second])
    caveats = tables.caveats(match.sandboxes, match.predictable)
    tables.print_notes(console, [Text(match.verdict, "bold"), *suspensions, *caveats])


def _facts(match: MatchSummary) -> Iterator[tuple[str, Cell]]:
    yield "Games", tables.record_words(match.record)
    by_bot = zip((match.first, match.second), match.forfeits, strict=True)
    if forfeits := ", ".join(f"{games:,} by {bot.name}" for bot, games in by_bot if games):
        yield "Forfeits", forfeits
    if score := match.score:
        yield "Score", _estimate(*(f"{x:.1%}" for x in (score.value, score.low, score.high)))
        yield "Elo", _estimate(*(_signed(elo(x)) for x in (score.value, score.low, score.high)))
    if test := match.sprt:
        progress = f"LLR {test.llr:+.2f} of ±{test.bound:.2f} after {count(test.deals, 'deal')}"
        yield "Test", f"{progress}, for {test.elo0:g} against {test.elo1:g} Elo"


def _estimate(value: str, low: str, high: str) -> Text:
    return Text.assemble((f"{value:6}", "bold"), f" (95% interval {low} to {high})")


def _signed(difference: float) -> str:
    return f"{difference:+z.0f}"
