import io
import os
import stat
import struct
import subprocess
import sys
import unicodedata
import warnings
import zipfile
import zlib
from importlib.resources import files as package_files
from pathlib import Path
from random import Random

import pytest

from conquian_arena import intake
from conquian_arena.errors import ArenaError, Refusal

BOT = """\
from conquian import Bot

class Mine(Bot):
    def choose(self, view):
        return view.moves[0]
"""
OTHER = BOT.replace("Mine", "Other").replace("[0]", "[-1]")
BROKEN = BOT.replace("view):", "view)")
GREEDY = (package_files("conquian_bots") / "greedy.py").read_text()
TALLY = "from collections import Counter\nclass Tally(Counter): pass"
NODE = 'command = "node bot.js"'


class Link(str):
    """The target of a symbolic link, in the place of a file's content."""


def write(root, files):
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            path.symlink_to(content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(root)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, content in files.items() if isinstance(files, dict) else files:
            info = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name)
            if isinstance(content, Link):
                info.external_attr = (stat.S_IFLNK | 0o777) << 16
            archive.writestr(info, content, method)
    return buffer.getvalue()


def patched(data, offset, value):
    """A zip with a field of its index's last entry changed."""
    start = data.rindex(b"PK\x01\x02") + offset
    return data[:start] + value + data[start + len(value) :]


def as_file(name, content):
    write(".", {name: content})
    return name


def take(spec, **options):
    return intake.take(spec, Path("snapshots"), **{"max_bytes": 10**7, "max_files": 50} | options)


def refusal(spec, **options):
    before = sorted(Path().rglob("*"))
    with pytest.raises(Refusal) as raised:
        take(spec, **options)
    assert sorted(Path().rglob("*")) == before
    return str(raised.value)


def folder_of(submission):
    return Path("snapshots", submission.program.digest)


def kept(submission):
    root = folder_of(submission)
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["folder", "zip"])
def hand_in(request):
    if request.param == "folder":
        return lambda files, name="entry": write(name, files)
    return lambda files, name="entry": as_file(f"{name}.ZIP", zipped(files))


def test_a_file_becomes_a_snapshot_and_its_code_never_runs():
    code = f"open({str(Path('ran').resolve())!r}, 'w')\n{BOT}"
    submission = take(as_file("mine.py", code))
    assert (submission.name, submission.program.entry, submission.notes) == ("mine", "mine.py", ())
    assert submission.source == str(Path("mine.py").resolve())
    Path("mine.py").write_text("changed")
    assert (folder_of(submission) / "mine.py").read_text() == code
    assert not Path("ran").exists()


def test_the_digest_ignores_wrapping_and_litter(hand_in):
    bot = {"bot.py": BOT, "data/weights.json": "[1]"}
    litter = ".git/HEAD .venv/x.py env/pyvenv.cfg env/a.py __pycache__/bot.pyc .DS_Store ._bot.py"
    litter += " node_modules/a/index.js bot.py~ Thumbs.db bot.py:Zone.Identifier"
    messy = bot | dict.fromkeys([*litter.split(), "Icon\r"], OTHER)
    messy = {f"a/b c/{path}": text for path, text in messy.items()}
    submission = take(hand_in(messy | {"__MACOSX/a/._b": "x", "Report.pdf": "x"}), max_files=6)
    assert submission.program == take(write("plain", bot)).program
    assert kept(submission) == set(bot)
    assert ".venv" in submission.notes[0]


def test_the_digest_follows_paths_content_and_entry():
    bot = {"a.py": BOT, "b.py": OTHER, "data": "1"}
    programs = [
        take(write("one", bot), entry="a.py").program,
        take("one", entry="b.py").program,
        take(write("two", bot | {"data": "2"}), entry="a.py").program,
        take(write("three", {"a.py": BOT, "b.py": OTHER, "more": "1"}), entry="a.py").program,
    ]
    assert len({program.digest for program in programs}) == 4


def test_a_renamed_copy_has_the_same_fingerprint():
    files = {"a.py": BOT, "b.py": BOT, "c.py": OTHER}
    a, b, c = (intake.fingerprint(folder_of(take(as_file(*file)))) for file in files.items())
    assert a == b != c


@pytest.mark.parametrize(
    "damage", [{"bot.py": OTHER}, {"__pycache__/x": ""}, {"x": Link("bot.py")}]
)
def test_a_changed_snapshot_is_seen_and_mended(damage):
    submission = take(as_file("bot.py", BOT))
    folder, program = folder_of(submission), submission.program
    write(folder, damage)
    assert intake.digest_of(folder, program) != program.digest
    take("bot.py")
    assert intake.digest_of(folder, program) == program.digest
    assert os.listdir("snapshots") == [program.digest]


def test_modes_follow_from_content_whatever_the_umask(hand_in):
    spec = hand_in({"bot.toml": 'command = ["./go"]', "go": "x", "a/run": "#!/bin/sh", "b": ""})
    umask = os.umask(0o077)
    try:
        root = folder_of(take(spec))
    finally:
        os.umask(umask)
    modes = [(root / name).stat().st_mode & 0o7777 for name in ("", "a", "go", "a/run", "b")]
    assert modes == [0o755, 0o755, 0o755, 0o755, 0o644]


@pytest.mark.parametrize(
    ("path", "name", "entry"),
    [
        ("student-01/bot.py", "student-01", "bot.py"),
        ("student-02/Main.PY", "student-02", "Main.py"),
        ("student-03/bot.py.txt", "student-03", "bot.py"),
        ("x/random.py", "random", "random.py"),
        ("=1+1.py", "=1+1", "=1+1.py"),
        ("mi bot v1.2.py", "mi bot v1.2", "mi bot v1.2.py"),
        ("pin\u0303ata 牌.py", "piñata 牌", "piñata 牌.py"),
        (os.fsdecode(b"pi\xa4ata.py"), "piñata", "piñata.py"),
    ],
)
def test_default_names(path, name, entry):
    submission = take(as_file(path, BOT))
    assert (submission.name, submission.program.entry) == (name, entry)
    assert submission.source.encode().startswith(b"/")


def test_the_flag_comes_before_the_manifest_and_that_before_the_path(hand_in):
    spec = hand_in({"a.py": BOT, "b.py": OTHER, "bot.toml": '\ufeffName = "A"\r\nentry = "b.py"'})
    assert (take(spec).name, take(spec).program.entry) == ("A", "b.py")
    chosen = take(spec, name="B", entry="a.py")
    assert (chosen.name, chosen.program.entry) == ("B", "a.py")


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "cp1252"]
)
@pytest.mark.parametrize("name", ["Ñ", "ÁÉÍ", "€uro", "l’été"])
def test_a_short_manifest_in_every_encoding(encoding, name):
    spec = write("x", {"bot.py": BOT, "bot.toml": f'name="{name}"\r\n'.encode(encoding)})
    assert take(spec).name == name


@pytest.mark.parametrize(
    "form",
    ['command = "./{}"', 'command = ["{}", 1]', 'entry = "{}"', 'name = "{}"', "{}=?"],
)
def test_a_refusal_quotes_only_the_start_of_a_long_value(form):
    assert len(refusal(write("x", {"bot.py": BOT, "bot.toml": form.format("a" * 60_000)}))) < 500


def test_a_manifest_with_a_key_of_many_parts():
    spec = write("x", {"bot.py": BOT, "bot.toml": "a." * 30_000 + "a=1"})
    with pytest.raises(Refusal) as raised:
        take(spec)
    assert str(raised.value).startswith("bot.toml, line 1: this file has no sections")


def test_snapshots_are_the_same_without_a_utf8_locale_or_posix_names():
    files = {"año.py": BOT, "牌/año.txt": "\r\n\x1a", "bot.toml": 'entry = "año.py"'}
    specs = [as_file("a.zip", zipped(files)), write("x", files), "x/año.py", "greedy"]
    script = """\
import os, pathlib, sys
del os.O_NOFOLLOW, os.O_NONBLOCK, os.fchmod
from conquian_arena.intake import take
assert sys.getfilesystemencoding() != "utf-8" or sys.platform == "darwin"
for spec in sys.argv[1:]:
    print(take(spec, pathlib.Path("other"), max_bytes=10**7, max_files=50).program.digest)
"""
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    printed = subprocess.check_output([sys.executable, "-c", script, *specs], env=ascii_only)
    assert printed.decode().split() == [take(spec).program.digest for spec in specs]
    assert kept(take("a.zip")) == set(files)


def test_names():
    key = intake.name_key
    assert key("Piñata  Straße") == key(unicodedata.normalize("NFD", "PIÑATA STRASSE"))
    assert key("piñata") != key("pinata")
    assert intake.check_name(" می\u200cخواهم ") == "می\u200cخواهم"
    for name in ("", " \xa0", "\u200d", "x" * 101, "a\nb", "\x1b[2J", "a\u202eb", "\udcff"):
        assert "--name" in refusal(as_file("a.py", BOT), name=name)


def test_examples_and_paths_of_the_same_name():
    assert {"greedy", "random"} <= set(intake.examples())
    for name in intake.examples():
        example = take(name)
        assert (example.name, example.source, example.notes) == (name, f"example:{name}", ())
    assert "Did you mean greedy" in refusal("gredy")
    assert "no such file" in refusal("./greedy")
    local = take(write("greedy", {"bot.py": BOT}))
    assert local.source == str(Path("greedy").resolve())
    assert "example:greedy" in local.notes[0]
    assert take("example:Greedy").source == "example:greedy"


@pytest.mark.parametrize(
    "source",
    [
        ("\ufeff" + BOT).replace("\n", "\r\n"),
        f"# coding: latin-1\nNAME = 'ñ'\n{BOT}".encode("latin-1"),
        f"{BOT}\nif __name__ == '__main__':\n    import sparring",
        f"PATTERN = '\\d'\n{BOT}",
        "from somewhere import make\nMine = make()",
        f"{BOT}\nWEIGHTS = [{'0.5,' * 100_000}]",
    ],
    ids=["bom", "declared", "main", "warning", "no visible class", "large"],
)
@pytest.mark.filterwarnings("error")
def test_lone_files_that_are_taken(source):
    write(".", {"mine.py": source, "sparring.py": OTHER})
    submission = take("mine.py")
    assert (kept(submission), submission.notes) == ({"mine.py"}, ())


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.py", BROKEN, "a.py, line 4: syntax error"),
        ("a.py", f"{BOT}NAME = 'ñ'".encode("latin-1"), "line 6: this is not UTF-8"),
        ("a.py", BOT.encode("utf-16"), "UTF-16"),
        ("a.py", "# coding: nothing\n", "unknown encoding"),
        ("a.py", r"{\rtf1\ansi x}", "not plain text"),
        ("a.py", "", "empty"),
        ("a.py", "x = " + "-" * 40_000 + "1", "too deeply"),
        ("a.py", "x = " + "1+" * 40_000 + "1", "too deeply"),
        ("a.ipynb", "{}", "not a notebook"),
        ("a.rar", "x", "Unpack"),
        ("a.py", Link("gone.py"), "link to nothing"),
        ("a.zip", BOT, "damaged"),
        ("a.zip", zipped({}), "no files"),
        ("a.zip", zipped({"bot.py": BOT})[:-30], "damaged"),
        ("a.zip", patched(zipped({"bot.py": BOT}), 8, b"\x01"), "encrypted"),
        ("a.zip", patched(zipped({"bot.py": BOT, "w": "0" * 999}), 24, b"\x09\0"), "damaged"),
        ("a.zip", patched(zipped({"bot.py": BOT, "w": "0"}), 24, b"\x09\0"), "damaged"),
        ("a.zip", patched(zipped({"bot.py": BOT}), 24, b"\xff" * 3), "limit of 10 MB"),
        ("a.zip", patched(zipped({"bot.py": BOT}), 20, b"\xff" * 3), "more data"),
        ("a.zip", zipped({"bot.py": BOT}, zipfile.ZIP_BZIP2), "Deflate"),
        ("a.zip", zipped([("bot.py", BOT), ("./bot.py", OTHER)]), "two different files"),
        ("a.zip", zipped({"bot.py": BOT, "bot.py/x": ""}), "both a file and a folder"),
        ("a.zip", zipped({"bot.py": BOT, "a/../../x": ""}), "a/../../x leads out"),
        ("a.zip", zipped({"bot.py": BOT, "..\\x": ""}), "leads out"),
        ("a.zip", zipped({"bot.py": BOT, "/x": ""}), "leads out"),
        ("a.zip", zipped({"bot.py": BOT, "C:\\x": ""}), "leads out"),
        ("a.zip", zipped({"bot.py": BOT, "x" * 300: ""}), "too long"),
        ("a.zip", zipped({"bot.py": BOT, "\x1b[2J": ""}), "control character"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 and value else "-",
)
def test_files_that_are_refused(name, content, reason):
    assert reason in refusal(as_file(name, content))


def test_a_lone_file_that_needs_its_neighbours():
    write("x", {"util.py": "", "random.py": "", "numpy.py": "", "weights.json": "1"})
    message = refusal(as_file("x/a.py", f"from util import score\n{BOT}"))
    assert "util.py" in message
    assert f"folder instead: {Path('x').resolve()}" in message
    assert take(as_file("x/b.py", f"import random, numpy\n{BOT}")).notes == ()


@pytest.mark.parametrize(
    ("code", "neighbour"),
    [
        ("os.path.exists('weights.json')", "weights.json"),
        ("open('./weights')", "weights"),
        (r"open('data\\w.json')", "data/w.json"),
        ("Path(__file__).parent / 'data' / 'w.json'", "data/w.json"),
        ("Path(__file__).with_suffix('.npy')", "a.npy"),
        ("open(f'w{n}.json')", "w1.json"),
        ("try: import util\nexcept ImportError: pass", "util.py"),
        ("import statistics", "statistics.py"),
    ],
)
def test_a_lone_file_never_plays_without_a_neighbour_that_it_uses(code, neighbour):
    write("x", {"random.py": BOT, "other.json": "1"})
    lone = as_file("x/a.py", f"import random\n{BOT}{code}")
    assert take(lone).notes == ()
    write("x", {neighbour: "1"})
    assert f"{neighbour} from beside it" in refusal(lone)


@pytest.mark.parametrize(
    ("code", "other", "reason"),
    [
        ("import statistics", "a/statistics.py", "a/statistics.py has the name of Python's own"),
        ("def f(): from code import x", "code/__init__.py", "code/__init__.py has the name"),
        ("exists('w.json')", "a/w.json", "top of the submission, so that does not find a/w.json"),
        (r"exists('data\\w.json')", "data/w.json", "forward slashes"),
        ("exists('W.json')", "w.json", "letter case"),
    ],
)
def test_a_name_that_means_another_file_in_the_arena_is_refused(code, other, reason):
    write("x", {"a/bot.py": BOT, other: "1", "run.py": ""})
    assert take("x").program.entry == "a/bot.py"
    write("x", {"a/bot.py": BOT + code})
    assert reason in refusal("x")


@pytest.mark.parametrize(
    ("files", "entry"),
    [
        ({"mine.py": BOT, "util.py": "class Tree(dict): pass"}, "mine.py"),
        ({"a.py": BOT, "b.py": "class Plan(ABC):\n def choose(self): pass"}, "a.py"),
        ({"a.py": BOT.replace("Mine", "Counter"), "b.py": TALLY}, "a.py"),
        ({"mine.py": BOT, "test_mine.py": OTHER, "tests/fakes.py": OTHER}, "mine.py"),
        ({"mine.py": BOT, "sparring.py": f"# copied\n{GREEDY}".replace("\n", "\r\n")}, "mine.py"),
        ({"mine.py": BOT, "greedy.py": f"{GREEDY}\nEDITED = 1"}, "mine.py"),
        ({"greedy.py": f"{GREEDY}\nEDITED = 1", "copy.py": GREEDY}, "greedy.py"),
        ({"greedy.py": GREEDY}, "greedy.py"),
        ({"bot.py": BOT, "attempt.py": OTHER, "more/bot.py": OTHER}, "bot.py"),
        ({"mine.py": BOT, "main.py": "import mine"}, "mine.py"),
        ({"base.py": BOT, "top.py": "import base\nclass Top(base.Mine): pass"}, "top.py"),
        ({"a.py": "from conquian import Bot as B\nclass A(B): pass", "b.py": "x = 1"}, "a.py"),
        ({"a.py": "from conquian_bots.x import X\nclass A(X): pass", "b.py": "x = 1"}, "a.py"),
        ({"a.py": BOT, "b.py": "if __name__ == '__main__':\n class B(Bot): pass"}, "a.py"),
        ({"src/mine.py": BOT, "data/w": "1", "scratch.py": "def"}, "src/mine.py"),
        ({"mine.py": BOT, "first.py.txt": OTHER}, "mine.py"),
        ({"MINE.PY": BOT, "util.py": ""}, "MINE.py"),
        ({"wrap\\bot.py": BOT, "wrap\\data\\w": "1"}, "bot.py"),
        ({"w/pkg/a.py": f"from pkg import b\n{BOT}", "w/pkg/b.py": ""}, "pkg/a.py"),
        ({"a.py": f"from . import b\n{BOT}", "b.py": ""}, "a.py"),
        ({"upload/mine.zip": zipped({"w/mine.py": BOT}), "upload/report.pdf": "x"}, "mine.py"),
    ],
)
def test_the_entry_is_found(hand_in, files, entry):
    submission = take(hand_in(files))
    assert submission.program.entry == entry
    assert entry in kept(submission)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a.py": BOT, "b.py": OTHER}, "a.py, b.py. Choose one with submit --entry a.py"),
        ({"a/bot.py": BOT, "b/bot.py": OTHER}, "a/bot.py, b/bot.py"),
        ({"a/bot.py": BOT, "b.py": OTHER}, "a/bot.py, b.py"),
        ({"a.py": BROKEN, "b.py": OTHER}, "a.py, b.py"),
        ({"a.py": BOT, "main.py": f"import a\n{OTHER}"}, "a.py, main.py"),
        ({"mine.py": BROKEN, "greedy.py": GREEDY}, "mine.py, line 4"),
        ({"mine.py": "clas Mine(Bot): pass", "greedy.py": GREEDY}, "mine.py, line 1"),
        ({"bot.py": f"import a\n{BOT}", "a.py": "import b.c", "b/c.py": "\n(("}, "b/c.py, line 2"),
        ({"a.py": "x = 1", "b.py": "x = 2"}, "subclass of conquian.Bot"),
        ({"a.py": "x = 1", "b.py": "x = 2", "greedy.py": GREEDY}, "tests or examples"),
        ({"bot.js": "x"}, "bot.toml that gives a command"),
        ({"a.py": BOT, "bot.toml": 'entry = "../a.py"'}, "not in it"),
        ({"mine.py": BOT, "bot.toml": 'entry = "mien.py"'}, "Did you mean mine.py"),
        ({"bot.toml": '\ncomand = "x"'}, 'line 2: there is no setting "comand". Did you mean'),
        ({"bot.toml": f"[bot]\n{NODE}"}, "no sections"),
        ({"bot.toml": f'{NODE}\nentry = "a.py"'}, "not both"),
        ({"bot.toml": "command = []"}, "program and its arguments"),
        ({"bot.toml": 'command = ["node", 1]'}, "program and its arguments"),
        ({"bot.toml": 'command = "make && ./bot"'}, "not run by a shell"),
        ({"bot.toml": 'command = "./target/bot"'}, "Build the bot first"),
        ({"bot.py": BOT, "data/w": Link("../../elsewhere")}, "data/w is a link that leads out"),
        ({"bot.py": BOT, "w": Link("/elsewhere")}, "w is a link that leads out"),
        ({"bot.py": BOT, "league.toml": "", "secret": "x"}, "a league's folder"),
        ({f"f{n}": "" for n in range(51)}, "limit of 50 files"),
        ({f"d/{n}": "" for n in range(30)} | {"copy": Link("d")}, "limit of 50 files"),
    ],
)
def test_entries_that_are_refused(hand_in, files, reason):
    assert reason in refusal(hand_in(files))


def test_the_size_limit_is_exact(hand_in):
    spec = hand_in({"bot.py": BOT, "weights": "0" * (2000 - len(BOT))})
    assert "weights" in refusal(spec, max_bytes=1999)
    assert kept(take(spec, max_bytes=2000)) == {"bot.py", "weights"}


def test_entry_is_read_with_or_without_its_folders(hand_in):
    spec = hand_in({"w/a.py": BOT, "w/src/b.py": OTHER})
    for entry in ("src/b.py", "w/src/b.py", "b.py", "b", ".\\src\\B.py"):
        assert take(spec, entry=entry).program.entry == "src/b.py"


def test_inner_links_become_copies_and_never_reach_a_league(hand_in):
    league = {"class/league.toml": "", "class/secret": "x", "class/snapshots/1/bot.py": OTHER}
    links = {"w": "data/w", "again": "w", "more": "data", "s": "class/secret", "c": "class"}
    links |= {"loop": "loop", "data/up": ".."}
    files = {"bot.py": BOT, "data/w": "1"} | league | {k: Link(v) for k, v in links.items()}
    submission = take(hand_in(files))
    assert kept(submission) == {"bot.py", "data/w", "w", "again", "more/w"}
    assert not any(path.is_symlink() for path in folder_of(submission).rglob("*"))
    assert "class (a league)" in submission.notes[0]


def test_the_current_folder_does_not_take_in_its_own_snapshots():
    first = take(write(".", {"bot.py": BOT}))
    assert first.name == Path.cwd().name
    assert take(".").program == first.program


def test_a_named_pipe_is_never_opened():
    os.mkfifo(Path(write("x", {"bot.py": BOT}), "pipe.py"))
    assert kept(take("x")) == {"bot.py"}
    assert "not an ordinary file" in refusal("x/pipe.py")


def test_a_command_keeps_its_modules(hand_in):
    bot = {"bot.toml": "command = \"node_modules/.bin/run 'my bot.js'\"", "my bot.js": ""}
    bot |= {"node_modules/run/cli.js": "", "node_modules/run/build.py": "def"}
    files = bot | {"node_modules/.bin/run": Link("../run/cli.js")}
    submission = take(hand_in({f"w/{path}": text for path, text in files.items()} | {"x.txt": ""}))
    assert submission.program.command == ("./node_modules/run/cli.js", "my bot.js")
    assert (submission.program.entry, kept(submission)) == ("", set(bot))


@pytest.mark.parametrize("raw", ["año".encode(), "an\u0303o".encode(), "año".encode("cp850")])
def test_names_in_zips_that_declare_no_encoding(raw):
    blank = "@" * len(raw)
    data = zipped({"bot.py": BOT, blank: "1"}).replace(blank.encode(), raw)
    assert kept(take(as_file("a.zip", data))) == {"bot.py", "año"}


def test_a_true_name_in_the_extra_field():
    info = zipfile.ZipInfo("_")
    info.extra = struct.pack("<HHBL", 0x7075, 8, 1, zlib.crc32(b"_")) + "牌".encode()
    assert kept(take(as_file("a.zip", zipped({"bot.py": BOT, info: "1"})))) == {"bot.py", "牌"}


def test_repeated_and_case_colliding_paths():
    files = [("/", ""), ("bot.py", BOT), ("bot.py", BOT), ("Data", "1"), ("data", "2")]
    submission = take(as_file("a.zip", zipped(files)))
    assert kept(submission) == {"bot.py", "Data", "data"}
    assert "letter case" in submission.notes[0]


def test_a_huge_index_is_refused_unread():
    size = 20 << 20
    with open("a.zip", "wb") as file:
        file.seek(size)
        file.write(struct.pack("<4s4H2LH", b"PK\x05\x06", 0, 0, 9, 9, size, 0, 0))
    assert "too many files" in refusal("a.zip")


def test_a_damaged_zip_is_refused_or_gives_the_true_files():
    whole = zipped({"bot.py": BOT, "año/w": "1" * 99})
    rng = Random(1)
    for _ in range(300):
        data = bytearray(whole)
        data[rng.randrange(len(data))] = rng.randrange(256)
        try:
            submission = take(as_file("a.zip", bytes(data)))
        except ArenaError:
            continue
        assert (folder_of(submission) / "bot.py").read_text() == BOT
        assert len(kept(submission)) == 2


def test_keys_that_mean_nothing_to_us_refuse_nothing():
    keys = 'author = "A"\nnames = ["A", "B"]\ncomment = ""\nversion = 2\n[team]\nname = "T"'
    taken = take(write("mine", {"bot.py": BOT, "bot.toml": keys}))
    assert taken.name == "mine"
    assert taken.notes == ("Ignored author, comment, names, team, version in bot.toml.",)
