"""What a league's sandbox would refuse, as far as that can be known with no sandbox."""

import ast
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from warnings import catch_warnings

from conquian_arena.intake.snapshots import files_in
from conquian_arena.sandbox import Sandbox
from conquian_arena.sandbox.uncontained import Uncontained

_MOST = 10


@contextmanager
def rehearsing(sandbox: Sandbox, folder: Path) -> Iterator[tuple[Sandbox, list[str]]]:
    """Yield the back end for the bot in `folder`, and a list of warnings that is filled on exit.

    A real sandbox needs none, since it refuses the acts themselves.
    """
    warnings: list[str] = []
    if not isinstance(sandbox, Uncontained):
        yield sandbox, warnings
        return
    with TemporaryDirectory(prefix="conquian-", ignore_cleanup_errors=True) as temporary:
        log = Path(temporary, "acts.jsonl")
        log.touch()
        yield replace(sandbox, rehearsal_log=str(log)), warnings
        acts = [json.loads(line) for line in dict.fromkeys(log.read_text("ascii").splitlines())]
    for place, advice in [*acts, *_backslashed_paths(folder)][:_MOST]:
        warnings.append(f"A league's sandbox would refuse what it does at {place}. {advice}")


def _backslashed_paths(folder: Path) -> Iterator[tuple[str, str]]:
    """Strings that name the bot's files with a backslash, each as its place and advice.

    Only the source can tell, since on Windows `os.path.join` rightly makes such paths too.
    """
    paths = list(files_in(folder))
    for source in (path for path in paths if path.endswith(".py")):
        for line, text in _strings(folder / source):
            part = text.replace("\\", "/").removeprefix("./").strip("/").casefold()
            if "\\" in text and any(f"/{part}/" in f"/{path.casefold()}/" for path in paths):
                advice = f"Only Windows reads \\ as /. Write / in the path {text}"
                yield f"{source}, line {line}", advice


def _strings(source: Path) -> Iterator[tuple[int, str]]:
    # A file that does not parse is the bot's fault only if it is imported, which shows elsewhere.
    with suppress(SyntaxError, ValueError, RecursionError), catch_warnings(action="ignore"):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.lineno, node.value
