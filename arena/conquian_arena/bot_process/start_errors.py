"""What to tell an author whose bot did not start."""

from conquian._arena.wire import pb
from conquian_arena.installing import how_to_install, package_of
from conquian_arena.records.bots import Limits
from conquian_arena.referee.faults import (
    PLACE_LIMIT,
    CannotStart,
    Fault,
    MissingPackage,
    too_slow_to_start,
)

_LONGEST = 600


def failed_load(failure: pb.Failure) -> CannotStart:
    message = failure.message[:_LONGEST] or "It gave no reason."
    text = f"{failure.place[:PLACE_LIMIT]}: {message}" if failure.place else message
    module = failure.missing_package[:100]
    if not module.isidentifier():  # a bot must not put options or an address into the command
        return CannotStart(text)
    package = package_of(module)
    advice = (
        "If that is a file of the bot's, submit the folder that holds both. A league that sets "
        "`packages` installs those in the bot's requirements.txt. Otherwise, if it is a package "
        f"that you trust, {how_to_install(package)}"
    )
    return MissingPackage(text, package, advice)


def failed_start(fault: Fault, output: str, limits: Limits) -> str:
    text = fault.message
    if fault.kind == "timeout":
        text = too_slow_to_start(limits)
    if fault.place:
        text += f" It was at {fault.place}."
    if "MODULE_NOT_FOUND" in output:
        text += " Run `npm install` in its folder: node_modules is part of the submission."
    if output.strip():
        text += f" Its output:\n{_both_ends(output.strip())}"
    return text


def _both_ends(output: str) -> str:
    """Some runtimes print the cause of a crash first, and others last."""
    if len(output) <= 2 * _LONGEST:
        return output
    return f"{output[:_LONGEST]}\n[…]\n{output[-_LONGEST:]}"
