"""What a bot's error was, and where in the author's files it happened."""

import os
import re
import traceback
from collections.abc import Iterator
from types import FrameType

_SDK = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def describe_error(error: BaseException, root: str) -> tuple[str, str]:
    """An error as its type and text, and as a traceback that starts in the author's code."""
    report = traceback.TracebackException.from_exception(error)
    while report.stack and _is_ours(report.stack[0].filename):
        del report.stack[0]
    try:
        text = error.msg if isinstance(error, SyntaxError) else str(error)
    except Exception:
        text = "(its text could not be printed)"
    message = f"{type(error).__name__}: {text}" if text else type(error).__name__
    return shorten_paths(message, root), shorten_paths("".join(report.format()), root)


def _is_ours(file: str) -> bool:
    importlib = os.path.join(os.path.dirname(os.__file__), "importlib", "")
    return file.startswith((_SDK + os.sep, "<frozen", importlib))


def shorten_paths(text: str, root: str) -> str:
    """`text` with each path that starts in the folder `root` made relative to it."""
    start = re.escape(os.path.join(os.path.abspath(root), ""))
    return re.sub(rf"""(?<![^\s'"(\[=:,]){start}""", "", text)


def frames_of(error: BaseException) -> Iterator[tuple[FrameType, int]]:
    """Each frame that the error passed through, with its line, outermost first."""
    stack = error.__traceback__
    while stack is not None:
        yield stack.tb_frame, stack.tb_lineno
        stack = stack.tb_next


def own_path(path: str, root: str) -> str | None:
    """`path` from the bot's folder `root`, if it lies there."""
    whole, start = os.path.normpath(os.path.join(root, path)), os.path.join(root, "")
    return whole.removeprefix(start) if whole.startswith(start) else None


def error_place(error: BaseException, root: str, bot: type | None) -> str:
    """The last place that the error passed in the bot's own files, as "file, line N", or ""."""
    frames = list(frames_of(error))
    places = [(frame.f_code.co_filename, line) for frame, line in frames]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append((error.filename, error.lineno))
    if isinstance(error, TypeError) and frames:
        # A method with the wrong parameters is never entered, so its first line stands for it.
        caller = frames[-1][0].f_code.co_name
        called = getattr(bot, "__init__" if caller == "_ready" else caller, None)
        if code := getattr(called, "__code__", None):
            places.insert(0, (code.co_filename, code.co_firstlineno))
    for file, line in reversed(places):
        # Compiled libraries and `exec` give frames whose files only seem to be the bot's.
        if (path := own_path(file, root)) and os.path.isfile(file):
            return f"{path}, line {line}"
    return ""
