"""Turns a Jupyter notebook into the script that defines its bot. No cell is run.

A notebook also holds its author's experiments, which would run at each start of the bot. They are
turned into comments, so every line keeps its place under its cell's heading.
"""

import ast
import json
import posixpath
import re
import warnings
from collections.abc import Iterator

from conquian_arena.errors import ArenaError
from conquian_arena.intake.contents import File, Files, check_path, relative_path
from conquian_arena.intake.names import some
from conquian_arena.parsing.units import format_size

ENDING = ".ipynb"

_MAX_BYTES = 30_000_000  # with its pictures
_MAX_CODE = 100_000  # characters; a syntax tree takes up to a thousand times as much memory
_MAX_NOTEBOOKS = 20
_MAGIC = re.compile(r"^([ \t]*)((?:\w+ *= *)?[%!](?![ =]).*|! *pip .*|\??[\w.]+\?+|pip .*)$", re.M)
_WRITES_FILE = re.compile(r"%%(?:writefile|file) +([^\s-]\S*)")
_RUNS_PYTHON = re.compile(r"%%(time|capture)\b")
_NOT_IN_THE_ARENA = ("conquian_arena", "IPython", "ipywidgets", "google.colab")
_NOTEBOOK_NAMES = {"display", "get_ipython", "input"}
_DEFINITIONS = ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


def is_notebook(path: str) -> bool:
    return path.lower().endswith(ENDING)


def script_name(path: str) -> str:
    return f"{path[: -len(ENDING)]}.py" if is_notebook(path) else path


def as_scripts(files: Files, notes: list[str]) -> Files:
    """`files`, with each notebook replaced by its script and by the files that its cells write."""
    notebooks = sorted(filter(is_notebook, files))
    if len(notebooks) > _MAX_NOTEBOOKS:
        raise ArenaError(f"it holds over {_MAX_NOTEBOOKS} notebooks. Hand in only the bot's.")
    converted = {path: file for path, file in files.items() if not is_notebook(path)}
    for path in notebooks:
        for name, text in _scripts(path, files[path], notes).items():
            converted.setdefault(name, File.of(text.encode(errors="replace")))
    return converted


def _scripts(path: str, file: File, notes: list[str]) -> dict[str, str]:
    scripts, lines = {}, []
    for number, cell in _code_cells(path, file):
        first, _, rest = cell.lstrip().partition("\n")
        if written := _WRITES_FILE.match(first):
            name = posixpath.join(posixpath.dirname(path), relative_path(written[1]))
            check_path(name)
            scripts[name] = rest + "\n"
        elif not first.startswith("%%") or _RUNS_PYTHON.match(first):
            lines += [f"# Cell {number}", *_as_python(path, number, cell).split("\n"), ""]
    try:
        statements = _parse("\n".join(lines))
    except SyntaxError as error:
        raise ArenaError(f"{path}: syntax error: {error.msg[:200]}.") from None
    skipped = _experiments(statements)
    for statement in skipped:
        for index in _line_indexes(statement):
            lines[index] = f"# {lines[index]}"
    if not scripts or len(skipped) < len(statements):
        scripts.setdefault(script_name(path), "\n".join(lines))
    left_out = ", less the statements that only try the bot out" * bool(skipped)
    notes.append(f"Took the code of {path}{left_out}.")
    if lost := _lost_settings(statements, skipped):
        notes.append(
            f"What is left out also sets {some(lost)}, so the bot may not play as it did in the "
            "notebook. Write the value that you found into the code."
        )
    return scripts


def _code_cells(path: str, file: File) -> list[tuple[int, str]]:
    """Each with its number among all the cells, from 1."""
    if file.size > _MAX_BYTES:
        raise ArenaError(f"{path} is over {format_size(_MAX_BYTES)}. Clear its outputs.")
    try:
        cells = [
            (number, re.sub(r"\r\n?", "\n", "".join(cell["source"])))
            for number, cell in enumerate(json.loads(file.read())["cells"], 1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ArenaError(
            f"{path} is not a notebook that Jupyter could open. Download it again as .ipynb."
        ) from None
    if sum(len(code) + 1 for _, code in cells) > _MAX_CODE:
        raise ArenaError(f"{path} has over {_MAX_CODE:,} characters of code. Hand in a .py file.")
    return cells


def _as_python(path: str, number: int, cell: str) -> str:
    """The cell without IPython's commands. One that is still not Python may be only scratch."""
    plain = _MAGIC.sub(lambda line: f"{line[1]}{'pass  ' * bool(line[1])}# {line[2]}", cell)
    for code in (cell, plain):
        try:
            _parse(code)
        except SyntaxError as error:
            problem = f"line {error.lineno}: syntax error: {error.msg[:200].rstrip('.')}"
        else:
            return code
    if re.search(r"^(class|def) ", cell, re.M):
        raise ArenaError(f"{path}, cell {number}, {problem}. Correct it and try again.")
    return "\n".join(f"# {line}" for line in cell.replace("\0", "").split("\n"))


def _parse(code: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code).body
    except (ValueError, RecursionError, MemoryError):
        raise SyntaxError("Python cannot read it") from None


def _experiments(statements: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that play a bot or need a notebook, and those that only serve or use them."""
    bots, absent = {"Bot"}, set(_NOTEBOOK_NAMES)
    kept: list[ast.stmt] = []
    for statement in statements:
        read, bound = _names(statement)
        if isinstance(statement, ast.ClassDef):
            is_kept = True
            if any(bots.intersection(_words(base)) for base in statement.bases):
                bots.add(statement.name)
        elif isinstance(statement, _DEFINITIONS):
            is_kept = True
            if read & (bots - {"Bot"} | absent):  # calling it is an experiment
                bots.add(statement.name)
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            is_kept = not any(name.startswith(_NOT_IN_THE_ARENA) for name in _modules(statement))
        elif isinstance(statement, ast.Expr) and not isinstance(statement.value, ast.Call):
            is_kept = False  # it only shows a value
        else:
            is_kept = not read & absent and (not read & bots or _sets_attribute(statement))
        if is_kept:
            kept.append(statement)
            absent -= bound
        else:
            absent |= bound - {name for earlier in kept for name in _names(earlier)[1]}
    used = {name for statement in kept for name in _names(statement)[0]}
    kept = [s for s in kept if not _is_unused_import(s, used)]
    # A comment takes its whole line, which `a; b` shares.
    taken = {index for statement in kept for index in _line_indexes(statement)}
    return [s for s in statements if taken.isdisjoint(_line_indexes(s))]


def _lost_settings(statements: list[ast.stmt], skipped: list[ast.stmt]) -> set[str]:
    """The classes, and the names that they use, to which a skipped statement assigns."""
    classes = [each for each in statements if isinstance(each, ast.ClassDef)]
    needed = {name for each in classes for names in _names(each) for name in names}
    assigned = [
        node
        for statement in skipped
        for node in ast.walk(statement)
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
        and isinstance(node.ctx, ast.Store)
    ]
    return needed.intersection(word for node in assigned for word in _words(node)[:1])


def _names(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """The names that it takes from elsewhere, and those that it defines."""
    read, bound = set[str](), set[str]()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, ast.alias):
            bound.add((node.asname or node.name).partition(".")[0])
    if isinstance(statement, _DEFINITIONS):
        return read - bound, {statement.name}
    return read, bound


def _words(node: ast.expr) -> list[str]:
    return re.findall(r"\w+", ast.unparse(node))


def _modules(statement: ast.Import | ast.ImportFrom) -> Iterator[str]:
    start = f"{statement.module}." if isinstance(statement, ast.ImportFrom) else ""
    return (start + alias.name for alias in statement.names)


def _sets_attribute(statement: ast.stmt) -> bool:
    """As `MyBot.choose = choose` does, which is part of the bot."""
    return isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Attribute)


def _is_unused_import(statement: ast.stmt, used: set[str]) -> bool:
    """Such as that of a plotting library, which the arena may lack."""
    return (
        isinstance(statement, ast.Import | ast.ImportFrom)
        and _names(statement)[1].isdisjoint({*used, "*"})
        and not any(name.startswith(("__future__.", "conquian.")) for name in _modules(statement))
    )


def _line_indexes(statement: ast.stmt) -> range:
    return range(statement.lineno - 1, statement.end_lineno or statement.lineno)
