"""What can be learnt about a Python file by parsing it."""

import ast
import codecs
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import decode_source

from conquian_arena.intake.builtin import PACKAGE
from conquian_arena.intake.contents import NODE_MODULES, File, Files

# A syntax tree takes up to a thousand times the memory of its source. Past these sizes
# a file is only searched for classes, and the sandbox finds its syntax errors.
_MAX_PARSED = 100_000
_MAX_PARSED_IN_ALL = 1_000_000
_TAKE_A_MODULE = ("__import__", "import_module", "files", "get_data")
_FIND_A_FOLDER = ("__file__", "chdir", "argv", "files", "get_data", "getfile", "resources")
_CLASS = re.compile(rb"^class[ \t]{1,9}(\w{1,99})[ \t]{0,9}\(([\w., \t]{0,200})", re.M)


@dataclass
class Source:
    path: str
    classes: dict[str, set[str]] = field(default_factory=dict)  # each with its bases' names
    imports: set[str] = field(default_factory=set)  # dotted names; relative ones start with "."
    needs: set[str] = field(default_factory=set)  # the imports at its top level
    texts: set[str] = field(default_factory=set)  # short strings, with * for an f-string's gaps
    knows_its_folder: bool = False  # it may find files other than from the working folder
    code: int | None = None  # a hash, equal for files that differ only in comments and layout
    syntax_error: str | None = None  # a message that says why Python cannot read it


def read_sources(files: Files) -> dict[str, Source]:
    """Every Python file, by path."""
    paths = [path for path in files if path.endswith(".py") and NODE_MODULES not in path.split("/")]
    sources = {}
    budget = _MAX_PARSED_IN_ALL
    for path in sorted(paths, key=lambda path: (path.count("/"), path)):
        file = files[path]
        if file.size <= min(budget, _MAX_PARSED):
            budget -= file.size
            sources[path] = parse(path, file.read())
        else:
            sources[path] = _searched(path, file)
    return sources


def parse(path: str, data: bytes) -> Source:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(data)
    except (SyntaxError, ValueError) as error:
        return Source(path, _classes_in(data), syntax_error=_syntax_error(path, data, error))
    except (RecursionError, MemoryError):
        problem = (
            f"{path} is nested too deeply for Python to read. Simplify its longest expression."
        )
        return Source(path, _classes_in(data), syntax_error=problem)
    source = Source(path, needs={name for node in tree.body for name in _imported(node)})
    origins: dict[str, str] = {}
    classes = []
    outline = []
    for node, at_top in _walk(tree):
        outline.append((type(node), *(v for _, v in ast.iter_fields(node) if _is_plain(v))))
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias, dotted in zip(node.names, _imported(node), strict=True):
                source.imports.add(dotted)
                origins[alias.asname or alias.name] = dotted
        elif named := _module_named(node):
            source.imports.add(named)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            source.texts.add(node.value[:255])
        elif isinstance(node, ast.JoinedStr):
            parts = (p.value if isinstance(p, ast.Constant) else "*" for p in node.values)
            source.texts.add("".join(map(str, parts))[:255])
        elif isinstance(node, ast.Name | ast.Attribute):
            word = node.id if isinstance(node, ast.Name) else node.attr
            source.knows_its_folder |= word in _FIND_A_FOLDER
        elif isinstance(node, ast.ClassDef) and at_top:
            classes.append(node)
    source.classes = {node.name: _bases(node, origins) for node in classes}
    source.code = hash(tuple(outline))
    return source


def _searched(path: str, file: File) -> Source:
    source = Source(path)
    for chunk in file.chunks():
        source.classes |= _classes_in(chunk)
    return source


def _classes_in(data: bytes) -> dict[str, set[str]]:
    return {
        name.decode(): set(re.findall(r"\w+", bases.decode()))
        for name, bases in _CLASS.findall(data.removeprefix(codecs.BOM_UTF8))
    }


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int | float)


def _walk(tree: ast.Module) -> Iterator[tuple[ast.AST, bool]]:
    """Each node outside `if __name__ == "__main__"`, and whether it is at module level."""
    stack: list[tuple[ast.AST, bool]] = [(tree, True)]
    while stack:
        node, at_top = stack.pop()
        if isinstance(node, ast.If) and is_main_guard(node.test):
            stack.extend((child, at_top) for child in node.orelse)
            continue
        yield node, at_top
        opens_scope = isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)
        stack.extend((child, at_top and not opens_scope) for child in ast.iter_child_nodes(node))


def is_main_guard(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return False


def _imported(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        start = "." * node.level + (f"{node.module}." if node.module else "")
        return [start + alias.name for alias in node.names]
    return []


def _module_named(node: ast.AST) -> str | None:
    """The module in a call such as `importlib.resources.files("team")`."""
    match node:
        case ast.Call(ast.Name(called) | ast.Attribute(attr=called), [ast.Constant(str(name)), *_]):
            if called in _TAKE_A_MODULE and all(map(str.isidentifier, name.split("."))):
                return name
    return None


def _bases(node: ast.ClassDef, origins: dict[str, str]) -> set[str]:
    """The names of its bases. An example counts as Bot. The standard library's are left out."""
    bases = set()
    for base in node.bases:
        base = base.value if isinstance(base, ast.Subscript) else base
        parts: list[str] = []
        while isinstance(base, ast.Attribute):
            parts.insert(0, base.attr)
            base = base.value
        if isinstance(base, ast.Name):
            parts[:0] = origins.get(base.id, base.id).split(".")
            if parts[0] not in sys.stdlib_module_names:
                bases.add("Bot" if parts[0] == PACKAGE else parts[-1])
    return bases


def _syntax_error(path: str, data: bytes, error: Exception) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return f"{path} is saved as UTF-16, which Python cannot read. Save it as UTF-8."
    if data.startswith(rb"{\rtf") or b"\0" in data:
        return f"{path} is not plain text. Save the code again from a code editor, as UTF-8."
    if line := _line_not_in_utf8(data):
        return f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8."
    reason = str(getattr(error, "msg", error))
    place = f"{path}, line {number}" if (number := getattr(error, "lineno", None)) else path
    return f"{place}: syntax error: {reason[:200].rstrip('.')}. Correct it and try again."


def _line_not_in_utf8(data: bytes) -> int | None:
    """The first such line, unless the file declares another encoding that fits it."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        with suppress(SyntaxError, ValueError, LookupError):
            decode_source(data)
            return None
        return data.count(b"\n", 0, error.start) + 1
    return None
