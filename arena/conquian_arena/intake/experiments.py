"""Finds the statements of a notebook that only try its bot out.

They would run at each start of the bot, and many cannot run in the arena. One is left out only if
it can reach nothing that the notebook's classes depend on. If it can, it is kept. If it must be
kept and cannot run, the notebook is refused.
"""

import ast
import builtins
import symtable
from collections.abc import Iterator
from dataclasses import dataclass, field

from conquian_arena.errors import Refusal
from conquian_arena.intake.names import some
from conquian_arena.intake.sources import is_main_guard

_ARENA = "conquian_arena"
_NOT_IN_THE_ARENA = (_ARENA, "IPython", "ipywidgets", "google.colab")
_PLOTTING = ("matplotlib", "seaborn", "plotly")
_NOTEBOOK_NAMES = {"display", "get_ipython", "input"}
_REACH_ANY_NAME = {"exec", "eval", "globals"}
# These neither change what they are given nor return a part of it.
_ONLY_LOOK = {"print", "display", "len", "range", "round", "str", "repr", "int", "float"}
_CHANGE_AND_RETURN = {"pop", "popitem", "popleft", "setdefault", "fit", "partial_fit"}
_CHANGE_FIRST_ARGUMENT = {"setattr", "shuffle", "heappush", "insort", "at", "put", "copyto"}
_FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(eq=False)
class Statement:
    place: str  # its notebook and cell
    node: ast.stmt
    code: str
    binds: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    reads_later: set[str] = field(default_factory=set)  # in its functions, when they are called
    binds_later: set[str] = field(default_factory=set)  # there, through `global`
    fault: str = ""  # why it is not Python

    @classmethod
    def of(cls, place: str, node: ast.stmt) -> "Statement":
        statement = cls(place, node, ast.unparse(node))
        top = symtable.symtable(statement.code, place, "exec")
        statement.binds = {s.get_name() for s in top.get_symbols() if s.is_local()}
        tables = [top]
        for table in tables:
            tables += table.get_children()
            for symbol in table.get_symbols():
                if symbol.is_declared_global() and symbol.is_assigned():
                    statement.binds_later.add(symbol.get_name())
                if not isinstance(table, symtable.Function):
                    if symbol.is_referenced():
                        statement.reads.add(symbol.get_name())
                elif symbol.is_global():
                    statement.reads_later.add(symbol.get_name())
        for part in ast.walk(node):
            if isinstance(part, ast.AugAssign) and not isinstance(node, _FUNCTIONS):
                statement.reads.update(_words(part.target)[:1])
        if isinstance(node, ast.For) and isinstance(node.target, ast.Name):
            statement.reads.discard(node.target.id)
        statement.reads |= statement.reads_later
        return statement

    @property
    def module(self) -> str:
        """What it imports, or "" if it is no import."""
        if isinstance(self.node, ast.ImportFrom):
            return self.node.module or "."
        return self.node.names[0].name if isinstance(self.node, ast.Import) else ""


def without_experiments(statements: list[Statement], own_modules: set[str]) -> list[Statement]:
    """The statements to run in the arena. Raises Refusal if the bot needs one that cannot run."""
    names = _Names(statements, own_modules)
    needed = _needed(statements, names)
    tried = names.absent | names.plotting | names.classes  # using one is an experiment
    kept = []
    for statement in statements:
        if statement in needed:
            _check_runs(statement, names)
        elif statement.fault or names.reads(statement) & tried or _only_shows(statement.node):
            tried |= names.binds(statement) | names.exposed(statement)
            continue
        kept.append(statement)
    used = {name for statement in kept for name in statement.reads}
    return [
        statement
        for statement in kept
        if not statement.module.startswith(_NOT_IN_THE_ARENA)
        and (statement in needed or not statement.module or statement.binds & used)
    ]


def _needed(statements: list[Statement], names: "_Names") -> set[Statement]:
    """The classes, and each statement that may change what they depend on."""
    needed = {s for s in statements if isinstance(s.node, ast.ClassDef) or names.must_import(s)}
    state = set(_REACH_ANY_NAME)  # a change inside one of these matters
    read_in_games = set[str]()  # and so does a new value for one of these, wherever it is given
    size = None
    while size != (len(needed), len(state)):  # until a pass adds nothing
        size = (len(needed), len(state))
        read_below = set[str]()
        for statement in reversed(statements):
            binds = names.binds(statement)
            if binds & read_in_games or binds & read_below or names.exposed(statement) & state:
                needed.add(statement)
            if statement in needed:
                state |= statement.reads | statement.binds
                read_in_games |= statement.reads_later
                read_below |= statement.reads
    return needed


def _check_runs(statement: Statement, names: "_Names") -> None:
    if statement.fault:
        raise Refusal(statement.fault)
    absent = statement.reads & names.absent
    if isinstance(statement.node, ast.ClassDef | _FUNCTIONS):
        absent -= _NOTEBOOK_NAMES  # the line may never be reached
    if "get_ipython" in absent:
        reason = "only IPython can run it"
    elif absent:
        reason = f"it uses {some(absent)}, which a bot does not have in the arena"
    elif isinstance(statement.node, ast.If) and is_main_guard(statement.node.test):
        reason = "a bot is not run as __main__ in the arena"
    else:
        return
    line = statement.code.removeprefix("if get_ipython:").strip().partition("\n")[0]
    raise Refusal(
        f"{statement.place}: `{line[:80]}` may change the bot, but {reason}. "
        "Write any values that it finds into the bot's code, and delete it."
    )


def _only_shows(node: ast.stmt) -> bool:
    """Whether it is an expression that calls nothing, such as a cell's last line."""
    has_effect = any(isinstance(part, ast.Call | ast.NamedExpr) for part in ast.walk(node))
    return isinstance(node, ast.Expr) and not has_effect


def _is_constant(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Constant)


class _Names:
    """What a notebook's names stand for, and which of them each statement can reach."""

    def __init__(self, statements: list[Statement], own_modules: set[str]) -> None:
        def imported(*modules: str) -> set[str]:
            return {n for s in statements if s.module.startswith(modules) for n in s.binds}

        self._own_modules = own_modules
        self._functions: dict[str, list[Statement]] = {}
        for statement in statements:
            if isinstance(statement.node, _FUNCTIONS):
                self._functions.setdefault(statement.node.name, []).append(statement)
        classes = [s for s in statements if isinstance(s.node, ast.ClassDef)]
        defined = {n for s in statements if not s.module or self._is_own(s) for n in s.binds}
        self.classes = {name for statement in classes for name in statement.binds}
        self.absent = (_NOTEBOOK_NAMES | imported(*_NOT_IN_THE_ARENA)) - defined
        self.plotting = imported(*_PLOTTING) - defined
        self._libraries = {*imported(""), *dir(builtins)} - defined - _REACH_ANY_NAME
        self._lookers = (_ONLY_LOOK | self.plotting | imported("IPython")) - defined
        in_games = {*classes, *(called for each in classes for called in self._called(each))}
        own = {name for s in statements if self._is_own(s) for name in s.binds}
        uses_own = any(statement.reads & own for statement in in_games)
        others = [s for s in statements if not _is_constant(s.node)]
        values = {name for s in others for name in s.binds} & defined - self._functions.keys()
        self._stateless = (defined - values) | self.classes  # games leave these as they were
        self._players = set[str]()
        if not uses_own and not _remembers([s.node for s in in_games], values):
            self._players = {"play", "choose"} - defined
            self._lookers |= imported(_ARENA) - defined  # these copy an instance for each game
        self._exposed = {s: self._exposed_by(s) for s in statements}
        self._calls = {
            s: set() if isinstance(s.node, _FUNCTIONS) else self._called(s) for s in statements
        }

    def must_import(self, statement: Statement) -> bool:
        """Whether it is an import that matters even if no name of its own is used."""
        is_special = statement.module == "__future__" or statement.code.endswith("import *")
        return is_special or self._is_own(statement)

    def reads(self, statement: Statement) -> set[str]:
        return statement.reads.union(*(called.reads for called in self._calls[statement]))

    def binds(self, statement: Statement) -> set[str]:
        return statement.binds.union(*(called.binds_later for called in self._calls[statement]))

    def exposed(self, statement: Statement) -> set[str]:
        """The names whose values it may change, or hand to something that may."""
        if isinstance(statement.node, _FUNCTIONS):
            decorators = statement.node.decorator_list
            return {word for each in decorators for word in _words(each)[:1]} - self._libraries
        called = (self._exposed[function] for function in self._calls[statement])
        return self._exposed[statement].union(*called)

    def _is_own(self, statement: Statement) -> bool:
        return statement.module.partition(".")[0] in self._own_modules

    def _called(self, statement: Statement) -> set[Statement]:
        """The notebook's functions that it may call, however indirectly."""
        found, waiting = set[Statement](), [statement]
        while waiting:
            for name in waiting.pop().reads:
                new = {*self._functions.get(name, ())} - found
                found |= new
                waiting += new
        return found

    def _exposed_by(self, statement: Statement) -> set[str]:
        if statement.fault:
            return statement.binds - self._libraries
        if _only_shows(statement.node):
            return set()
        exposed = set()
        waiting: list[tuple[ast.AST, set[str]]] = [(statement.node, set())]
        while waiting:
            node, safe = waiting.pop()  # with the names that are safe where it stands
            if isinstance(node, ast.Name) and node.id not in safe:
                exposed.add(node.id)
            elif isinstance(node, ast.Lambda):
                safe = safe & self._stateless
            elif isinstance(node, ast.Call):
                words = _words(node.func) or [""]
                if words[0] in self._lookers:
                    safe = statement.reads
                elif words[-1] in self._players:
                    safe = self._stateless
                elif words[-1] in self.classes or words[-1] == "partial":
                    safe = safe & self._stateless
                else:
                    safe = set()
            waiting += [(child, safe) for child in ast.iter_child_nodes(node)]
        return (exposed & statement.reads) - self._libraries


def _remembers(definitions: list[ast.stmt], shared: set[str]) -> bool:
    """Whether a game may change something that outlasts it, as a bot that learns does.

    `shared` are the notebook's classes and variables. A name is followed whatever its scope.
    """
    nodes = [node for definition in definitions for node in ast.walk(definition)]
    shared = {*shared, "cls", "type()", "__class__"}
    flows: list[tuple[str, list[str]]] = []
    for node in nodes:
        flows += _flows(node)
        if isinstance(node, ast.ClassDef):
            shared.update(word for each in node.body for word in _containers(each))
    while new := {name for name, sources in flows if shared.intersection(sources)} - shared:
        shared |= new
    return any(isinstance(n, ast.Global) or shared.intersection(_changed_by(n)) for n in nodes)


def _containers(node: ast.stmt) -> list[str]:
    """The name that it assigns, unless the value is a constant or a dataclass's field."""
    match node:
        case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
            if not _is_constant(node) and _words(value) != ["field()"]:
                return _words(target)
    return []


def _flows(node: ast.AST) -> Iterator[tuple[str, list[str]]]:
    """Each name that `node` gives a value, with the names that the value may be a part of."""
    match node:
        case (
            ast.Assign([target, *_], value)
            | ast.AnnAssign(target, _, ast.expr() as value)
            | ast.NamedExpr(target, value)
            | ast.For(target, value)
            | ast.comprehension(target, value)
        ):
            for part in getattr(target, "elts", [target]):
                if not isinstance(part, ast.Subscript):
                    yield from ((name, _words(value)) for name in _words(part)[-1:])
        case ast.Call(ast.Name(called) | ast.Attribute(attr=called), arguments, keywords):
            given = [*arguments, *(keyword.value for keyword in keywords)]
            yield f"{called}(...)", [word for each in given for word in _words(each)]
        case ast.ClassDef(name):
            yield "__init__(...)", [f"{name}(...)"]
        case ast.FunctionDef(name, parameters):
            names = [p.arg for p in parameters.args + parameters.kwonlyargs if p.arg != "self"]
            defaults = [word for each in parameters.defaults for word in _words(each)]
            yield from ((each, [f"{name}(...)", *defaults]) for each in names)
            for part in ast.walk(node):
                if isinstance(part, ast.Return) and part.value:
                    yield from ((each, _words(part.value)) for each in (name, f"{name}()"))


def _changed_by(node: ast.AST) -> list[str]:
    """The names of what `node` may change in place."""
    match node:
        case ast.Attribute(owner, _, ast.Store() | ast.Del()) | ast.AugAssign(owner):
            return _words(owner)
        case ast.Subscript(owner, _, ast.Store() | ast.Del()):
            return _words(owner)
        case ast.Expr(ast.Call(called, arguments)):  # called for its effect alone
            words = _words(called) or [""]
            if words[-1] in _CHANGE_FIRST_ARGUMENT:
                return [word for first in arguments[:1] for word in _words(first)]
            return words[:-1]
        case ast.Call(called) if _CHANGE_AND_RETURN.intersection(_words(called)[-1:]):
            return _words(called)
    return []


def _words(node: ast.expr) -> list[str]:
    """The names along a path, outermost first: `self.table[key].get(0)` has self, table and get."""
    match node:
        case ast.Name(name):
            return [name]
        case ast.Attribute(owner, name):
            return [*_words(owner), name]
        case ast.Call(ast.Name("enumerate" | "zip" | "reversed"), parts) | ast.Tuple(parts):
            return [word for part in parts for word in _words(part)]
        case ast.BoolOp(_, parts):
            return [word for part in parts for word in _words(part)]
        case ast.IfExp(_, one, other):
            return [*_words(one), *_words(other)]
        case ast.Call(ast.Name(name)):
            return [f"{name}()"]
        case ast.Call(ast.Attribute(attr="copy")):
            return []
        case ast.Subscript(owner) | ast.Call(owner):
            return _words(owner)
    return []
