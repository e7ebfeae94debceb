"""The bot's end of the gRPC stream, run inside the sandbox."""

import faulthandler
import gc
import os
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from time import monotonic, process_time
from typing import NoReturn

from conquian._engine.game import CHOOSE, ROUND_OVER
from conquian._native.wire_reading import RequestReader
from conquian._runtime import loader, protocol, semaphores, wire
from conquian._runtime.advice import advice_on, missing_package
from conquian._runtime.lean_grpc import grpc
from conquian._runtime.protocol import PRINT_LIMIT, REPLY_AFTER
from conquian._runtime.streams import Streams
from conquian._runtime.traces import describe_error, error_place
from conquian.bot import Bot, Player, hears, read_parameters
from conquian.moves import Move
from conquian.v1 import arena_pb2 as pb
from conquian.view import View, new_view, not_a_move

REPLY_LIMIT = 256 << 10  # bytes of text, so that printing never makes a reply too large
_BEFORE_ADVICE = 200  # characters of an error, so that the referee does not cut the advice off


def serve(entry: str, seal: Callable[[], None], bot_class: str, parameters: str) -> NoReturn:
    """Connect, call `seal` to forbid further connections, and only then load the bot and play."""
    faulthandler.enable()
    faulthandler.register(wire.WHERE_SIGNAL)
    outbox: SimpleQueue[pb.BotMessage] = SimpleQueue()
    outbox.put(pb.BotMessage(hello=pb.Hello(protocol=protocol.VERSION)))
    channel = grpc.insecure_channel(
        os.environ["CONQUIAN_ARENA"], options=[("grpc.enable_retries", 0)]
    )
    inbox: Iterator[bytes] = channel.stream_stream(
        f"/{protocol.SERVICE}/{protocol.METHOD}", pb.BotMessage.SerializeToString
    )(iter(outbox.get, None))
    try:
        welcome = pb.RefereeMessage.FromString(next(inbox)).welcome
        seal()
        semaphores.replace_if_refused()
        streams, root = Streams(), os.getcwd()
        gc.freeze()  # the bot is charged for collections, so they should skip the SDK's objects
        gc.enable()
        try:
            bot = loader.load_bot(entry, root, bot_class, read_parameters(parameters))
        except BaseException as error:
            outbox.put(pb.BotMessage(cannot_start=_failure(error, root, streams)))
            next(inbox)
        else:
            skips = {f"skip_{name}": not hears(bot, name) for name in ("round_over", "game_over")}
            outbox.put(pb.BotMessage(ready=pb.Ready(**skips)))
            games = _Games(bot, parameters, welcome, streams, root)
            for message in inbox:
                outbox.put(games.reply(RequestReader(message)))
    except (grpc.RpcError, StopIteration):
        pass  # the referee has gone
    except MemoryError:
        os.write(2, b"MemoryError\n")
        os._exit(1)
    os._exit(0)  # without waiting for threads that the bot started


class _Games:
    """One instance of the bot for each live game."""

    def __init__(
        self, bot: type[Bot], parameters: str, welcome: pb.Welcome, streams: Streams, root: str
    ) -> None:
        self._parameters = parameters
        self._bot = bot
        self._rules = wire.decode_rules(welcome.rules)
        self._move_time = welcome.move_time
        self._streams = streams
        self._root = root
        self._players: dict[int, Player] = {}

    def reply(self, reader: RequestReader) -> pb.BotMessage:
        stop = monotonic() + REPLY_AFTER
        number, closed_games, places = reader.request()
        for game in closed_games:
            self._players.pop(game, None)
        message = pb.BotMessage()
        message.reply.number = number
        add, streams, text = message.reply.answers.add, self._streams, 0
        streams.direct = len(places) == 1
        began = first_began = process_time()
        for place in places:
            answer = add()
            streams.room, streams.input_was_read = PRINT_LIMIT, False
            try:
                self._answer(reader, place, answer, began)
            except BaseException as error:
                if isinstance(error, MemoryError):
                    self._players.clear()  # free memory for the reply; the process will be replaced
                    stop = 0
                answer.failure.CopyFrom(_failure(error, self._root, streams, self._bot))
                text += answer.ByteSize()
            streams.flush()
            ended = process_time()
            answer.microseconds = int((ended - began) * 1e6) & 0xFFFFFFFF
            began = ended
            if streams.kept:
                text += len(streams.kept)
                answer.log = streams.take()
            # Several threads use CPU time faster than the wall clock runs.
            if monotonic() > stop or ended - first_began > REPLY_AFTER or text > REPLY_LIMIT:
                break
        return message

    def _answer(self, reader: RequestReader, place: int, answer: pb.Answer, began: float) -> None:
        game, seed, topic, body = reader.question(place)
        answer.game = game
        player = self._players.get(game)
        if player is None:
            player = self._players[game] = Player(self._bot, seed, self._parameters)
        deadline = began + self._move_time
        if topic is CHOOSE:
            view = new_view(self._rules, *body)
            _put_choice(answer, view, player.choose(view, deadline))
        elif topic is ROUND_OVER:
            player.round_over(new_view(self._rules, *body), deadline)
        else:
            player.game_over(body, deadline)


def _put_choice(answer: pb.Answer, view: View, move: object) -> None:
    if isinstance(move, Move) and move._code in view._codes:
        answer.index = view._codes.index(move._code)
    elif isinstance(move, Move):
        answer.move.CopyFrom(wire.encode_move(move))
    else:
        answer.failure.kind = pb.Failure.KIND_NO_MOVE
        answer.failure.message = not_a_move(move)


def _failure(
    error: BaseException, root: str, streams: Streams, bot: type[Bot] | None = None
) -> pb.Failure:
    message, trace = describe_error(error, root)
    if isinstance(error, loader.NoBot):
        message, trace = str(error), ""
    elif advice := advice_on(error, root, streams.input_was_read):
        message = f"{message[:_BEFORE_ADVICE].rstrip('.')}. {advice}"
    return pb.Failure(
        kind=pb.Failure.KIND_MEMORY
        if isinstance(error, MemoryError)
        else pb.Failure.KIND_EXCEPTION,
        message=_sendable(message[:PRINT_LIMIT]),
        trace=_sendable(trace[-PRINT_LIMIT:]),
        place=_sendable(error_place(error, root, bot)),
        missing_package=_sendable(missing_package(error, root)),
    )


def _sendable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
