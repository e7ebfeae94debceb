import re

import pytest

from command import conquian
from conquian_arena.cli.app import app


def test_the_commands_are_grouped_by_who_uses_them(tmp_path):
    shown = conquian("--help", cwd=tmp_path).stdout
    groups = {
        title: re.findall(r"^  (\w+)", rows, re.M)
        for title, rows in re.findall(r"^(To .*):\n((?:  .*\n)+)", shown, re.M)
    }
    assert groups["To write a bot"][:2] == ["new", "check"]
    assert groups["To run a league"][:3] == ["init", "submit", "run"]
    assert sorted(name for names in groups.values() for name in names) == sorted(app.commands)
    assert "..." not in shown.partition("Options:")[2]  # no summary is cut short


@pytest.mark.parametrize("command", app.commands)
def test_help_shows_no_types_or_ranges(command, tmp_path):
    shown = conquian(command, "--help", cwd=tmp_path).stdout
    assert shown.startswith(f"Usage: conquian {command}")
    assert not re.search(r"<list|[<>]=|INTEGER|FLOAT|RANGE", shown)
