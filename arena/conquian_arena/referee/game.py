"""One game under the referee: the question in hand, each answer's verdict, and the record."""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from operator import itemgetter

from conquian import ConquianError, Result, wire
from conquian.engine.codes import pick
from conquian.engine.game import CHOOSE, GAME_OVER, ROUND_OVER, Game, Topic
from conquian.engine.refusals import refusal
from conquian.v1 import arena_pb2 as pb
from conquian_arena.records import packing
from conquian_arena.records.games import Forfeit, Log, Print, forfeited
from conquian_arena.records.totals import Verdict
from conquian_arena.records.work import Block, Played, Ticket
from conquian_arena.referee import faults
from conquian_arena.referee.dealing import Ids, packs

MESSAGE_LIMIT = 400  # characters of a forfeit's message
GAME_LOG_LIMIT = 32 << 10  # characters that one bot's log keeps of one game: the latest
_DROPPED = "[earlier output of this game was dropped]\n"

_handles = count(1)
_move_of_step = itemgetter(1)


class LiveGame:
    """While `advance` returns True, `seat` is to be asked `question()` about `topic`."""

    __slots__ = (
        "_block", "_forfeit", "_game", "_history", "_position", "_prints", "_question", "_starts",
        "_steps", "_ticket", "_times", "_trace", "_turns", "asked", "handle", "seat", "topic",
    )  # fmt: skip

    def __init__(self, block: Block, ticket: Ticket) -> None:
        self.handle = handle = next(_handles) % 2**32  # all that a bot learns of which game it is
        self.seat, self.topic = 0, CHOOSE
        self.asked = 0  # a bit for each seat that has answered a question
        self._block = block
        self._ticket = ticket
        self._game = Game(block.rules, packs(ticket.key))
        self._turns = self._game.turns()
        self._position = 0  # how many turns have been taken up
        self._starts = [wire.question_start(handle, s) for s in packing.unpack_seeds(ticket.seeds)]
        self._question = b""
        self._history, self._steps = b"", 0  # the round's steps so far, encoded
        self._times: list[list[int]] = [[] for _ in block.seats]
        self._prints: dict[int, list[Print]] = {}
        self._forfeit: Forfeit | None = None
        self._trace = ""

    def advance(self, topics: Sequence[frozenset[Topic]]) -> bool:
        """Move on to the next question among the `topics` that each seat wants, if there is one."""
        self._question = b""
        for seat, topic in self._turns:
            self._position += self._forfeit is None
            if topic is ROUND_OVER:
                self._history, self._steps = b"", 0
            if topic in topics[seat]:
                self.seat, self.topic = seat, topic
                return True
        return False

    def question(self) -> bytes:
        if self._question:
            return self._question
        game, seat = self._game, self.seat
        if self.topic is CHOOSE:
            steps = game.round.history
            self._history += wire.encode_history(steps[self._steps :])
            self._steps = len(steps)
            sight = wire.encode_sight(game.round.sight(seat))
            view = sight + self._history + wire.encode_options(game.options)
            self._question = wire.encode_question(self._starts[seat], CHOOSE, view)
        else:
            self._question = self._encode(game, seat, self.topic)
        return self._question

    def earlier_questions(self, topics: frozenset[Topic]) -> Iterator[bytes]:
        """What `seat` has been asked so far, for a fresh process to rebuild its state from."""
        again = Game(self._block.rules, packs(self._ticket.key))
        for seat, topic in islice(again.turns(), self._position - 1):
            if seat == self.seat and topic in topics:
                yield self._encode(again, seat, topic)
            if topic is CHOOSE:
                history = self._game.rounds[len(again.rounds) - 1][1].history
                again.round.play(history[len(again.round.history)][1])

    def answer(self, answer: pb.Answer, microseconds: int) -> None:
        """Play the answer's move, or forfeit the game. Running out of memory raises Fault."""
        self.asked |= 1 << self.seat
        if answer.log:
            self.log(answer.log)
        limits, game = self._block.limits, self._game
        choice = answer.WhichOneof("choice")
        if choice == "failure":
            self._fail(answer.failure)
        elif answer.microseconds > limits.move_time * 1e6:
            self.forfeit("timeout", faults.too_slow(limits))
        elif self.topic is not CHOOSE:
            pass
        elif choice == "index" and (move := pick(game.options, answer.index)):
            self._times[self.seat].append(microseconds)
            game.round.play(move)
        elif choice == "move":
            self._play(answer.move, microseconds)
        elif choice == "index":
            last = len(game.moves) - 1
            self.forfeit("illegal", f"It chose move {answer.index}; they run from 0 to {last}.")
        else:
            self.forfeit("protocol", "Its answer held no choice. Set index or move.")

    def log(self, text: str) -> None:
        """Keep what `seat` printed over the question in hand."""
        prints = self._prints.setdefault(self.seat, [])
        moves = sum([move != 0 for _, move, _ in self._game.round.history])
        prints.append(Print(len(self._game.rounds) - 1, moves, text[: 2 * wire.PRINT_LIMIT]))
        excess = sum([len(entry.text) + 32 for entry in prints]) - GAME_LOG_LIMIT
        if excess > 0:
            while excess > -GAME_LOG_LIMIT // 4:
                dropped = prints.pop(0)
                excess -= len(dropped.text) + 32
            prints.insert(0, dropped._replace(text=_DROPPED))

    def forfeit(self, kind: str, message: str, trace: str = "") -> None:
        """`seat` loses the game. Only the first fault counts, and the other seats are told."""
        if self._forfeit is not None:
            return
        if len(message) > MESSAGE_LIMIT:
            message = message[: MESSAGE_LIMIT - 1] + "…"
        self._forfeit = Forfeit(self.seat, kind, message)
        self._trace = trace[-wire.PRINT_LIMIT :]
        told = self.seat if self.topic is GAME_OVER else 0
        untold = [seat for seat in range(told, len(self._times)) if seat != self.seat]
        self._turns = iter([(seat, GAME_OVER) for seat in untold])

    def record(self, ids: Ids) -> Played:
        ticket, forfeit = self._ticket, self._forfeit
        rounds = [
            packing.pack_round(
                pack,
                round.outcome.points if round.outcome else [0] * len(self._times),
                map(_move_of_step, round.history),
            )
            for pack, round in self._game.rounds
        ]
        logs = {seat: Log(tuple(prints)) for seat, prints in self._prints.items()}
        if forfeit and self._trace:
            logs[forfeit.seat] = logs.get(forfeit.seat, Log())._replace(trace=self._trace)
        result = self._result()
        return Played(
            ticket.deal,
            ids.game(ticket.key),
            ids.deal(ticket.key),
            Verdict(result.winner, result.forfeiter),
            forfeit,
            b"".join(rounds),
            ticket.seeds,
            packing.pack_times(self._times),
            logs,
        )

    def _play(self, message: pb.Move, microseconds: int) -> None:
        round = self._game.round
        try:
            move = wire.decode_move(message)
        except ConquianError as error:
            self.forfeit("illegal", f"It answered with something that is not a move. {error}")
            return
        if move in self._game.moves:
            self._times[self.seat].append(microseconds)
            round.play(move)
        else:
            self.forfeit("illegal", refusal(round.rules, round.sight(self.seat), move))

    def _fail(self, failure: pb.Failure) -> None:
        if failure.kind == pb.Failure.KIND_MEMORY:
            fault = faults.out_of_memory(self._block.limits)
            fault.trace = failure.trace
            raise fault
        if self._decided_against():
            self.log(failure.trace or failure.message)
            return
        kind = "illegal" if failure.kind == pb.Failure.KIND_NO_MOVE else "exception"
        self.forfeit(kind, failure.message or "It failed, and did not say why.", failure.trace)

    def _decided_against(self) -> bool:
        """Among three or four a forfeit leaves no winner, so a loser's bug must not bring one."""
        result = self._game.round.result()
        return len(self._times) > 2 and result is not None and result.winner != self.seat

    def _encode(self, game: Game, seat: int, topic: Topic) -> bytes:
        if topic is GAME_OVER:
            body = wire.encode_result(self._result())
        else:
            body = wire.encode_view(game.round.sight(seat), game.round.history, game.moves)
        return wire.encode_question(self._starts[seat], topic, body)

    def _result(self) -> Result:
        round = self._game.round
        if self._forfeit is not None:
            winner, forfeiter = forfeited(self._forfeit.seat, len(self._times))
            return Result(winner, round.totals(), forfeiter)
        result = round.result()
        assert result is not None
        return result
