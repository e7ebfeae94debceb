"""The bot's end of the gRPC stream, run inside the sandbox."""

import faulthandler
import gc
import os
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from time import monotonic, process_time
from typing import Any, NoReturn

from conquian._engine.game import CHOOSE, ROUND_OVER, Topic
from conquian._native.wire_reading import MessageReader
from conquian._native.wire_writing import (
    MessageWriter,
    begin_reply,
    encode_cannot_start,
    encode_hello,
    encode_ready,
)
from conquian._runtime import loader, protocol, semaphores
from conquian._runtime.advice import advice_on, missing_package
from conquian._runtime.lean_grpc import grpc
from conquian._runtime.protocol import PRINT_LIMIT, REPLY_AFTER, Failure
from conquian._runtime.streams import Streams
from conquian._runtime.traces import describe_error, error_place
from conquian.bot import Bot, Player, hears, read_parameters
from conquian.moves import Move
from conquian.view import not_a_move

REPLY_LIMIT = 256 << 10  # bytes of text, so that printing never makes a reply too large
_BEFORE_ADVICE = 200  # characters of an error, so that the referee does not cut the advice off


def serve(entry: str, seal: Callable[[], None], bot_class: str, parameters: str) -> NoReturn:
    """Connect, call `seal` to forbid further connections, and only then load the bot and play."""
    faulthandler.enable()
    outbox: SimpleQueue[bytes] = SimpleQueue()
    outbox.put(encode_hello(protocol.VERSION))
    channel = grpc.insecure_channel(
        os.environ["CONQUIAN_ARENA"], options=[("grpc.enable_retries", 0)]
    )
    play: grpc.StreamStreamMultiCallable[bytes, bytes]
    play = channel.stream_stream(f"/{protocol.SERVICE}/{protocol.METHOD}")
    key = protocol.KEY_HEADER, os.environ.get("CONQUIAN_KEY", "")
    inbox: Iterator[bytes] = play(iter(outbox.get, None), metadata=(key,))
    try:
        welcome = next(inbox)
        seal()
        semaphores.replace_if_refused()
        streams, root = Streams(), os.getcwd()
        gc.freeze()  # the bot is charged for collections, so they should skip the SDK's objects
        gc.enable()
        try:
            bot = loader.load_bot(entry, root, bot_class, read_parameters(parameters))
        except BaseException as error:
            outbox.put(encode_cannot_start(_failure(error, root, streams)))
            next(inbox)
        else:
            games = _Games(bot, parameters, welcome, streams, root)
            outbox.put(encode_ready(not hears(bot, "round_over"), not hears(bot, "game_over")))
            for message in inbox:
                outbox.put(games.reply(MessageReader(message)))
    except (grpc.RpcError, StopIteration):
        pass  # the referee has gone
    except MemoryError:
        os.write(2, b"MemoryError\n")
        os._exit(1)
    os._exit(0)  # without waiting for threads that the bot started


class _Games:
    """One instance of the bot for each live game."""

    def __init__(
        self, bot: type[Bot], parameters: str, welcome: bytes, streams: Streams, root: str
    ) -> None:
        self._parameters = parameters
        self._bot = bot
        rules, self._move_time = MessageReader(welcome).welcome()
        self._rules = protocol.decode_rules(rules)
        self._streams = streams
        self._root = root
        self._players: dict[int, Player] = {}

    def reply(self, reader: MessageReader) -> bytes:
        stop = monotonic() + REPLY_AFTER
        number, closed_games, places = reader.request()
        for game in closed_games:
            self._players.pop(game, None)
        writer, streams, text = begin_reply(number), self._streams, 0
        streams.direct = len(places) == 1
        began = first_began = process_time()
        for place in places:
            game, seed, topic, body = reader.question(place, self._rules)
            writer.open_answer(game)
            streams.room, streams.input_was_read = PRINT_LIMIT, False
            try:
                self._answer(writer, game, seed, topic, body, began + self._move_time)
            except BaseException as error:
                if isinstance(error, MemoryError):
                    self._players.clear()  # free memory for the reply; the process will be replaced
                    stop = 0
                failure = _failure(error, self._root, streams, self._bot)
                writer.add_failure(failure)
                text += len(failure.message) + len(failure.trace)
            streams.flush()
            ended = process_time()
            text += len(streams.kept)
            writer.close_answer(ended - began, streams.take() if streams.kept else "")
            began = ended
            # Several threads use CPU time faster than the wall clock runs.
            if monotonic() > stop or ended - first_began > REPLY_AFTER or text > REPLY_LIMIT:
                break
        return writer.finish()

    def _answer(
        self, writer: MessageWriter, game: int, seed: int, topic: Topic, body: Any, deadline: float
    ) -> None:
        """`body` is a `Result` once the game is over, and until then a `View`."""
        player = self._players.get(game)
        if player is None:
            player = self._players[game] = Player(self._bot, seed, self._parameters)
        if topic is CHOOSE:
            move = player.choose(body, deadline)
            if isinstance(move, Move):
                writer.add_choice(move._code, body._codes)
            else:
                writer.add_failure(Failure(protocol.KIND_NO_MOVE, not_a_move(move)))
        elif topic is ROUND_OVER:
            player.round_over(body, deadline)
        else:
            player.game_over(body, deadline)


def _failure(
    error: BaseException, root: str, streams: Streams, bot: type[Bot] | None = None
) -> Failure:
    message, trace = describe_error(error, root)
    if isinstance(error, loader.NoBot):
        message, trace = str(error), ""
    elif advice := advice_on(error, root, streams.input_was_read):
        message = f"{message[:_BEFORE_ADVICE].rstrip('.')}. {advice}"
    return Failure(
        protocol.KIND_MEMORY if isinstance(error, MemoryError) else protocol.KIND_EXCEPTION,
        message[:PRINT_LIMIT],
        trace[-PRINT_LIMIT:],
        error_place(error, root, bot),
        missing_package(error, root),
    )
