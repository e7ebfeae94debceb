"""What people wait for: each command, its call in the API and each page, at two sizes.

The leagues' games and all the cards are drawn afresh each time.
"""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NamedTuple

from measuring import CONQUIAN, cpu_seconds, fetch, measure, own_cpu_seconds, serving
from staging import stage_league, write_bots

import conquian_arena as api

TUNED = """\
from conquian import Bot

class Player(Bot):
    def __init__(self, greed=0.5):
        self.greed = greed

    def choose(self, view):
        if self.rng.random() < self.greed:
            return max(view.moves, key=lambda move: len(move.meld))
        return self.rng.choice(view.moves)
"""


class Inputs:
    """What the rows work on, at `times` the usual size. Each is made when it is first needed."""

    def __init__(self, home: Path, times: int) -> None:
        self.home, self.times = home, times
        self._numbers = count()
        (home / "bots").mkdir(parents=True)
        (home / "tuned.py").write_text(TUNED)

    def __getitem__(self, usual: int) -> int:
        return usual * self.times

    @property
    def new(self) -> Path:
        return self.home / f"new-{next(self._numbers)}"

    @cached_property
    def league(self) -> api.League:
        """19,000 games of 20 bots, or 199,000 of 200. Each bot is an entrant's."""
        bots = 20 * self.times
        league = api.League(stage_league(self.home, bots, 50 // self.times))
        league.import_entrants(self.class_list(bots))
        for number in range(bots):
            league.edit_entrant(_student(number), bot=f"bot-{number:03}")
        return league

    @cached_property
    def game(self) -> str:
        return self.league.games(bot=_student(7), limit=1)[0].id

    @cached_property
    def played(self) -> api.League:
        """A match that was really played, of 200 or 2,000 deals."""
        bot, deals = self.home / "tuned.py", 200 * self.times
        return api.League(api.match(bot, "greedy", deals=deals, out=self.new).folder)

    @cached_property
    def download(self) -> Path:
        """A folder for each of 2 or 20 students."""
        for number, bot in enumerate(write_bots(self.home / "bots", 2 * self.times)):
            (self.home / "download" / _student(number)).mkdir(parents=True)
            bot.rename(self.home / "download" / _student(number) / "bot.py")
        return self.home / "download"

    @cached_property
    def course(self) -> api.League:
        """Its students' bots have been collected and graded."""
        league = self.empty_course
        league.collect(self.download)
        league.grades(against="greedy")
        return league

    @property
    def empty_course(self) -> api.League:
        league = api.League.create(self.new, deals=20)
        league.import_entrants(self.class_list(2 * self.times))
        return league

    @property
    def unplayed(self) -> api.League:
        league = api.League.create(self.new, deals=self[200])
        league.submit("random", "greedy")
        return league

    @property
    def empty(self) -> api.League:
        return api.League.create(self.new)

    @property
    def next_season(self) -> api.League:
        return self.league.season(self.new)

    @property
    def played_game(self) -> str:
        return self.played.games(limit=1)[0].id

    @property
    def people(self) -> Path:
        return self.class_list(self[100])

    def class_list(self, people: int) -> Path:
        path = self.new.with_suffix(".csv")
        rows = (f"{_student(number)},s{number}@example.edu\n" for number in range(people))
        path.write_text("Name,Email\n" + "".join(rows))
        return path


def _student(number: int) -> str:
    letters = "".join(chr(ord("a") + int(digit)) for digit in f"{number:03}")
    return f"Student-{letters}"


class Row(NamedTuple):
    size: str
    command: str  # `x` is the inputs, and `x[200]` is 200 at the usual size
    call: Callable[[Inputs], object] | None = None  # for commands that play no games


def _staged(command: str, call: Callable[[Inputs], object] | None = None) -> Row:
    return Row(STAGED, command + " --league {x.league.folder}", call)


def _played(command: str, call: Callable[[Inputs], object] | None = None) -> Row:
    return Row("400 games", command + " --league {x.played.folder}", call)


ONE, STAGED, FIXED = _student(7), "20 bots, 19,000 games", "one size"
COMMANDS = {
    "help": Row(FIXED, "--help"),
    "new": Row(FIXED, "new {x.new.name}"),
    "init": Row(FIXED, "init --league {x.new}", lambda x: x.empty),
    "doctor": Row(FIXED, "doctor"),
    "check": Row(FIXED, "check tuned.py"),
    "play": Row(FIXED, "play greedy"),
    "match": Row("200 deals", "match tuned.py greedy --deals {x[200]}"),
    "tournament": Row("100 deals", "tournament --deals {x[100]}"),
    "sweep": Row("400 games", "sweep tuned.py --set greed=0.9,1 --against greedy --games {x[400]}"),
    "run": Row("400 games", "run --league {x.unplayed.folder}"),
    "verify": _played("verify", lambda x: x.played.verify()),
    "debug": _played("debug {x.played_game} tuned.py"),
    "review": Row("10 games", "review tuned --games {x[10]} --league {x.played.folder}"),
    "table": _staged("table", lambda x: x.league.table()),
    "table-cross": _staged("table --cross", lambda x: x.league.table(cross=True)),
    "table-bot": _staged(f"table --bot {ONE}", lambda x: x.league.table(bot=ONE)),
    "table-sequential": _staged("table --sequential", lambda x: x.league.table(sequential=True)),
    "bots": _staged("bots", lambda x: x.league.bots()),
    "games": _staged("games", lambda x: x.league.games(limit=20)),
    "games-lost-both": _staged(
        f"games --bot {ONE} --lost-both",
        lambda x: x.league.games(bot=ONE, lost_both=True, limit=20),
    ),
    "replay": _staged("replay {x.game}", lambda x: x.league.replay(x.game)),
    "export": _played("export", lambda x: list(x.played.export())),
    "entrants": _staged("entrants", lambda x: x.league.entrants()),
    "retire": _staged(f"retire {ONE}", lambda x: x.league.retire(ONE)),
    "reinstate": _staged(f"reinstate {ONE}", lambda x: x.league.reinstate(ONE)),
    "submit": Row("one more among 20 bots", "submit tuned.py --league {x.next_season.folder}"),
    "season": _staged("season {x.new}", lambda x: x.next_season),
    "backup": _staged("backup {x.new}", lambda x: x.league.backup(x.new)),
    "kit": _staged("kit {x.new}"),
    "site": _staged("site {x.new}"),
    "final": _staged("final --top 3 --games {x[300]}"),
    "entrants-import": Row("100 people", "entrants import {x.people} --league {x.empty.folder}"),
    "collect": Row("2 students", "collect {x.download} --league {x.empty_course.folder}"),
    "grades": Row("2 students", "grades --against random --league {x.course.folder}"),
    "feedback": Row("2 students", "feedback {x.new} --league {x.course.folder}"),
    "similar": Row("2 students", "similar --league {x.course.folder}"),
}
PAGES = (
    "index.html", "status.json", "head-to-head.html", "bots/15.html", "bots/16.html?only=loss",
    "pairings/13-7.html", "games/{game}.html", "history.html", "rules.html", "final.html",
    "projector.html", "enter.html", "sign-in.html", "api/league", "api/table", "me.html", "api/me",
    "api/versions", "api/games", "me/games/{game}.html", "me/habits.html", "me/games.jsonl",
    "play.html", "organiser.html",
)  # fmt: skip
ROWS = [*COMMANDS, "pages"]

Table = tuple[list[str], Iterator[list[str]]]


def tables(home: Path, chosen: Collection[str]) -> Iterator[Table]:
    sizes = Inputs(home / "usual", 1), Inputs(home / "tenfold", 10)
    rows = (_command_row(name, sizes) for name in COMMANDS if name in chosen)
    yield ["Command", "Usual size", "s", "Ten times", "API, s", "Ten times"], rows
    if "pages" in chosen:
        labels = ["The host's start", *(f"`{page}`" for page in PAGES)]
        columns = zip(labels, *map(_page_times, sizes), strict=True)
        yield ["Page, the first time", f"{STAGED}, s", "Ten times"], map(list, columns)


def _command_row(name: str, sizes: tuple[Inputs, Inputs]) -> list[str]:
    size, command, call = COMMANDS[name]
    seconds, calls = ["", ""], ["", ""]
    for column, inputs in enumerate(sizes[:1] if size == "one size" else sizes):
        # `play` is given the first move each time.
        words = [word.format(x=inputs) for word in command.split()]
        run = measure(*CONQUIAN, *words, cwd=inputs.home, typed="1\n" * 200)
        seconds[column] = f"{run.cpu:.2f}"
        if call:
            before = own_cpu_seconds()
            call(inputs)
            calls[column] = f"{own_cpu_seconds() - before:.2f}"
    return [f"`{name}`", size, *seconds, *calls]


def _page_times(inputs: Inputs) -> list[str]:
    league, game = inputs.league, inputs.game
    if not (league.folder / "finals").exists():
        league.final(top=3, games=300)
    entrant, organiser = (each.token for each in league.invite(ONE, organiser=True).invitations)
    times = []
    with serving(*CONQUIAN, "host", "--port", 0, "--league", league.folder) as (address, server):
        fetch(address + "static/site.css")
        times.append(cpu_seconds(server))
        for page in PAGES:
            before = cpu_seconds(server)
            fetch(address + page.format(game=game), organiser if "organiser" in page else entrant)
            times.append(cpu_seconds(server) - before)
    return [f"{seconds:.2f}" for seconds in times]
