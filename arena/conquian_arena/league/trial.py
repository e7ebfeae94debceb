"""A newcomer's first outing in the sandbox: does it start, and can it finish a game?"""

from dataclasses import replace
from pathlib import Path
from random import Random

from conquian import Rules
from conquian.engine.game import CHOOSE
from conquian.v1 import arena_pb2 as pb
from conquian_arena.errors import ArenaError
from conquian_arena.hosting.process import BotProcess
from conquian_arena.hosting.sandbox import Sandbox
from conquian_arena.hosting.start_errors import own_place
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import Entrant, Program
from conquian_arena.records.packing import unpack_times
from conquian_arena.records.work import Block, Conduct, Played
from conquian_arena.referee.block import BlockReferee
from conquian_arena.referee.dealing import tickets
from conquian_arena.referee.faults import CannotStart
from conquian_arena.referee.process import Exchange, Process

TRIAL_GAMES = 4


def try_out(
    program: Program, folder: Path, sandbox: Sandbox, settings: Settings, *, games: bool
) -> str | None:
    """Raise ArenaError if the bot is to be refused. Return a warning if it has faults."""
    sandbox.admit(program)
    rules = settings.rules
    if rules.name == "rummy":
        rules = replace(rules, max_rounds=min(rules.max_rounds, 2))  # a slow bot must not drag on
    started: list[Process] = []

    def start(seat: int) -> Process:
        if seat:
            return _Sparring()
        started.append(BotProcess(sandbox, program, folder, rules, settings.limits))
        return started[-1]

    try:
        referee = BlockReferee(_block(program, rules, settings), start)
        played = [game for finished in referee.play() for game in finished] if games else []
    except CannotStart as error:
        raise ArenaError(f"it cannot start. {error}") from None
    finally:
        for process in started:
            process.close()
    return _judge(played, rules)


def _block(program: Program, rules: Rules, settings: Settings) -> Block:
    """The same deals for every bot, and none of the league's own."""
    seats = (Entrant(0, "trial", 0, program),) * rules.players
    deals = tickets(b"trial", seats, 0, range(TRIAL_GAMES))
    return Block("", 0, 0, rules, settings.limits, seats, (Conduct(),) * len(seats), deals)


def _judge(played: list[Played], rules: Rules) -> str | None:
    # A game in which the bot never had a choice proves nothing.
    tested = [g for g in played if g.forfeit or unpack_times(g.times, rules.players)[0]]
    lost = [(game, game.forfeit) for game in tested if game.forfeit]
    if not lost:
        return None
    game, forfeit = lost[0]
    place = own_place(game.logs[0].trace) if game.logs else None
    why = f"({forfeit.kind}{f' at {place[:200]}' if place else ''}): {forfeit.message}"
    if len(lost) == len(tested):
        raise ArenaError(f"it forfeited every trial game {why}")
    return f"It forfeited {len(lost)} of {len(tested)} trial games {why}"


class _Sparring(Process):
    """A random opponent that needs no process of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.topics = frozenset({CHOOSE})

    def exchange(self, request: bytes) -> Exchange:
        asked = pb.RefereeMessage.FromString(request).request
        answers = [pb.Answer(game=q.game, index=self._pick(q)) for q in asked.questions]
        reply = pb.BotMessage(reply=pb.Reply(number=asked.number, answers=answers))
        return Exchange(reply.SerializeToString(), 1e-4, "")

    def close(self) -> None:
        pass

    @staticmethod
    def _pick(question: pb.Question) -> int:
        view = question.choose
        return Random(question.seed + len(view.history)).randrange(len(view.moves))
