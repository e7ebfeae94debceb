"""Renders pages from templates. A feature keeps its own in its templates/ and static/ folders."""

from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from conquian._arena import rule_set
from conquian_arena.records.moments import format_moment, format_timestamp
from conquian_arena.records.units import format_size
from conquian_arena.reports.cells import fairness_notes
from conquian_arena.reports.listing import result_for
from conquian_arena.reports.words import SHORT_ID, count, duration, out_of_100, percent, plain
from conquian_arena.web import charts

_ARENA = Path(__file__).parents[1]


def problem(root: str, heading: str, advice: str, **shell: object) -> str:
    """Render the page for an error. It needs nothing from the league, which may be the trouble."""
    values = {"stamp": None, "sample": None, "has_final": False, "has_history": False, **shell}
    return render("problem", root, heading=heading, advice=advice, **values)


@cache
def assets() -> dict[str, bytes]:
    """The styles, scripts and pictures, by their names under static/."""
    return {file.name: file.read_bytes() for file in _ARENA.glob("*/static/*")}


def render(page: str, root: str = "", **values: object) -> str:
    return _templates().get_template(f"{page}.html").render(page=page, root=root, **values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(sorted(_ARENA.glob("*/templates"))),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.globals |= {
        "fairness_notes": fairness_notes,
        "rule_set": rule_set,
        "searched_from": 8,  # rows
    }
    templates.filters |= {
        "number": "{:,}".format,
        "percent": percent,
        "out_of_100": out_of_100,
        "counted": count,
        "moment": format_moment,
        "timestamp": format_timestamp,
        "duration": duration,
        "result_for": result_for,
        "short_id": lambda id: id[:SHORT_ID],
        "size": format_size,
        "shade": charts.shade,
        "heat_cell": charts.cell,
        "legible": partial(plain, lines=True),
    }
    return templates
