"""What students do with the standard library works in the arena as it does at home."""

import pytest

from projects import Project, check_same_games, sampled

PROGRAMS = {
    "random-functions": """
        import copy, pickle, random
        from random import randrange

        class Dice:
            roll = random.randrange

        assert random.choice.__self__ is random.random.__self__
        assert copy.copy(randrange) and pickle.dumps(random.shuffle)

        def pick(view):
            return Dice().roll(9) + randrange(9) + int(random.gauss(9, 1))
        {BOT}""",
    "caches": """
        import functools, os, pathlib, shelve, sqlite3, tempfile

        scratch = pathlib.Path(tempfile.mkdtemp())
        shelf = shelve.open(str(scratch / "shelf"))
        database = sqlite3.connect(scratch / "seen.db")
        database.execute("create table seen (hand primary key)")

        @functools.cache
        def worth(hand):
            shelf[str(hand)] = sum(card.index for card in hand)
            with database:
                database.execute("insert into seen values (?)", [str(hand)])
            return shelf[str(hand)]

        def pick(view):
            return worth(view.hand)
        {BOT}""",
    "threads": """
        import asyncio, concurrent.futures, queue, signal, threading

        pool = concurrent.futures.ThreadPoolExecutor(2)
        jobs, done = queue.Queue(), queue.Queue()

        def work():
            while True:
                done.put(len(jobs.get()))

        threading.Thread(target=work, daemon=True).start()
        signal.signal(signal.SIGALRM, lambda *_: 1 / 0)

        async def think(view):
            await asyncio.sleep(0)
            return await asyncio.to_thread(len, view.moves)

        def pick(view):
            signal.alarm(60)
            jobs.put(view.hand)
            total = sum(pool.map(lambda card: card.index, view.hand)) + asyncio.run(think(view))
            signal.alarm(0)
            return total + done.get()
        {BOT}""",
    "multiprocessing-between-threads": """
        import multiprocessing
        from multiprocessing.dummy import Pool

        pool, event, lock = Pool(2), multiprocessing.Event(), multiprocessing.Lock()
        nested, jobs = multiprocessing.RLock(), multiprocessing.JoinableQueue(1)

        def pick(view):
            event.clear()
            pool.apply_async(event.set)
            assert event.wait(9)
            with lock, nested, nested:
                assert not lock.acquire(timeout=0) and not pool.apply(nested.acquire, [False])
            jobs.put(len(view.hand))
            assert jobs.full()
            return jobs.get() + sum(pool.map(lambda card: card.index, view.hand))
        {BOT}""",
    "a-script": """
        import argparse, atexit, datetime, getpass, locale, mimetypes, os, platform, shutil, sys
        import uuid

        parser = argparse.ArgumentParser()
        parser.add_argument("--depth", type=int, default=3)
        DEPTH = parser.parse_args().depth
        sys.setrecursionlimit(20_000)
        atexit.register(print, "bye")
        locale.setlocale(locale.LC_ALL, "")
        print(platform.platform(), platform.processor(), getpass.getuser(), os.cpu_count())
        print(uuid.uuid4(), datetime.datetime.now().astimezone(), shutil.get_terminal_size())
        assert mimetypes.guess_type("weights.json")[0] == "application/json"
        open("/proc/self/maps").read()  # as scikit-learn does
        os.chdir(os.path.dirname(os.path.abspath(__file__)))

        def deep(n):
            return n and 1 + deep(n - 1)

        def pick(view):
            return deep(5000 + DEPTH) + sum(map(len, {str(card) for card in view.hand}))
        {BOT}""",
    "introspection": '''
        from __future__ import annotations
        import cProfile, dataclasses, doctest, importlib.metadata, inspect, pickle, sys, typing

        @dataclasses.dataclass(slots=True)
        class Node:
            """
            >>> Node().parent
            """
            parent: Node | None = None
            COUNT: typing.ClassVar[int] = 0

        assert typing.get_type_hints(Node)["parent"] == Node | None
        assert doctest.testmod(sys.modules[__name__]) == (0, 1)
        assert importlib.metadata.version("numpy")

        def pick(view):
            with cProfile.Profile():
                assert pickle.loads(pickle.dumps(Node(Node()))) == Node(Node())
            return len(inspect.getsource(pick)) + len(__name__)
        {BOT}''',
    "numpy": """
        import pathlib, tempfile
        import numpy as np

        file = pathlib.Path(tempfile.mkdtemp(), "weights.npy")
        np.save(file, np.linalg.inv(np.random.default_rng(1).normal(size=(40, 40))))
        WEIGHTS = np.load(file, mmap_mode="r")

        def pick(view):
            rows = WEIGHTS[[card.index for card in view.hand]]
            return rows.sum(axis=0).argmax() + np.random.randint(9)
        {BOT}""",
}

LOGGING = """
    import io, logging, sys, traceback, warnings

    sys.stdout.reconfigure(line_buffering=True)
    sys.stderr = io.TextIOWrapper(sys.stderr.buffer, encoding="utf-8")
    logging.basicConfig(level=logging.INFO, format="%(name)s logs %(message)s")
    log = logging.getLogger(__name__)
    assert not sys.stdout.isatty() and sys.stdout.encoding and sys.stdout.fileno() == 1

    def pick(view):
        log.info("año")
        print("prints ♥", file=sys.__stdout__)
        sys.stdout.buffer.write(b"writes bytes\\n")
        sys.stderr.write("buffers\\n")
        warnings.warn("warns")
        return 1
    {BOT}"""


@pytest.mark.parametrize("name", sampled(PROGRAMS, "random-functions"))
def test_a_program_plays_as_it_does_at_home(name, tmp_path):
    check_same_games(Project({"bot.py": PROGRAMS[name]}), tmp_path)


@pytest.mark.corpus
def test_every_way_to_log_reaches_the_game_that_logged(tmp_path):
    for game in check_same_games(Project({"bot.py": LOGGING}), tmp_path):
        printed = "".join(entry.text for entry in game.details.logs[0].prints)
        choices = len(game.details.times[0])
        assert choices
        for line in ("bot logs año", "prints ♥", "writes bytes", "buffers"):
            assert printed.count(f"{line}\n") == choices
