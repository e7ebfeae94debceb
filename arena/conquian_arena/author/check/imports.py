"""Which of a bot's imports a league would lack, though this machine may have them."""

import sys
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from conquian_arena.installing import package_of
from conquian_arena.intake.entry import needed_files
from conquian_arena.intake.installed import BOT_LIBRARIES, with_dependencies
from conquian_arena.intake.requirements import read_requirements, requirements_file
from conquian_arena.intake.snapshots import files_in
from conquian_arena.intake.sources import read_sources
from conquian_arena.league.packages import plan_install
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import Program


def lacking_imports(folder: Path, program: Program, settings: Settings) -> list[str]:
    """`folder` is the bot's snapshot. Raises Refusal if its requirements would be refused."""
    if not program.entry:
        return []
    sources = read_sources(files_in(folder))
    own = {part.removesuffix(".py") for name in sources for part in name.split("/")}
    imports = [
        name for file in needed_files(program.entry, sources) for name in sources[file].imports
    ]
    foreign = {name.partition(".")[0] for name in imports} - own - sys.stdlib_module_names
    foreign -= {"", "conquian", "conquian_bots"}
    file = requirements_file(folder, program) if settings.packages else None
    wishes = plan_install(read_requirements(file) if file else [], settings)
    if not foreign:
        return []  # listing this machine's packages is slow
    wanted = [*BOT_LIBRARIES, *(line.name for line in (*wishes.wanted, *wishes.provided))]
    there = {*wanted, *with_dependencies(wanted)}
    packages = metadata.packages_distributions()
    return [
        module
        for module in sorted(foreign)
        if there.isdisjoint(map(canonicalize_name, packages.get(module, [package_of(module)])))
    ]
