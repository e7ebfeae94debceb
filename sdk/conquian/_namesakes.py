"""Lets a bot import its own `statistics.py` or `code/`, though Python has a module of that name.

Python would always take the bot's. But many submissions hold a `random.py` that is a copy of the
example, and mean Python's. So the bot's module is taken only if the bot uses a name that it alone
has, and would fail otherwise.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import ast

_MAX_PARSED = 100_000  # bytes; a syntax tree takes up to a thousand times its source's memory


def prefer_own_modules(folders: Iterable[str], sources: Iterable[str]) -> None:
    """`folders` are those of the bot on `sys.path`, in order. `sources` are all its .py files."""
    namesakes: dict[str, str] = {}
    for folder in folders:
        for child in os.listdir(folder):
            name, path = child.removesuffix(".py"), os.path.join(folder, child)
            if name in sys.stdlib_module_names and os.path.isfile(_file_of(path)):
                namesakes.setdefault(name, path)
    if not namesakes:
        return
    files = [*sources]
    meant = {name: path for name, path in namesakes.items() if _is_meant(name, path, files)}
    for loaded in [module for module in sys.modules if module.partition(".")[0] in meant]:
        del sys.modules[loaded]
    sys.meta_path.insert(0, _OwnFirst(meant))


class _OwnFirst:
    def __init__(self, paths: dict[str, str]) -> None:
        self._paths = paths

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._paths:
            return None
        return PathFinder.find_spec(name, [os.path.dirname(self._paths[name])])


def _file_of(module: str) -> str:
    return module if module.endswith(".py") else os.path.join(module, "__init__.py")


def _is_meant(name: str, path: str, sources: list[str]) -> bool:
    others = (file for file in sources if file != _file_of(path))
    used = {attribute for file in others for attribute in _names_used(name, file)}
    used &= {*_names_defined(path)}
    if not used:
        return False
    try:
        spec = find_spec(name)
        if spec and spec.origin in ("built-in", "frozen"):  # no file comes before these
            return False
        pythons = import_module(name)
    except ImportError:
        return True
    lacking = [attribute for attribute in used if not hasattr(pythons, attribute)]
    is_package = hasattr(pythons, "__path__")
    return any(not (is_package and find_spec(f"{name}.{child}")) for child in lacking)


def _names_defined(path: str) -> Iterator[str]:
    import ast

    if os.path.isdir(path):
        yield from (child.removesuffix(".py") for child in os.listdir(path))
    for node in _nodes(_file_of(path)):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
            case ast.Name(ctx=ast.Store()):
                yield node.id
            case ast.alias():
                yield node.asname or node.name


def _names_used(module: str, file: str) -> Iterator[str]:
    """What the code in `file` takes from `module`."""
    import ast

    nodes, aliases = _nodes(file, holding=module), set()
    for node in nodes:
        if isinstance(node, ast.Import):
            dotted = [(alias.name, alias.asname) for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            dotted = [(f"{node.module}.{alias.name}", alias.name) for alias in node.names]
        else:
            continue
        for name, alias in dotted:
            top, *inner = name.split(".")
            if top == module and inner == ["*"]:
                yield from (other.id for other in nodes if isinstance(other, ast.Name))
            elif top == module and inner:
                yield inner[0]
            elif top == module:
                aliases.add(alias or module)
    for node in nodes:
        match node:
            case ast.Attribute(ast.Name(owner), attribute) if owner in aliases:
                yield attribute


def _nodes(file: str, holding: str = "") -> "list[ast.AST]":
    """No nodes if the file is too large, cannot be parsed or lacks the word `holding`."""
    import ast

    try:
        with open(file, "rb") as opened:
            source = opened.read(_MAX_PARSED + 1)
        if len(source) > _MAX_PARSED or holding.encode() not in source:
            return []
        return [*ast.walk(ast.parse(source, file))]
    except (OSError, SyntaxError, ValueError, RecursionError):
        return []
