"""Turns a Jupyter notebook into a script that does what IPython would, from top to bottom.

No cell is run. IPython translates its own syntax, and experiments.py decides what is left out.
"""

import ast
import json
import posixpath
import re
import warnings
from collections.abc import Collection, Iterator
from itertools import groupby

from conquian_arena.errors import Refusal
from conquian_arena.intake.contents import File, Files, check_path, relative_path
from conquian_arena.intake.experiments import Statement, without_experiments
from conquian_arena.records.units import format_size

ENDING = ".ipynb"

_MAX_BYTES = 30_000_000  # with its pictures
_MAX_CODE = 100_000  # characters; a syntax tree takes up to a thousand times as much memory
_MAX_STATEMENTS = 2000  # each is compared with the others
_MAX_NOTEBOOKS = 20

# IPython's commands, by what they can do to a bot. Any other is refused.
_WRITES = {"writefile", "file"}
_RUNS_ONCE = {"time", "capture", "prun"}
_SHELL = {"system", "getoutput", "bash", "sh", "sx"}
_HARMLESS = {
    *("pip", "conda", "mamba", "uv", "matplotlib", "config", "load_ext", "reload_ext"),
    *("autoreload", "pinfo", "pinfo2", "psearch", "who", "whos", "history", "lsmagic"),
    *("ls", "pwd", "cat", "mkdir", "html", "markdown", "latex", "javascript", "js", "svg"),
}
_WITHOUT_PERCENT = re.compile(r"\s*(pip|conda|run|cd|store|load|time|timeit) +[\w'\"./-].*\s*")
_TIMEIT_OPTIONS = re.compile(r"^(-[nrp] *\d+ *|-[qtco] +)*")
_WRITEFILE_ARGUMENTS = re.compile(r"""(-a +|--append +)?["']?(.+?)["']?( +-a| +--append)?""")
_ONLY_READS_FILES = re.compile(r"\s*(conquian|python3?|pytest|cat|head|ls|wc|zip) [^>;&|\n]*\s*")
_DEFINES = re.compile(r"^\s*(class|def) ", re.M)


def is_notebook(path: str) -> bool:
    return path.lower().endswith(ENDING)


def script_name(path: str) -> str:
    return f"{path[: -len(ENDING)]}.py" if is_notebook(path) else path


def as_scripts(files: Files, neighbours: Collection[str], notes: list[str]) -> Files:
    """`files`, with each notebook replaced by its script and by the files that its cells write.

    `neighbours` are the names beside a notebook that was handed in alone.
    """
    paths = sorted(filter(is_notebook, files))
    if len(paths) > _MAX_NOTEBOOKS:
        raise Refusal(f"it holds over {_MAX_NOTEBOOKS} notebooks. Hand in only the bot's.")
    converted = {path: file for path, file in files.items() if not is_notebook(path)}
    for path in paths:
        cells = _code_cells(path, files[path])
        may_be_bot = any("class " in code or "%%writefile" in code for _, code in cells)
        if len(paths) > 1 and not may_be_bot:
            continue
        notebook = _Notebook(path, {*converted}, {*neighbours})
        for name, text in notebook.scripts(cells, notes).items():
            converted.setdefault(name, File.of(text.encode(errors="replace")))
    return converted


def _code_cells(path: str, file: File) -> list[tuple[int, str]]:
    """Each with its number among all the cells, from 1."""
    if file.size > _MAX_BYTES:
        raise Refusal(f"{path} is over {format_size(_MAX_BYTES)}. Clear its outputs.")
    try:
        cells = [
            (number, re.sub(r"\r\n?", "\n", "".join(cell["source"])))
            for number, cell in enumerate(json.loads(file.read())["cells"], 1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Refusal(
            f"{path} is not a notebook that Jupyter could open. Download it again as .ipynb."
        ) from None
    if sum(len(code) + 1 for _, code in cells) > _MAX_CODE:
        raise Refusal(f"{path} has over {_MAX_CODE:,} characters of code. Hand in a .py file.")
    return cells


class _Notebook(ast.NodeTransformer):
    """Reads one notebook, and replaces each of IPython's commands with the Python that it runs."""

    def __init__(self, path: str, handed_in: set[str], neighbours: set[str]) -> None:
        self._path = path
        self._handed_in = handed_in
        self._neighbours = neighbours
        self._written: dict[str, str] = {}
        self._place = path  # with the cell that is being read

    def scripts(self, cells: list[tuple[int, str]], notes: list[str]) -> dict[str, str]:
        """The text of its script and of the files that it writes, by path."""
        statements = [each for number, code in cells for each in self._statements(number, code)]
        if len(statements) > _MAX_STATEMENTS:
            raise Refusal(
                f"{self._path} has over {_MAX_STATEMENTS:,} statements. Hand in a .py file."
            )
        if self._written and not any(isinstance(s.node, ast.ClassDef) for s in statements):
            notes.append(f"Took the files that {self._path} writes.")
            return self._written
        paths = {*self._handed_in, *self._neighbours, *self._written}
        own_modules = {part.removesuffix(".py") for path in paths for part in path.split("/")}
        kept = without_experiments(statements, own_modules)
        if len(kept) < len(statements):
            notes.append(f"Took the code of {self._path}, less what only tries the bot out.")
        else:
            notes.append(f"Took the code of {self._path}.")
        lines = []
        for place, in_cell in groupby(kept, lambda statement: statement.place):
            lines += [f"# {place}", *(statement.code for statement in in_cell), ""]
        return {script_name(self._path): "\n".join(lines)} | self._written

    def _statements(self, number: int, code: str) -> list[Statement]:
        self._place = f"{self._path}, cell {number}"
        if _WITHOUT_PERCENT.fullmatch(code):
            code = f"%{code.strip()}"
        try:
            with warnings.catch_warnings(action="ignore"):
                return [Statement.of(self._place, node) for node in _split(self._python(code))]
        except SyntaxError as error:
            problem = f"line {error.lineno or 1}: syntax error: {error.msg[:200].rstrip('.')}"
        except (ValueError, RuntimeError, MemoryError):
            problem = "line 1: Python cannot read it"
        refusal = f"{self._place}, {problem}. Correct the cell or delete it."
        if _DEFINES.search(code):
            raise Refusal(refusal)
        # It may be a scribble, or have run under a later Python than this one.
        return [Statement(self._place, ast.Pass(), "", {*re.findall(r"\w+", code)}, fault=refusal)]

    def _python(self, code: str) -> list[ast.stmt]:
        from IPython.core.inputtransformer2 import TransformerManager

        tree = ast.parse(TransformerManager().transform_cell(code))  # type: ignore[no-untyped-call]
        self.generic_visit(tree)
        return tree.body

    def visit_Expr(self, node: ast.Expr) -> ast.stmt | list[ast.stmt]:
        if not (command := _command(node.value)):
            return node
        name, line, body = command
        if name in _RUNS_ONCE:
            return self._python(body or line) or ast.Pass()
        if name == "timeit":  # only IPython knows how often it ran, so it must stay an experiment
            timed = self._python(f"{_TIMEIT_OPTIONS.sub('', line)}\n{body}")
            return ast.If(ast.Name("get_ipython", ast.Load()), timed or [ast.Pass()], [])
        if name in _WRITES:
            self._write(line, body)
        elif name in _SHELL:
            self._check_shell(body or line)
        elif name not in _HARMLESS:
            raise Refusal(
                f"{self._place}: %{name[:40]} may change the bot, and only IPython can run it. "
                "Write it as plain Python, or delete it."
            )
        return ast.Pass()

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        match _command(node.value):
            case "time", line, _:
                node.value = ast.parse(line, mode="eval").body
        return node

    def _write(self, line: str, body: str) -> None:
        if not (arguments := _WRITEFILE_ARGUMENTS.fullmatch(line.strip())):
            raise Refusal(f"{self._place}: %%writefile names no file. Give it one.")
        path = posixpath.join(posixpath.dirname(self._path), relative_path(arguments[2]))
        check_path(path)
        if not (arguments[1] or arguments[3]):
            self._written[path] = body
        elif path in self._written or path not in self._neighbours:
            self._written[path] = self._written.get(path, "") + body
        else:
            raise Refusal(
                f"{self._place}: it adds to {path}, which lies beside the notebook and is not "
                "taken with it. Submit the folder instead."
            )

    def _check_shell(self, command: str) -> None:
        """A shell changes only files. Those that were handed in have its changes already."""
        for path in self._written.keys() - self._handed_in:
            if posixpath.basename(path) in command and not _ONLY_READS_FILES.fullmatch(command):
                raise Refusal(
                    f"{self._place}: its shell command may change {path}, and the arena runs no "
                    f"shell. Hand in {path} itself, or delete the command."
                )


def _command(node: ast.expr) -> tuple[str, str, str] | None:
    """The name, the rest of the line and the body of a command that IPython has translated."""
    match node:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            texts = [str(each.value) for each in arguments if isinstance(each, ast.Constant)]
            if not method.endswith("_magic"):
                texts.insert(0, method)
            name, line, body, *_ = *texts, "", "", ""
            return name, line, body
    return None


def _split(nodes: list[ast.stmt]) -> Iterator[ast.stmt]:
    """`nodes`, with an import for each name, so that one can be left out alone."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (ast.Import([alias]) for alias in node.names)
        elif not isinstance(node, ast.Pass):
            yield node
