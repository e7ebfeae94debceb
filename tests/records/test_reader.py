import json
import re
import tracemalloc
from pathlib import Path

import pytest

from conquian import Rules
from conquian_arena.errors import ArenaError
from conquian_arena.league.lookup import locate, refereed
from conquian_arena.records import json_lines
from conquian_arena.records.bots import Limits
from conquian_arena.records.export import export_fields, export_line, only_for
from conquian_arena.records.games import Log, Print
from conquian_arena.records.reader import entries
from recorded_games import recorded, write_export

GAMES = [
    recorded()._replace(bots=("Zoë", "木")),
    recorded(seed=1)._replace(details=None),
    only_for(recorded(seed=2, forfeit_at=3), "east"),
    recorded(Rules.rummy(players=3, pickup="any", max_rounds=2), 3),
]
LINES = [export_line(game) for game in GAMES]
FIELDS = [json.loads(line) for line in LINES]
TEXT = "".join(json.dumps(fields, ensure_ascii=False) + "\n" for fields in FIELDS)
NOWHERE = Path("no-league")


def read(path):
    return [refereed(entry) for entry in entries(path)]


def refusal(tmp_path, data):
    path = tmp_path / "games.jsonl"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    with pytest.raises(ArenaError) as caught:
        read(path)
    return str(caught.value).removeprefix(f"{path}, ")


SAVED = {
    "as exported": "\n".join(LINES).encode() + b"\n",
    "no last line break": TEXT.strip().encode(),
    "mark and CRLF": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": TEXT.replace("\n", "\r").encode(),
    "blank lines": ("\n \t\n" + TEXT.replace("\n", "  \n\n")).encode(),
    "joined with copy": b"".join(f"{line}\r\n".encode("utf-8-sig") for line in LINES) + b"\x1a",
    "pretty": "\n".join(json.dumps(f, indent=2, sort_keys=True) for f in FIELDS).encode(),
    "pasted": f"# round one\n```json\n{TEXT}```".encode(),
    "through pandas": re.sub(r'("winner": \d)', r"\1.0", TEXT).encode(),
    "a list": json.dumps(FIELDS).encode(),
    "a pretty list": json.dumps(FIELDS, indent="\t").encode(),
    "later fields": "\n".join(json.dumps(f | {"new": [1]}) for f in FIELDS).encode(),
} | {
    f"{encoding} {mark!a}": (mark + TEXT.replace("\n", "\r\n")).encode(encoding)
    for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
    for mark in ("\ufeff", "")
}


@pytest.mark.parametrize("how", SAVED)
def test_reading_undoes_exporting_however_the_file_was_saved(tmp_path, how):
    path = tmp_path / "games"
    path.write_bytes(SAVED[how])
    assert read(path) == GAMES


def test_the_fields_of_a_game_are_plain_json_values():
    assert [export_fields(game) for game in GAMES] == FIELDS


def test_limits_are_read_back_and_older_exports_have_none(tmp_path):
    def with_limits(limits):
        return GAMES[0]._replace(details=GAMES[0].details._replace(limits=limits))

    game = with_limits(Limits(0.25, 3.0, 1 << 28))
    assert read(write_export(tmp_path / "games", game, with_limits(None))) == [
        game,
        with_limits(None),
    ]
    older = {key: value for key, value in export_fields(game).items() if key != "limits"}
    (tmp_path / "games").write_text(json.dumps(older))
    assert read(tmp_path / "games") == [with_limits(None)]


def test_a_print_may_hold_a_lone_surrogate(tmp_path):
    log = Log((Print(0, 0, "\udcff"),), "")
    game = GAMES[0]._replace(details=GAMES[0].details._replace(logs=(log, None)))
    assert read(write_export(tmp_path / "games", game)) == [game]


def edited(change):
    """A file whose third line is the first game, changed."""
    fields = json.loads(LINES[0])
    change(fields)
    return f"{LINES[1]}\n\n{json.dumps(fields)}\n{LINES[2]}\n"


def set_move(number, move):
    return lambda game: game["rounds"][0]["moves"].__setitem__(number - 1, move)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (set_move(5, "draw"), 'round 1, move 5: "draw" is not legal'),
        (set_move(2, "meld 8h"), "round 1, move 2: '8h' is not a card"),
        (set_move(3, 7), "round 1, move 3: '7' is not a move"),
        (lambda game: game["rounds"][0]["moves"].append("pass"), "The round is over"),
        (lambda game: game["rounds"][0].update(pack="Ac"), 'round 1, "pack": A pack is the 40'),
        (lambda game: game["rounds"][0].update(points=[5, 5]), "the record says [5, 5]"),
        (lambda game: game["rounds"][0].pop("moves"), 'round 1, "moves" is missing'),
        (lambda game: game.update(winner=0 if game["winner"] else 1), "the winner is"),
        (
            lambda game: game.update(winner=True),
            '"winner" must be a whole number from 0 to 1, not true',
        ),
        (lambda game: game.update(winner=2), "from 0 to 1, not 2"),
        (lambda game: game.update(bots=["one"]), '"bots" must have 2 items, not 1'),
        (lambda game: game.update(rules={"name": "gin"}), "It must be classic or rummy"),
        (lambda game: game.update(id="../x"), "hexadecimal"),
        (lambda game: game.update(forfeit={"kind": "sulk"}), "must be one of illegal, exception"),
        (lambda game: game.update(times=[[float("nan")], []]), "seconds, not NaN"),
        (lambda game: game["logs"][0]["prints"][0].update(move=999), "lies outside the game"),
        (lambda game: game["logs"][0]["prints"][0].update(round=1), "lies outside the game"),
        (lambda game: game.update(bots=["a", "b", "c"]), '"bots" must have 2 items, not 3'),
        (lambda game: game.update(seeds=[1, "2"]), '"seeds[1]" must be a whole number'),
        (lambda game: game.update(versions=[1, 1.5]), '"versions[1]" must be a whole number'),
        (lambda game: game.pop("sandbox"), '"sandbox" is missing'),
        (lambda game: game.update(limits={"move_time": 1}), '"limits.start_time" is missing'),
        (lambda game: game.update(limits={"move_time": -1}), "seconds, not -1"),
    ],
)
def test_an_edited_game_is_refused_at_its_line(tmp_path, change, words):
    message = refusal(tmp_path, edited(change))
    assert message.startswith("line 3: ") and words in message


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (f"{LINES[0]}\n{LINES[1][:60]}", "line 2: the game is cut short"),
        (f"{LINES[0]}\n{LINES[1][:-1]}", "line 2: the file ends in the middle"),
        (f"{LINES[0][:30]}\n{LINES[1]}\n", "line 1: the game is cut short"),
        (f"{LINES[0][:-1]}\n{LINES[1]}\n", "line 1: the game is cut short"),
        (f"{LINES[0]}\n\nPlayed 3 games.\n", "line 3: 'Played 3 games."),
        ('{\n "id": "ab",\n "deal" "cd"\n}', "line 3: this is not JSON at column 9"),
        ("\n12\n", "line 2: a game must be an object, not 12"),
        ('{"a":' * 100_000, "line 1: a number is too long, or lists nest too deep"),
        (b"\x1f\x8b\x08\x00", "is an archive"),
    ],
    ids=range(9),
)
def test_damaged_json_is_refused_at_its_line(tmp_path, data, words):
    assert words in refusal(tmp_path, data)


def test_a_game_past_the_limit_is_refused(tmp_path):
    assert "limit of 16 MiB" in refusal(tmp_path, '{"id": "' + "a" * 2 * json_lines.LONGEST)


def test_a_file_is_streamed(tmp_path):
    path = write_export(tmp_path / "games", GAMES[1])
    path.write_text(f"{LINES[0]}\n" * 2000 + path.read_text())
    tracemalloc.start()
    try:
        assert locate(GAMES[1].id, NOWHERE, path).game == GAMES[1]
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 10
    finally:
        tracemalloc.stop()


def test_ids_in_a_file(tmp_path):
    games = [GAMES[1]._replace(id=id) for id in ("abc100", "abc200", "abc200", "f00000")]
    path = write_export(tmp_path / "games", *games)
    assert locate(" ABC2", NOWHERE, path).game == games[1]
    for id, words in {
        "abc": r"(?s)Several games.*abc100  north v east\n  abc200  north v east$",
        "abc21": r"(?s)No game.*The nearest:\n  abc200  north v east$",
        "9": "conquian games --file",
    }.items():
        with pytest.raises(ArenaError, match=words):
            locate(id, NOWHERE, path)


def test_a_path_stands_for_its_only_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("one.jsonl", "game", "facade"):
        write_export(Path(name), GAMES[0])
        assert locate(name, NOWHERE, None).game == GAMES[0]
    write_export(Path("all.jsonl"), *GAMES)
    write_export(Path("none.jsonl"))
    for name, words in {
        "all.jsonl": "holds several games. Give the id of one, with --file all.jsonl",
        "none.jsonl": "holds no games",
        "lost.jsonl": "Cannot read lost.jsonl: No such file",
        ".": "Is a directory",
    }.items():
        with pytest.raises(ArenaError, match=words):
            locate(name, NOWHERE, None)


def test_the_manual_names_every_field_and_its_code_runs(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs/api.md").read_text().partition("## Exports")[2]
    game = FIELDS[2]
    fields = {*game, *game["rounds"][0], *game["forfeit"], *game["logs"][1], *vars(Limits())}
    tables = "\n".join(re.findall(r"^\|.*", page, re.M))
    assert set(re.findall(r"`(\w+)`", tables)) == fields | {"configurations"}
    monkeypatch.chdir(tmp_path)
    write_export(Path("games.jsonl"), GAMES[3])
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], {})
    assert capsys.readouterr().out.startswith(f"Result(winner={GAMES[3].winner},")
