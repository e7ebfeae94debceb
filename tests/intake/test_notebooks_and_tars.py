"""Notebooks and tars as hand-ins, and a class's download that is submitted as one bot."""

import gzip
import io
import json
import tarfile
from pathlib import Path

import pytest

from conquian_arena import ArenaError, League, intake
from downloads import BOT, as_zip, notebook, write_files


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def take(files, spec=None):
    write_files(Path(), files)
    taken = intake.take(spec or next(iter(files)), Path("bots"), max_bytes=10**6, max_files=50)
    folder = Path("bots", taken.program.digest)
    return taken, {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*.*")}


def tar(files, mode="w:gz"):
    """A file's content may be a pair of a member's type and a link's target."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                member.type, member.linkname = content
                archive.addfile(member)
            else:
                member.size = len(content.encode())
                archive.addfile(member, io.BytesIO(content.encode()))
    return data.getvalue()


WORKED_IN = notebook(
    "%pip install conquian-arena\n!ls",
    "import no_such_plots as plt\nfrom conquian import Bot\nfrom conquian_arena import match",
    "from google.colab import drive\ndrive.mount('/content')",
    "WORTH = {}\nfor n in range(12):\n    WORTH[n] = (n\n% 12)",
    "class Mine(Bot):\n    def choose(self, view):\n        return None",
    "result = match(Mine, 'greedy')\nresult.score",
    "%%bash\necho hello",
    "scratch, to do: more",
    "left_from_an_earlier_session.shape",
    "Mine?",
    "%%time\nclass Mine(Bot):\n    def choose(self, view):\n"
    "        return max(view.moves, key=lambda move: WORTH[len(move.meld)])",
    "def trial():\n    return match(Mine, 'random').score",
    "scores = [trial() for n in range(9)]\nplt.plot(scores)\ndisplay(WORTH)",
)


def test_a_notebook_plays_without_its_experiments():
    Path("Week 1.ipynb").write_text(WORKED_IN)
    league = League.create("league")
    [entry] = league.submit("Week 1.ipynb").entries
    assert (entry.name, entry.status) == ("Week 1", "accepted")
    assert entry.notes == ("Took the code of Week 1.ipynb, less what only tries the bot out.",)
    rerun = json.loads(WORKED_IN)
    rerun["cells"][3]["outputs"] = [{"output_type": "stream", "text": "again"}]
    Path("Week 1.ipynb").write_text(json.dumps(rerun))
    assert league.submit("Week 1.ipynb").entries[0].status == "unchanged"


@pytest.mark.parametrize(
    ("files", "entry", "stored"),
    [
        ({"x/a.ipynb": notebook(BOT), "x/util.py": ""}, "a.py", {"a.py", "util.py"}),
        ({"x/a.ipynb": notebook(BOT), "x/b.py": BOT}, "b.py", {"a.ipynb", "b.py"}),
        ({"x/a.ipynb": notebook(f"%%writefile mine.py\n{BOT}", "!ls")}, "mine.py", {"mine.py"}),
        (
            {"x/a.ipynb": notebook(BOT), "x/b.py": BOT, "x/bot.toml": 'entry = "a.ipynb"'},
            "a.py",
            {"a.py", "b.py", "bot.toml"},
        ),
    ],
)
def test_a_notebook_is_the_bot_only_if_no_script_is(files, entry, stored):
    taken, found = take(files, "x")
    assert (taken.program.entry, set(found)) == (entry, stored)


@pytest.mark.parametrize(
    ("name", "mode"), [("mine.tar.gz", "w:gz"), ("mine.TGZ", "w:gz"), ("mine.tar", "w")]
)
def test_a_tar_gives_the_snapshot_of_its_folder(name, mode):
    files = {"./work/bot.py": BOT, "./work/año.txt": "1", "./work/._bot.py": "", "work/.git/a": ""}
    links = {"work/soft.txt": (tarfile.SYMTYPE, "año.txt"), "work/pipe": (tarfile.FIFOTYPE, "")}
    links["work/hard.txt"] = (tarfile.LNKTYPE, "./work/año.txt")
    packed, _ = take({name: tar(files | links, mode)})
    wrapped, _ = take({"outer.zip": as_zip({name: tar(files | links, mode), "report.pdf": ""})})
    plain, _ = take(files | {"work/soft.txt": "1", "work/hard.txt": "1"}, "work")
    assert (packed.name, packed.program, wrapped.program) == ("mine", plain.program, plain.program)


THREE = {"ann": BOT, "bob": "x = 1", "cy": "x = 2"}


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.tar.gz", tar({"../bot.py": BOT}), "leads out"),
        ("a.tar.gz", tar({"bot.py": BOT, "w": (tarfile.SYMTYPE, "../w")}), "leads out"),
        ("a.tar.gz", tar({"bot.py": BOT, "w": (tarfile.LNKTYPE, "/w")}), "leads out"),
        ("a.tar.gz", tar({"bot.py": BOT, "big": "0" * 10**6}), "over the limit of 1 MB"),
        ("a.tar.gz", gzip.compress(bytes(10**6)) * 9999, "far over the limit"),
        ("a.tar.gz", tar({"bot.py": BOT})[:60], "damaged"),
        ("a.tar", tar({"bot.py": BOT}, "w")[:540], "damaged"),
        ("a.ipynb", "<html>", "not a notebook"),
        ("a.ipynb", '{"cells": [1]}', "not a notebook"),
        ("a.ipynb", notebook("x = 1", BOT.replace("view):", "view)")), "cell 3, line 4: syntax"),
        ("a.ipynb", notebook(f"%%writefile ../a.py\n{BOT}"), "leads out"),
        (
            "a.zip",
            as_zip({f"{n}_1_assignsubmission_file/bot.py": c for n, c in THREE.items()}),
            "download from Moodle, not one bot. Take it in with `conquian collect`",
        ),
        (
            "a.zip",
            as_zip({f"in/{n}_{ord(n[0])}_2_bot.py": c + "#" * 400_000 for n, c in THREE.items()}),
            "download from Canvas",
        ),
        (
            "a.zip",
            as_zip({"e/submission_1/bot.py": BOT, "e/submission_metadata.yml": ""}),
            "download from Gradescope",
        ),
        (
            "a.zip",
            as_zip({"hw-ann/bot.py": BOT, "hw-bob/a.zip": "", "hw-cy/a.ipynb": ""}),
            "several entrants .* `conquian collect`",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_is_refused(name, content, reason):
    with pytest.raises(ArenaError, match=reason):
        take({name: content})


@pytest.mark.parametrize(("folder", "entry"), [("", "bot.py"), ("runs/", "src/bot.py")])
def test_a_bots_data_may_be_named_like_a_download(folder, entry):
    data = {f"x/{folder}net_{n}_100_best.npy": "" for n in range(3)}
    assert take(data | {f"x/{entry}": BOT}, "x")[0].program.entry == entry
