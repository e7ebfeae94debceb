"""Plays blocks: many games at once to save on messages, and one at a time to place blame.

When a process dies, hangs or runs out of memory, any game that it holds could be the cause, so a
game is forfeited only if it was alone there. Otherwise its games go on singly, from where each
stood, in a fresh process. An exception names its game, but the others may have used up what that
game needed. So it gets the same second try, until it is known to happen in a game alone.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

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
_SWEEP = 0.04  # seconds that a bot may need to answer once in each of its games in flight


def games_in_flight(pace: float) -> int:
    """How many games a seat of this pace plays at once."""
    return min(MAX_IN_FLIGHT, max(1, int(_SWEEP / pace))) if pace else 1


class Seating(NamedTuple):
    """A block, as the referee knows it. Blocks that have a player in common share its `Seat`."""

    deals: Iterable[Deal]
    ids: Ids
    players: Sequence[int]  # their numbers, from 0, by seat


class _Player:
    """A `Seat`, or whichever replaces it, and the games that it is in."""

    def __init__(self, number: int, seat: Seat, strikes: StrikeCount) -> None:
        self.number = number
        self.seat = seat
        self.games, self.strikes = strikes
        self.queue: deque[_Game] = deque()  # those in which it is the one to ask
        self.in_flight = 0
        self.singly = False
        self.suspect: _Game | None = None  # it goes singly only for this game's exception

    @property
    def room(self) -> int:
        return (1 if self.singly else games_in_flight(self.seat.pace)) - self.in_flight


class _Block:
    def __init__(self, number: int, seating: Seating, players: Sequence[_Player]) -> None:
        self.number = number
        self.deals = deque(seating.deals)
        self.ids = seating.ids
        self.players = [players[player] for player in seating.players]
        self.topics = [player.seat.topics for player in self.players]
        self.parked: deque[_Game] = deque()  # begun, and waiting to go on singly

    def add_in_flight(self, games: int) -> None:
        for player in self.players:
            player.in_flight += games


class _Game(LiveGame):
    __slots__ = ("block",)

    def __init__(self, rules: Rules, block: _Block) -> None:
        super().__init__(rules, block.deals.popleft())
        self.block = block


class BlockReferee:
    """`open_seat(player)` supplies a Seat that has seen none of that player's deals, or raises."""

    def __init__(
        self,
        rules: Rules,
        blocks: Sequence[Seating],
        open_seat: Callable[[int], Seat],
        strikes: Sequence[StrikeCount] = (),
    ) -> None:
        """`strikes` are by player. Without them, there is one player for each seat."""
        self._rules = rules
        self._open_seat = open_seat
        counts = strikes or [StrikeCount()] * rules.players
        self._players = [_Player(n, open_seat(n), count) for n, count in enumerate(counts)]
        self._blocks = [_Block(n, seating, self._players) for n, seating in enumerate(blocks)]
        self._finished: list[tuple[int, PackedGame]] = []
        self._suspension_is_due = any(faults.suspension(count, rules.players) for count in counts)

    def play(self) -> Iterator[list[tuple[int, PackedGame]]]:
        """Yield games as they finish, until all have or a bot is due for suspension.

        Each comes with the index of its block.
        """
        if any(player.seat.can_fault for player in self._players):
            return self._play_from_queues()
        return self._play_in_turn()

    def _play_in_turn(self) -> Iterator[list[tuple[int, PackedGame]]]:
        """With no process there are no messages to save and no faults to place."""
        for block in self._blocks:
            seats = [player.seat for player in block.players]
            while block.deals and not self._suspension_is_due:
                game = _Game(self._rules, block)
                block.add_in_flight(1)
                while game.advance(block.topics):
                    game.judge(seats[game.seat].ask([game.question])[0])
                self._finish(game)
                yield self._take_finished()

    def _play_from_queues(self) -> Iterator[list[tuple[int, PackedGame]]]:
        self._start_games()
        busy = True
        while busy and not self._suspension_is_due:
            busy = False
            for player in self._players:
                if not player.queue:
                    continue
                busy = True
                if fault := self._ask(player):
                    excused = self._blame(player, fault)
                    yield self._take_finished()
                    if not self._suspension_is_due:
                        self._replace(player, excused)
                if self._suspension_is_due:
                    break
                self._start_games()
            yield self._take_finished()

    def _take_finished(self) -> list[tuple[int, PackedGame]]:
        finished, self._finished = self._finished, []
        return finished

    def _replace(self, player: _Player, excused: bool) -> None:
        old, player.seat = player.seat, self._open_seat(player.number)
        player.seat.excused, player.seat.own_errors = excused, old.own_errors

    def _start_games(self) -> None:
        for block in self._blocks:
            while block.parked or block.deals:
                room = min([player.room for player in block.players])
                if room <= 0:
                    break
                if block.parked:
                    game = block.parked.popleft()
                    block.add_in_flight(1)
                    block.players[game.seat].queue.append(game)
                else:
                    games = [_Game(self._rules, block) for _ in range(min(room, len(block.deals)))]
                    block.add_in_flight(len(games))
                    self._advance(games)

    def _ask(self, player: _Player) -> Fault | None:
        """Ask one player once. After a fault, the game at the head of its queue is unanswered."""
        seat, queue = player.seat, player.queue
        games, answered = list(islice(queue, seat.batch_size)), []
        try:
            questions = []
            for game in games:
                if game.answered[game.seat] and game.handle not in seat.open_games:
                    for question in game.earlier_questions(seat.topics):
                        seat.ask([question])
                questions.append(game.question)
            for answer in seat.ask(questions):
                game = queue[0]
                if answer.failure:
                    self._examine(player, game, answer)
                game.judge(answer)
                answered.append(queue.popleft())
        except Fault as fault:
            return fault
        finally:
            self._advance(answered)
        return None

    def _examine(self, player: _Player, game: _Game, answer: Answer) -> None:
        """Raise Fault if the answer is an exception that other games in the process may explain."""
        assert answer.failure is not None
        kind, message, _, place = answer.failure
        seat, error = player.seat, place or message
        if kind != "exception" or error in seat.own_errors:
            return
        if not seat.is_shared:
            seat.own_errors.add(error)
            player.singly = player.singly and game is not player.suspect
        elif len(seat.own_errors) < _MOST_OWN_ERRORS and not _excused_too_lately(seat):
            player.suspect = None if player.singly else game
            raise Fault(kind, message, lingering=True)

    def _blame(self, player: _Player, fault: Fault) -> bool:
        """Forfeit a game or go on singly. Return whether a fault in a lone game was excused."""
        seat, asked = player.seat, player.queue.popleft()
        seat.close()
        alone = seat.open_games == {asked.handle} and not fault.doubtful
        excusable = fault.external or (fault.lingering and seat.closed_games > 0)
        excused = alone and excusable and not _excused_too_lately(seat)
        if alone and not excused:
            asked.blame(fault)
            self._advance([asked])
            return False
        player.singly = True
        self._park_games_of(player)
        player.queue.append(asked)  # it goes on first, so that it is alone in the fresh process
        return excused

    def _park_games_of(self, player: _Player) -> None:
        for other in self._players:
            for game in [game for game in other.queue if player in game.block.players]:
                other.queue.remove(game)
                game.block.parked.append(game)
                game.block.add_in_flight(-1)

    def _advance(self, games: list[_Game]) -> None:
        """Queue each game for its next question, or record it if it is over."""
        # Each step is taken for all the games before the next, since short loops run much faster.
        over = []
        for game in games:
            block = game.block
            if game.advance(block.topics):
                block.players[game.seat].queue.append(game)
            else:
                over.append(game)
        for game in over:
            self._finish(game)

    def _finish(self, game: _Game) -> None:
        block = game.block
        record = game.record(block.ids)
        self._finished.append((block.number, record))
        for player in block.players:
            player.seat.release(game.handle)
            player.in_flight -= 1
            player.games += 1
        for seat in record.strikes:
            player = block.players[seat]
            player.strikes += 1
            if faults.suspension(StrikeCount(player.games, player.strikes), self._rules.players):
                self._suspension_is_due = True


def _excused_too_lately(seat: Seat) -> bool:
    return seat.excused and seat.closed_games < _GAMES_BETWEEN_EXCUSES
