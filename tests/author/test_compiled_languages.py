"""The starters in Go and C++, built and played as a user would."""

import os
import shutil
import subprocess

import pytest

from command import COMMAND, as_json, conquian
from conquian_arena import League, match

pytestmark = pytest.mark.slow

NEEDS = {"go": ("go", "protoc-gen-go", "protoc-gen-go-grpc"), "cpp": ("g++", "grpc_cpp_plugin")}
# Each prints its parameter once it has been welcomed.
EDITS = {
    "go": (
        "bot.go",
        "_, err = stream.Recv()",
        'first, err := stream.Recv(); log.Print("w is ", first.GetWelcome().Parameters["w"])',
    ),
    "cpp": (
        "bot.cc",
        "stream->Write(ready);",
        "for (auto& each : message.welcome().parameters())"
        '  fprintf(stderr, "w is %s", each.second.c_str());'
        "stream->Write(ready);",
    ),
}


@pytest.fixture(scope="module", params=NEEDS)
def bot(request, tmp_path_factory):
    language = request.param
    if lacking := [name for name in ("protoc", *NEEDS[language]) if not shutil.which(name)]:
        pytest.skip(f"{lacking[0]} is not installed")
    folder = tmp_path_factory.mktemp(language)
    assert "make -C mine" in conquian("new", "mine", "--language", language, cwd=folder).stdout
    file, before, after = EDITS[language]
    source = folder / "mine" / file
    source.write_text(source.read_text().replace(before, after))
    subprocess.run(["make", "-C", "mine"], cwd=folder, check=True)
    return folder / "mine"


def test_it_passes_check(bot):
    assert as_json("check", bot, cwd=bot.parent)["ok"]


def test_it_plays_as_greedy_does_and_a_game_replays_to_it_by_hand(bot):
    result = match(f"{bot}:w=0.3", "greedy", deals=20, jobs=1)
    assert (result.score, result.forfeits) == (0.5, 0)
    game = League.open(result.folder).games().games[0].id
    assert "It chose as in the game" in conquian("debug", game, bot, cwd=bot.parent).stdout

    command = [*COMMAND, "debug", game, bot, "--listen"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as debug:
        told = next(line for line in debug.stdout if "CONQUIAN_ARENA=" in line)
        target = {"CONQUIAN_ARENA": told.split()[0].partition("=")[2]}
        by_hand = subprocess.run(
            [bot / "bot"], env=os.environ | target, capture_output=True, text=True, timeout=60
        )
        assert "It chose as in the game" in debug.stdout.read()
    assert "w is 0.3" in by_hand.stderr
