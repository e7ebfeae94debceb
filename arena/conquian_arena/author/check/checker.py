"""Tries one bot in the sandbox, on ordinary games and awkward positions."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from conquian import Rules
from conquian._arena import GAME_OVER
from conquian_arena.author.check.awkward import EVERY_TOPIC, Found, awkward_positions
from conquian_arena.author.check.findings import Findings, FoundFault, Section
from conquian_arena.author.check.game import CheckGame, pushy
from conquian_arena.author.position_call import position_call
from conquian_arena.bot_process.process import BotProcess
from conquian_arena.bot_process.starting import start_bot
from conquian_arena.intake import Submission
from conquian_arena.league import recent
from conquian_arena.records.bots import Limits
from conquian_arena.referee.block import MAX_IN_FLIGHT, games_in_flight
from conquian_arena.referee.faults import CannotStart, Fault
from conquian_arena.sandbox import Sandbox

# Ordinary games stop at either allowance, for each seat. One game may use half of it, so that
# even a slow bot has two to interleave.
_QUESTIONS = 100
_SECONDS = 1.5
_MOST_GAMES = 60
_LEAD_UP = 5.0  # seconds of a bot's time for the moves before an awkward position
_FIRST_WIDE_DEAL = 500  # past those of the ordinary games
_MOST_LOSSES = 2  # of a process, under one set of rules; each costs a move time and a new start
_CHOOSE = re.compile(rb"\s+def choose\b")


class CheckedBot(NamedTuple):
    submission: Submission
    folder: Path  # its snapshot
    sandbox: Sandbox
    limits: Limits


def check_bot(bot: CheckedBot, rule_sets: Iterable[Rules], tell: Callable[[str], None]) -> Findings:
    """`tell` hears what is being tried."""
    bot.sandbox.admit(bot.submission.program)
    debuggable = not bot.submission.example
    findings = Findings(bot.submission.name, bot.sandbox.name, bot.limits, debuggable)
    findings.in_python = bool(bot.submission.program.entry)
    for rules in rule_sets:
        section = Section(rules)
        findings.sections.append(section)
        try:
            with closing(_Checker(bot, findings, section)) as checker:
                checker.run(tell)
        except CannotStart as error:
            section.faults.append(FoundFault("start", str(error)))
            break
    if forfeited := [fault.game for fault in findings.faults if fault.game]:
        findings.games_file = recent.keep_games("check.jsonl", forfeited)
    return findings


class _Checker:
    """One set of rules. As in a tournament, each seat has a process of its own."""

    def __init__(self, bot: CheckedBot, findings: Findings, section: Section) -> None:
        self._bot, self._findings, self._section = bot, findings, section
        self._rules = section.rules
        self._running: BotProcess | None = None
        self._losses = 0
        self._spent = 0.0  # seconds of the bot's time

    def run(self, tell: Callable[[str], None]) -> None:
        rules = self._rules
        games: list[list[CheckGame]] = []
        positions = awkward_positions(self._rules, self._process().topics)
        for seat in range(rules.players):
            if self._has_given_up:
                break
            tell(f"{rules}: games from seat {seat}")
            games.append(self._ordinary_games(seat))
            for found in positions:
                if found.seat == seat and not self._has_given_up:
                    tell(f"{rules}: {found.name}")
                    self._section.positions[found.name] = self._passes(found)
            self.close()
        if not self._section.faults:
            tell(f"{rules}: the same games again")
            self._repeat(games[0])
        if not (self._section.faults or self._section.slowed_by):
            tell(f"{rules}: many games at once")
            self._fill_the_process()

    def close(self) -> None:
        if self._running is not None:
            self._running.close()
            self._running = None

    @property
    def _has_given_up(self) -> bool:
        return self._losses >= _MOST_LOSSES

    def _ordinary_games(self, seat: int) -> list[CheckGame]:
        games: list[CheckGame] = []
        began, questions, losses = self._spent, 0, self._losses
        while questions < _QUESTIONS and len(games) < _MOST_GAMES and self._losses == losses:
            if self._spent - began > _SECONDS and sum(game.questions > 0 for game in games) > 1:
                break
            game = CheckGame(self._rules, seat, len(games), pushy)
            stop = self._spent + _SECONDS / 2
            while game.questions < _QUESTIONS / 2 and (self._spent < stop or game.questions < 2):
                if not game.next_question(self._process().topics):
                    break
                self._ask([game])
                if self._blamed(game, "an ordinary game"):
                    break
            self._release(game)
            games.append(game)
            questions += game.questions
        self._section.games += len(games)
        return games

    def _passes(self, found: Found) -> bool:
        game = self._ask_awkward(found, lead_up=False)
        # A bot may count on the calls that come earlier in a game, so it gets a chance with them.
        if game.forfeit and self._running is not None:
            game = self._ask_awkward(found, lead_up=True)
        return not self._blamed(game, found.name)

    def _ask_awkward(self, found: Found, *, lead_up: bool) -> CheckGame:
        game, stop = found.begin(), self._spent + _LEAD_UP
        while game.next_question(EVERY_TOPIC) and game.questions < found.question:
            if lead_up and self._spent < stop and game.topic in self._process().topics:
                self._ask([game], heed=False)
                if game.forfeit:
                    return game
            game.choose_by_style()
        self._ask([game])
        self._release(game)
        return game

    def _repeat(self, first: Sequence[CheckGame]) -> None:
        section = self._section
        alone = [self._play_again([game]) for game in first]
        mixed = self._play_again(first)
        section.repeats_alone = all(alone)
        section.repeats_interleaved = (
            mixed if section.repeats_alone and not section.slowed_by else None
        )

    def _fill_the_process(self) -> None:
        """Begin as many games as a tournament would keep in one process, and leave them open."""
        process, stop = self._process(), self._spent + _SECONDS
        numbers = range(_FIRST_WIDE_DEAL, _FIRST_WIDE_DEAL + MAX_IN_FLIGHT)
        while numbers and self._spent <= stop:
            room = games_in_flight(process.pace) - len(process.open_games)
            if room <= 0:
                return
            batch = numbers[: min(room, process.batch_size)]
            numbers = numbers[len(batch) :]
            if forfeit := next((game.forfeit for game in self._begin(batch) if game.forfeit), None):
                self.close()
                if not any(map(self._fails_alone, batch)):
                    self._section.slowed_by = forfeit.message
                return

    def _fails_alone(self, number: int) -> bool:
        [game] = self._begin([number])
        self._release(game)
        return self._blamed(game, "an ordinary game")

    def _begin(self, numbers: Iterable[int]) -> list[CheckGame]:
        """Ask the first question of each of these games, until one is forfeited."""
        games = [CheckGame(self._rules, 0, number, pushy) for number in numbers]
        unasked = [game for game in games if game.next_question(self._process().topics)]
        while unasked and not any(game.forfeit for game in games):
            del unasked[: self._ask(unasked)]
        return games

    def _play_again(self, first: Sequence[CheckGame]) -> bool:
        """Play seat 0's games side by side, each as far as before. True if no choice differs."""
        again = {CheckGame(self._rules, 0, game.number, pushy): game for game in first}
        queue: deque[CheckGame] = deque()

        def route(game: CheckGame) -> None:
            if len(again) == 1:
                self._blamed(game, "an ordinary game")
            elif game.forfeit:  # it had no fault when it was played alone
                self._section.slowed_by = game.forfeit.message
            goes_on = not game.forfeit and game.questions < again[game].questions
            if goes_on and game.next_question(self._process().topics):
                queue.append(game)
            else:
                self._release(game)

        losses = self._losses
        for game in again:
            route(game)
        while queue and self._losses == losses and not self._has_given_up:
            batch = list(queue)[: self._process().batch_size]
            for _ in range(self._ask(batch)):
                route(queue.popleft())
        return all(game.choices == before.choices for game, before in again.items())

    def _ask(self, games: Sequence[CheckGame], *, heed: bool = True) -> int:
        """One exchange. Returns how many of the first `games` were answered or forfeited."""
        process, settled = self._process(), 0
        try:
            for game, answer in zip(games, process.ask([g.question for g in games]), strict=False):
                self._spent += answer.microseconds / 1e6
                self._section.seconds.append(answer.microseconds / 1e6)
                if heed:
                    game.judge(answer)
                settled += 1
            self._measure(process)
        except Fault as fault:
            self._measure(process)
            self.close()
            if fault.doubtful:  # this command was suspended, so its clock proves nothing
                return self._ask(games, heed=heed)
            self._losses += 1
            games[settled].blame(fault)
            settled += 1
        return settled

    def _blamed(self, game: CheckGame, situation: str) -> bool:
        """Whether the bot has just forfeited `game`. If so, that is written down."""
        if not game.forfeit:
            return False
        bot = self._bot
        record = game.as_record(bot.submission.as_version(), bot.sandbox.name, bot.limits)
        assert record.details is not None
        seat, kind, message = game.forfeit
        log = record.details.logs[seat]
        trace = log.trace if log else ""
        place = game.place or self._place(kind, trace)
        if not trace and kind in ("crash", "memory") and log and log.prints:
            trace = f"Its last output:\n{log.prints[-1].text[-1000:]}"
        for fault in self._section.faults:
            if (fault.kind, fault.place) == (kind, place):
                fault.times += 1
                return True
        call = None if game.topic is GAME_OVER else position_call(game.question.view)
        self._section.faults.append(
            FoundFault(kind, message, place, trace, situation, call, record)
        )
        return True

    def _place(self, kind: str, trace: str) -> str | None:
        """For a fault that came with no place."""
        entry = self._bot.submission.program.entry
        if not entry or kind != "illegal":
            return _script_place(trace, self._bot.folder)
        # No frame is the bot's if it returned a bad move, so the method's first line stands for it.
        lines = (self._bot.folder / entry).read_bytes().splitlines()
        numbers = [n for n, line in enumerate(lines, 1) if _CHOOSE.match(line)]
        return f"{entry}, line {numbers[-1]}" if numbers else entry

    def _release(self, game: CheckGame) -> None:
        if self._running is not None:
            self._running.release(game.handle)

    def _process(self) -> BotProcess:
        if self._running is None:
            submission, folder, sandbox, limits = self._bot
            rules, findings = self._rules, self._findings
            self._running = start_bot(sandbox, submission.program, folder, rules, limits)
            findings.start_time = max(findings.start_time, self._running.start_seconds)
            self._measure(self._running)
        return self._running

    def _measure(self, process: BotProcess) -> None:
        findings = self._findings
        findings.memory = max(findings.memory, process.size.memory)
        findings.resident = max(findings.resident, process.size.resident)


def _script_place(trace: str, folder: Path) -> str | None:
    """The first `file:line` that names one of the bot's files, as most languages write them."""
    for name, line in re.findall(r"([\w.-]{1,100}):(\d{1,7})", trace):
        if os.path.isfile(folder / name):
            return f"{name}, line {line}"
    return None
