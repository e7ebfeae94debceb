"""The tables as a terminal, a script and a spreadsheet get them."""

import csv
import io
import json
import re

import numpy as np
import pytest
from rich.cells import cell_len

from conquian_arena.ranking.card import bot_card
from conquian_arena.ranking.head_to_head import head_to_head
from conquian_arena.ranking.match import match_summary
from conquian_arena.ranking.sequential import sequential
from conquian_arena.ranking.sprt import Sprt
from conquian_arena.ranking.standings import standings
from conquian_arena.records.totals import Usage
from conquian_arena.terminal.bot_card import show_card
from conquian_arena.terminal.cross import show_cross
from conquian_arena.terminal.match import show_match
from conquian_arena.terminal.sequential import show_sequential
from conquian_arena.terminal.standings import show_standings
from simulated_leagues import entrant, pairing, simulate, totals_of

VIEWS = {
    "standings": lambda totals, format: show_standings(standings(totals), format),
    "cross": lambda totals, format: show_cross(head_to_head(totals), format),
    "card": lambda totals, format: show_card(bot_card(totals, totals.entrants[0].name), format),
    "match": lambda totals, format: show_match(match_summary(totals, 1, 2, Sprt()), format),
    "sequential": lambda totals, format: show_sequential(
        sequential(totals, [(tally.seats, tally.verdict) for tally in totals.games]), format
    ),
}
AWKWARD = totals_of(
    [
        *pairing(1, 2, WW=300_000, WD=100_000, FL=100_000),
        *pairing(1, 3, WW=3, LL=2),
        *pairing(4, 1, FF=6),
    ],
    [
        entrant(1, "数えるボット" * 10),
        entrant(2, "=1+1 [bold]" + "long " * 20, version=12),
        entrant(3, "\x1b[2J"),
        entrant(4, "sleeper", suspension="said \x1b[31m[red]\nno"),
        entrant(5, "newcomer"),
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

    def show(view, totals, format="table"):
        VIEWS[view](totals, format)
        return capsys.readouterr().out

    return show


@pytest.mark.parametrize("view", VIEWS)
def test_awkward_names_fit_80_columns_and_stay_text(show, view):
    text = show(view, AWKWARD)
    assert max(map(cell_len, text.splitlines())) <= 80
    assert "\x1b" not in text
    assert "[bo" in text or "=1+1" in text
    assert "12 games ran with --sandbox none" in text
    assert "Predictable deals" in text


@pytest.mark.parametrize("view", VIEWS)
def test_json_and_csv_can_be_read_back(show, view):
    assert json.loads(show(view, AWKWARD, "json"))["unsandboxed_games"] == 12
    header, *rows = csv.reader(io.StringIO(show(view, AWKWARD, "csv").lstrip("\ufeff")))
    assert {len(row) for row in rows} == {len(header)}
    assert any(cell.startswith("'=1+1") for row in rows for cell in row)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("format", ["table", "json", "csv"])
def test_bots_without_games_get_an_answer(show, view, format):
    assert show(view, totals_of([], [entrant(1), entrant(2)]), format).strip()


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
