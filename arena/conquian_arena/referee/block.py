"""Plays a block: many games at once to save on messages, and one at a time to place blame.

When a process dies, hangs or runs out of memory, any game that it holds could be the cause, so a
game is forfeited only if it was alone there. Otherwise the block goes on singly, from where each
game stood, in a fresh process. An exception names its game, but the others may have used up what
that game needed. So it gets the same second try, until it is known to happen in a game alone.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from conquian import Rules
from conquian_arena.records.blocks import Deal, StrikeCount
from conquian_arena.records.packing import PackedGame
from conquian_arena.referee import faults
from conquian_arena.referee.dealing import Ids
from conquian_arena.referee.faults import Fault
from conquian_arena.referee.game import LiveGame
from conquian_arena.referee.seat import Answer, Seat

MAX_IN_FLIGHT = 256
_GAMES_BETWEEN_EXCUSES = 20  # a bot that was excused a fault is blamed for another within these
_MOST_OWN_ERRORS = 5  # each costs a start to confirm; after these, exceptions forfeit at once
_SWEEP = 0.04  # seconds that the slowest bot may need to answer once in every game in flight


def games_in_flight(paces: Iterable[float]) -> int:
    """How many games are played at once between seats of these paces."""
    slowest = max([pace or _SWEEP for pace in paces])
    return min(MAX_IN_FLIGHT, max(1, int(_SWEEP / slowest)))


class BlockReferee:
    """`open_seat(number)` supplies a Seat that has seen none of these deals, or raises."""

    def __init__(
        self,
        rules: Rules,
        deals: Iterable[Deal],
        ids: Ids,
        open_seat: Callable[[int], Seat],
        strikes: Sequence[StrikeCount] = (),
    ) -> None:
        self._rules = rules
        self._deals = deque(deals)
        self._ids = ids
        self._open_seat = open_seat
        self._strikes = list(strikes) or [StrikeCount()] * rules.players
        self._seats = [open_seat(number) for number in range(rules.players)]
        self._topics = [seat.topics for seat in self._seats]
        self._queues: list[deque[LiveGame]] = [deque() for _ in self._seats]  # by the seat to ask
        self._parked: deque[LiveGame] = deque()  # begun, and waiting to go on singly
        self._singly = False
        self._suspect: LiveGame | None = None  # the block goes singly only for its exception
        self._finished: list[PackedGame] = []

    def play(self) -> Iterator[list[PackedGame]]:
        """Yield games as they finish, until all have or a bot is due for suspension."""
        while self._deals or self._parked or any(self._queues):
            for number, queue in enumerate(self._queues):
                self._start_games()
                fault = self._ask(number) if queue else None
                excused = fault is not None and self._blame(number, fault)
                finished, self._finished = self._finished, []
                yield finished
                if any(faults.suspension(count, self._rules.players) for count in self._strikes):
                    return
                if fault:
                    old, new = self._seats[number], self._open_seat(number)
                    new.excused, new.own_errors = excused, old.own_errors
                    self._seats[number] = new

    def _start_games(self) -> None:
        width = 1 if self._singly else games_in_flight([seat.pace for seat in self._seats])
        room = max(0, width - sum(map(len, self._queues)))
        while room and self._parked:
            game = self._parked.popleft()
            self._queues[game.seat].append(game)
            room -= 1
        deals = [self._deals.popleft() for _ in range(min(room, len(self._deals)))]
        self._advance([LiveGame(self._rules, deal) for deal in deals])

    def _ask(self, number: int) -> Fault | None:
        """Ask one seat once. After a fault, the game at the head of its queue is unanswered."""
        seat, queue = self._seats[number], self._queues[number]
        games, answered = list(islice(queue, seat.batch_size)), []
        try:
            for game in games:
                if game.answered[number] and game.handle not in seat.open_games:
                    for question in game.earlier_questions(seat.topics):
                        seat.ask([question])
            answers = seat.ask([game.question for game in games])
            for game, answer in zip(games, answers, strict=False):
                if answer.failure:
                    self._examine(seat, game, answer)
                game.judge(answer)
                answered.append(queue.popleft())
        except Fault as fault:
            return fault
        finally:
            self._advance(answered)
        return None

    def _examine(self, seat: Seat, game: LiveGame, answer: Answer) -> None:
        """Raise Fault if the answer is an exception that other games in the process may explain."""
        assert answer.failure is not None
        kind, message, _, place = answer.failure
        error = place or message
        if kind != "exception" or error in seat.own_errors:
            return
        if not seat.is_shared:
            seat.own_errors.add(error)
            self._singly = self._singly and game is not self._suspect
        elif len(seat.own_errors) < _MOST_OWN_ERRORS and not _excused_too_lately(seat):
            self._suspect = None if self._singly else game
            raise Fault(kind, message, lingering=True)

    def _blame(self, number: int, fault: Fault) -> bool:
        """Forfeit a game or go on singly. Return whether a fault in a lone game was excused."""
        seat = self._seats[number]
        seat.close()
        alone = len(seat.open_games) == 1 and not fault.doubtful
        excusable = fault.external or (fault.lingering and seat.closed_games > 0)
        excused = alone and excusable and not _excused_too_lately(seat)
        if alone and not excused:
            game = self._queues[number].popleft()
            game.blame(fault)
            self._advance([game])
            return False
        self._singly = True
        # The game that was being asked goes on first, so that it is alone in the fresh process.
        for queue in sorted(self._queues, key=lambda queue: queue is self._queues[number]):
            self._parked.extendleft(reversed(queue))
            queue.clear()
        return excused

    def _advance(self, games: list[LiveGame]) -> None:
        """Queue each game for its next question, or record it if it is over."""
        # Each step is taken for all the games before the next, since short loops run much faster.
        over = []
        for game in games:
            if game.advance(self._topics):
                self._queues[game.seat].append(game)
            else:
                over.append(game)
        if not over:
            return
        finished = [game.record(self._ids) for game in over]
        self._finished += finished
        strikers = [seat for game in finished for seat in game.strikes]
        for number, seat in enumerate(self._seats):
            for game in over:
                seat.release(game.handle)
            played, strikes = self._strikes[number]
            self._strikes[number] = StrikeCount(
                played + len(over), strikes + strikers.count(number)
            )


def _excused_too_lately(seat: Seat) -> bool:
    return seat.excused and seat.closed_games < _GAMES_BETWEEN_EXCUSES
