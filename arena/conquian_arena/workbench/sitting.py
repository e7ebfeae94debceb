"""A person at the table. The league's referee runs the game, and takes them for one more bot."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Protocol

from conquian import Move, Rules, View, wire
from conquian.cards import CARD_OF
from conquian.engine.game import CHOOSE, ROUND_OVER
from conquian.moves import move_of
from conquian.v1 import arena_pb2 as pb
from conquian_arena.errors import ArenaError
from conquian_arena.hosting.process import BotProcess
from conquian_arena.hosting.sandbox import Sandbox
from conquian_arena.league.intake import Submission
from conquian_arena.records import packing
from conquian_arena.records.bots import Entrant, Limits, Program
from conquian_arena.records.games import Details, Game, Log, Round
from conquian_arena.records.work import Block, Conduct, Played
from conquian_arena.referee.block import BlockReferee
from conquian_arena.referee.dealing import tickets
from conquian_arena.referee.faults import CannotStart
from conquian_arena.referee.process import Exchange, Process
from conquian_arena.workbench.frames import PERSON


class Person(Protocol):
    """Like a bot, a person is given views and nothing else."""

    def choose(self, view: View) -> Move: ...

    def round_over(self, view: View) -> None: ...


class Sitting(NamedTuple):
    bot: Submission  # it takes every seat but the person's, with a process for each
    snapshots: Path
    sandbox: Sandbox
    rules: Rules
    limits: Limits
    seat: int
    seed: str

    @property
    def names(self) -> tuple[str, ...]:
        seats = range(self.rules.players)
        return tuple(PERSON if seat == self.seat else self.bot.name for seat in seats)

    def play(self, person: Person, ready: Callable[[], None]) -> Game:
        """Play one game. `ready` is called once the bot has started."""
        program = self.bot.program
        with ExitStack() as started:

            def start(seat: int) -> Process:
                if seat == self.seat:
                    return _Seated(person, self.rules)
                folder = self.snapshots / program.digest
                process = BotProcess(self.sandbox, program, folder, self.rules, self.limits)
                started.callback(process.close)
                return process

            try:
                referee = BlockReferee(self._block(), start)
                ready()
                return self._record(next(game for games in referee.play() for game in games))
            except CannotStart as error:
                raise ArenaError(f"{self.bot.name} cannot start. {error}") from None

    def _block(self) -> Block:
        seats = tuple(Entrant(0, name, 1, self.bot.program) for name in self.names)
        # The seed alone decides the cards, so a deal can be tried from another seat or bot.
        anyone = [Entrant(0, "", 1, Program(""))] * len(seats)
        deal = tickets(sha256(b"play " + os.fsencode(self.seed)).digest(), anyone, 0, [0])
        return Block("", 0, 0, self.rules, self.limits, seats, (Conduct(),) * len(seats), deal)

    def _record(self, played: Played) -> Game:
        players = self.rules.players
        rounds = tuple(
            Round(tuple(CARD_OF[card] for card in pack), tuple(map(move_of, moves)), points)
            for pack, points, moves in packing.unpack_rounds(played.rounds, players)
        )
        times = [
            () if seat == self.seat else tuple(time / 1e6 for time in spent)
            for seat, spent in enumerate(packing.unpack_times(played.times, players))
        ]
        return Game(
            id=played.id.hex(),
            deal=played.deal_id.hex(),
            rules=self.rules,
            bots=self.names,
            versions=(1,) * players,
            rounds=rounds,
            winner=played.verdict.winner,
            forfeit=played.forfeit,
            details=Details(
                self.sandbox.name,
                tuple(times),
                tuple(packing.unpack_seeds(played.seeds)),
                tuple(played.logs.get(seat, Log()) for seat in range(players)),
            ),
        )


class _Seated(Process):
    """A person has no clock: every answer is reported as instant."""

    def __init__(self, person: Person, rules: Rules) -> None:
        super().__init__()
        self.topics = frozenset({CHOOSE, ROUND_OVER})
        self._person = person
        self._rules = rules

    def exchange(self, request: bytes) -> Exchange:
        asked = pb.RefereeMessage.FromString(request).request
        question = asked.questions[0]
        answer = pb.Answer(game=question.game)
        if question.HasField("choose"):
            view = wire.decode_view(self._rules, question.choose)
            answer.index = view.moves.index(self._person.choose(view))
        else:
            self._person.round_over(wire.decode_view(self._rules, question.round_over))
        reply = pb.BotMessage(reply=pb.Reply(number=asked.number, answers=[answer]))
        return Exchange(reply.SerializeToString(), 1e-6, "")

    def close(self) -> None:
        pass
