"""Notices that what was submitted as one bot is the work of a whole class."""

from conquian_arena.errors import Refusal, for_page
from conquian_arena.intake.contents import MANIFEST, Files, within
from conquian_arena.intake.course_sites import is_named_by_a_site, site_of
from conquian_arena.intake.entry import bot_files, is_test_or_example
from conquian_arena.intake.layout import is_document
from conquian_arena.intake.names import PACKED, some
from conquian_arena.intake.sources import Source

_DEEPEST = 4  # wrapping folders
_LEAST_FOLDERS = 3  # one bot may well have its base class, or a sparring partner, in a second


def refuse_a_download(files: Files) -> None:
    """Refuse files that a course site has named. A bot may name its own data as it likes."""
    for _ in range(_DEEPEST):
        names = {path.partition("/")[0] for path in files}
        own = (name for name in names if not is_named_by_a_site(name))
        if any(name.lower().endswith((".py", ".ipynb", MANIFEST)) for name in own):
            return
        if site := site_of(names, least=2):
            raise _whole_class(f"a class's download from {site.capitalize()}")
        if len(folders := names - files.keys()) != 1:
            return
        files = within(files, folders.pop())


def refuse_a_folder_each(files: Files, sources: dict[str, Source]) -> None:
    """Refuse a submission of nothing but folders, each with a bot that needs no other."""
    tops = {path.partition("/")[0] for path in files if not is_document(path)}
    packed = [path for path in files if path.lower().endswith((*PACKED, ".ipynb", MANIFEST))]
    found = [path for path in (*bot_files(sources), *packed) if not is_test_or_example(path)]
    with_bots = {path.partition("/")[0] for path in found}
    imported = {name.partition(".")[0] for source in sources.values() for name in source.imports}
    has_own_code = any("/" not in path for path in sources)
    if len(with_bots - imported) >= max(_LEAST_FOLDERS, len(tops) / 2) and not (
        has_own_code or tops & imported
    ):
        raise _whole_class(f"the work of several entrants ({some(with_bots, 3)})")


def _whole_class(what: str) -> Refusal:
    advice = for_page("Send only your own.", otherwise="Take it in with `conquian collect`.")
    return Refusal(f"it is {what}, not one bot. {advice}")
