"""What to tell an author whose bot did not start."""

import re
import shlex
import sys

from conquian.v1 import arena_pb2 as pb
from conquian_arena.records.bots import Limits
from conquian_arena.referee.faults import Fault

_MISSING = re.compile(r"ModuleNotFoundError: No module named '([A-Za-z0-9_]+)'")
_PLACE = re.compile(r'^  File "([^/<].*)", line (\d+)', re.M)
_PACKAGES = {"sklearn": "scikit-learn", "cv2": "opencv-python", "PIL": "pillow", "yaml": "pyyaml"}
_LONGEST = 600


def own_place(trace: str) -> str | None:
    """The last place in a trace that lies in the bot's own files, as "file, line N"."""
    places = _PLACE.findall(trace)
    return "{}, line {}".format(*places[-1]) if places else None


def failed_load(failure: pb.Failure) -> str:
    place = own_place(failure.trace)
    message = failure.message[:_LONGEST] or "It gave no reason."
    text = f"{place[:200]}: {message}" if place else message
    if missing := _MISSING.match(message):
        package = _PACKAGES.get(missing[1], missing[1])
        return (
            f"{text}. If that is a file of the bot's, submit the folder that holds both. If it "
            f"is a package that you trust, install it: {shlex.quote(sys.executable)} -m pip "
            f"install {package}"
        )
    if message.startswith(("EOFError", "SystemExit")):
        return f'{text}. Put code that is not for the arena under `if __name__ == "__main__":`.'
    if message.startswith("PermissionError") or "Read-only file system" in message:
        return f"{text}. A bot may read its own files, and cannot write, connect or run programs."
    return text


def failed_start(fault: Fault, output: str, limits: Limits) -> str:
    text = fault.message
    if fault.kind == "timeout":
        text = f"It was not ready within its {limits.start_time:g} s for starting up."
    if place := own_place(fault.trace):
        text += f" It was at {place[:200]}."
    if "MODULE_NOT_FOUND" in output:
        text += " Run `npm install` in its folder: node_modules is part of the submission."
    if last := "\n".join(output.strip().splitlines()[-12:])[-_LONGEST:]:
        text += f" Its last output:\n{last}"
    return text
