"""Results as a terminal, a script, a spreadsheet and a notebook get them."""

import csv
import io
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from rich.cells import cell_len

from conquian_arena.ranking.sprt import Sprt
from conquian_arena.records.totals import Usage
from conquian_arena.reports.bot_card import bot_card
from conquian_arena.reports.head_to_head import head_to_head
from conquian_arena.reports.match import match_result
from conquian_arena.reports.roster import roster
from conquian_arena.reports.sequential import sequential
from conquian_arena.reports.standings import standings
from conquian_arena.terminal.results import show_cross, show_result
from simulated_leagues import bot_version, pairing, simulate, totals_of
from websites import ODD_NAME, Parsed

RESULTS = {
    "standings": standings,
    "cross": head_to_head,
    "card": lambda totals: bot_card(totals, totals.versions[0].name),
    "match": lambda totals: match_result(totals, (1, 2), Sprt()),
    "sequential": lambda totals: sequential(
        totals, [(tally.seats, tally.verdict) for tally in totals.games]
    ),
}
AWKWARD = totals_of(
    [
        *pairing(1, 2, WW=300_000, WD=100_000, FL=100_000),
        *pairing(1, 3, WW=3, LL=2),
        *pairing(4, 1, FF=6),
    ],
    [
        bot_version(1, "数えるボット" * 10),
        bot_version(2, "=1+1 [bold]" + "long " * 20, version=12),
        bot_version(3, "\x1b[2J"),
        bot_version(4, "sleeper", suspension="said \x1b[31m[red]\nno"),
        bot_version(5, "newcomer"),
    ],
    usage={1: Usage(100, 0.25, 1.5)},
    sandboxes={"none": 12},
    predictable=True,
)


@pytest.fixture
def show(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)

    def show(kind, totals, format="table"):
        printer = show_cross if kind == "cross" else show_result
        printer(RESULTS[kind](totals), format)
        return capsys.readouterr().out

    return show


@pytest.mark.parametrize("kind", RESULTS)
def test_awkward_names_fit_80_columns_and_stay_text(show, kind):
    text = show(kind, AWKWARD)
    assert max(map(cell_len, text.splitlines())) <= 80
    assert "\x1b" not in text
    assert "[bo" in text or "=1+1" in text
    assert "12 games ran with no sandbox" in text
    assert "Predictable deals" in text


@pytest.mark.parametrize("kind", RESULTS)
def test_json_and_csv_can_be_read_back(show, kind):
    assert json.loads(show(kind, AWKWARD, "json"))["unsandboxed_games"] == 12
    header, *rows = csv.reader(io.StringIO(show(kind, AWKWARD, "csv").lstrip("\ufeff")))
    assert {len(row) for row in rows} == {len(header)}
    assert any(cell.startswith("'=1+1") for row in rows for cell in row)


@pytest.mark.parametrize("kind", RESULTS)
@pytest.mark.parametrize("format", ["table", "json", "csv"])
def test_bots_without_games_get_an_answer(show, kind, format):
    assert show(kind, totals_of([], [bot_version(1), bot_version(2)]), format).strip()


@pytest.mark.parametrize("kind", RESULTS)
def test_to_dict_is_the_json_and_rows_are_flat(show, kind):
    result = RESULTS[kind](AWKWARD)
    assert result.to_dict() == json.loads(show(kind, AWKWARD, "json"))
    rows = result.rows()
    assert {tuple(row) for row in rows} == {tuple(result.columns())}
    assert all(isinstance(v, str | int | float | None) for row in rows for v in row.values())


def test_the_folder_of_a_result_is_not_in_its_json_or_its_rows():
    for result in (standings(AWKWARD), match_result(AWKWARD, (1, 2))):
        kept = replace(result, folder=Path("kept"))
        assert (kept.to_dict(), kept.rows()) == (result.to_dict(), result.rows())


@pytest.mark.parametrize("make", [*RESULTS.values(), roster], ids=[*RESULTS, "roster"])
def test_names_stay_text_in_a_notebook_and_at_the_prompt(make):
    bots = [bot_version(1, ODD_NAME), bot_version(2, "\x1b[2J\u202e")]
    result = make(totals_of(pairing(1, 2, WW=9), bots))
    html = result._repr_html_()
    assert "<img" not in html and "</script" not in html
    for text in (Parsed(html).text, repr(result)):
        assert ODD_NAME in text and r"\x1b[2J\u202e" in text


def test_the_grid_as_csv_has_a_column_for_a_bot_called_name(show):
    totals = totals_of(pairing(1, 2, WW=3, LL=1), [bot_version(1, "name"), bot_version(2, "b")])
    assert show("cross", totals, "csv") == "name,name,b\nname,,0.75\nb,0.25,\n"


def test_an_empty_league_says_what_to_do(show):
    assert "conquian submit" in show("standings", totals_of([]))


def test_the_names_give_way_and_the_numbers_and_marks_do_not(show):
    text = show("standings", AWKWARD)
    assert re.search(r"….* v12 .* 1,000,000 +200,000 +100,000 +700,000 +0\n", text)
    assert re.search(r"\\x1b\[2J\* .*\n", text)
    assert re.search(r"- sleeper +suspended +12 +0 +0 +12 +12\n", text)
    assert r"sleeper is suspended: said \x1b[31m[red]\nno" in text


def test_the_fixed_fields_of_the_json(show):
    table = json.loads(show("standings", totals_of(pairing(1, 2, WW=60, DF=40)), "json"))
    best = table["bots"][0]
    assert table["games"] == 200
    assert 25 < best["mu"] < 30 and 0 < best["sigma"] < 1
    fixed = {"rank": 1, "name": "student-01", "version": 1, "games": 200}
    assert (
        best.items() >= (fixed | {"wins": 120, "draws": 40, "losses": 40, "forfeits": 40}).items()
    )


def test_a_clean_sweep_has_no_finite_elo(show):
    match = json.loads(show("match", totals_of(pairing(1, 2, WW=20)), "json"))
    assert (match["score"], match["elo"], match["elo_high"]) == (1, None, None)
    assert match["elo_low"] > 200


def test_the_grid_of_thirty_bots_shows_every_pairing_within_80_columns(show):
    totals = totals_of(simulate(np.linspace(3, -3, 30), 50, np.random.default_rng(0)))
    lines = show("cross", totals).splitlines()
    cells = [cell for line in lines if "student" in line for cell in line.split()[2:]]
    assert max(map(len, lines)) <= 80
    assert (len(cells), cells.count("\\")) == (900, 30)
    assert sum("+" in cell for cell in cells) == sum("-" in cell for cell in cells) > 100


def test_no_color_is_honoured_on_a_terminal(show, monkeypatch):
    colour = re.compile(r"\x1b\[(\d+;)*3\d")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert colour.search(show("standings", AWKWARD))
    monkeypatch.setenv("NO_COLOR", "1")
    assert not colour.search(show("standings", AWKWARD))
