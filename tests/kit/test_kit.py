import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path
from urllib.parse import urldefrag

import pytest

from command import conquian
from conquian_arena import League, UsageError, check, match
from conquian_arena.league import settings
from conquian_arena.records.bots import Limits
from conquian_arena.referee import faults
from hosted_leagues import add_settings
from websites import Parsed

ROOT = Path(__file__).parents[2]
PRIVATE = ("Blue Heron", "Zelda Quux")


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit") / "league"
    league = League.create(folder, rules="rummy", players=3, max_rounds=1, move_time=7.5)
    add_settings(
        league,
        'join_code = "Blue Heron"',
        'packages = "any"',
        'title = "Señor 🃏 <b>"',
        'deadline = "2031-03-04 17:00 Europe/Madrid"',
    )
    league.add_entrants("Zelda Quux")
    return league


@pytest.fixture(scope="module")
def kit(league):
    conquian("kit", "kit", cwd=league.folder.parent)
    return league.folder.parent / "kit"


def test_it_has_the_leagues_settings_and_nothing_private(league, kit):
    whole = settings.read(league.folder / "league.toml")
    assert settings.read(kit / "league.toml") == replace(whole, join_code=None)
    for file in filter(Path.is_file, kit.rglob("*")):
        for secret in (*PRIVATE, str(league.folder)):
            assert secret.encode() not in file.read_bytes(), file
    assert "Señor 🃏 &lt;b&gt;" in (kit / "index.html").read_text("utf-8")


def test_the_package_is_the_projects_source_and_nothing_of_this_machine(kit):
    [package] = kit.glob("conquian_arena-*.tar.gz")
    with tarfile.open(package) as archive:
        files = {m.name.partition("/")[2]: archive.extractfile(m).read() for m in archive}
    del files["PKG-INFO"]
    assert all(data == (ROOT / name).read_bytes() for name, data in files.items())
    assert not [name for name in files if name.endswith((".so", ".pyc"))]
    modules = {str(path.relative_to(ROOT)) for path in ROOT.glob("[as]*/conquian*/**/*.py")}
    assert modules | {"hatch_build.py", "pyproject.toml"} <= files.keys()


def test_every_link_of_its_pages_leads_to_a_file_and_a_heading(kit):
    pages = list(kit.rglob("*.html"))
    assert {"guide", "rules", "sdk", "index"} <= {page.stem for page in pages}
    for page in pages:
        for link in Parsed(page.read_text("utf-8")).links:
            name, anchor = urldefrag(link)
            target = page.parent / name if name else page
            assert target.is_file(), (page, link)
            assert not anchor or f'id="{anchor}"' in target.read_text("utf-8"), (page, link)


@pytest.mark.slow
def test_the_starter_passes_its_tests_until_it_is_too_slow_for_the_league(tmp_path):
    League.create(tmp_path / "league", move_time=0.3).kit(kit := tmp_path / "kit")
    starter = (kit / "mybot.py").read_text()
    assert "A decision has 0.3 seconds" in starter
    assert len(check(kit / "mybot.py", league=kit).to_dict()["checks"]) == 1

    def tested():
        return subprocess.run([sys.executable, "-m", "pytest"], cwd=kit, capture_output=True).stdout

    assert b"5 passed" in tested()
    nap = "time.sleep(0 if hasattr(self, 'slept') else 0.4); self.slept = True  # Whatever"
    slow = starter.replace("# Whatever", nap).replace("from conquian", "import time\nfrom conquian")
    (kit / "mybot.py").write_text(slow)
    assert b"1 failed, 4 passed" in tested()


def test_a_match_in_its_folder_follows_the_league(kit, monkeypatch):
    monkeypatch.chdir(kit)
    played = match(lambda view: view.moves[0], "greedy", deals=1)
    used = settings.read(played.folder / "league.toml")
    assert (used.rules.players, used.limits.move_time, used.packages) == (3, 7.5, settings.ANY)


def test_it_overwrites_nothing(league, kit):
    done = conquian("kit", kit, cwd=league.folder.parent, status=1)
    assert "needs a new or empty folder" in done.stderr


def test_a_league_is_not_made_at_an_address():
    with pytest.raises(UsageError, match="is an address"):
        League.create("http://127.0.0.1:1/")


@pytest.mark.parametrize("compiled", [True, False])
def test_a_timeout_says_whether_the_engine_is_to_blame(monkeypatch, compiled):
    monkeypatch.setattr(faults, "COMPILED", compiled)
    said = faults.too_slow(Limits())
    assert ("not compiled" in said, "Do less" in said) == (not compiled, compiled)
