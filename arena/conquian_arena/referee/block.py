"""Plays a block: many games at once to save on messages, and one at a time to place blame.

An exception or an illegal move names its own game. When a process dies, hangs or runs out of
memory, any game that it holds could be the cause, so a game is forfeited only if it was alone
there. Otherwise the block goes on singly, from where each game stood, in a fresh process.
"""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice

from conquian.wire import REPLY_AFTER
from conquian_arena.records.work import Block, Conduct, Played
from conquian_arena.referee import faults
from conquian_arena.referee.dealing import Ids
from conquian_arena.referee.faults import Fault
from conquian_arena.referee.game import LiveGame
from conquian_arena.referee.process import Process

MAX_IN_FLIGHT = 256
_NOTICE = 20  # games after being let off a fault, in which a bot will not be again
_SWEEP = 0.04  # seconds for the slowest bot to answer once in every game in flight


class BlockReferee:
    """`start(seat)` supplies a process that has seen none of these deals, or raises."""

    def __init__(self, block: Block, start: Callable[[int], Process]) -> None:
        self._block = block
        self._start = start
        self._ids = Ids(block.rules, block.seats)
        self._conduct = list(block.conduct)
        self._tickets = deque(block.tickets)
        self._processes = [start(seat) for seat in range(len(block.seats))]
        self._topics = [process.topics for process in self._processes]
        self._queues: list[deque[LiveGame]] = [deque() for _ in block.seats]  # by seat to ask
        self._parked: deque[LiveGame] = deque()  # begun, and waiting to go on singly
        self._singly = False
        self._finished: list[Played] = []

    def play(self) -> Iterator[list[Played]]:
        """Yield the games that each exchange finishes, until all are or a suspension is due."""
        while self._tickets or self._parked or any(self._queues):
            for seat, queue in enumerate(self._queues):
                self._admit()
                fault = self._ask(seat) if queue else None
                let_off = fault is not None and self._blame(seat, fault)
                finished, self._finished = self._finished, []
                yield finished
                if any(map(faults.suspension, self._conduct)):
                    return
                if fault:
                    self._processes[seat] = self._start(seat)
                    self._processes[seat].on_notice = let_off

    def _admit(self) -> None:
        paces = [process.pace or _SWEEP for process in self._processes]
        width = 1 if self._singly else min(MAX_IN_FLIGHT, max(1, int(_SWEEP / max(paces))))
        room = max(0, width - sum(map(len, self._queues)))
        while room and self._parked:
            game = self._parked.popleft()
            self._queues[game.seat].append(game)
            room -= 1
        tickets = [self._tickets.popleft() for _ in range(min(room, len(self._tickets)))]
        self._route([LiveGame(self._block, ticket) for ticket in tickets])

    def _ask(self, seat: int) -> Fault | None:
        """One exchange. After a fault, the game at the head of the queue is the unanswered one."""
        process, queue = self._processes[seat], self._queues[seat]
        # Questions that it leaves would have to be sent, and parsed, again.
        appetite = 1 + int(REPLY_AFTER / process.pace) if process.pace else 1
        games, answered = list(islice(queue, appetite)), []
        try:
            for game in games:
                if game.asked >> seat & 1 and game.handle not in process.held:
                    for question in game.earlier_questions(process.topics):
                        process.ask([game.handle], [question])
            reply = process.ask([g.handle for g in games], [g.question() for g in games])
            if reply.output:
                games[0].log(reply.output)
            for game, answer, spent in zip(games, reply.answers, reply.microseconds, strict=False):
                game.answer(answer, spent)
                answered.append(queue.popleft())
        except Fault as fault:
            return fault
        finally:
            self._route(answered)
        return None

    def _blame(self, seat: int, fault: Fault) -> bool:
        """Forfeit a game or go on singly. Return whether the bot had the benefit of the doubt."""
        process = self._processes[seat]
        process.close()
        alone = len(process.held) == 1 and not fault.doubtful
        excusable = fault.external or (fault.lingering and process.games_closed > 0)
        let_off = alone and excusable and not (process.on_notice and process.games_closed < _NOTICE)
        if alone and not let_off:
            game = self._queues[seat].popleft()
            if fault.output:
                game.log(fault.output)
            game.forfeit(fault.kind, fault.message, fault.trace)
            self._route([game])
            return False
        self._singly = True
        for queue in self._queues:
            self._parked.extendleft(reversed(queue))
            queue.clear()
        return let_off

    def _route(self, games: list[LiveGame]) -> None:
        """Take each step for all games before the next: the CPU runs short loops much faster."""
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
        forfeits = [played.forfeit for played in finished if played.forfeit]
        strikers = [forfeit.seat for forfeit in forfeits if forfeit.kind in faults.STRIKE_KINDS]
        for seat, process in enumerate(self._processes):
            for game in over:
                process.release(game.handle)
            played, strikes = self._conduct[seat]
            self._conduct[seat] = Conduct(played + len(over), strikes + strikers.count(seat))
