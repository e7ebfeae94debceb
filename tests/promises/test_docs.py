"""The README runs, and the docs lead somewhere."""

import ast
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import surface
from command import conquian

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(), re.S)


def printed_by(script, folder):
    (folder / "script.py").write_text(script)
    command = [sys.executable, "script.py"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=240)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.slow
def test_the_readmes_script_works(tmp_path):
    bot, script = python_blocks(PAGES[0])
    (tmp_path / "mybot.py").write_text(bot)
    assert 0 < float(printed_by(script, tmp_path)) < 0.6


@pytest.mark.slow
def test_the_api_pages_script_works(tmp_path):
    script, _ = python_blocks(ROOT / "docs" / "api.md")  # test_reader.py runs the second
    result, best, table = printed_by(script, tmp_path).splitlines()
    assert 0 < float(result.split()[0]) < 1
    assert best.lower() in ("greedy", "melder")
    assert ast.literal_eval(table)["games"] == 40


@pytest.mark.slow
def test_the_readmes_bot_and_commands_work(tmp_path):
    text = PAGES[0].read_text()
    (tmp_path / "mybot.py").write_text(python_blocks(PAGES[0])[0])
    lines = re.findall(r"^\$ conquian (.*)", text, re.M)
    shown = {
        line.split()[0]: conquian(*shlex.split(line), cwd=tmp_path, as_typed=True).stdout
        for line in lines
    }
    assert "mybot is stronger than random" in shown["match"]
    assert re.search(r"^1 +counter", shown["table"], re.M)
    assert (tmp_path / "public" / "index.html").is_file()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_commands_exist(page):
    text, known = page.read_text(), surface.commands()
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
    for command, rest in re.findall(r"(?:`|^\$? ?)conquian ([a-z]+)([^`\n#|]*)", text, re.M):
        flags = known.get(" ".join([command, *rest.split()[:1]])) or known[command]
        assert set(re.findall(r"--[a-z0-9-]+", rest)) <= {"--help", *flags}, command + rest
    assert page == PAGES[0] or f"docs/{page.name}" in PAGES[0].read_text()


def test_help_loads_none_of_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "conquian_arena", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"grpc", "numpy", "rich", "sqlite3", "jinja2", "conquian"}
