"""Random courses, held to a small model that shares no code with the league."""

import random
from dataclasses import dataclass, field

import pytest

from conquian_arena import ArenaError, League, Refused
from conquian_arena.league.admission import Admission
from conquian_arena.league.assignments import find_assignment
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.outcomes import outcomes
from downloads import BOT, saved
from hosted_leagues import add_settings
from uploading import upload

PEOPLE = ["Ana Ruiz", "Bo Dijk", "Cy Fox", "Dee Hart", "Eve Soto"]
GOOD, POOR = BOT, BOT.replace("max(", "min(")
BROKEN = ""
FILES = [GOOD, GOOD + "# two\n", GOOD + "# three\n", POOR, POOR + "# two\n", BROKEN]


@dataclass(eq=False)
class Sent:
    people: frozenset
    file: str
    late: bool
    way: str  # collected, stray, uploaded or mended


@dataclass(eq=False)
class Week:
    sent: list = field(default_factory=list)
    teams: dict | None = None  # fixed by its first download
    due: bool = False  # it has a deadline, which has passed
    extended: set = field(default_factory=set)
    downloads: list = field(default_factory=list)
    stray: Sent | None = None  # under a name that is nobody's
    nick: str = ""  # that name

    def is_late(self, sent):
        return sent.late and not sent.people & self.extended


class Course:
    """Gives each command to the league, and notes in `weeks` what it should mean."""

    def __init__(self, folder, seed):
        self.rng = random.Random(seed)
        self.folder = folder
        self.league = League.create(folder / "league", seed=seed)
        self.refuses = seed % 2
        add_settings(self.league, f'late = "{"refuse" if self.refuses else "mark"}"')
        add_settings(self.league, "daily_uploads = 999")
        self.weeks, self.undos, self.count = [], [], 0
        self.labels = dict.fromkeys(PEOPLE, "")
        self._import(self.labels)

    # The model

    def too_late(self, week, sent):
        return self.refuses and week.due and week.is_late(sent)

    def grade(self, week, person):
        """The status, the file that is graded, and whether it is late."""
        own = [sent for sent in week.sent if person in sent.people]
        good = [s for s in own if s.file != BROKEN and not self.too_late(week, s)]
        if not good:
            return "refused" if own else "missing", None, False
        file = good[-1].file
        return "playing", file, all(week.is_late(s) for s in good if s.file == file)

    def teams(self):
        return {
            person: frozenset(p for p in PEOPLE if p == person or self.labels[p] == label != "")
            for person, label in self.labels.items()
        }

    # The commands

    def collect(self):
        week = self.weeks[-1] if self.weeks and not self.weeks[-1].downloads else Week()
        is_new = week not in self.weeks
        teams = week.teams = self.teams()
        groups = sorted(set(teams.values()), key=sorted)
        senders = [self.rng.choice(sorted(g)) for g in groups if self.rng.random() < 0.8]
        download, sent = self._download(week, senders, late=False)
        download[f"Nick{self.count}_{self.count}9_assignsubmission_file/bot.py"] = GOOD + "# stray"
        week.stray = Sent(frozenset(), GOOD + "# stray", False, "stray")
        week.nick = f"Nick{self.count}_{self.count}9"
        week.sent += [*sent, week.stray]
        week.downloads.append(saved(self.folder / f"{self.count}.zip", download))
        if is_new:
            self.weeks.append(week)
        try:
            report = self.league.collect(week.downloads[0], sandbox="none")
        except ArenaError as error:
            assert "could be more of assignment" in str(error)
            name = str(len(self.weeks))
            report = self.league.collect(week.downloads[0], assignment=name, sandbox="none")
        assert (report.assignment, report.new_assignment) == (str(len(self.weeks)), is_new)

        def undo():
            week.sent = [s for s in week.sent if s not in (*sent, week.stray)]
            week.downloads, week.teams, week.stray = [], None, None
            if is_new and not week.sent:
                self.weeks.remove(week)

        self.undos.append((week.downloads[0], undo))

    def collect_late(self):
        week = self.weeks[-1]
        if week.downloads:
            download, sent = self._download(week, [self.rng.choice(PEOPLE)], late=True)
            week.sent += sent
            week.downloads.append(saved(self.folder / f"{self.count}.zip", download))
            self.league.collect(week.downloads[-1], late=True, sandbox="none")
            self.undos.append(
                (week.downloads[-1], lambda: (week.sent.remove(sent[0]), week.downloads.pop()))
            )

    def collect_again(self):
        week = self.rng.choice(self.weeks)
        if week.downloads:
            download = self.rng.choice(week.downloads)
            report = self.league.collect(download, sandbox="none")
            if not self.undos or self.undos[-1][0] != download:
                self.undos.append((download, lambda: None))
            assert report.assignment == self._name(week)
            assert {row.status for row in report.entrants}.isdisjoint({"new", "updated", "late"})

    def match(self):
        """Say whose the stray hand-in is, perhaps for the second time."""
        week = self.rng.choice(self.weeks)
        if week.downloads:
            stray, before = week.stray, week.stray.people
            taken = {p for s in week.sent if s.way == "collected" for p in s.people}
            if free := sorted(set(PEOPLE) - taken - before):
                person = self.rng.choice(free)
                self.league.collect(week.downloads[0], match={week.nick: person}, sandbox="none")
                stray.people = week.teams[person]
                self.undos.append((week.downloads[0], lambda: setattr(stray, "people", before)))

    def upload(self):
        week, person, file = self.weeks[-1], self.rng.choice(PEOPLE), self.rng.choice(FILES)
        upload(self.league, person, file)
        week.sent.append(Sent(self.teams()[person], file, week.due, "uploaded"))

    def repair(self):
        """The teacher mends what a student sent."""
        week, person = self.rng.choice(self.weeks), self.rng.choice(PEOPLE)
        own = [s for s in week.sent if person in s.people and s.way != "mended"]
        if own:
            old = ([s for s in own if not self.too_late(week, s)] or own)[-1]
            file = self.rng.choice(FILES[:-1]) + "# mended\n"
            (path := self.folder / "mended.py").write_text(file)
            same = [s for s in own if s.file == old.file != BROKEN]
            late = old.late
            if not self.too_late(week, old) and week.is_late(old):
                late = all(week.is_late(s) for s in same)
            week.sent.append(Sent(old.people, file, late, "mended"))
            try:
                self.league.submit(path, name=person, assignment=self._name(week), sandbox="none")
            except Refused:
                assert self.too_late(week, old)

    def regroup(self):
        labels, before = (
            {p: self.rng.choice(["", "", "Group 1", "Group 2"]) for p in PEOPLE},
            self.labels,
        )
        if labels != before:
            self._import(labels)
            self.undos.append((None, lambda: setattr(self, "labels", before)))

    def close(self):
        self.weeks[-1].due = True
        self.league.edit_assignment(self._name(self.weeks[-1]), deadline="2020-01-01 12:00Z")

    def extend(self):
        week, person = self.rng.choice(self.weeks), self.rng.choice(PEOPLE)
        if week.due:
            self.league.extend(person, "2999-01-01 12:00Z", assignment=self._name(week))
            week.extended.add(person)

    def undo(self):
        if self.undos:
            self.league.undo()
            self.undos.pop()[1]()

    def _name(self, week):
        return str(self.weeks.index(week) + 1)

    def _import(self, labels):
        self.labels = labels
        rows = [f"{person},{label}" for person, label in labels.items()]
        (self.folder / "class.csv").write_text("\n".join(["Name,Team", *rows]))
        self.league.import_entrants(self.folder / "class.csv")

    def _download(self, week, senders, *, late):
        self.count += 1
        files = {person: self.rng.choice(FILES) for person in senders}
        download = {
            f"{person}_{self.count}{PEOPLE.index(person)}_assignsubmission_file/bot.py": file
            for person, file in files.items()
        }
        return download, [Sent(week.teams[p], file, late, "collected") for p, file in files.items()]

    # The comparison

    def play(self, steps):
        commands = [self.collect, self.collect_late, self.collect_again, self.match, self.upload]
        commands += [self.repair, self.regroup, self.close, self.extend, self.undo]
        for _ in range(steps):
            command = self.rng.choice(commands) if self.weeks else self.collect
            print(command.__name__)
            command()
            expected = [[self.grade(week, person) for person in PEOPLE] for week in self.weeks]
            assert self.found() == expected

    def found(self):
        with LeagueFolder(self.league.folder) as league:

            def file(bot):
                return (
                    bot and (league.snapshots / bot.program.digest / bot.program.entry).read_text()
                )

            table = [each.bot for each in outcomes(league, None) if each.bot]
            assert {bot.id for bot in table} == {b.id for b in league.store.bots.all() if b.playing}
            return [
                [
                    (o.status, file(o.bot), o.late)
                    for o in outcomes(league, find_assignment(league, a.name))
                ]
                for a in league.store.assignments.all()
            ]


@pytest.fixture(autouse=True)
def no_trials(monkeypatch):
    """The broken file is refused unread, and the others are known to play."""
    monkeypatch.setattr(Admission, "try_out", lambda *args, **options: [])


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.corpus) for seed in range(1, 40))]
)
def test_any_course_agrees_with_the_model(seed, tmp_path):
    Course(tmp_path, seed).play(30)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [40, 41])
def test_each_grade_is_that_of_the_file_that_the_model_names(seed, tmp_path):
    course = Course(tmp_path, seed)
    course.play(30)
    for number, week in enumerate(course.weeks, 1):
        graded = course.league.grades(against="random", assignment=str(number), deals=30, jobs=1)
        scores = {}
        for row in graded.entrants:
            status, file, late = course.grade(week, row.name)
            assert (row.status, row.late, bool(row.against)) == (status, late, bool(file))
            if file:
                score = row.against["random"].score
                assert scores.setdefault(file.startswith(GOOD), score) == score
                assert (score > 0.5) == file.startswith(GOOD)
