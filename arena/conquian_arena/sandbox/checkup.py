"""What this machine enforces, for `conquian doctor`."""

from dataclasses import dataclass, field

from conquian_arena.errors import ArenaError
from conquian_arena.records.bots import Program
from conquian_arena.sandbox.base import GET_LINUX
from conquian_arena.sandbox.choice import (
    BACK_ENDS,
    REMEDIES,
    system_has_sandbox,
    tested_back_end,
)
from conquian_arena.sandbox.guards import Attempts, try_guards
from conquian_arena.sandbox.readable_paths import ReadablePaths, find_readable_paths
from conquian_arena.sandbox.uncontained import Uncontained

GUARDS = {
    "league": "read the league or another bot",
    "files": "read your files",
    "runner": "read the runner's environment or memory",
    "network": "reach the network or loopback",
    "sockets": "reach other Unix sockets",
    "processes": "start processes",
    "signals": "signal or trace another process",
    "priority": "change priorities or others' limits",
    "writing": "write to the host",
    "notes": "pass notes by locks or shared memory",
    "memory": "exceed its memory",
    "scratch": "overfill its scratch folder",
    "rival_scratch": "see another's scratch folder",
    "pause": "think off its turn",
    "outliving": "outlive the runner",
}


@dataclass(frozen=True)
class BackEndStatus:
    """Whether one back end works on this machine, and which guards it enforces."""

    name: str
    available: bool = False
    commands: bool = False  # whether it also contains bots in other languages
    # "enforced", "open", or "untested" where the act fails here even with no sandbox
    guards: dict[str, str] = field(default_factory=dict)
    problems: tuple[str, ...] = ()
    remedy: str | None = None

    @property
    def sound(self) -> bool:
        return self.available and not self.problems


def check_up() -> list[BackEndStatus]:
    """The status of each back end, in the order that `auto` tries them."""
    if not system_has_sandbox():
        return [BackEndStatus(n, problems=("it needs Linux",), remedy=GET_LINUX) for n in BACK_ENDS]
    paths = find_readable_paths()
    return [_examine(name, paths) for name in BACK_ENDS]


def _examine(name: str, paths: ReadablePaths) -> BackEndStatus:
    try:
        sandbox = tested_back_end(name, paths)
    except OSError as error:
        return BackEndStatus(name, problems=(str(error),), remedy=REMEDIES[name])
    commands = True
    try:
        sandbox.admit(Program("", command=("python3",)))
    except ArenaError:
        commands = False
    kinds = (False, True) if commands else (False,)
    try:
        control = try_guards(Uncontained("none", paths))
        trials = [try_guards(sandbox, command=command) for command in kinds]
    except OSError as error:
        return BackEndStatus(name, True, problems=(f"its guards could not be tried: {error}",))
    return BackEndStatus(name, True, commands, *_judge(trials, control))


def _judge(trials: list[Attempts], control: Attempts) -> tuple[dict[str, str], tuple[str, ...]]:
    problems = [
        f"a bot cannot {way} ({error})"
        for trial in trials
        for way, error in trial["play"].items()
        if error
    ]
    verdicts = {}
    for guard, act in GUARDS.items():
        worked = sorted({way for t in trials for way, error in t[guard].items() if error is None})
        if worked:
            problems.append(f"a bot can {act} ({', '.join(worked)})")
        possible = None in control[guard].values()
        verdicts[guard] = "open" if worked else "enforced" if possible else "untested"
    return verdicts, tuple(dict.fromkeys(problems))
