"""A seat for a `Bot` that lives in this process."""

from collections.abc import Callable, Sequence
from time import perf_counter, process_time

from conquian import Bot, IllegalMove
from conquian._arena import CHOOSE, GAME_OVER, ROUND_OVER, Player, hears
from conquian_arena.referee.seat import Answer, Question, Seat

BotFactory = Callable[[], Bot]


class InProcessSeat(Seat):
    """As in `conquian.play`, nothing is forfeited: exceptions and illegal moves reach the caller.

    `move_time` only feeds `Bot.time_left`. Its games come one after another, as `pace` stays 0.
    """

    can_fault = False

    def __init__(self, name: str, make_bot: BotFactory, move_time: float) -> None:
        told = [topic for topic in (ROUND_OVER, GAME_OVER) if hears(make_bot, topic.name.lower())]
        super().__init__(frozenset([CHOOSE, *told]))
        self._name = name
        self._make_bot = make_bot
        self._move_time = move_time
        self._players: dict[int, Player] = {}

    def close(self) -> None:
        self._players.clear()

    def _answer(self, questions: Sequence[Question]) -> Sequence[Answer]:
        game, seed, topic, view, result = questions[0]
        if game not in self._players:
            self._players[game] = Player(self._make_bot, seed)
        player, deadline = self._players[game], process_time() + self._move_time
        if topic is CHOOSE:
            began = perf_counter()
            move = player.choose(view, deadline)
            microseconds = min(int((perf_counter() - began) * 1e6), 2**32 - 1)
            try:
                view.check(move)
            except IllegalMove as error:  # no frame of its traceback is the bot's
                error.add_note(f"{self._name} was asked to choose in {view!r}")
                raise
            return [Answer(move, microseconds)]
        if result is None:
            player.round_over(view, deadline)
        else:
            player.game_over(result, deadline)
        return [Answer()]

    def _forget(self, game: int) -> None:
        del self._players[game]
