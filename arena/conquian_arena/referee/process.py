"""The referee's side of the conversation with one bot process. `hosting` carries the bytes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from google.protobuf.message import DecodeError

from conquian import Rules, wire
from conquian.engine.game import CHOOSE, GAME_OVER, ROUND_OVER, Topic
from conquian.v1 import arena_pb2 as pb
from conquian_arena.records.bots import Limits
from conquian_arena.referee.faults import MARGIN, Fault, broke_protocol


class Exchange(NamedTuple):
    """A message from a bot, with what was measured while it was being made."""

    data: bytes
    seconds: float
    output: str


class Reply(NamedTuple):
    answers: list[pb.Answer]  # to the first questions, in order
    microseconds: list[int]  # the measured time, shared out by the bot's own word
    output: str


class Process(ABC):
    """A bot that has started and is ready for questions."""

    def __init__(self) -> None:
        self.topics: frozenset[Topic] = frozenset(Topic)  # those that it wants to be asked
        self.held: set[int] = set()  # the live games that it has been asked about
        self.games_closed = 0
        self.on_notice = False  # it replaces a process that was let off a fault
        self.pace = 0.0  # recent seconds for an answer; 0 until there is one
        self._closed: list[int] = []
        self._requests = 0

    @abstractmethod
    def exchange(self, request: bytes) -> Exchange:
        """Deliver a request, and wait on the bot's clock for what it sends. Raises Fault."""

    @abstractmethod
    def close(self) -> None:
        """End the process."""

    def ask(self, games: Sequence[int], questions: Sequence[bytes]) -> Reply:
        """Put one question from each of `games`. Raises Fault."""
        self._requests += 1
        self.held.update(games)
        request = wire.encode_request(self._requests, questions, self._closed)
        self._closed.clear()
        data, seconds, output = self.exchange(request)
        try:
            answers = self._answers(read_message(data, "reply").reply, games)
        except Fault as fault:
            fault.output = output
            raise
        pace = seconds / len(answers)
        self.pace = (self.pace + pace) / 2 if self.pace else pace
        claims = [answer.microseconds or 1 for answer in answers]
        scale = min(seconds * 1e6, 2**32 - 1) / sum(claims)
        return Reply(answers, [int(claim * scale) for claim in claims], output)

    def release(self, game: int) -> None:
        """The game is over. The bot hears so with its next request."""
        if game in self.held:
            self.held.remove(game)
            self._closed.append(game)
            self.games_closed += 1

    def _answers(self, reply: pb.Reply, games: Sequence[int]) -> list[pb.Answer]:
        if reply.number != self._requests:
            raise broke_protocol(
                "It replied twice to one request, or did not repeat the request's number."
            )
        if not 1 <= len(reply.answers) <= len(games):
            raise broke_protocol("Its reply held no answer, or more answers than questions.")
        answers = reply.answers[:]
        if [answer.game for answer in answers] != list(games[: len(answers)]):
            raise broke_protocol("It answered for a game that it was not asked about just then.")
        return answers


def read_message(data: bytes, *expected: str) -> pb.BotMessage:
    """Parse what a bot sent, which must have one of the `expected` bodies."""
    try:
        message = pb.BotMessage.FromString(data)
    except (DecodeError, UnicodeDecodeError):
        raise broke_protocol("It sent bytes that are not a BotMessage.") from None
    body = message.WhichOneof("body")
    if body not in expected:
        raise broke_protocol(f"It sent {body or 'an empty message'} where {expected[0]} was due.")
    return message


def welcome(hello: bytes, rules: Rules, limits: Limits) -> bytes:
    """The answer to a bot's first message."""
    version = read_message(hello, "hello").hello.protocol
    if version != wire.PROTOCOL:
        raise broke_protocol(f"It speaks protocol {version}, and this referee {wire.PROTOCOL}.")
    terms = pb.Welcome(
        protocol=version,
        rules=wire.encode_rules(rules),
        move_time=limits.move_time,
        margin=MARGIN,
        memory=limits.memory,
    )
    return pb.RefereeMessage(welcome=terms).SerializeToString()


def wanted_topics(ready: pb.Ready) -> frozenset[Topic]:
    skipped = {CHOOSE: False, ROUND_OVER: ready.skip_round_over, GAME_OVER: ready.skip_game_over}
    return frozenset(topic for topic, skip in skipped.items() if not skip)
