"""A full screen that reads single keys, and is put back however the program ends."""

import os
import re
import select
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import click
from rich.console import Console

REDRAW = "redraw"

_KEY = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|O.)|.", re.S)
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*|O)?$")
_ESCAPE_WAIT = 0.1  # seconds for the rest of an escape sequence to arrive
_SEQUENCES = {
    "A": "up", "B": "down", "C": "right", "D": "left", "H": "home", "F": "end",
    "1~": "home", "7~": "home", "4~": "end", "8~": "end", "5~": "page up", "6~": "page down",
}  # fmt: skip
_SCAN_CODES = {
    "H": "up", "P": "down", "M": "right", "K": "left", "G": "home", "O": "end",
    "I": "page up", "Q": "page down",
}  # fmt: skip
_SUSPEND = "\x1a"


def interactive(console: Console) -> bool:
    typed = sys.stdin.isatty() and sys.stdout.isatty() and not console.is_dumb_terminal
    return typed and not console.legacy_windows  # which has no second screen


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """End by an exception and not on the spot, so that there is time to tidy up."""
    names = "SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {n: signal.signal(n, lambda number, _: sys.exit(128 + number)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def full_screen(console: Console) -> Iterator[Iterator[str]]:
    """The keys that are pressed, each a character or a name; and REDRAW, as after a resize."""
    if sys.platform == "win32":
        with console.screen():
            yield _windows_keys()
        return
    with exiting_on_signals(), ExitStack() as undo:
        woken, waker = os.pipe()
        undo.callback(os.close, woken)
        undo.callback(os.close, waker)
        os.set_blocking(waker, False)
        undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(waker))
        undo.callback(signal.signal, signal.SIGWINCH, signal.signal(signal.SIGWINCH, lambda *_: 0))
        screen = undo.enter_context(ExitStack())

        def keys() -> Iterator[str]:
            for key in _keys(woken):
                if key == _SUSPEND:
                    screen.close()
                    os.kill(0, signal.SIGTSTP)  # the whole job, as the terminal would
                    screen.enter_context(_taken_over(console))
                yield REDRAW if key == _SUSPEND else key

        screen.enter_context(_taken_over(console))
        yield keys()


@contextmanager
def _taken_over(console: Console) -> Iterator[None]:
    import termios  # which Windows lacks

    before, mode = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
    mode[3] &= ~(termios.ECHO | termios.ICANON)
    mode[6][termios.VMIN], mode[6][termios.VTIME] = 1, 0
    mode[6][termios.VSUSP] = os.fpathconf(0, "PC_VDISABLE")  # Ctrl-Z must restore the screen first
    try:
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, mode)
        with console.screen():
            yield
    finally:
        with suppress(termios.error):  # the terminal may be gone
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, before)


def _windows_keys() -> Iterator[str]:
    """A key that is no character comes as a prefix and its scan code."""
    with suppress(EOFError):
        while True:
            key = click.getchar()
            yield _SCAN_CODES.get(key[1:], key)


def _keys(woken: int) -> Iterator[str]:
    typed = ""
    while True:
        ready, _, _ = select.select([0, woken], [], [], _ESCAPE_WAIT if typed else None)
        if woken in ready:
            os.read(woken, 256)
            yield REDRAW
        if 0 in ready:
            if not (data := os.read(0, 1024)):
                return
            typed += data.decode(errors="ignore")
            if _UNFINISHED.search(typed):
                continue
        for key in _KEY.findall(typed):
            yield _SEQUENCES.get(key[2:], key)
        typed = ""
