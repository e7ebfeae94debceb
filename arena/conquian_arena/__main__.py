"""Starts the `conquian` command. It imports next to nothing until Ctrl-C can be caught."""

import sys


def main() -> None:
    interrupted = False

    def interrupt(number: int, frame: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    try:
        import signal

        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, interrupt)
        from conquian_arena.cli import app

        app.main()
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception:
        if interrupted:  # a compiled module that is interrupted as it loads raises ImportError
            sys.exit(130)
        raise


if __name__ == "__main__":
    main()
