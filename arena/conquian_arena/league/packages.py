"""Gives a submission the packages that it requires, as far as the league allows them."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from conquian_arena.errors import Refusal
from conquian_arena.installing import platform
from conquian_arena.intake import Submission, snapshots
from conquian_arena.intake.installed import provided
from conquian_arena.intake.names import some
from conquian_arena.intake.requirements import Line, read_requirements, requirements_file
from conquian_arena.intake.wheels import Installer, Unavailable
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import Packages, Program

_SDK_NEEDS = ("grpcio", "protobuf")  # loaded before the bot is, so it cannot have its own


class Wishes(NamedTuple):
    """A bot's requirements, sorted by what becomes of them."""

    wanted: list[Line]  # to install
    unlisted: list[Line]  # the league allows these only if a wanted one needs them
    provided: list[Line]  # every bot has these
    notes: list[str]


def sort_wishes(lines: list[Line], settings: Settings) -> Wishes:
    wishes = Wishes([], [], [], [])
    for line in lines:
        ours, allowed = provided().get(line.name), settings.allows_package(line.name)
        if ours is None:
            (wishes.wanted if allowed else wishes.unlisted).append(line)
        elif line.requirement.specifier.contains(ours, prereleases=True):
            wishes.provided.append(line)
        elif allowed and line.name not in _SDK_NEEDS:
            wishes.wanted.append(line)
        else:
            wishes.notes.append(f"{line.place}: it gets the arena's own {line.name} {ours}.")
    return wishes


def with_packages(
    new: Submission, folder: Path, settings: Settings, known: Sequence[Program]
) -> Submission:
    """`folder` holds the snapshots, among them those of the `known` programs. Raises Refusal."""
    file = requirements_file(folder / new.program.digest, new.program)
    if file is None:
        return new
    if not settings.packages:
        return replace(new, notes=(*new.notes, *_not_installed(file, settings)))
    wishes = sort_wishes(read_requirements(file), settings)
    # Versions are resolved once, so the same files keep their packages.
    packages = _first_usable([p.packages for p in known if p.digest == new.program.digest], folder)
    if packages is None and wishes.wanted:
        with tempfile.TemporaryDirectory(dir=folder, prefix=snapshots.INCOMING) as work:
            limits = settings.max_package_bytes, settings.install_time
            installer = Installer(Path(work).absolute(), *limits)
            packages = _install(installer, wishes, folder, known)
    elif packages is None:
        _refuse_unlisted(wishes, ())
    notes = [f"Its packages are {some(packages.pins, most=12)}."] if packages else []
    program = replace(new.program, packages=packages)
    return replace(new, program=program, notes=(*new.notes, *wishes.notes, *notes))


def _not_installed(file: Path, settings: Settings) -> list[str]:
    with suppress(Refusal):  # a file that is not used may hold anything
        wishes = sort_wishes(read_requirements(file), settings)
        if not (wishes.unlisted or wishes.notes):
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
    installer: Installer, wishes: Wishes, folder: Path, known: Sequence[Program]
) -> Packages:
    wheels = _download(installer, wishes)
    _refuse_unlisted(wishes, [pin.partition("==")[0] for pin in wheels])
    pins = tuple(sorted(pin for pin in wheels if pin.partition("==")[0] not in _SDK_NEEDS))
    equal = [p.packages for p in known if p.packages and p.packages.pins == pins]
    if same := _first_usable(equal, folder):
        return same
    files = snapshots.files_in(installer.unpack([wheels[pin] for pin in pins]))
    return Packages(snapshots.store(files, folder, "", ()).digest, pins, platform())


def _download(installer: Installer, wishes: Wishes) -> dict[str, Path]:
    sdk = [f"{name}=={provided()[name]}" for name in _SDK_NEEDS]
    pinned = [f"{x.name}{x.requirement.specifier}" for x in (*wishes.unlisted, *wishes.provided)]
    try:
        return installer.download([line.requirement for line in wishes.wanted], sdk + pinned)
    except Unavailable as error:
        together = str(error)
    for line in wishes.wanted:
        try:
            installer.download([line.requirement], sdk)
        except Unavailable as error:
            raise Refusal(
                f"{line.place}: the index has no wheels that meet this, for {platform()} and "
                f"beside the arena's {' and '.join(sdk)}. Source builds are refused, since they "
                f"would run code outside the sandbox. pip says:\n{error}"
            ) from None
    raise Refusal(f"its requirements cannot be met together. Pin fewer. pip says:\n{together}")


def _refuse_unlisted(wishes: Wishes, needed: Sequence[str]) -> None:
    if refused := [line for line in wishes.unlisted if line.name not in needed]:
        others = f" Nor does it allow {some(x.name for x in refused[1:])}." * (len(refused) > 1)
        raise Refusal(
            f"{refused[0].place}: this league does not allow that package.{others} List only what "
            "the bot imports. `packages` in league.toml names those that are allowed."
        )
