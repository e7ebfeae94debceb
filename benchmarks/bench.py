"""`make bench`: the targets, and then every command, API call and page, as Markdown tables.

Every time is the CPU time of all the processes that took part.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import targets
import waits
from measuring import machine


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print each row as soon as it has been measured, and nothing if there is none."""
    for number, row in enumerate(rows):
        if number == 0:
            print(f"\n| {' | '.join(headings)} |\n|---|{'--:|' * (len(headings) - 1)}")
        print(f"| {' | '.join(row)} |", flush=True)


def main() -> None:
    names = [*targets.ROWS, *waits.ROWS]
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Rows: {', '.join(names)}.")
    parser.add_argument("rows", nargs="*", metavar="ROW", help="measure only these")
    parser.add_argument("--beside", metavar="PYTHON", help="of an earlier release, to compare with")
    parser.add_argument("--peers", metavar="PYTHON", help="one that has OpenSpiel and RLCard")
    parser.add_argument("--turns", type=int, default=1, help="to take a target's median over")
    parser.add_argument("--seconds", type=float, default=15, help="to watch memory for")
    options = parser.parse_args()
    if unknown := set(options.rows).difference(names):
        parser.error(f"there is no row {unknown.pop()}. Choose from: {', '.join(names)}")
    chosen = options.rows or names

    print(machine())
    # A link in a virtual environment must not be resolved.
    pythons = [os.path.abspath(path) for path in (sys.executable, options.beside) if path]
    headings = ["Target", "Now", "Beside", "Now ÷ beside"] if options.beside else ["Target", "Now"]
    with tempfile.TemporaryDirectory() as folder:
        setup = targets.Setup(Path(folder), pythons, options.peers, options.turns, options.seconds)
        print_table(headings, targets.table(setup, chosen))
        for headings, rows in waits.tables(Path(folder), chosen):
            print_table(headings, rows)


if __name__ == "__main__":
    main()
