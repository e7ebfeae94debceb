"""Playing over HTTP: what is sent, what is refused, and what is left running."""

import json
import random
import re
import time
from contextlib import contextmanager

import psutil
import pytest

from command import conquian, write_bot
from conquian import Cards, Rules
from conquian_arena import League
from conquian_arena.intake import take
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.play.game_room import Caps, GameRoom
from conquian_arena.play.opponents import LeagueOpponents, LocalOpponents, named_opponent
from conquian_arena.play.prompts import hint
from conquian_arena.play.routes import play_endpoints
from conquian_arena.records.bots import Limits
from conquian_arena.referee.replay import steps
from playing import Visitor, last_step, mounted, play_web
from websites import ODD_NAME, Parsed

pytestmark = pytest.mark.slow

CARD = re.compile(r"(?<![\w-])[A2-7JQK][cdhs](?![\w-])")
CLASSIC, USUAL = Rules.classic(), Caps()


@contextmanager
def room_of(bot, rules=CLASSIC, caps=USUAL):
    """The room, a visitor to it, and what the room has reported."""
    reported = []
    with named_opponent(str(bot), Limits(move_time=30), None) as opponent:
        room = GameRoom(rules, LocalOpponents(opponent), caps, lambda _, end: reported.append(end))
        with mounted(room) as address:
            yield room, Visitor(address, Owner="ann"), reported


def seeded(room, visitor, seed, seat=0):
    running = room.start("ann", room.opponents.names()[0], seat, seed)
    visitor.game = f"/play/{running.id}"
    return running


def bots_running(before):
    children = set(psutil.Process().children(recursive=True)) - before
    return [child for child in children if child.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize(
    ("rules", "seat"),
    [
        (CLASSIC, 0),
        (CLASSIC, 1),
        (Rules.rummy(max_rounds=2, turnovers=1, target=999), 1),
        (Rules.rummy(players=3, max_rounds=1, pickup="second"), 2),
        (Rules.rummy(players=4, max_rounds=2, turnovers=1, pickup="any", target=999), 1),
    ],
    ids=str,
)
def test_no_response_names_a_card_that_the_person_has_not_seen(rules, seat):
    rng, responses, hints = random.Random(1), [], {}

    def note(state):
        """What has been received belongs to the position that `state` ends in."""
        step = last_step(state)
        responses.append(((step["round"] - 1, step["move"]), " ".join(ann.received)))
        ann.received.clear()

    with room_of("random", rules) as (room, ann, _):
        running = seeded(room, ann, "hidden-seed", seat)
        while (state := ann.state())["stage"] != "over":
            if state["stage"] == "choose":
                # A hint lists cards to hope for, so it is held to what the view alone gives.
                step = last_step(state)
                hints[step["round"] - 1, step["move"]] = ann.ask(f"{ann.game}/hint")["text"]
                ann.received.pop()
                illegal = "pass" if rules != CLASSIC else "draw"
                assert "refusal" in ann.answer(state, illegal)
                assert ann.send(f"{ann.game}/replay.html")[0] == 404
                ann.ask(f"{ann.game}/again", {}, 400)
                ann.send(f"{ann.game}.html")
            note(state)
            note(ann.answer(state, rng.choice(state.get("moves", [{"text": ""}]))["text"]))
        note(state)
    record = running.status.record
    views = {(step.round, step.number): step.state.view(seat) for step in steps(record)}
    assert len(responses) > 5 and hints == {place: hint(views[place]).text for place in hints}
    for place, text in responses:
        named, view = Cards(CARD.findall(text)), views[place]
        assert not named & view.unseen, place
        assert not view.hand - named
        assert "hidden-seed" not in text and record.id not in text and record.deal not in text


def test_the_moves_that_are_sent_are_the_legal_ones_and_a_refusal_is_in_cards():
    with room_of("greedy") as (room, ann, _):
        seeded(room, ann, "c")
        state = ann.state()
        assert state["prompt"] == "You turned [5s]. Take it, or pass?"
        assert len(state["moves"]) == 9
        take = {"text": "meld 5c 5d 5s discard 3d", "meld": ["5c", "5d"], "discard": "3d"}
        assert take | {"melding": "meld [5c] [5d] [5s]"} in state["moves"]
        assert ann.answer(state, "meld 5s 5c")["refusal"].startswith("[5c] [5s] would lie in no")
        assert "you must discard" in ann.answer(state, "meld 5s 5c 5d")["refusal"]
        assert ann.ask(f"{ann.game}/hint")["move"] in state["moves"]
        assert ann.state() == state  # so a reload finds the game as it was

        assert last_step(ann.answer(state, take["text"]))["melds"][0] == ["5c 5d 5s"]
        later = ann.state()
        ann.ask(f"{ann.game}/answers", {"answers": state["answers"], "move": "pass"}, 409)
        ann.ask(f"{ann.game}/answers", {"answers": later["answers"], "move": ""}, 409)
        assert ann.state() == later


def test_afterwards_there_is_a_reviewed_replay_and_the_other_seat():
    with room_of("greedy") as (room, ann, reported):
        seeded(room, ann, "c")
        ann.play_out(lambda moves: moves[0])
        status, page = ann.send(f"{ann.game}/replay.html")
        script = json.loads(re.search(r'id="game"[^>]*>(.*?)</script>', page, re.S)[1])
        assert status == 200 and script["bots"] == ["you", "greedy"]
        assert any(note["seat"] == 0 for note in script["notes"])
        ann.go_to(ann.ask(f"{ann.game}/again", {}, 201))
        assert ann.state()["steps"][0]["hands"][1] == script["frames"][0]["hands"][1]
        assert ann.start("greedy", 1)["steps"][0]["hands"][1] != script["frames"][0]["hands"][1]
    assert [game.bots for game in reported] == [("you", "greedy")]


def test_only_its_owner_reaches_a_game():
    with room_of("greedy") as (room, ann, _):
        running = seeded(room, ann, "c")
        before = ann.state()
        bob = Visitor(ann.address.geturl(), Owner="bob")
        routes = [route for route in play_endpoints(None) if "{id}" in route.path]
        assert len(routes) == 7
        for route in routes:
            body = {"answers": 0, "move": "pass"} if route.method == "POST" else None
            status, text = bob.send(route.path.format(id=running.id), body)
            assert status == 404 and "no longer here" in text, route.path
        assert running.id not in bob.send("/play.html")[1]
        assert running.id in ann.send("/play.html")[1]
        assert ann.state() == before


def test_bad_requests_are_told_why():
    with room_of("greedy") as (room, ann, _):
        seeded(room, ann, "c")
        answers = f"{ann.game}/answers"
        for path, body, status, words in [
            ("/play/games", {"opponent": "../nobody", "seat": 0}, 400, "no bot called"),
            ("/play/games", {"opponent": "greedy", "seat": 2}, 400, "no seat 2"),
            ("/play/games", {"opponent": "greedy", "seat": "0"}, 400, "seat must be a whole"),
            (answers, {"answers": 0}, 400, "move must be text"),
            (answers, {"answers": 0, "move": "meld 9h"}, 400, "not a card"),
            (answers, {"answers": 0, "move": "meld \ud800"}, 400, "not a card"),
            (answers, "[" * 2000, 400, "JSON object"),
            (answers, " " * 3000, 413, "at most"),
        ]:
            found, text = ann.send(path, body)
            assert found == status and words in json.loads(text)["error"], text
        # A form on another site can send this type, and no better.
        assert ann.send(f"{ann.game}/leave", {}, **{"Content-Type": "text/plain"})[0] == 415
        assert ann.state()["stage"] == "choose"


def test_games_are_capped_and_leaving_frees_a_place():
    with room_of("greedy", Rules.rummy(), Caps(games=3, games_each=2)) as (room, ann, _):
        new = {"opponent": "greedy", "seat": 0}
        ann.start("greedy"), ann.start("greedy")
        assert "You have 2 games" in ann.ask("/play/games", new, 429)["error"]
        bob = Visitor(ann.address.geturl(), Owner="bob")
        bob.start("greedy")
        assert "Every table" in bob.ask("/play/games", new, 429)["error"]
        for _ in range(8):
            ann.ask(f"{ann.game}/leave", {})
            assert ann.state()["stage"] == "left"
            ann.start("greedy")
        assert len(room.games_of("ann")) == 2 + 5 and len(room.games_of("bob")) == 1


def test_games_that_are_left_do_not_push_out_a_finished_one():
    with room_of("greedy") as (room, visitor, _):
        visitor.start("greedy")
        visitor.play_out()
        finished = visitor.game
        for _ in range(8):
            visitor.start("greedy")
            visitor.ask(f"{visitor.game}/leave", {})
        assert visitor.send(f"{finished}/replay.html")[0] == 200
        assert len(room.games_of("ann")) == 7


def test_every_opponent_in_the_lobby_plays():
    with room_of("counter") as (room, visitor, _):
        names = room.opponents.names()
        assert names == ["counter", "teacher", "champion", "greedy", "random", "rollout"]
        for name in names:
            assert visitor.start(name, seat=1)["stage"] in ("choose", "over")
            visitor.ask(f"{visitor.game}/leave", {})


def test_an_idle_game_is_closed_with_its_bot(tmp_path):
    before = set(psutil.Process().children(recursive=True))
    bot = write_bot(tmp_path / "mybot.py")
    with room_of(bot, Rules.rummy(), Caps(idle_time=0.05)) as (_, ann, _):
        ann.start("mybot")
        while (state := ann.state())["stage"] == "choose":
            time.sleep(0.02)
        assert state["stage"] == "idle" and "waited too long" in state["prompt"]
        assert bots_running(before) == []
        ann.ask(f"{ann.game}/answers", {"answers": 0, "move": "draw"}, 409)


def test_leaving_interrupts_a_bot_that_is_thinking(tmp_path):
    before = set(psutil.Process().children(recursive=True))
    bot = write_bot(tmp_path / "slow.py", "time.sleep(25)", top="import time")
    with room_of(bot, Rules.rummy()) as (room, ann, reported):
        seeded(room, ann, "a")
        state = ann.state()
        discard = next(move for move in state["moves"] if move["discard"])
        assert ann.answer(state, discard["text"])["stage"] == "waiting"
        assert bots_running(before)
        ann.ask(f"{ann.game}/leave", {})
        assert ann.state()["stage"] == "left" and bots_running(before) == [] == reported


def test_a_leagues_bots_play_in_the_sandbox_and_keep_their_secrets(tmp_path):
    league = League.create(tmp_path / "league", deals=1, rules="rummy", max_rounds=1, move_time=30)
    spy = f"""
        if view.stock_size > 8: return view.moves[0]
        print("printed-in-private")
        raise KeyError("raised-in-private", os.path.exists({str(league.folder / "secret")!r}))
    """
    write_bot(tmp_path / "private_file.py", spy, top="import os")
    with LeagueFolder(league.folder) as opened:  # entered with no trial, which both would fail
        write_bot(tmp_path / "broken.py", top="raise ValueError('started-in-private')")
        for name, file in ((ODD_NAME, "private_file.py"), ("broken", "broken.py")):
            bot = take(str(tmp_path / file), opened.snapshots, max_bytes=9999, max_files=9)
            opened.store.bots.add(name, name, bot.program, file)
        rules = opened.settings.rules
    reported = []
    opponents = LeagueOpponents(league.folder, None)
    room = GameRoom(rules, opponents, USUAL, lambda _, end: reported.append(end))
    with mounted(room) as address:
        ann = Visitor(address, Owner="ann")
        assert ODD_NAME in Parsed(ann.send("/play.html")[1]).text
        ann.start(ODD_NAME)
        end = ann.play_out(lambda moves: next(move for move in moves if not move["meld"]))
        assert end["ending"] == "{1} forfeits, and you win"
        for page in (".html", "/replay.html"):
            status, text = ann.send(ann.game + page)
            assert status == 200 and "<img" not in text
        assert ann.start("broken")["stage"] == "failed"
        ann.send("/play.html")
    assert not re.search("in-private|private_file|KeyError|Traceback", " ".join(ann.received))
    game, failure = reported
    assert "('raised-in-private', False)" in game.forfeit.message
    assert "printed-in-private" in str(game.details.logs) and game.details.sandbox != "none"
    assert "started-in-private" in str(failure)
    assert league.table().games == 0


def test_the_command_serves_this_machine_alone_and_leaves_nothing_running(tmp_path):
    write_bot(tmp_path / "faulty.py", "if view.stock_size < 9: raise KeyError('oops')")
    with play_web("faulty.py", "--seed", "c", "--rules=rummy", cwd=tmp_path) as (address, process):
        ann = Visitor(address)
        assert ann.send(f"{ann.game}/state", Host="example.org")[0] == 400
        assert "discard pile" in ann.send("/rules.html")[1] and ann.send("/")[0] == 307
        end = ann.play_out(lambda moves: next(move for move in moves if not move["meld"]))
        assert end["ending"] == "{1} forfeits, and you win"
        ann.start("faulty")
        started = psutil.Process(process.pid).children(recursive=True)
    assert 'File "faulty.py", line' in process.printed and "--seed c" in process.printed
    _, left = psutil.wait_procs(started, timeout=0.2)
    assert started and all(child.status() == psutil.STATUS_ZOMBIE for child in left)


def test_the_commands_refusals(tmp_path):
    write_bot(tmp_path / "broken.py", top="import no_such_module")
    done = conquian("play", "broken.py", "--web", cwd=tmp_path, status=1)
    assert "no_such_module" in done.stderr and not done.stdout
    assert "Add --web" in conquian("play", "greedy", "--port", 1, cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize("rules", [CLASSIC, Rules.rummy(players=3, max_rounds=1)], ids=str)
def test_the_person_is_spoken_to(rules):
    with room_of("random", rules) as (room, ann, _):
        seeded(room, ann, "c")
        ann.play_out()
        ann.send(f"{ann.game}/replay.html")
    text = " ".join(ann.received)
    assert "{0}" not in text and "None" not in text and re.search(r"You take \[", text)
    assert not re.search(r"(?i)\byou (is|does|passes|\w+[^s\W]s)\b", text)
