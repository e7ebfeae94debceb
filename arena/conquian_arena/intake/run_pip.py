"""A script that runs pip, and tells by its exit status whose fault a failure is.

pip itself ends in the same way, and in the same words, whether a package does not exist or the
index is down. Only its log records tell the two apart.
"""

import logging
import runpy
import sys
from pathlib import Path
from typing import Any

UNAVAILABLE = 65  # the exit status if nothing failed but the packages that were asked for

_OK, _FORBIDDEN, _NOT_FOUND = 200, 403, 404
# By name, since pip has no API to import them from. HTTPError is the base of urllib3's errors.
_FAULTS = frozenset({
    "OSError", "MemoryError", "HTTPError", "NetworkConnectionError", "IncompleteDownloadError",
    "HashErrors",
})  # fmt: skip


class _SourceBuild(PermissionError):
    pass


def _refuse_programs(event: str, _: object) -> None:
    """Let pip start no program, which it needs in order to build a source archive.

    --only-binary does not cover a wheel that depends on such an archive by its address.
    """
    if event == "subprocess.Popen":
        raise _SourceBuild("a source build is refused")


def _is_fault(error: BaseException | None) -> bool:
    if error is None or isinstance(error, _SourceBuild):
        return False
    kinds = {kind.__name__ for kind in type(error).__mro__}
    return not _FAULTS.isdisjoint(kinds) or _is_fault(error.__cause__)


def _index_status(record: logging.LogRecord) -> int | None:
    """The HTTP status of the index's page that it is about, if any. 0 stands for no answer."""
    if str(record.msg).startswith("Fetched page"):
        return _OK
    if str(record.msg).startswith("Could not fetch URL"):
        return getattr(getattr(sys.exception(), "response", None), "status_code", 0)
    return None


def _index_faults(pages: dict[int, str]) -> list[str]:
    """An index on S3 says Forbidden of a package that it lacks, and an expired login of all."""
    usual = {_OK, _NOT_FOUND}
    if not usual.isdisjoint(pages):
        usual.add(_FORBIDDEN)
    return [why for status, why in pages.items() if status not in usual]


def _shows_fault(record: logging.LogRecord) -> bool:
    """Call it as the record is made, while pip is handling the error that it is about."""
    if str(record.msg).startswith("Location '%s' is ignored") and isinstance(record.args, tuple):
        from urllib.request import url2pathname  # slow, and the arena imports this module too

        place = str(record.args[0])  # a folder of wheels, or a package's folder in a local index
        return not (place.startswith("file:") and Path(url2pathname(place[5:])).parent.is_dir())
    return record.levelno >= logging.ERROR and _is_fault(sys.exception())


def _main() -> None:
    faults: list[str] = []
    levels: set[int] = set()
    pages: dict[int, str] = {}  # by status, what pip said of one

    def watch(*arguments: Any, **options: Any) -> logging.LogRecord:
        record = logging.LogRecord(*arguments, **options)
        levels.add(record.levelno)
        if (status := _index_status(record)) is not None:
            pages[status] = str(sys.exception() or record.getMessage())
        elif _shows_fault(record):
            faults.append(str(sys.exception() or record.getMessage()))
        return record

    logging.setLogRecordFactory(watch)
    logging.getLogger("pip._internal.index.collector").setLevel(logging.DEBUG)
    sys.addaudithook(_refuse_programs)
    try:
        runpy.run_module("pip", run_name="__main__")
    except SystemExit as ending:
        if ending.code and (found := _index_faults(pages) or faults):
            sys.exit(found[0])
        if ending.code and max(levels, default=0) >= logging.ERROR:
            sys.exit(UNAVAILABLE)
        raise


if __name__ == "__main__":
    _main()
