"""`make bench-host`: a hosted league, while it plays games. Name parts to run only those."""

import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

from measuring import machine
from readers import follow
from staging import stage_league

from conquian_arena import League

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from hosted_leagues import Visitor, bot, host_command, tokens
from real_cluster import stored, until
from websites import Parsed


@contextmanager
def busy_host(home: Path, bots: int) -> Iterator[tuple[League, str]]:
    """Every pairing has 20 deals, and the host is deepening them."""
    league = League(stage_league(home, bots, 20, planned=1000))
    filled = stored(league.folder)
    with host_command(league.folder) as process:
        until(lambda: stored(league.folder) > filled + 3000, 300)
        before, began = stored(league.folder), time.monotonic()
        yield league, process.address
        pace = (stored(league.folder) - before) / (time.monotonic() - began)
        print(f"  meanwhile it played {pace:.0f} games a second")


def arrival(home: Path) -> None:
    """Five newcomers in turn join a league of 60."""
    verdicts, ratings = [], []
    with busy_host(home, 60) as (league, address):
        for token in tokens(league, *(f"Entrant {letter}" for letter in "ABCDE")):
            visitor, began = Visitor(address, token), time.monotonic()
            assert visitor.enter(bot())["status"] == "accepted"
            verdicts.append(time.monotonic() - began)
            while ((visitor.get("api/me").json()["standing"] or {}).get("mu")) is None:
                time.sleep(0.5)
            ratings.append(time.monotonic() - began)
        for name, waits in (("verdict", verdicts), ("first rating", ratings)):
            print(f"upload to {name}: median {median(waits):.1f} s, longest {max(waits):.1f} s")


def rush(home: Path) -> None:
    """Two hundred entrants upload 100 kB at random moments of one minute."""
    with busy_host(home, 60) as (league, address):
        invited = tokens(league, *(f"Entrant {number}" for number in range(200)))
        visitors = [Visitor(address, token) for token in invited]
        began = time.monotonic()

        def upload(visitor: Visitor) -> tuple[str, float]:
            time.sleep(random.uniform(0, 60))
            sent = time.monotonic()
            id = visitor.upload(bot() + b"#" * 100_000).json()["id"]
            return id, time.monotonic() - sent

        with ThreadPoolExecutor(len(visitors)) as pool:
            ids, waits = zip(*pool.map(upload, visitors), strict=True)
        print(f"200 uploads answered: median {median(waits):.2f} s, longest {max(waits):.2f} s")
        verdicts = Counter(v.verdict(id)["status"] for v, id in zip(visitors, ids, strict=True))
        print(f"{dict(verdicts)}, {time.monotonic() - began:.0f} s after the minute began")


def readers(home: Path) -> None:
    """Two hundred browsers follow a league of 100: half on the standings, half on bots' pages."""
    with busy_host(home, 100) as (_, address):
        links = Parsed(Visitor(address).get("index.html").text).links
        own = sorted({link for link in links if link.startswith("bots/")})
        pages = [page for pair in zip(["index.html"] * 100, own, strict=True) for page in pair]
        waits = follow(address, pages, 90, lambda: None)
        for name, seconds in (("pages", waits.pages), ("polls", waits.polls)):
            print(
                f"{len(seconds):,} {name}: 95% within {1000 * quantiles(seconds, n=20)[-1]:.0f} ms"
            )
        print(f"they saw {waits.states} states of the league")


if __name__ == "__main__":
    print(machine())
    parts = {part.__name__: part for part in (arrival, rush, readers)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))
