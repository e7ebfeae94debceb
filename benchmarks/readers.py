"""Stands in for many open browsers, each of which follows a live site as live.js does."""

import asyncio
import json
import time
from collections.abc import Callable
from random import random
from typing import NamedTuple
from urllib.parse import urlsplit

INTERVAL = 2.0  # seconds between a browser's polls
OPENING = 21.0  # seconds over which the browsers arrive
CHANGE_EVERY = 0.2


class Waits(NamedTuple):
    polls: list[float]  # seconds
    pages: list[float]
    states: int  # how many different ones were seen


def follow(address: str, pages: list[str], seconds: float, change: Callable[[], None]) -> Waits:
    """One browser for each of `pages`. Meanwhile `change` is called again and again."""
    host, polls, fetches, stamps = urlsplit(address), [], [], set()

    async def browser(page: str, delay: float, end: float) -> None:
        await asyncio.sleep(delay)
        reader, writer = await asyncio.open_connection(host.hostname, host.port)

        async def get(path: str, waits: list[float]) -> bytes:
            began = time.perf_counter()
            writer.write(f"GET {host.path}{path} HTTP/1.1\r\nHost: {host.netloc}\r\n\r\n".encode())
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            assert head.startswith(b"http/1.1 200"), head
            body = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            waits.append(time.perf_counter() - began)
            return body

        shown = None
        while time.monotonic() < end:
            status = json.loads(await get("status.json", polls))
            if status["stamp"] != shown and (not shown or random() < status["reload_chance"]):
                await get(page, fetches)
                stamps.add(shown := status["stamp"])
            await asyncio.sleep(INTERVAL)
        writer.close()

    async def changes(end: float) -> None:
        while time.monotonic() < end:
            change()
            await asyncio.sleep(CHANGE_EVERY)

    async def everyone() -> None:
        end, gap = time.monotonic() + seconds, OPENING / len(pages)
        browsers = [browser(page, index * gap, end) for index, page in enumerate(pages)]
        await asyncio.gather(changes(end), *browsers)

    asyncio.run(everyone())
    return Waits(polls, fetches, len(stamps))
