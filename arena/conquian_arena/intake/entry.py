"""Which Python file is the bot. If several are equally likely, the user must choose."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from importlib.machinery import FrozenImporter
from itertools import product

from conquian_arena.errors import Refusal, argument, did_you_mean, for_caller, for_page, quoted
from conquian_arena.intake.builtin import example_paths
from conquian_arena.intake.names import USUAL_STEMS, some
from conquian_arena.intake.sources import Source, parse

Sources = dict[str, Source]

_TEST_OR_EXAMPLE = re.compile(
    r"(.*/)?((tests?|examples?|example_bots|conquian_bots|old|backups?|build)/.*"
    r"|(tests?|conftest|test_[^/]*|[^/]*_tests?)\.py)",
    re.I,
)


def find_entry(sources: Sources, notes: list[str]) -> str:
    """The entry file among `sources`, which is not empty."""
    bots = _bot_classes(sources)
    own = _prefer(list(sources), lambda path: not _is_example(sources[path]))
    own = _prefer(own, lambda path: not is_test_or_example(path))
    left = [path for path in own if path in bots]
    if not left:
        left = _without_class(own, sources, list(bots))
    left = _prefer(left, lambda path: _is_usual(path, left, sources))
    if len(left) > 1:
        bases = {
            (base, path)
            for path in left
            for names in sources[path].classes.values()
            for base in names
        }
        used = {base for base, path in bases if base not in sources[path].classes}
        left = _prefer(left, lambda path: not bots.get(path, {""}) <= used)
    left = _prefer(left, lambda path: not _named_as_example(sources[path]))
    if len(left) > 1:
        raise SeveralBots(left)
    if others := bots.keys() - set(left):
        notes.append(f"Took {left[0]} as the bot, not {some(others)}. To change that, {_name_it()}")
    return left[0]


def is_test_or_example(path: str) -> bool:
    return bool(_TEST_OR_EXAMPLE.fullmatch(path))


def bot_files(sources: Sources) -> list[str]:
    """The files that seem to define a bot."""
    return list(_bot_classes(sources))


def has_own_bot(sources: Sources) -> bool:
    """Whether any file defines a bot, other than a test or a copy of an example."""
    return any(not (is_test_or_example(p) or _is_example(sources[p])) for p in bot_files(sources))


def named_entry(wanted: str, sources: Sources) -> str:
    """The file that `wanted` means, with or without the folders that wrap it."""
    name = posixpath.normpath(wanted.replace("\\", "/"))
    name = name if name.lower().endswith(".py") else f"{name}.py"
    if name in sources:
        return name
    whole = f"/{name}".casefold()
    longer = [path for path in sources if whole.endswith(f"/{path}".casefold())]
    if longer and ".." not in name.split("/"):
        return max(longer, key=len)
    found = [path for path in sources if f"/{path}".casefold().endswith(whole)]
    if len(found) > 1:
        raise SeveralBots(found)
    if not found:
        hint = did_you_mean(name[:200], sources) or f" Its Python files are {some(sources)}."
        raise Refusal(f"the entry file {wanted[:200]} is not in it.{hint}")
    return found[0]


def needed_files(entry: str, sources: Sources) -> list[str]:
    """`entry`, and the files that are imported as it loads."""
    return _reached(entry, sources, lambda source: source.needs)


def _reached(entry: str, sources: Sources, imports: Callable[[Source], set[str]]) -> list[str]:
    reached = [entry]
    for path in reached:
        for name in sorted(imports(sources[path])):
            reached += [p for p in _modules(name, path, entry) if p in sources and p not in reached]
    return reached


def check_entry(entry: str, sources: Sources, notes: list[str]) -> None:
    """Refuse a syntax error in what `entry` imports as it loads, or a helper with a taken name."""
    for path in needed_files(entry, sources):
        if problem := sources[path].syntax_error:
            raise Refusal(problem)
    if broken := [path for path, source in sources.items() if source.syntax_error]:
        notes.append(f"Python cannot read {some(broken)}. The bot fails if it imports that.")
    _check_module_names(entry, sources)


def _check_module_names(entry: str, sources: Sources) -> None:
    """Refuse a helper that the bot imports by the name of one of Python's modules.

    At home it comes before Python's. In the arena it cannot, since the SDK uses those too.
    """
    folder = posixpath.dirname(entry)
    is_relative = any(name.startswith(".") for name in sources[entry].imports)
    in_package = is_relative or f"{folder}/__init__.py" in sources  # so its folder is not searched
    folders = {"", "src"} if folder else set()
    if not in_package:
        folders.add(folder)
    used = _reached(entry, sources, lambda source: source.imports)
    imported = {name.partition(".")[0] for path in used for name in sources[path].imports}
    for name in sorted(filter(can_be_hidden, imported)):
        for start, file in product(sorted(folders), (f"{name}.py", f"{name}/__init__.py")):
            path = posixpath.join(start, file)
            if path in sources and path != entry and not _is_example(sources[path]):
                raise Refusal(
                    f"{path} has the name of Python's own module {name}, which is what "
                    f"`import {name}` gives in the arena. Rename it, and the imports that mean it."
                )


def can_be_hidden(name: str) -> bool:
    """Whether it is one of Python's modules, and a script's neighbour would come before it."""
    is_built_in = name in sys.builtin_module_names or FrozenImporter.find_spec(name)
    return name in sys.stdlib_module_names and not is_built_in


def _modules(name: str, importer: str, entry: str) -> list[str]:
    """The paths at which an import of `name` may find a file."""
    parts = name.lstrip(".").split(".")
    if level := len(name) - len(name.lstrip(".")):
        roots = ["/".join(importer.split("/")[:-level])]
    else:
        roots = [] if parts[0] in sys.stdlib_module_names else [posixpath.dirname(entry), ""]
    return [
        posixpath.join(root, *parts[:length]) + ending
        for root in roots
        for length in range(1, min(len(parts), 10) + 1)
        for ending in (".py", "/__init__.py")
    ]


def _prefer(paths: list[str], wanted: Callable[[str], bool]) -> list[str]:
    """The wanted paths, or all of them if none is wanted."""
    return paths if len(paths) == 1 else [path for path in paths if wanted(path)] or paths


def _bot_classes(sources: Sources) -> dict[str, set[str]]:
    """By file, the classes that seem to descend from Bot. Only their names are compared."""
    children = defaultdict(list)
    for path, source in sources.items():
        for name, bases in source.classes.items():
            for base in bases:
                children[base].append((path, name))
    bots = defaultdict(set)
    names = ["Bot"]
    for base in names:
        for path, name in children.pop(base, ()):
            bots[path].add(name)
            names.append(name)
    return dict(bots)


def _without_class(own: list[str], sources: Sources, other_bots: list[str]) -> list[str]:
    """The likely entry when none of the author's own files has a class that looks like a bot.

    `other_bots` are tests or examples, which must never be taken for the author's bot.
    """
    usual = [path for path in own if _stem(path) in USUAL_STEMS]
    broken = [path for path in own if sources[path].syntax_error]
    if likely := broken[:1] or usual or (own if len(own) == 1 else []):
        return likely
    if other_bots:
        raise Refusal(
            f"the only bots in it look like tests or examples: {some(other_bots)}. "
            f"If one of them is the bot, {_name_it()}"
        )
    raise Refusal(
        f"none of its Python files ({some(sources)}) defines a subclass of conquian.Bot. "
        f"Write one, as in `class MyBot(Bot):`, or {_name_it()}"
    )


def _is_usual(path: str, rivals: list[str], sources: Sources) -> bool:
    """Whether `path` is a bot.py or main.py, with all its rivals in or below its folder."""
    folder = path[: path.rfind("/") + 1]
    if _stem(path) not in USUAL_STEMS or not all(rival.startswith(folder) for rival in rivals):
        return False
    # A main.py that imports another bot may be only a script that plays against it.
    imported = {file for name in sources[path].imports for file in _modules(name, path, path)}
    return _stem(path) == "bot" or imported.isdisjoint(rivals)


def _stem(path: str) -> str:
    return posixpath.basename(path).removesuffix(".py").casefold()


@cache
def _examples() -> list[Source]:
    return [
        parse(f"{name}.py", (path / "bot.py" if path.is_dir() else path).read_bytes())
        for name, path in example_paths().items()
    ]


def _is_example(source: Source) -> bool:
    """Whether this is a copy of an example. One that is named bot.py was handed in on purpose."""
    same = source.code is not None and any(source.code == e.code for e in _examples())
    return same and posixpath.basename(source.path) != "bot.py"


def _named_as_example(source: Source) -> bool:
    """Whether it has an example's file name and class name, as an edited copy would."""
    return any(
        _stem(source.path) == _stem(example.path) and source.classes.keys() & example.classes.keys()
        for example in _examples()
    )


class SeveralBots(Refusal):
    def __init__(self, paths: list[str]) -> None:
        super().__init__(paths)
        self.paths = paths
        first = min(paths)
        option = for_caller(
            command=f"submit --entry {quoted(first)}", python=f"`submit(entry={first!r})`"
        )
        self._advice = for_page(
            f"Send only one, or write {first} under Options on your page.",
            otherwise=f'Choose one with {option}, or with entry = "{first}" in a bot.toml. '
            "If they are separate entries, use `conquian collect`, or submit FOLDER/*.",
        )

    def __str__(self) -> str:
        return f"several files could be the bot: {some(self.paths)}. {self._advice}"


def _name_it() -> str:
    # bot.toml is named first, because only some commands have --entry.
    option = for_page("under Options on your page", otherwise=f"with {argument('entry')}")
    return f"name its file as `entry` in a bot.toml, or {option}."
