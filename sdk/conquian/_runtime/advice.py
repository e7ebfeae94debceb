"""Why something that works for the author fails in the arena, and what to do instead.

The cause is read from the error's type, its fields and the modules that it passed through.
"""

import errno
import os
import sys
from collections.abc import Iterator

from conquian._runtime.traces import frames_of, own_path

WRITING = (
    "A bot cannot write in its own folder, which all its games share. Write under "
    "tempfile.gettempdir(), which lasts as long as the process, or print."
)
OUTSIDE = (
    "A bot cannot use files outside its own folder, since they are other people's. Put its data "
    "in that folder, and write under tempfile.gettempdir()."
)
_MACHINE = (
    "A bot cannot inspect the machine or use its devices, since other bots share it. "
    "resource.getrusage tells of its own process."
)
_ABSENT = (
    "No such file was handed in. Submit the folder that holds it, and find it from "
    "Path(__file__).parent."
)
NETWORK = (
    "A bot cannot use the network, since it must play unaided. "
    "Download what it needs beforehand, and put that in its folder."
)
PROCESSES = (
    "A bot cannot start a process, since its limits are for one process. "
    "Call the code directly, or use concurrent.futures.ThreadPoolExecutor."
)
_REFUSED = (
    "A bot cannot start a process, connect or change the system, since it shares the machine. "
    "Do the work in its own process, with the files in its folder."
)
_GUARD = 'Put code that is not for the arena under `if __name__ == "__main__":`.'
_INPUT = f"A bot's standard input is empty, since nobody is there to type. {_GUARD}"

_PROCESS_MODULES = {"subprocess", "multiprocessing", "pty"}
_NETWORK_MODULES = {"socket", "ssl", "http", "urllib", "urllib3"}
_REFUSALS = (errno.EPERM, errno.EACCES, errno.EROFS)
_SQLITE_READONLY, _SQLITE_CANTOPEN = 8, 14


def advice_on(error: BaseException, root: str, input_was_read: bool) -> str:
    """Some sentences to follow the error's own text, or "". `root` is the bot's folder."""
    if isinstance(error, MemoryError):
        return ""
    for cause in _causes(error):
        if advice := _on_system_call(cause, root) or _on_import(cause, root):
            return advice
    if input_was_read:
        return _INPUT
    is_loading = any(frame.f_code.co_name == "<module>" for frame, _ in frames_of(error))
    return _GUARD if isinstance(error, SystemExit) and is_loading else ""


def missing_package(error: BaseException, root: str) -> str:
    """The module that was not found, if installing a package could supply it, or ""."""
    if not isinstance(error, ModuleNotFoundError) or _on_import(error, root):
        return ""
    return error.name if isinstance(error.name, str) and error.name.isidentifier() else ""


def _causes(error: BaseException) -> Iterator[BaseException]:
    """The error, and those that a library turned into it."""
    yield error
    for _ in range(10):  # a chain may be a loop
        cause = error.__cause__ or (error.__context__ if isinstance(error, OSError) else None)
        if cause is None:
            return
        yield (error := cause)


def _on_system_call(error: BaseException, root: str) -> str:
    sqlite_code = getattr(error, "sqlite_errorcode", None)
    if isinstance(sqlite_code, int) and sqlite_code & 0xFF in (_SQLITE_READONLY, _SQLITE_CANTOPEN):
        return WRITING
    if type(error).__module__ == "psutil":
        return _MACHINE
    if not isinstance(error, OSError):
        return ""
    modules = {str(frame.f_globals.get("__name__")).split(".")[0] for frame, _ in frames_of(error)}
    is_refused = error.errno in _REFUSALS
    if isinstance(error.filename, str | bytes | os.PathLike) and "subprocess" not in modules:
        return _on_file(os.fsdecode(error.filename), error.errno, root)
    if modules & _PROCESS_MODULES and (is_refused or error.errno in (errno.ENOENT, errno.ENOSYS)):
        return PROCESSES
    if modules & _NETWORK_MODULES or type(error).__module__ == "socket":
        return NETWORK
    return _REFUSED if is_refused else ""


def _on_file(path: str, number: int | None, root: str) -> str:
    path = os.path.abspath(path)
    if number not in (*_REFUSALS, errno.ENOENT):
        return ""
    if inside := own_path(path, root):
        asked = inside.replace(os.sep, "/")
        return on_missing_file(asked, root) if number == errno.ENOENT else WRITING
    scratch = os.environ.get("TMPDIR")
    if scratch and own_path(path, scratch):
        return ""
    return _MACHINE if path.startswith(("/proc/", "/sys/", "/dev/")) else OUTSIDE


def on_missing_file(asked: str, root: str) -> str:
    """Why the path `asked`, from the bot's folder, finds nothing."""
    written = asked.replace("\\", "/")
    name = os.path.basename(written).casefold()
    found = [path for path in paths_in(root) if os.path.basename(path).casefold() == name]
    if not found:
        return _ABSENT
    path = next((path for path in found if path.casefold() == written.casefold()), found[0])
    if path == written:
        return f"The submission has {path}, but only Windows reads \\ as /. Write / in the path."
    if path.casefold() == written.casefold():
        return f"The submission has {path}, and letter case matters in the arena. Write it so."
    return (
        f"The submission has {path}, but the path does not lead there: the working folder is "
        "the top of the submission. Find the file from Path(__file__).parent."
    )


def _on_import(error: BaseException, root: str) -> str:
    if isinstance(error, ImportError) and str(error.name).partition(".")[0] == "conquian_arena":
        return f"A bot cannot import the referee, which is hidden from it. {_GUARD}"
    if isinstance(error, ModuleNotFoundError) and isinstance(error.name, str):
        return _on_missing_module(error.name, root)
    name = None
    if isinstance(error, ImportError):
        name = error.name
    elif isinstance(error, AttributeError) and isinstance(error.obj, type(sys)):
        name = error.obj.__name__
    if name in sys.stdlib_module_names and (path := _find_module(name, root)):
        return f"`import {name}` gives Python's own module. If you meant {path}, rename that."
    return ""


def _on_missing_module(name: str, root: str) -> str:
    if name in sys.stdlib_module_names:
        return "The arena's Python lacks that part of the standard library. Do without it."
    if path := _find_module(name, root):
        return (
            f"The submission has {path}, but Python does not look there. "
            "Import it through its folder's name, or move it beside the bot's file."
        )
    return ""


def _find_module(name: str, root: str) -> str | None:
    """A file or folder of the bot's that has this module's name, in either letter case."""
    wanted = (name.casefold(), f"{name}.py".casefold())
    return next((p for p in paths_in(root) if os.path.basename(p).casefold() in wanted), None)


def paths_in(root: str) -> Iterator[str]:
    """The bot's files and folders, from its folder `root`, outermost first."""
    for folder, folders, files in os.walk(root):
        for child in (*sorted(files), *sorted(folders)):
            yield os.path.relpath(os.path.join(folder, child), root).replace(os.sep, "/")
