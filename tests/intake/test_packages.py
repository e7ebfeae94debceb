"""A bot's own packages, from an index of wheels that is built here."""

import os
import tarfile
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from threading import Event, Thread

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from command import as_json, write_bot
from conquian_arena import League, Refused, check, match
from conquian_arena.errors import MachineFault, Refusal
from conquian_arena.intake.installed import provided
from conquian_arena.intake.requirements import read_requirements
from conquian_arena.league.packages import plan_install
from conquian_arena.league.settings import ANY, Settings
from downloads import BOT, as_zip
from hosted_leagues import Visitor, hosting, tokens
from real_cluster import until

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


@pytest.fixture
def server(index, monkeypatch):
    """The index over HTTP. `server.trouble` is a status, "hangs", "hangs up" or "loses wheels"."""
    over = Event()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if server.trouble == "hangs":
                over.wait(30)
            elif server.trouble == "loses wheels" and self.path.endswith(".whl"):
                self.send_error(404)
            elif self.path.startswith("/forbidden/"):
                self.send_error(403)
            elif isinstance(server.trouble, int):
                self.send_error(server.trouble)
            elif server.trouble != "hangs up":
                super().do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=index)) as server:
        server.trouble = None
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("PIP_RETRIES", "0")
        monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        Thread(target=server.serve_forever).start()
        yield server
        over.set()
        server.shutdown()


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


def test_check_and_match_install_what_a_hosted_league_would(index):
    bot = bot_needing("odd", "odds<2", "import odds")
    with hosting(league_with('packages = ["odds"]')) as address:
        findings = check(bot, league=address)
        assert (findings.faults, findings.lacking) == ([], [])
        assert match(bot, "greedy", deals=1, jobs=1, league=address).forfeits == 0
        unlisted = check(bot_needing("other", "tally"), league=address)
        assert "does not allow that package" in unlisted.package_problem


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
    plan = plan_install(read_requirements(file), SETTINGS)
    assert [line.name for line in plan.wanted] == ["scikit-learn"]
    [note] = plan.notes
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
        pytest.param("numpy==" + "1" * 5000, "too long", id="huge version"),
    ],
)
def test_anything_but_a_name_is_refused_with_its_reason(tmp_path, line, words):
    (tmp_path / "requirements.txt").write_text(f"\n{line}")
    with pytest.raises(Refusal, match=f"requirements.txt, line 2 .*{words}"):
        read_requirements(tmp_path / "requirements.txt")


def test_pyproject_gives_its_dependencies(tmp_path):
    file = tmp_path / "pyproject.toml"
    file.write_text('[project]\ndependencies = ["conquian-arena", "odds>=1"]\n[tool.ruff]\na.b = 1')
    assert [str(line.requirement) for line in read_requirements(file)] == ["odds>=1"]


@pytest.mark.parametrize("trouble", [503, 401, 403, 429, "hangs up", "loses wheels"])
def test_an_index_that_is_down_refuses_nobody(server, trouble):
    league = league_with('packages = ["odds"]')
    league.add_entrants("Ann")
    bot = bot_needing("hers", "odds", "import odds")
    server.trouble = trouble
    with pytest.raises(MachineFault, match="no bot is blamed"):
        league.submit(bot, name="Ann")
    assert league.entrants().entrants[0].status == "missing"
    server.trouble = None
    assert league.submit(bot, name="Ann").entries[0].status == "accepted"


@pytest.mark.parametrize("wanted", ["oods", "odds==9"])
def test_a_second_index_that_forbids_what_it_lacks_is_no_fault(server, monkeypatch, wanted):
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{os.environ['PIP_INDEX_URL']}/forbidden")
    with pytest.raises(Refused, match="No matching distribution"):
        league_with('packages = "any"').submit(bot_needing("ann", wanted))


def test_time_spent_waiting_for_the_index_refuses_nobody(server):
    server.trouble = "hangs"
    with pytest.raises(MachineFault, match="still waiting"):
        league_with('packages = ["odds"]\ninstall_time = "5s"').submit(bot_needing("ann", "odds"))


def test_a_local_index_that_is_gone_refuses_nobody(index):
    index.rename("elsewhere")
    with pytest.raises(MachineFault, match="no bot is blamed"):
        league_with('packages = ["odds"]').submit(bot_needing("ann", "odds"))


def test_a_refusal_has_pips_reason_and_no_notice_or_path(index, server, tmp_path):
    build_wheel(index, "pip", "999.0")
    build_wheel(index, "torn", "1.0")
    next(index.glob("torn/*.whl")).write_text("no zip")
    league = league_with('packages = "any"')
    for name, words in {"oods": "No matching distribution", "torn": "is invalid"}.items():
        with pytest.raises(Refused, match=f"(?s)pip says:.*{words}") as raised:
            league.submit(bot_needing(f"wants-{name}", name))
        assert "notice" not in str(raised.value) and "/" not in str(raised.value)


def test_a_wheel_with_old_metadata_stops_no_other_bot(index):
    """pip installs it before 24.1, and refuses it since."""
    build_wheel(index, "aged", "1.0", needs=["tally (>=0.1.*)"])
    league = league_with('packages = "any"')
    try:
        result = league.submit(bot_needing("ann", "aged"), bot_needing("bob", "odds"))
    except Refused as refused:
        result = refused.result
    is_old_pip = Version(version("pip")) < Version("24.1")
    assert [e.status for e in result.entries] == [
        "accepted" if is_old_pip else "refused",
        "accepted",
    ]


@pytest.mark.parametrize("allowed", ['["portable"]', '"any"'])
def test_a_freeze_from_windows_may_list_what_is_needed_only_there(index, allowed):
    build_wheel(index, "portable", "1.0", needs=['pywin32; sys_platform == "win32"'])
    bot = bot_needing("ann", "colorama==0.4.6\nportable==1.0\npywin32==306", "import portable")
    [entry] = league_with(f"packages = {allowed}").submit(bot).entries
    assert "Its packages are portable==1.0." in entry.notes


@pytest.mark.parametrize(
    ("line", "allowed", "wanted", "note"),
    [
        ("httpx[http2]", ANY, ["httpx"], ""),
        ("httpx[http2]", ("h2",), ["h2"], ""),
        ("httpx[http2]", ("odds",), [], "does not install h2."),
        ("conquian-arena[rl]", ("gymnasium",), ["gymnasium"], "does not install pettingzoo."),
    ],
)
def test_an_extra_of_our_package_is_installed_or_named(tmp_path, line, allowed, wanted, note):
    (file := tmp_path / "requirements.txt").write_text(line)
    plan = plan_install(read_requirements(file), replace(SETTINGS, packages=allowed))
    assert [line.name for line in plan.wanted] == wanted
    assert [each.partition("this league ")[2] for each in plan.notes] == ([note] if note else [])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('"^1.2.3"', ["odds>=1.2.3,==1.*"]),
        ('"^0.2.3"', ["odds>=0.2.3,==0.2.*"]),
        ('"^0.0"', ["odds>=0.0,==0.0.*"]),
        ('"~1.2.3"', ["odds>=1.2.3,==1.2.*"]),
        ('"~1"', ["odds>=1,==1.*"]),
        ('"1.2"', ["odds==1.2"]),
        ('"1.*"', ["odds==1.*"]),
        ('"*"', ["odds"]),
        ('">= 1.2, < 1.5"', ["odds>=1.2,<1.5"]),
        ('{version = "~=1.2", extras = ["fast"]}', ["odds[fast]~=1.2"]),
        ('{version = "1.2", python = "^3.11"}', ["odds==1.2"]),
        ('{version = "1.2", python = "<3.11"}', []),
        ('{version = "1.2", optional = true}', []),
        ('{version = "1.2", platform = "amiga"}', []),
    ],
)
def test_poetrys_dependencies(tmp_path, written, meant):
    file = tmp_path / "pyproject.toml"
    ours = 'python = "^3.11"\nconquian-arena = {path = "../arena"}'
    file.write_text(f"[tool.poetry.dependencies]\n{ours}\nodds = {written}")
    assert [line.requirement for line in read_requirements(file)] == list(map(Requirement, meant))


@pytest.mark.parametrize("written", ['{git = "https://example.org/odds"}', '"^1 || ^2"', "[]", "1"])
def test_what_poetry_alone_can_install_is_refused_by_name(tmp_path, written):
    file = tmp_path / "pyproject.toml"
    file.write_text(f"[tool.poetry.dependencies]\nodds = {written}")
    with pytest.raises(Refusal, match="dependency odds: give it one range"):
        read_requirements(file)


def test_an_upload_waits_while_the_index_is_down(server):
    league = league_with('packages = ["odds"]')
    ann, organiser = tokens(league, "Ann", organiser=True)
    server.trouble = 503
    with hosting(league) as address:
        ann, organiser = Visitor(address, ann), Visitor(address, organiser)
        packed = as_zip({"bot.py": f"import odds\n{BOT}", "requirements.txt": "odds"})
        id = ann.upload(packed, "bot.zip").json()["id"]
        until(lambda: "The uploads are held up" in organiser.get("organiser.html").text)
        assert ann.get(f"api/submissions/{id}").json()["status"] == "waiting"
        server.trouble = None
        assert ann.verdict(id)["status"] == "accepted"
