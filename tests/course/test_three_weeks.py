"""A class goes through three weeks of downloads, and ends with the right people and grades."""

import json

import pytest

from conquian_arena import League
from downloads import BOT, LAYOUTS, HandIn, class_list, download, saved, students

PASSER = BOT.replace("max(", "min(")  # it never melds by choice, so it never wins
WEAK = {"bot.py": PASSER}
STRONG = {
    "bot.py": "from conquian import Bot\nfrom helpers import best\n"
    "class Mine(Bot):\n    def choose(self, view):\n        return best(view)\n",
    "helpers.py": "def best(view):\n    return max(view.moves, key=lambda move: len(move.meld))\n",
}
BROKEN = {"bot.py": "def choose(:"}


@pytest.mark.parametrize(
    ("layout", "size"),
    [("canvas", 7), *(pytest.param(layout, 60, marks=pytest.mark.corpus) for layout in LAYOUTS)],
)
def test_three_weeks(layout, size, tmp_path):
    people = students(size)
    renamed, first, second, tardy, impostor, absent, broken, *rest = people
    league = League.create(tmp_path / "league", deals=80, seed="course")

    def enrol():
        (tmp_path / "class.csv").write_bytes(class_list(layout, people))
        return {
            row.name: row.change for row in league.import_entrants(tmp_path / "class.csv").entrants
        }

    def collect(week, hand_ins, **options):
        path = tmp_path / f"{week}-{len(hand_ins)}{'.zip' * (layout != 'github')}"
        collected = league.collect(saved(path, download(layout, week, hand_ins)), **options)
        assert collected.layout == layout
        return {row.name: (row.status, row.version) for row in collected.entrants}

    def alike(group, status, version):
        return {person.name: (status, version) for person in group}

    assert enrol() == {person.name: "added" for person in people}
    if layout != "gradescope":  # which says who hands in together
        league.join_team(
            f"{first.name} & {second.name}",
            first.name,
            second.sid if layout == "canvas" else second.name,
        )
    team = f"{first.name} & {second.name}"

    week = [HandIn(person, WEAK) for person in (renamed, tardy, impostor, *rest)]
    week += [HandIn(first, WEAK, (second,)), HandIn(broken, BROKEN)]
    assert collect(1, week) == {
        **alike([renamed, tardy, impostor, *rest], "new", 1),
        team: ("new", 1),
        absent.name: ("missing", None),
        broken.name: ("refused", None),
    }

    # The class list learns of a new surname, and the impostor claims another's public name.
    people[0] = renamed = renamed._replace(last="Quintero")
    assert [name for name, change in enrol().items() if change != "unchanged"] == [renamed.name]
    aliases = {row.name: row.alias for row in league.entrants().entrants}
    theft = WEAK | {"bot.toml": f'name = "{aliases[tardy.name]}"\nauthor = "{tardy.name}"'}
    week = [HandIn(impostor, theft), HandIn(second, STRONG, (first,))]
    week += [HandIn(person, STRONG if person.number % 2 else WEAK) for person in rest[::-1]]
    week += [HandIn(renamed, STRONG)]
    expected = {
        **alike(rest[1::2], "unchanged", 1),
        **alike([renamed, impostor, *rest[::2]], "updated", 2),
        team: ("updated", 2),
        tardy.name: ("missing", 1),
        **alike([absent, broken], "missing", None),
    }
    assert collect(2, week) == expected

    # The impostor now claims the pass mark. A late hand-in comes in a second download.
    week = [HandIn(impostor, WEAK | {"bot.toml": 'name = "random"'}), HandIn(renamed, BROKEN)]
    week += [HandIn(first, STRONG, (second,)), HandIn(broken, BROKEN)]
    week += [HandIn(person, STRONG if person.number % 3 else WEAK) for person in rest]
    collect(3, week)
    week.append(HandIn(tardy, STRONG, late=True))
    last = collect(3, week, late=layout != "canvas")
    assert {status for status, _ in last.values()} == {"unchanged", "late", "refused", "missing"}

    # Each person's status, version, lateness, and whether they beat the baseline.
    right = {
        renamed.name: ("playing", 2, False, True),
        first.name: ("playing", 2, False, True),
        second.name: ("playing", 2, False, True),
        tardy.name: ("playing", 2, True, True),
        impostor.name: ("playing", 3, False, False),
        absent.name: ("missing", None, False, None),
        broken.name: ("refused", None, False, None),
        **{p.name: ("playing", 2 if p.number % 3 else 1, False, bool(p.number % 3)) for p in rest},
    }
    grades = league.grades(against="random", jobs=1)
    beats = {row.name: row.against["random"].beats for row in grades.entrants if row.against}
    assert {
        r.name: (r.status, r.version, r.late, beats.get(r.name)) for r in grades.entrants
    } == right
    assert len(grades.entrants) == size and grades.run.games == (size - 3) * 2 * 80
    assert len(league.table().bots) == size - 3 + 1
    assert [b.source for b in league.bots().bots if b.name == "random"] == ["example:random"]
    if layout != "github":
        assert all({p.sid for p in people} & set(row.values()) for row in grades.rows())

    league.site(tmp_path / "site", sample=1)
    pages = [page.read_text() for page in (tmp_path / "site").rglob("*.html")]
    public = "".join(pages) + json.dumps(list(league.export()), ensure_ascii=False)
    assert aliases[tardy.name] in public
    for person in people:
        assert not any(text in public for text in (person.last, person.email, person.login))
    assert league.verify().problems == []
