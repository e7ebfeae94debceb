"""Imports a bot's entry file under the name that its author's own scripts would give it.

Nothing records how the author ran it: as a script, with `python -m`, or from an installed
project. So each folder that could have been on their `sys.path` is on ours, and a file that is
reached under several names is one module. Two copies of a class would not compare equal.
"""

import os
import re
import sys
from collections.abc import Iterator
from importlib import import_module, machinery
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from types import ModuleType
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from _typeshed.importlib import PathEntryFinderProtocol

# The entry's folder as a package, for an entry that can have no name of its own. Stored bots hold
# pickles that name it.
_ENTRY_FOLDER = "submitted"
# An outer folder as a package, where intake dropped its name or Python has a module of that name.
_OUTER_FOLDER = "submitted_project"

_RELATIVE_IMPORT = re.compile(r"^[ \t]*from[ \t]*(\.+)", re.M)


def import_entry(entry: str, root: str) -> ModuleType:
    """Run the file `entry`, which lies in the bot's folder `root`, an absolute path."""
    path = os.path.normpath(os.path.join(root, entry))
    folders = [os.path.dirname(path)]  # from the entry's own up to `root`
    while len(folders[-1]) > len(root):
        folders.append(os.path.dirname(folders[-1]))
    source = _text(path)

    imported = [folder for folder in folders[:-1] if _imports_folder(source, path, folder)]
    search = [*map(os.path.dirname, imported), folders[0], root, *folders[1:]]
    search = [*dict.fromkeys(filter(os.path.isdir, [*search, os.path.join(root, "src")]))]
    _extend_path(search, root)
    _load_stored_helpers(search, root)
    _mount(_ENTRY_FOLDER, folders[0])
    _stand_in_for_main(path)

    depth = _package_depth(source, folders, imported)
    if not depth:
        return _run(path, "" if _is_free(_stem(path), path) else _ENTRY_FOLDER)
    try:
        package = _import_package(folders[:depth], root)
    except (Exception, SystemExit) as package_error:
        # A script plays without running the `__init__.py` beside it, which may be broken.
        _mount(_ENTRY_FOLDER, folders[0])
        try:
            return _run(path, _ENTRY_FOLDER)
        except ImportError:
            raise package_error from package_error.__cause__
    return _run(path, package)


def _text(path: str) -> str:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read()


def _sources(root: str) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        # `conquian debug` runs a bot in its author's folder, which may hold an environment.
        folders[:] = [] if "pyvenv.cfg" in files else [f for f in folders if f.isidentifier()]
        yield from (os.path.join(folder, file) for file in files if file.endswith(".py"))


def _imports_folder(source: str, path: str, folder: str) -> bool:
    """Whether the entry imports through the name of `folder`, which holds it."""
    name = os.path.basename(folder)
    namesake = os.path.join(os.path.dirname(path), f"{name}.py")
    ending = r"\." if namesake != path and os.path.isfile(namesake) else r"\b"
    return bool(re.search(rf"^[ \t]*(from|import)[ \t]+{re.escape(name)}{ending}", source, re.M))


def _package_depth(source: str, folders: list[str], imported: list[str]) -> int:
    """How many of `folders` are packages around the entry."""
    depths = [len(dots) for dots in _RELATIVE_IMPORT.findall(source)]
    depths.append(1 if "__package__" in source else 0)
    if len(folders) > 1:
        for depth, folder in enumerate(folders, 1):
            if folder in imported or os.path.isfile(os.path.join(folder, "__init__.py")):
                depths.append(depth)
    if 0 < max(depths) < len(folders):  # a helper's relative import may climb higher
        for file in _sources(folders[-1]):
            for dots in _RELATIVE_IMPORT.findall(_text(file)):
                top = os.path.normpath(os.path.join(file, *[os.pardir] * len(dots)))
                if top in folders and len(dots) > 1:
                    depths.append(folders.index(top) + 1)
    return max(depths)


def _import_package(folders: list[str], root: str) -> str:
    """Import the packages that are `folders`, and return the name of the first, the innermost."""
    *inner, outermost = folders
    top = os.path.basename(outermost)
    if outermost == root or not _is_free(top, outermost):
        top = _OUTER_FOLDER if inner else _ENTRY_FOLDER
        package = _mount(top, outermost)
        if os.path.isfile(init := os.path.join(outermost, "__init__.py")):
            package.__file__ = init
            _OnceLoader(top, init).exec_module(package)
    name = ".".join([top, *map(os.path.basename, reversed(inner))])
    import_module(name)
    return name


def _is_free(name: str, path: str) -> bool:
    """Whether `import name` would give the file or folder at `path`."""
    if "." in name or name in sys.modules or (spec := find_spec(name)) is None:
        return False
    return path in (spec.origin, *(spec.submodule_search_locations or ()))


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _run(path: str, package: str) -> ModuleType:
    stem = _stem(path).replace(".", "_")
    name = f"{package}.{stem}" if package else stem
    if module := _OnceLoader.loaded(path):  # an `__init__.py` has imported it
        return module
    loader = _OnceLoader(name, path)
    spec = spec_from_file_location(name, path, loader=loader, submodule_search_locations=None)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    loader.exec_module(module)
    if package:
        setattr(sys.modules[package], stem, module)
    return module


def _mount(name: str, folder: str) -> ModuleType:
    """Make `folder` the package `name`, without running its `__init__.py`."""
    loader = _OnceLoader(name, os.path.join(folder, "__init__.py"))
    spec = machinery.ModuleSpec(name, loader)
    spec.submodule_search_locations = [folder]
    package = sys.modules[name] = module_from_spec(spec)
    return package


def _extend_path(folders: list[str], root: str) -> None:
    find_in = machinery.FileFinder.path_hook(
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (_OnceLoader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )

    def own_finder(folder: str) -> "PathEntryFinderProtocol":
        if not os.path.join(os.path.abspath(folder), "").startswith(os.path.join(root, "")):
            raise ImportError("not one of the bot's folders")  # Python then tries its own hooks
        return find_in(folder)

    sys.path_hooks.insert(0, own_finder)
    sys.path_importer_cache.clear()
    # The bot's folders go after the standard library, and before the installed packages.
    installed = [i for i, part in enumerate(sys.path) if part.endswith("-packages")]
    place = installed[0] if installed else len(sys.path)
    sys.path[place:place] = folders


def _load_stored_helpers(folders: list[str], root: str) -> None:
    """Put a helper in the place of Python's module of its name, if the bot needs what only it has.

    Intake refuses such a helper, but leagues hold bots from before it did, which must still play.
    """
    for folder in folders:
        names = {child.removesuffix(".py") for child in os.listdir(folder)}
        for name in sorted(names & sys.stdlib_module_names):
            spec = machinery.PathFinder.find_spec(name, [folder])
            if spec and spec.origin and spec.loader and _needs_own(name, spec.origin, root):
                for loaded in [each for each in sys.modules if each.startswith(f"{name}.")]:
                    del sys.modules[loaded]
                module = sys.modules[name] = module_from_spec(spec)
                spec.loader.exec_module(module)


def _needs_own(name: str, file: str, root: str) -> bool:
    """Whether the bot takes a name from the module `name` that `file` has and Python's lacks."""
    code = "\n".join(_text(path) for path in _sources(root) if path != file)
    used = set()
    for alias in re.findall(rf"^[ \t]*import (?:.*, *)?{name}\b(?: as (\w+))?", code, re.M):
        used.update(re.findall(rf"(?<![\w.]){alias or name}\.(\w+)", code))
    used.update(re.findall(rf"\bfrom {name}\.(\w+)", code))
    for listed in re.findall(rf"\bfrom {name} import (\([^)]*|.*)", code):
        used.update(re.findall(r"\w+", code if listed.startswith("*") else listed))
    own = set(re.findall(r"^(?:def |class )?(\w+) *[(:=]", _text(file), re.M))
    if _stem(file) == "__init__":
        own.update(map(_stem, os.listdir(os.path.dirname(file))), re.findall(r"\w+", _text(file)))
    return any(not hasattr(import_module(name), each) for each in used & own)


def _stand_in_for_main(path: str) -> None:
    """Give `__main__` the entry's names, since a pickle made by running that file refers to it.

    The entry is not itself run as `__main__`, which would start its training or its own games.
    """

    def entry_attribute(name: str) -> object:
        module = _OnceLoader.loaded(path)
        if name.startswith("__") or not hasattr(module, name):
            raise AttributeError(f"module '__main__' has no attribute {name!r}")
        return getattr(module, name)

    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__file__=path, __getattr__=entry_attribute)
    sys.argv = [path]


class _OnceLoader(machinery.SourceFileLoader):
    """Runs a file once. Importing it under another name gives the same module."""

    _names: ClassVar[dict[str, str]] = {}  # by file, the name under which it ran

    @classmethod
    def loaded(cls, path: str) -> ModuleType | None:
        return sys.modules.get(cls._names.get(os.path.abspath(path), ""))

    def exec_module(self, module: ModuleType) -> None:
        first = self.loaded(self.path)
        if first and first is not module and sys.modules.get(self.name) is module:
            sys.modules[self.name] = first  # an import returns what it finds here
            return
        path = os.path.abspath(self.path)
        if first is None:
            self._names[path] = self.name
        try:
            super().exec_module(module)
        except BaseException:
            if first is None:
                del self._names[path]
            raise
