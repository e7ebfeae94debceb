"""A bot's own packages, from an index of wheels that is built here."""

import os
import tarfile
import zipfile

import pytest

from command import as_json, write_bot
from conquian_arena import ArenaError, League, Refused
from conquian_arena.intake.installed import provided
from conquian_arena.intake.requirements import read_requirements
from conquian_arena.league.packages import sort_wishes
from conquian_arena.league.settings import ANY, Settings

pytestmark = pytest.mark.slow

SETTINGS = Settings(rules=None, deals=1, packages=ANY)


def build_wheel(index, name, version, *, needs=(), code=""):
    folder, info = index / name, f"{name}-{version}.dist-info"
    folder.mkdir(parents=True, exist_ok=True)
    about = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"]
    about += [f"Requires-Dist: {need}" for need in needs]
    path = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr(f"{name}.py", f"VERSION = {version!r}\n{code}")
        wheel.writestr(f"{info}/METADATA", "\n".join(about))
        wheel.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
        )
        wheel.writestr(f"{info}/RECORD", "")
    list_folder(folder)


def list_folder(folder):
    links = [f'<a href="{file.name}">{file.name}</a>' for file in folder.glob("*-*")]
    (folder / "index.html").write_text("".join(links))


@pytest.fixture
def index(tmp_path, monkeypatch):
    """pip is pointed at it alone, as an organiser would point it at theirs."""
    index = tmp_path / "index"
    build_wheel(index, "odds", "1.0")
    build_wheel(index, "odds", "2.0", needs=["tally"])
    build_wheel(index, "tally", "1.0")
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", index.as_uri())
    monkeypatch.chdir(tmp_path)
    return index


def league_with(settings):
    league = League.create("league", deals=2)
    with open("league/league.toml", "a") as file:
        file.write(settings)
    return league


def bot_needing(name, requirements, top=""):
    write_bot(f"{name}/bot.py", f"# {name}", top=top)
    with open(f"{name}/requirements.txt", "w") as file:
        file.write(requirements)
    return name


def test_two_bots_get_their_own_versions_and_keep_them(index):
    league = league_with('packages = ["Odds"]')
    old = bot_needing("old", "odds<2", "import odds; assert odds.VERSION == '1.0'")
    new = bot_needing("new", "odds\ntally==1.0", "import odds, tally; assert odds.VERSION == '2.0'")
    twin = bot_needing("twin", "odds==1.0", "import odds")
    entries = league.submit(old, new, twin).entries
    assert "Its packages are odds==2.0, tally==1.0." in entries[1].notes
    assert len(os.listdir("league/bots")) == 3 + 2

    build_wheel(index, "odds", "3.0")
    assert league.submit(new).entries[0].status == "unchanged"
    run = league.run(jobs=1, sandbox="landlock")
    assert (run.games, run.forfeits, run.suspensions) == (12, {}, {})
    assert [bot.packages for bot in league.bots().bots][:2] == [
        ["odds==2.0", "tally==1.0"],
        ["odds==1.0"],
    ]
    with pytest.raises(Refused, match="No module named 'odds'"):
        league.submit(write_bot("other.py", top="import odds"))
    next(league.folder.glob("bots/*/tally.py")).write_text("changed")
    assert "snapshot of new" in str(league.verify().problems)


def test_no_downloaded_code_runs_and_limits_hold(index, tmp_path):
    mark = tmp_path / "ran"
    (tmp_path / "setup.py").write_text(f"open({str(mark)!r}, 'w')")
    (index / "built").mkdir()
    source = index / "built" / "built-1.0.tar.gz"
    with tarfile.open(source, "w:gz") as archive:
        archive.add(tmp_path / "setup.py", "built-1.0/setup.py")
    list_folder(index / "built")
    build_wheel(index, "sly", "1.0", needs=[f"built @ {source.as_uri()}"])
    build_wheel(index, "large", "1.0", code="#" * 200_000)
    league = league_with('packages = "any"\nmax_package_bytes = "100 kB"')
    for name, words in {
        "built": r"line 2 \(built\).*Source builds are refused",
        "sly": r"line 2 \(sly\)",
        "large": "over the limit of 100 kB",
    }.items():
        with pytest.raises(Refused, match=words):
            league.submit(bot_needing(f"wants-{name}", f"# mine\n{name}"))
    assert not mark.exists() and not os.listdir("league/bots")


def test_a_package_that_is_not_listed_is_refused_by_its_line(index):
    league = league_with('packages = ["odds"]')
    with pytest.raises(Refused, match=r"line 2 \(black==24.1\): this league does not allow"):
        league.submit(bot_needing("ann", "numpy\nblack==24.1"))


def test_without_packages_nothing_is_installed_and_check_says_what_would_lack(index, tmp_path):
    league = league_with("")
    [entry] = league.submit(bot_needing("ann", "-e .\npandas")).entries
    assert (
        entry.status == "accepted" and "Nothing in requirements.txt was installed" in entry.notes[0]
    )
    top = "import json, numpy\ndef later():\n    import pandas, sklearn"
    check = "check", bot_needing("bob", "pandas", top), "--rules", "classic"
    assert as_json(*check, cwd=tmp_path)["lacking"] == ["pandas", "sklearn"]
    (tmp_path / "open.toml").write_text('packages = "any"')
    assert as_json(*check, "--league", "open.toml", cwd=tmp_path)["lacking"] == ["sklearn"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_freeze_as_people_hand_it_in(tmp_path, encoding):
    freeze = f"""\
# Editable install with no version control (conquian-arena==0.1.0)
-e C:\\Users\\ann\\arena
conquian-arena @ file:///home/ann/arena
click=={provided()["click"]}
numpy @ file:///croot/numpy_1708638617955/work
protobuf==3.20.3
pywin32==306 ; sys_platform == "win32"

Scikit_Learn >= 1.4  # for the model
"""
    file = tmp_path / "requirements.txt"
    file.write_bytes(freeze.replace("\n", "\r\n").encode(encoding))
    wishes = sort_wishes(read_requirements(file), SETTINGS)
    assert [line.name for line in wishes.wanted] == ["scikit-learn"]
    [note] = wishes.notes
    assert "line 6 (protobuf==3.20.3): it gets the arena's own protobuf" in note


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--index-url https://example.org/simple", "options are refused"),
        ("-r more.txt", "options are refused"),
        ("odds==1.0 --hash=sha256:00", "options are refused"),
        ("git+https://example.org/odds.git", "addresses are refused"),
        ("odds @ https://example.org/odds.whl", "addresses are refused"),
        ("./vendor/odds", "paths are refused"),
        ("odds-1.0.tar.gz", "paths are refused"),
        ("odds.zip[all]", "paths are refused"),
        ("pip install odds", "not a requirement"),
        ("odds=1.0", "not a requirement"),
    ],
)
def test_anything_but_a_name_is_refused_with_its_reason(tmp_path, line, words):
    (tmp_path / "requirements.txt").write_text(f"\n{line}")
    with pytest.raises(ArenaError, match=f"requirements.txt, line 2 .*{words}"):
        read_requirements(tmp_path / "requirements.txt")


def test_pyproject_gives_its_dependencies(tmp_path):
    file = tmp_path / "pyproject.toml"
    file.write_text('[project]\ndependencies = ["conquian-arena", "odds>=1"]\n[tool.ruff]\na.b = 1')
    assert [str(line.requirement) for line in read_requirements(file)] == ["odds>=1"]
