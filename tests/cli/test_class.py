"""A folder of hand-ins as a class really makes them, and the verdict on each."""

import csv
import io
import zipfile

import pytest

from command import as_json, conquian, write_bot


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


@pytest.mark.slow
def test_each_hand_in_gets_its_verdict(tmp_path):
    handins = tmp_path / "handins"
    bots = (write_bot(tmp_path / "scratch.py", f"x = {n}").read_text() for n in range(99))
    for number in (1, 2, 3):
        write_bot(handins / f"student-{number}" / "bot.py", f"y = {number}")
    (handins / "student-2" / ".git").mkdir()
    (handins / "student-2" / ".git" / "config").write_text("private")
    (handins / "student-2" / "test_bot.py").write_text(
        "from bot import Player\nclass Fake(Player): ..."
    )
    wrapped = {"week 3/final/bot.py": next(bots), "__MACOSX/week 3/._bot.py": "x", ".DS_Store": "x"}
    zipped(handins / "wrapped.ZIP", wrapped)
    zipped(handins / "windows.zip", {"a\\main.py": "import util\n" + next(bots), "a\\util.py": ""})
    zipped(handins / "escapes.zip", {"../bot.py": next(bots)})
    (handins / "damaged.zip").write_bytes((handins / "wrapped.ZIP").read_bytes()[:90])
    (handins / "notepad.py").write_bytes(next(bots).replace("\n", "\r\n").encode("utf-8-sig"))
    (handins / "latin.py").write_bytes(f"# coding: latin-1\n# é\n{next(bots)}".encode("latin-1"))
    (handins / "main-block.py").write_text(next(bots) + "if __name__ == '__main__':\n    input()\n")
    write_bot(handins / "random.py", "random.random()", top="import random")
    for name in ("bot número uno", "机器人", "=1+1", "Case", "case"):
        (handins / f"{name}.py").write_text(next(bots))
    (handins / "twin.py").write_text((handins / "student-1" / "bot.py").read_text())
    write_bot(handins / "unsure" / "first.py")
    write_bot(handins / "unsure" / "second.py", "z = 1")
    write_bot(handins / "always-raises.py", "view.cards")
    write_bot(handins / "sometimes-raises.py", "assert next(n)", top="n = iter(range(10**9))")
    write_bot(handins / "needs-a-package.py", top="import no_such_package")
    (handins / "essay.docx").write_text("words")

    conquian("init", "--deals", 2, cwd=tmp_path)
    paths = sorted(f"handins/{path.name}" for path in handins.iterdir())
    report = conquian("submit", *paths, "--format", "csv", cwd=tmp_path, status=1).stdout
    rows = {
        row["path"].removeprefix("handins/"): row
        for row in csv.DictReader(io.StringIO(report.removeprefix("\ufeff")))
    }
    refusals = {
        "always-raises.py": "every trial game (exception at always-raises.py, line 6)",
        "case.py": "was just taken by",
        "damaged.zip": "damaged",
        "escapes.zip": "../bot.py",
        "essay.docx": "not a .py file",
        "needs-a-package.py": "pip install no_such_package",
        "unsure": "--entry",
    }
    assert len(rows) == len(paths)
    for path, row in rows.items():
        assert row["status"] == ("refused" if path in refusals else "accepted"), row
        assert refusals.get(path, "") in row["notes"]
    assert rows["=1+1.py"]["name"] == "'=1+1"
    assert "identical to that of student-1" in rows["twin.py"]["notes"]
    assert "forfeited 1 of" in rows["sometimes-raises.py"]["notes"]

    accepted = [path for path in paths if path.removeprefix("handins/") not in refusals]
    again = conquian("submit", *accepted, cwd=tmp_path).stdout
    assert [line.split()[0] for line in again.splitlines()] == ["unchanged"] * len(accepted)
    conquian("submit", "handins/unsure", "--entry", "second.py", cwd=tmp_path)
    names = {bot["name"] for bot in as_json("bots", cwd=tmp_path)["bots"]}
    assert {"student-3", "wrapped", "机器人", "bot número uno", "random", "unsure"} <= names
    assert len(list((tmp_path / "league" / "bots").iterdir())) == len(names)
    assert not list((tmp_path / "league").rglob(".git"))
