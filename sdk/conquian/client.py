"""The bot's end of the gRPC stream, run inside the sandbox. Not public."""

import faulthandler
import gc
import io
import os
import sys
from collections.abc import Callable
from queue import SimpleQueue
from time import monotonic, process_time
from typing import Any, NoReturn

from conquian import loader, wire
from conquian.bot import Bot, Player, hears
from conquian.lean_grpc import grpc
from conquian.moves import Move
from conquian.seeding import seed_only_once_used
from conquian.v1 import arena_pb2 as pb
from conquian.view import View, not_a_move
from conquian.wire import PRINT_LIMIT, REPLY_AFTER, WHERE_SIGNAL

REPLY_LIMIT = 256 << 10  # bytes of text, so that printing never makes a reply too large


def serve(entry: str, seal: Callable[[], None]) -> NoReturn:
    """Connect, close the sandbox with `seal`, and only then load the bot and play."""
    faulthandler.enable()
    faulthandler.register(WHERE_SIGNAL)
    outbox: SimpleQueue[pb.BotMessage] = SimpleQueue()
    outbox.put(pb.BotMessage(hello=pb.Hello(protocol=wire.PROTOCOL)))
    channel = grpc.insecure_channel(
        os.environ["CONQUIAN_ARENA"], options=[("grpc.enable_retries", 0)]
    )
    inbox = channel.stream_stream(
        f"/{wire.SERVICE}/{wire.METHOD}",
        pb.BotMessage.SerializeToString,
        wire.read_referee_message,
    )(iter(outbox.get, None))
    try:
        welcome = next(inbox).welcome
        seal()
        prints, root = _Prints(), os.getcwd()
        seed_only_once_used()
        gc.freeze()  # collections then look at the bot's objects alone, on the bot's clock
        gc.enable()
        try:
            bot = loader.load(entry, root)
        except BaseException as error:
            outbox.put(pb.BotMessage(cannot_start=_failure(error, root)))
            next(inbox)
        else:
            skips = {f"skip_{name}": not hears(bot, name) for name in ("round_over", "game_over")}
            outbox.put(pb.BotMessage(ready=pb.Ready(**skips)))
            games = _Games(bot, welcome, prints, root)
            for message in inbox:
                outbox.put(games.reply(message.request))
    except (grpc.RpcError, StopIteration):
        pass  # the referee has gone
    except MemoryError:
        os.write(2, b"MemoryError\n")
        os._exit(1)
    os._exit(0)  # without waiting for threads that the bot started


class _Games:
    """One instance of the bot for each live game."""

    def __init__(self, bot: type[Bot], welcome: pb.Welcome, prints: "_Prints", root: str) -> None:
        self._bot = bot
        self._rules = wire.decode_rules(welcome.rules)
        self._move_time = welcome.move_time
        self._prints = prints
        self._root = root
        self._players: dict[int, Player] = {}

    def reply(self, request: pb.Request) -> pb.BotMessage:
        stop = monotonic() + REPLY_AFTER
        for game in request.closed_games[:]:
            self._players.pop(game, None)
        message = pb.BotMessage()
        message.reply.number = request.number
        add, prints, text = message.reply.answers.add, self._prints, 0
        prints.direct = len(request.questions) == 1
        began = process_time()
        for question in request.questions[:]:
            answer = add()
            prints.room = PRINT_LIMIT
            try:
                self._answer(question, answer, began)
            except BaseException as error:
                if isinstance(error, MemoryError):
                    self._players.clear()  # room to say so; this process is finished anyway
                    stop = 0
                answer.failure.CopyFrom(_failure(error, self._root))
                text += answer.ByteSize()
            ended = process_time()
            answer.microseconds = int((ended - began) * 1e6) & 0xFFFFFFFF
            began = ended
            if prints.kept:
                text += len(prints.kept)
                answer.log = prints.take()
            if monotonic() > stop or text > REPLY_LIMIT:
                break
        return message

    def _answer(self, question: pb.Question, answer: pb.Answer, began: float) -> None:
        game = answer.game = question.game
        player = self._players.get(game)
        if player is None:
            player = self._players[game] = Player(self._bot, question.seed)
        deadline = began + self._move_time
        topic = question.WhichOneof("topic")
        if topic == "choose":
            view = wire.decode_view(self._rules, question.choose)
            _put_choice(answer, view, player.choose(view, deadline))
        elif topic == "round_over":
            player.round_over(wire.decode_view(self._rules, question.round_over), deadline)
        elif topic == "game_over":
            player.game_over(wire.decode_result(question.game_over), deadline)


def _put_choice(answer: pb.Answer, view: View, move: object) -> None:
    for index, legal in enumerate(view._moves):
        if legal is move:
            answer.index = index
            return
    if isinstance(move, Move):
        answer.move.CopyFrom(wire.encode_move(move._code))
    else:
        answer.failure.kind = pb.Failure.KIND_NO_MOVE
        answer.failure.message = not_a_move(move)


def _failure(error: BaseException, root: str) -> pb.Failure:
    message, trace = loader.describe(error, root)
    if isinstance(error, loader.NoBot):
        message, trace = str(error), ""
    return pb.Failure(
        kind=pb.Failure.KIND_MEMORY
        if isinstance(error, MemoryError)
        else pb.Failure.KIND_EXCEPTION,
        message=message[:PRINT_LIMIT].encode(errors="backslashreplace").decode(),
        trace=trace[-PRINT_LIMIT:].encode(errors="backslashreplace").decode(),
    )


class _Prints(io.RawIOBase):
    """Stands in for stdout and stderr, so that each print is filed under its own game."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.room = PRINT_LIMIT
        # With one question in hand there is no doubt whose print it is. Sending it at once
        # saves it if the process then dies.
        self.direct = True
        sys.stdout = sys.stderr = io.TextIOWrapper(
            self, encoding="utf-8", errors="backslashreplace", write_through=True
        )

    @property
    def name(self) -> str:
        return "<stdout>"

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """Stays open, whatever a bot does with `sys.stdout`."""

    def write(self, data: Any) -> int:
        if self.room > 0:
            part = bytes(data[: self.room])
            self.room -= len(part)
            if not self.room:
                part += b"\n[the rest of this move's output was dropped]\n"
            if self.direct:
                os.write(1, part)
            else:
                self.kept += part
        return len(data)

    def take(self) -> str:
        text = self.kept.decode(errors="replace")
        self.kept.clear()
        return text
