"""One small class: what each entrant is told, what the public is not, and who is pointed out."""

import json
import re
from pathlib import Path

import pytest

from command import as_json, conquian
from conquian_arena import ArenaError, League
from conquian_arena.author.starter import python_starter
from downloads import HandIn, class_list, download, saved, students, write_files
from websites import get, serving

pytestmark = pytest.mark.slow

STARTER = next(iter(python_starter("mybot").values()))
ORIGINAL = STARTER.replace(
    "    return len(table)\n",
    """\
    pairs = 0
    for first in hand:
        for second in hand:
            if first < second and (first.rank == second.rank or first.suit == second.suit):
                pairs += 1
    if move.discard is not None and move.discard.rank in "JQK":
        pairs += 4
    return 12 * len(table) + pairs
""",
)
DISGUISED = "# All my own work.\n" + re.sub(
    r"\b(pairs|first|second|hand|table|worth|move|view)\b", r"my_\1", ORIGINAL
).replace("= 0\n", "= 0  # count them\n\n")
REWRITTEN = """\
from itertools import combinations
from conquian import Bot

class Other(Bot):
    def choose(self, v):
        return sorted(v.moves, key=lambda m: -self.rate(m, *v.after(m)))[0]

    def rate(self, m, h, t):
        bonus = 4 if m.discard and m.discard.rank in set("KQJ") else 0
        return bonus + len(t) * 12 + sum(a.suit == b.suit or a.rank == b.rank for a, b in combinations(h, 2))
"""  # noqa: E501
PEOPLE = AUTHOR, COPIER, REWRITER, IDLER, CRASHER, BROKEN, ABSENT = students(7)
CRASHING = STARTER.replace(
    "    return len(table)\n",
    f'    if view.stock_size < 6:\n        raise ValueError("<b>{CRASHER.name}</b>")\n'
    "    return len(table) - sum(card.rank == 'A' for card in hand)\n",
)


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    home = tmp_path_factory.mktemp("class")
    league = League.create(home / "league", deals=2, seed="feedback")
    (home / "class.csv").write_bytes(class_list("moodle", PEOPLE))
    league.import_entrants(home / "class.csv")
    sources = ORIGINAL, DISGUISED, REWRITTEN, f"# mine\n{STARTER}", CRASHING, "def choose(:"
    hand_ins = [HandIn(p, {f"{p.login}.py": source}) for p, source in zip(PEOPLE, sources)]
    league.collect(saved(home / "week.zip", download("moodle", 1, hand_ins)))
    league.run(against=CRASHER.name, jobs=1)
    return league


def test_the_public_sees_no_name_unless_the_organiser_chooses(league, tmp_path):
    def published(**options):
        league.site(tmp_path / "site", **options)
        pages = [page.read_text() for page in (tmp_path / "site").rglob("*.html")]
        return "".join(pages), json.dumps(list(league.export(**options)), ensure_ascii=False)

    [game] = league.games(bot=CRASHER.email, forfeit=True, limit=1)
    assert CRASHER.name in game.forfeit.message
    published()  # until then, games against a baseline are not served
    with serving(league.folder) as address:
        served = get(address, f"/games/{game.id}.html")[1]
    assert "It raised an exception" in served
    classmates = json.dumps(list(league.export(bot=AUTHOR.name, details=True)), ensure_ascii=False)
    for text in (*published(), served, classmates):
        assert not any(mark in text for p in PEOPLE for mark in (p.last, p.login, p.email))
    assert all(AUTHOR.name in text for text in published(real_names=True))

    league.edit_entrant(AUTHOR.name, alias="Ace")
    assert '"Ace"' in published()[1] and league.verify().problems == []
    conquian("replay", game.id, "--seat", CRASHER.name, cwd=league.folder.parent)


def test_each_folder_holds_its_entrants_own_and_nobody_elses(league, tmp_path):
    folders = {row.name: Path(row.folder) for row in league.feedback(tmp_path / "out").entrants}
    assert {path.name for path in tmp_path.glob("out/[!.]*")} == {p.name for p in PEOPLE}
    aliases = {row.name: row.alias for row in league.entrants().entrants}
    pages = {p: (folders[p.name] / "index.html").read_text() for p in PEOPLE}
    for person in PEOPLE:
        text = "".join(file.read_text() for file in folders[person.name].iterdir())
        for other in set(PEOPLE) - {person}:
            assert not any(mark in text for mark in (other.last, other.login, aliases[other.name]))
    assert "line 1: syntax error" in pages[BROKEN] and "No hand-in" in pages[ABSENT]
    assert "Habits" in pages[AUTHOR] and "Losses to learn from" in "".join(pages.values())
    assert f"&#34;{CRASHER.login}.py&#34;, line" in pages[CRASHER]
    assert "ValueError: &lt;b&gt;" in pages[CRASHER]

    (tmp_path / f"{CRASHER.login}.py").write_text(CRASHING)
    command = re.search(r"conquian (debug .*)</pre>", pages[CRASHER])[1]
    words = command.replace("YOUR_BOT", str(tmp_path / f"{CRASHER.login}.py")).split()
    assert "The fault came back" in conquian(*words, cwd=folders[CRASHER.name], status=1).stdout


def test_folders_have_safe_distinct_names_and_follow_the_entrants(tmp_path):
    league, out = League.create(tmp_path / "league"), tmp_path / "out"
    league.add_entrants("../Up", "Leaver", "Wei Li")
    league.add_entrants("wei li", id="2")
    league.feedback(out)
    (out / "Leaver" / "marks.txt").write_text("the organiser's own")
    league.remove_entrants("Leaver")
    league.edit_entrant("2", name="Wei Lu")
    league.feedback(out)
    kept = {"Leaver/marks.txt", "_Up/index.html", "Wei Li/index.html", "Wei Lu/index.html"}
    assert {str(path.relative_to(out)) for path in out.glob("*/*")} == kept
    with pytest.raises(ArenaError, match="is in use"):
        league.feedback(tmp_path)


def test_copies_and_unchanged_starters_are_pointed_out(league):
    found = as_json("similar", cwd=league.folder.parent)
    pairs = {frozenset(pair["names"]): pair for pair in found["pairs"]}
    assert {names: pair["evidence"] for names, pair in pairs.items()} == {
        frozenset({AUTHOR.name, COPIER.name}): ["code", "moves"],
        frozenset({AUTHOR.name, REWRITER.name}): ["moves"],
        frozenset({COPIER.name, REWRITER.name}): ["moves"],
    }
    copy = found["pairs"][0]
    assert copy["share"] == 1 and copy["same_moves"] == 1 > copy["field_moves"]
    [passage] = copy["passages"]
    for folder, file, (first, last) in zip(copy["folders"], passage["files"], passage["lines"]):
        lines = Path(folder, file).read_text().splitlines()[first - 1 : last]
        assert "pairs += 4" in "".join(lines) and "def choose" not in "".join(lines)
    assert [(row["name"], row["evidence"]) for row in found["unchanged"]] == [(IDLER.name, "code")]


def collected(folder, *weeks):
    """A league with an assignment for each dictionary of sources by student."""
    league = League.create(folder / "league", deals=10, seed="similar")
    people = dict.fromkeys(person for sources in weeks for person in sources)
    (folder / "class.csv").write_bytes(class_list("canvas", people))
    league.import_entrants(folder / "class.csv")
    for week, sources in enumerate(weeks, 1):
        hand_ins = [HandIn(person, {"bot.py": source}) for person, source in sources.items()]
        league.add_assignment(f"Week {week}")
        files = download("canvas", week, hand_ins)
        league.collect(saved(folder / f"{week}.zip", files), assignment=f"Week {week}")
    return league


def test_a_whole_class_of_copies_is_no_starter(tmp_path):
    sources = dict.fromkeys(students(10), ORIGINAL)
    sources[AUTHOR] = ORIGINAL.replace("12 *", "13 *")
    found = collected(tmp_path, sources).similar()
    assert len(found.pairs) == 45 and {pair.share for pair in found.pairs} == {1}


def test_a_borrowed_example_and_a_classmates_earlier_version_are_found(tmp_path):
    subclass = "from conquian_bots.champion.bot import Champion\nclass Mine(Champion):\n    pass\n"
    tweaked = subclass.replace(
        "pass", "def choose(s, v): return v.moves[0] if v.stock_size % 2 else super().choose(v)"
    )
    namesake = COPIER._replace(number=9)
    league = collected(
        tmp_path,
        {AUTHOR: ORIGINAL, COPIER: STARTER},
        {AUTHOR: CRASHING, COPIER: DISGUISED, namesake: subclass, IDLER: tweaked},
    )
    found = league.similar()
    [pair] = found.pairs
    assert (pair.names[1], pair.versions, pair.earlier) == (AUTHOR.name, [2, 1], [False, True])
    assert {(row.starter, row.evidence) for row in found.unchanged} == {
        ("the example champion", "moves"),
        ("the example champion", "import"),
    }
    assert all(f"{each.name} ({each.sid})" in repr(found) for each in (COPIER, namesake))
    first = league.similar(assignment="Week 1")
    assert not first.pairs and [row.evidence for row in first.unchanged] == ["code"]


def test_a_hand_in_that_was_matched_wrongly_is_no_copy(tmp_path):
    league = League.create(tmp_path / "league", deals=2)
    league.add_entrants(AUTHOR.name, COPIER.name)
    write_files(tmp_path / "week", {"nick/bot.py": ORIGINAL})
    for person in (COPIER, AUTHOR):
        league.collect(tmp_path / "week", match={"nick": person.name})
    found = league.similar()
    assert (found.compared, found.pairs) == (1, [])


def test_the_commonest_cause_of_illegal_moves_comes_first(tmp_path):
    source = """\
from conquian import Bot, Move

class Two(Bot):
    def choose(self, view):
        luck = self.rng.random()
        return view.moves[0] if luck > 0.1 else Move.DRAW if luck > 0.025 else "a word"
"""
    league = collected(tmp_path, {AUTHOR: source})
    league.grades(against="random", deals=50, jobs=1)
    [row] = league.feedback(tmp_path / "out").entrants
    page = Path(row.folder, "index.html").read_text()
    assert page.count("Nobody draws in classic") == 1
    assert page.index("Nobody draws in classic") < page.index("a word")
