"""One game under the referee: the question in hand, each answer's verdict, and the record."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from conquian import IllegalMove, Result, Rules, View
from conquian._arena import CHOOSE, GAME_OVER, PRINT_LIMIT, GameInPlay, Topic
from conquian_arena.records.blocks import Deal
from conquian_arena.records.games import STRIKE_KINDS, Forfeit, Log, Print, forfeited
from conquian_arena.records.packing import PackedGame, pack_times, unpack_seeds
from conquian_arena.records.totals import Verdict
from conquian_arena.referee import dealing
from conquian_arena.referee.faults import Fault
from conquian_arena.referee.seat import Answer, Failure, Question

MESSAGE_LIMIT = 400  # characters of a forfeit's message
GAME_LOG_LIMIT = 32 << 10  # characters of one bot's output in one game; the latest are kept
_DROPPED = "[earlier output of this game was dropped]\n"

_handles = count(1)


class LiveGame:
    """While `advance` returns True, `question` is to be put to `seat`."""

    __slots__ = (
        "_deal", "_game", "_prints", "_seeds", "_strikes", "_times", "_trace", "_turns",
        "_turns_taken", "answered", "forfeit", "handle", "place", "seat", "topic",
    )  # fmt: skip
    topic: Topic

    def __init__(
        self, rules: Rules, deal: Deal, packs: Iterable[Sequence[int]] | None = None
    ) -> None:
        """`packs`, if given, replace those of the deal."""
        self.handle = next(_handles) % 2**32
        self.seat = 0
        self.answered = [False] * rules.players  # whether each seat has yet answered a question
        self.forfeit: Forfeit | None = None
        self.place = ""  # of the forfeit, in the bot's own files
        self._deal = deal
        self._seeds = unpack_seeds(deal.seeds)
        self._game = GameInPlay(rules, packs or dealing.packs(deal.key))
        self._turns = self._game.turns
        self._turns_taken = 0
        self._times: list[list[int]] = [[] for _ in range(rules.players)]
        self._prints: dict[int, list[Print]] = {}
        self._trace = ""
        self._strikes: tuple[int, ...] = ()  # seats; they are asked nothing more

    def advance(self, topics: Sequence[frozenset[Topic]]) -> bool:
        """Move on to the next question among the `topics` that each seat wants, if there is one."""
        for seat, topic in self._turns:
            self._turns_taken += self.forfeit is None
            if topic in topics[seat] and seat not in self._strikes:
                self.seat, self.topic = seat, topic
                return True
        return False

    @property
    def question(self) -> Question:
        """Made when it is asked for, since a view that waits is no longer in the CPU's cache."""
        return self._question(self.topic, self._game.view(self.seat))

    def earlier_questions(self, topics: frozenset[Topic]) -> Iterator[Question]:
        """What `seat` has been asked so far, for a fresh process to rebuild its state from."""
        for seat, topic, view in self._game.replay(self._turns_taken - 1):
            if seat == self.seat and topic in topics:
                yield self._question(topic, view)

    def judge(self, answer: Answer) -> None:
        """Play the answer's move, or forfeit the game. Running out of memory raises Fault."""
        move, microseconds, output, failure = answer
        self.answered[self.seat] = True
        if output:
            self._log(output)
        if failure is not None:
            self._fail(failure)
        elif move is not None:
            try:
                self._game.play(move)
            except IllegalMove as error:
                self._forfeit(Failure("illegal", str(error)))
            else:
                self._times[self.seat].append(microseconds)
        else:
            assert self.topic is not CHOOSE

    def blame(self, fault: Fault) -> None:
        """Hold this game to be the cause of a fault of `seat`'s process."""
        if fault.output:
            self._log(fault.output)
        self._forfeit(Failure(fault.kind, fault.message, fault.trace, fault.place))

    def record(self, ids: dealing.Ids) -> PackedGame:
        deal, forfeit, result = self._deal, self.forfeit, self._result()
        logs = {seat: Log(tuple(prints)) for seat, prints in self._prints.items()}
        if forfeit and self._trace:
            logs[forfeit.seat] = logs.get(forfeit.seat, Log())._replace(trace=self._trace)
        return PackedGame(
            deal.number,
            ids.game(deal.key),
            ids.deal(deal.key),
            Verdict(result.winner, result.forfeiter),
            forfeit,
            self._game.packed(),
            deal.seeds,
            pack_times(self._times),
            logs,
            self._strikes,
            self.place,
        )

    def _question(self, topic: Topic, view: View) -> Question:
        result = self._result() if topic is GAME_OVER else None
        return Question(self.handle, self._seeds[self.seat], topic, view, result)

    def _fail(self, failure: Failure) -> None:
        if failure.kind == "memory":  # any game in its process may have used the memory up
            fault = Fault("memory", failure.message, lingering=True)
            fault.trace, fault.place = failure.trace, failure.place
            raise fault
        self._forfeit(failure)

    def _would_take_a_win(self) -> bool:
        """Whether the last card is played, and a forfeit by `seat` would undo a win."""
        result = self._game.result()
        if result is None or result.winner is None:
            return False
        return result.winner != forfeited(self.seat, len(self._times)).winner

    def _forfeit(self, failure: Failure) -> None:
        """`seat` loses the game, and the other seats are told; unless the game is decided."""
        if failure.kind in STRIKE_KINDS:
            self._strikes += (self.seat,)
        if self.forfeit is not None:
            return
        if self._would_take_a_win():
            self._log(failure.trace or failure.message)
            return
        if len(self._times) > 2 and self.seat not in self._strikes:
            self._strikes += (self.seat,)  # nobody wins, so the others lose their game too
        kind, message, trace, self.place = failure
        if len(message) > MESSAGE_LIMIT:
            message = message[: MESSAGE_LIMIT - 1] + "…"
        self.forfeit = Forfeit(self.seat, kind, message)
        self._trace = trace[-PRINT_LIMIT:]
        told = self.seat if self.topic is GAME_OVER else 0
        untold = [seat for seat in range(told, len(self._times)) if seat != self.seat]
        self._turns = iter([(seat, GAME_OVER) for seat in untold])

    def _log(self, text: str) -> None:
        """Keep what `seat` printed over the question in hand."""
        prints = self._prints.setdefault(self.seat, [])
        prints.append(Print(*self._game.place(), text[: 2 * PRINT_LIMIT]))
        excess = sum([len(entry.text) + 32 for entry in prints]) - GAME_LOG_LIMIT
        if excess > 0:
            while excess > -GAME_LOG_LIMIT // 4:
                dropped = prints.pop(0)
                excess -= len(dropped.text) + 32
            prints.insert(0, dropped._replace(text=_DROPPED))

    def _result(self) -> Result:
        if self.forfeit is not None:
            winner, forfeiter = forfeited(self.forfeit.seat, len(self._times))
            return Result(winner, self._game.totals(), forfeiter)
        result = self._game.result()
        assert result is not None
        return result
