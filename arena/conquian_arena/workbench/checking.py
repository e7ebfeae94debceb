"""Puts one bot through its paces in the sandbox."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from conquian import Rules
from conquian.engine.game import GAME_OVER
from conquian.wire import REPLY_AFTER
from conquian_arena.hosting.process import BotProcess
from conquian_arena.hosting.sandbox import Sandbox
from conquian_arena.hosting.start_errors import own_place
from conquian_arena.league import recent
from conquian_arena.league.intake import Submission
from conquian_arena.records.bots import Entrant, Limits
from conquian_arena.records.export import export_line
from conquian_arena.records.games import Game
from conquian_arena.records.work import Block, Conduct
from conquian_arena.referee.faults import CannotStart, Fault
from conquian_arena.workbench.awkward import EVERY_TOPIC, Found, awkward_positions
from conquian_arena.workbench.check_findings import Findings, Flaw, Section
from conquian_arena.workbench.sparring import Bout, pushy
from conquian_arena.workbench.transcribe import position_call

# Ordinary games stop at either allowance, for each seat. One game may use half of it, so that
# even a slow bot has two to interleave.
_QUESTIONS = 100
_SECONDS = 1.5
_MOST_GAMES = 60
_LEAD_UP = 5.0  # seconds of a bot's time for the moves before an awkward position
_MOST_LOSSES = 2  # of a process, under one set of rules; each costs a move time and a new start
_MISCALLED = re.compile(r"TypeError: \w+\.(choose|round_over|game_over|__init__)\(\) ")


class Candidate(NamedTuple):
    submission: Submission
    folder: Path  # its snapshot
    sandbox: Sandbox
    limits: Limits


def check(bot: Candidate, rule_sets: Iterable[Rules], tell: Callable[[str], None]) -> Findings:
    """`tell` hears what is being tried."""
    bot.sandbox.admit(bot.submission.program)
    findings = Findings(bot.submission.name, bot.sandbox.name, bot.limits)
    for rules in rule_sets:
        section = Section(rules)
        findings.sections.append(section)
        try:
            with closing(_Examiner(bot, findings, section)) as examiner:
                examiner.examine(tell)
        except CannotStart as error:
            section.flaws.append(Flaw("start", str(error)))
            break
    return findings


def keep(games: Sequence[Game]) -> Path | None:
    """Save the games of a check's faults in place of the last check's, if there is a cache."""
    path = recent.runs_folder().parent / "check.jsonl"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(export_line(game) + "\n" for game in games), encoding="utf-8")
    except OSError:
        return None
    return path


class _Examiner:
    """One set of rules. As in a tournament, each seat has a process of its own."""

    def __init__(self, bot: Candidate, findings: Findings, section: Section) -> None:
        self._bot, self._findings, self._section = bot, findings, section
        rules, submission = section.rules, bot.submission
        seats = (Entrant(0, submission.name, 1, submission.program),) * rules.players
        self._block = Block("", 0, 0, rules, bot.limits, seats, (Conduct(),) * len(seats), ())
        self._running: BotProcess | None = None
        self._losses = 0
        self._spent = 0.0  # seconds of the bot's time

    def examine(self, tell: Callable[[str], None]) -> None:
        rules = self._block.rules
        games: list[list[Bout]] = []
        positions = awkward_positions(self._block, self._process().topics)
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
        if not self._section.flaws:
            tell(f"{rules}: the same games again")
            self._repeat(games[0])

    def close(self) -> None:
        if self._running is not None:
            self._running.close()
            self._running = None

    @property
    def _has_given_up(self) -> bool:
        return self._losses >= _MOST_LOSSES

    def _ordinary_games(self, seat: int) -> list[Bout]:
        bouts: list[Bout] = []
        began, questions, losses = self._spent, 0, self._losses
        while questions < _QUESTIONS and len(bouts) < _MOST_GAMES and self._losses == losses:
            if self._spent - began > _SECONDS and sum(bout.questions > 0 for bout in bouts) > 1:
                break
            bout = Bout(self._block, seat, len(bouts), pushy)
            stop = self._spent + _SECONDS / 2
            while bout.questions < _QUESTIONS / 2 and (self._spent < stop or bout.questions < 2):
                if not bout.next_question(self._process().topics):
                    break
                self._ask([bout])
                if self._blamed(bout, "an ordinary game"):
                    break
            self._release(bout)
            bouts.append(bout)
            questions += bout.questions
        self._section.games += len(bouts)
        return bouts

    def _passes(self, found: Found) -> bool:
        bout = self._ask_awkward(found, lead_up=False)
        # A bot may count on the calls that come earlier in a game, so it gets a chance with them.
        if bout.forfeited and self._running is not None:
            bout = self._ask_awkward(found, lead_up=True)
        return not self._blamed(bout, found.name)

    def _ask_awkward(self, found: Found, *, lead_up: bool) -> Bout:
        bout, stop = found.begin(), self._spent + _LEAD_UP
        while bout.next_question(EVERY_TOPIC) and bout.questions < found.question:
            if lead_up and self._spent < stop and bout.topic in self._process().topics:
                self._ask([bout], heed=False)
                if bout.forfeited:
                    return bout
            bout.stand_in()
        self._ask([bout])
        self._release(bout)
        return bout

    def _repeat(self, first: Sequence[Bout]) -> None:
        section = self._section
        alone = [self._play_again([bout], "an ordinary game") for bout in first]
        mixed = self._play_again(first, "interleaved games")
        section.repeats_alone = all(alone)
        section.repeats_interleaved = mixed if section.repeats_alone else None

    def _play_again(self, first: Sequence[Bout], situation: str) -> bool:
        """Play seat 0's games side by side, each as far as before. True if no choice differs."""
        again = {Bout(self._block, 0, bout.deal, pushy): bout for bout in first}
        queue: deque[Bout] = deque()

        def route(bout: Bout) -> None:
            goes_on = not self._blamed(bout, situation) and bout.questions < again[bout].questions
            if goes_on and bout.next_question(self._process().topics):
                queue.append(bout)
            else:
                self._release(bout)

        losses = self._losses
        for bout in again:
            route(bout)
        while queue and self._losses == losses and not self._has_given_up:
            pace = self._process().pace
            batch = list(queue)[: 1 + int(REPLY_AFTER / pace) if pace else 1]
            for _ in range(self._ask(batch)):
                route(queue.popleft())
        return all(bout.choices == before.choices for bout, before in again.items())

    def _ask(self, bouts: Sequence[Bout], *, heed: bool = True) -> int:
        """One exchange. Returns how many of the first `bouts` were answered or forfeited."""
        process, settled = self._process(), 0
        try:
            reply = process.ask([b.handle for b in bouts], [b.question() for b in bouts])
            self._measure(process)
            self._spent += sum(reply.microseconds) / 1e6
            if reply.output:
                bouts[0].log(reply.output)
            for bout, answer, spent in zip(bouts, reply.answers, reply.microseconds, strict=False):
                self._section.seconds.append(spent / 1e6)
                if heed:
                    bout.hear(answer, spent)
                settled += 1
        except Fault as fault:
            self._measure(process)
            self.close()
            if fault.doubtful:  # this command was suspended, so its clock proves nothing
                return self._ask(bouts, heed=heed)
            self._losses += 1
            if fault.output:
                bouts[settled].log(fault.output)
            bouts[settled].forfeit(fault.kind, fault.message, fault.trace)
            settled += 1
        return settled

    def _blamed(self, bout: Bout, situation: str) -> bool:
        """Whether the bot has just forfeited `bout`. If so, that is written down."""
        if not bout.forfeited:
            return False
        game = bout.as_game(self._bot.sandbox.name)
        assert game.forfeit is not None and game.details is not None
        seat, kind, message = game.forfeit
        log = game.details.logs[seat]
        trace = log.trace if log else ""
        place = self._place(kind, trace)
        if not trace and kind in ("crash", "memory") and log and log.prints:
            trace = f"Its last output:\n{log.prints[-1].text[-1000:]}"
        for flaw in self._section.flaws:
            if (flaw.kind, flaw.place) == (kind, place):
                flaw.times += 1
                return True
        call = None if bout.topic is GAME_OVER else position_call(bout.view)
        self._section.flaws.append(Flaw(kind, message, place, trace, situation, call, game))
        return True

    def _place(self, kind: str, trace: str) -> str | None:
        entry = self._bot.submission.program.entry
        # No frame is the bot's if it returned a bad move, or if a method's parameters are wrong.
        # The method's first line stands for those.
        miscalled = _MISCALLED.match(trace)
        if not entry or not (kind == "illegal" or miscalled):
            return own_place(trace) or _script_place(trace, self._bot.folder)
        heading = re.compile(rf"\s+def {miscalled[1] if miscalled else 'choose'}\b".encode())
        lines = (self._bot.folder / entry).read_bytes().splitlines()
        numbers = [n for n, line in enumerate(lines, 1) if heading.match(line)]
        return f"{entry}, line {numbers[-1]}" if numbers else entry

    def _release(self, bout: Bout) -> None:
        if self._running is not None:
            self._running.release(bout.handle)

    def _process(self) -> BotProcess:
        if self._running is None:
            submission, folder, sandbox, limits = self._bot
            rules, findings = self._block.rules, self._findings
            self._running = BotProcess(sandbox, submission.program, folder, rules, limits)
            findings.start_time = max(findings.start_time, self._running.start_up.seconds)
            self._measure(self._running)
        return self._running

    def _measure(self, process: BotProcess) -> None:
        findings = self._findings
        findings.address_space = max(findings.address_space, process.size.address_space)
        findings.resident = max(findings.resident, process.size.resident)


def _script_place(trace: str, folder: Path) -> str | None:
    """The first `file:line` that names one of the bot's files, as most languages write them."""
    for name, line in re.findall(r"([\w.-]{1,100}):(\d{1,7})", trace):
        if os.path.isfile(folder / name):
            return f"{name}, line {line}"
    return None
