"""The referee's side of the gRPC contract: questions into requests, and replies into answers."""

import json
from collections.abc import Sequence

from google.protobuf.message import DecodeError

from conquian import ConquianError, Rules
from conquian._arena import CHOOSE, GAME_OVER, ROUND_OVER, Topic, wire
from conquian._arena.wire import pb
from conquian_arena.records.bots import Limits
from conquian_arena.records.parameters import Parameters
from conquian_arena.referee import faults
from conquian_arena.referee.allowance import margin
from conquian_arena.referee.faults import broke_protocol
from conquian_arena.referee.seat import Answer, Failure, Question


class Conversation:
    """One process's requests and replies, which strictly alternate."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._number = 0  # of the latest request
        self._closed: list[int] = []
        self._histories: wire.Histories = {}

    def request(self, questions: Sequence[Question]) -> bytes:
        self._number += 1
        closed, self._closed = self._closed, []
        return wire.encode_request(self._number, questions, closed, self._histories)

    def close_game(self, game: int) -> None:
        """The bot is told with its next request."""
        self._closed.append(game)
        self._histories.pop(game, None)

    def answers(self, data: bytes, questions: Sequence[Question], seconds: float) -> list[Answer]:
        """Read the reply to `questions`, which took `seconds` in all. Raises Fault."""
        reply = read_message(data, "reply").reply
        messages = reply.answers[:]
        if reply.number != self._number:
            raise broke_protocol(
                "It replied twice to one request, or did not repeat the request's number."
            )
        if not 1 <= len(messages) <= len(questions):
            raise broke_protocol("Its reply held no answer, or more answers than questions.")
        if [message.game for message in messages] != [q.game for q in questions[: len(messages)]]:
            raise broke_protocol("It answered for a game that it was not asked about just then.")
        # Only the whole reply is timed. That time is divided in proportion to the bot's claims.
        claims = [message.microseconds or 1 for message in messages]
        scale = min(seconds * 1e6, 2**32 - 1) / sum(claims)
        return [
            self._answer(message, question.topic, int(claim * scale))
            for message, question, claim in zip(messages, questions, claims, strict=False)
        ]

    def _answer(self, message: pb.Answer, topic: Topic, measured: int) -> Answer:
        choice, log = message.WhichOneof("choice"), message.log
        if choice == "failure":
            failure = self._failure(message.failure)
        elif topic is not CHOOSE:
            return Answer(None, measured, log)
        elif choice == "index":
            return Answer(message.index, measured, log)
        elif choice == "move":
            try:
                return Answer(wire.decode_move(message.move), measured, log)
            except ConquianError as error:
                why = f"It answered with something that is not a move. {error}"
                failure = Failure("illegal", why)
        else:
            failure = Failure("protocol", "Its answer held no choice. Set index or move.")
        return Answer(None, measured, log, failure)

    def _failure(self, failure: pb.Failure) -> Failure:
        trace, place = failure.trace, failure.place[: faults.PLACE_LIMIT]
        if failure.kind == pb.Failure.KIND_MEMORY:
            return Failure("memory", faults.out_of_memory(self._limits).message, trace, place)
        return Failure(
            "illegal" if failure.kind == pb.Failure.KIND_NO_MOVE else "exception",
            failure.message or "It failed, and did not say why.",
            trace,
            place,
        )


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


def welcome(hello: bytes, rules: Rules, limits: Limits, parameters: Parameters) -> bytes:
    """The answer to a bot's first message."""
    version = read_message(hello, "hello").hello.protocol
    if version != wire.VERSION:
        raise broke_protocol(f"It speaks protocol {version}, and this referee {wire.VERSION}.")
    message = pb.Welcome(
        protocol=version,
        rules=wire.encode_rules(rules),
        move_time=limits.move_time,
        margin=margin(limits.move_time),
        memory=limits.memory,
        parameters={k: v if isinstance(v, str) else json.dumps(v) for k, v in parameters.items()},
    )
    return pb.RefereeMessage(welcome=message).SerializeToString()


def wanted_topics(ready: pb.Ready) -> frozenset[Topic]:
    skipped = {CHOOSE: False, ROUND_OVER: ready.skip_round_over, GAME_OVER: ready.skip_game_over}
    return frozenset(topic for topic, skip in skipped.items() if not skip)
