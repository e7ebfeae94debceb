"""Gives a submission the packages that it requires, as far as the league allows them."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from conquian_arena.errors import Refusal, for_page
from conquian_arena.installing import platform
from conquian_arena.intake import Submission, snapshots
from conquian_arena.intake.installed import ARENA, needed_anywhere, needs_here, provided
from conquian_arena.intake.names import some
from conquian_arena.intake.requirements import Line, read_requirements, requirements_file
from conquian_arena.intake.wheels import Installer, Unavailable, needs_of
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import Packages, Program

_SDK_NEEDS = ("grpcio", "protobuf")  # the SDK is built on these, so a bot cannot have its own


class InstallPlan(NamedTuple):
    """A bot's requirements, sorted by what becomes of them."""

    wanted: list[Line]  # to install
    unlisted: list[Line]  # the league allows these only if a wanted one needs them
    provided: list[Line]  # every bot has these
    notes: list[str]


def plan_install(lines: list[Line], settings: Settings) -> InstallPlan:
    """Sort a bot's requirements by what the league allows and the arena already has."""
    plan = InstallPlan([], [], [], [])
    for line in lines:
        ours = provided().get(line.name)
        allowed = settings.allows_package(line.name) and line.name not in (ARENA, *_SDK_NEEDS)
        meets = ours is not None and line.requirement.specifier.contains(ours, prereleases=True)
        if allowed and (not meets or line.requirement.extras):
            plan.wanted.append(line)
        elif ours is None:
            plan.unlisted.append(line)
        else:
            if meets:
                plan.provided.append(line)
            else:
                plan.notes.append(f"{line.place}: it gets the arena's own {line.name} {ours}.")
            _plan_extras(line, settings, plan)
    return plan


def _plan_extras(line: Line, settings: Settings, plan: InstallPlan) -> None:
    """Add what the extras of one of the arena's own packages need."""
    for extra in sorted(line.requirement.extras):
        needs = [Line(line.place, need) for need in needs_here(line.name, extra)]
        for need in (need for need in needs if need.name not in provided()):
            if settings.allows_package(need.name):
                plan.wanted.append(need)
            else:
                plan.notes.append(f"{line.place}: this league does not install {need.name}.")


def with_packages(
    new: Submission, folder: Path, settings: Settings, known: Sequence[Program]
) -> Submission:
    """Install what `new` requires. Raises Refusal.

    `folder` holds the snapshots, among them those of the `known` programs.
    """
    file = requirements_file(folder / new.program.digest, new.program)
    if file is None:
        return new
    if not settings.packages:
        return replace(new, notes=(*new.notes, *_not_installed(file, settings)))
    plan = plan_install(read_requirements(file), settings)
    # Versions are resolved once, so the same files keep their packages.
    packages = _first_usable([p.packages for p in known if p.digest == new.program.digest], folder)
    if packages is None and plan.wanted:
        with tempfile.TemporaryDirectory(dir=folder, prefix=snapshots.INCOMING) as work:
            limits = settings.max_package_bytes, settings.install_time
            installer = Installer(Path(work).absolute(), *limits)
            packages = _install(installer, plan, folder, known)
    elif packages is None:
        _refuse_unlisted(plan, {})
    notes = [f"Its packages are {some(packages.pins, most=12)}."] if packages else []
    program = replace(new.program, packages=packages)
    return replace(new, program=program, notes=(*new.notes, *plan.notes, *notes))


def _not_installed(file: Path, settings: Settings) -> list[str]:
    with suppress(Refusal):  # a file that is not used may hold anything
        plan = plan_install(read_requirements(file), settings)
        if not (plan.notes or {line.name for line in plan.unlisted} - _needed({})):
            return []
    return [f"Nothing in {file.name} was installed: only a league that sets `packages` does that."]


def _first_usable(stored: Sequence[Packages | None], folder: Path) -> Packages | None:
    for packages in dict.fromkeys(filter(None, stored)):
        snapshot = Program(packages.digest)
        if packages.platform == platform() and snapshots.is_intact(
            folder / snapshot.digest, snapshot
        ):
            return packages
    return None


def _install(
    installer: Installer, plan: InstallPlan, folder: Path, known: Sequence[Program]
) -> Packages | None:
    wheels = _download(installer, plan)
    _refuse_unlisted(plan, wheels)
    pins = tuple(sorted(pin for pin in wheels if pin.partition("==")[0] not in _SDK_NEEDS))
    if not pins:
        return None
    equal = [p.packages for p in known if p.packages and p.packages.pins == pins]
    if same := _first_usable(equal, folder):
        return same
    files = snapshots.files_in(installer.unpack([wheels[pin] for pin in pins]))
    return Packages(snapshots.store(files, folder, "", ()).digest, pins, platform())


def _download(installer: Installer, plan: InstallPlan) -> dict[str, Path]:
    sdk = [f"{name}=={provided()[name]}" for name in _SDK_NEEDS]
    pinned = [f"{x.name}{x.requirement.specifier}" for x in (*plan.unlisted, *plan.provided)]
    with suppress(Unavailable):
        return installer.download([line.requirement for line in plan.wanted], sdk + pinned)
    available, lacking = [], []
    for line in plan.wanted:
        try:
            installer.download([line.requirement], sdk)
            available.append(line.requirement)
        except Unavailable as error:
            lacking.append((line, error))
    try:
        wheels = installer.download(available, sdk + pinned) if available else {}
    except Unavailable as error:
        raise Refusal(
            f"its requirements cannot be met together. Pin fewer. pip says:\n{error}"
        ) from None
    for line, said in lacking:
        # Such as pywin32, in a freeze from Windows beside the package that needs it there.
        is_for_elsewhere = line.name in _needed(wheels) - _names(wheels) - provided().keys()
        if not is_for_elsewhere:
            raise Refusal(
                f"{line.place}: the index has no wheels that meet this, for {platform()} and "
                f"beside the arena's {' and '.join(sdk)}. Source builds are refused, since they "
                f"would run code outside the sandbox. pip says:\n{said}"
            )
    return wheels


def _names(wheels: dict[str, Path]) -> set[str]:
    return {pin.partition("==")[0] for pin in wheels}


def _needed(wheels: dict[str, Path]) -> set[str]:
    """The packages that come with these wheels or with the arena, on this system or another."""
    return _names(wheels) | needed_anywhere(n for w in wheels.values() for n in needs_of(w))


def _refuse_unlisted(plan: InstallPlan, wheels: dict[str, Path]) -> None:
    needed = _needed(wheels)
    if refused := [line for line in plan.unlisted if line.name not in needed]:
        others = f" Nor does it allow {some(x.name for x in refused[1:])}." if refused[1:] else ""
        where = for_page('"How to enter"', otherwise="`packages` in league.toml")
        raise Refusal(
            f"{refused[0].place}: this league does not allow that package.{others} List only what "
            f"the bot imports. {where} names those that are allowed."
        )
