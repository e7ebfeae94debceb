"""However a project is laid out, it plays the games in the arena that it plays at home."""

import pytest

from projects import Project, check_same_games, sampled

UTIL = "def pick(view): return len(view.hand) + view.stock_size"
PYPROJECT = '[project]\nname = "team"\nversion = "1"\n'
KEY = """
    import dataclasses, enum, os, pickle

    class Size(enum.Enum):
        SMALL, LARGE = 0, 1

    @dataclasses.dataclass(frozen=True)
    class Key:
        size: Size

    def save():
        with open("table.pkl", "wb") as file:
            pickle.dump({Key(Size.SMALL): 1, Key(Size.LARGE): 2}, file)

    def pick(view):
        with open("table.pkl", "rb") as file:
            return pickle.load(file).get(Key(Size(len(view.hand) % 2)), 0)
"""

LAYOUTS = {
    "src": Project(
        {
            "pyproject.toml": PYPROJECT,
            "src/team/__init__.py": "",
            "src/team/util.py": UTIL,
            "src/team/bots/__init__.py": "",
            "src/team/bots/deep.py": "from team.util import pick\n{BOT}",
        },
        "team.bots.deep",
        "src",
    ),
    "src-and-nothing-else": Project(
        {
            "src/team/util.py": UTIL,
            "src/team/deep.py": "import team.util\npick = team.util.pick\n{BOT}",
        },
        "team.deep",
        "src",
        hand_in="zip",
    ),
    "src-as-a-package": Project(
        {
            "src/util.py": "def pick(view): return int(open('src/n.txt').read())",
            "src/n.txt": "1",
            "src/player.py": "from src.util import pick\n{BOT}",
        },
        "src.player",
    ),
    "parent-import": Project(
        {
            "team/__init__.py": "",
            "team/util.py": UTIL,
            "team/bots/__init__.py": "",
            "team/bots/deep.py": "from ..util import pick\n{BOT}",
        },
        "team.bots.deep",
    ),
    "parent-import-in-a-helper": Project(
        {
            "team/util.py": UTIL,
            "team/bots/helper.py": "from ..util import pick",
            "team/bots/deep.py": "from .helper import pick\n{BOT}",
        },
        "team.bots.deep",
    ),
    "package-that-exports-its-bot": Project(
        {
            "team/__init__.py": "SEEN = []\nfrom .player import Mine",
            "team/player.py": "from team import SEEN\nSEEN.append(1)\n"
            "def pick(view): return len(SEEN)\n{BOT}",
        },
        "team.player",
        hand_in="team",
    ),
    "bot-in-init": Project(
        {"team/__init__.py": "from .util import pick\n{BOT}", "team/util.py": UTIL}, "team"
    ),
    "package-named-as-its-module": Project(
        {
            "mybot/__init__.py": "",
            "mybot/util.py": UTIL,
            "mybot/mybot.py": "from mybot.util import pick\n{BOT}",
        },
        "mybot.mybot",
    ),
    "helper-that-imports-the-bot": Project(
        {
            "bot.py": "import helper\nSEEN = []\n"
            "def pick(view):\n    SEEN[:] = view.hand\n    return helper.seen() + 1\n{BOT}",
            "helper.py": "def seen():\n    import bot\n    return len(bot.SEEN)",
        }
    ),
    "sys-path": Project(
        {
            "lib/util.py": UTIL,
            "bots/my bot-2.py": """
                import pathlib, sys
                sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "lib"))
                from util import pick
                {BOT}""",
        },
        "bots/my bot-2.py",
        "bots",
    ),
    "package-data-and-plugins": Project(
        {
            "team/__init__.py": "",
            "team/data/n.txt": "1",
            "team/styles/__init__.py": "",
            "team/styles/bold.py": UTIL,
            "team/player.py": """
                import importlib, importlib.resources, pkgutil
                from team import styles
                N = int(importlib.resources.files("team").joinpath("data/n.txt").read_text())
                N += int(pkgutil.get_data(__name__, "data/n.txt"))
                [found] = pkgutil.iter_modules(styles.__path__)
                style = importlib.import_module(f".styles.{found.name}", __package__)
                def pick(view): return style.pick(view) + N
                {BOT}""",
        },
        "team.player",
    ),
    "package-named-only-in-a-string": Project(
        {
            "team/__init__.py": "",
            "team/n.txt": "1",
            "team/player.py": "from importlib.resources import files\n"
            "def pick(view): return (files('team') / 'n.txt').read_text()\n{BOT}",
        },
        "team.player",
    ),
    "package-with-a-module-named-as-pythons": Project(
        {
            "team/__init__.py": "",
            "team/statistics.py": "def edge(): return 1",
            "team/player.py": """
                from statistics import mean
                from team import statistics
                def pick(view): return mean([4, 8]) + statistics.edge()
                {BOT}""",
        },
        "team.player",
    ),
    "pickle-of-its-own-classes": Project(
        {"agent.py": KEY + "    {BOT}"}, "agent", prepare="-c 'import agent; agent.save()'"
    ),
    "pickle-made-by-running-it": Project(
        {"agent.py": KEY + "    {BOT}\n    if __name__ == '__main__': save()"},
        "agent.py",
        prepare="agent.py",
    ),
    "pickle-that-names-the-package": Project(
        {
            "team/keys.py": KEY.replace('"table.pkl"', "os.path.dirname(__file__) + '/table.pkl'"),
            "team/player.py": "from .keys import pick\n{BOT}",
        },
        "team.player",
        prepare="-c 'import team.keys; team.keys.save()'",
    ),
}


@pytest.mark.parametrize(
    "name", sampled(LAYOUTS, "src", "parent-import", "pickle-of-its-own-classes")
)
def test_a_project_plays_as_it_does_at_home(name, tmp_path):
    check_same_games(LAYOUTS[name], tmp_path)
