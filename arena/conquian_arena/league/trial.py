"""A new bot's trial in the sandbox: does it start, and can it finish a game?"""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from packaging.utils import canonicalize_name

from conquian import Bot, Move, Rules, View
from conquian._arena import generators_restored
from conquian_arena.bot_process.starting import start_bot
from conquian_arena.errors import Refusal
from conquian_arena.league.settings import Settings
from conquian_arena.records.bots import Program
from conquian_arena.records.packing import PackedGame, unpack_times
from conquian_arena.referee import dealing
from conquian_arena.referee.block import BlockReferee, Seating
from conquian_arena.referee.faults import CannotStart, MissingPackage
from conquian_arena.referee.in_process import InProcessSeat
from conquian_arena.referee.seat import Seat
from conquian_arena.sandbox import Sandbox

_LEAST_GAMES = 4
# An entrant's bot plays on while there is time. This many show 99 in 100 of the faults that come
# once in twelve games.
_MOST_GAMES = 60
_SPARE_TIME = 2.0  # seconds
_MOST_ROUNDS = 2  # so that a slow bot's trial does not drag on


class _Opponent(Bot):
    def choose(self, view: View) -> Move:
        return self.rng.choice(view.moves)


def try_out(
    program: Program,
    folder: Path,
    sandbox: Sandbox,
    settings: Settings,
    *,
    games: bool,
    for_entrant: bool = False,
) -> list[str]:
    """Start the bot, play a few `games`, and return a warning if it has faults. Raises Refusal."""

    def shown(text: str) -> str:
        return sandbox.paths.hidden_in(text, folder) if for_entrant else text

    sandbox.admit(program)
    rules = replace(settings.rules, max_rounds=min(settings.rules.max_rounds, _MOST_ROUNDS))
    limits = settings.limits
    most = _MOST_GAMES if for_entrant else _LEAST_GAMES
    numbers = range(most if games else 0)
    # The same deals for every bot, and none of the league's own.
    deals = dealing.deals(b"trial", [("trial", 0)] * rules.players, 0, numbers)
    with ExitStack() as started, generators_restored():

        def open_seat(seat: int) -> Seat:
            if seat:
                return InProcessSeat("opponent", _Opponent, limits.move_time)
            process = start_bot(sandbox, program, folder, rules, limits)
            return started.enter_context(closing(process))

        try:
            block = Seating(deals, dealing.Ids(rules, ()), range(rules.players))
            referee = BlockReferee(rules, [block], open_seat)
            played = _play(referee)
        except CannotStart as error:
            why = str(error)
            if for_entrant and isinstance(error, MissingPackage):
                why = f"{error.cause}. {_advice_to_entrant(error.package, settings)}"
            raise Refusal(f"it cannot start. {shown(why)}") from None
    return _judge(played, rules, shown)


def _play(referee: BlockReferee) -> list[PackedGame]:
    """Play the first few deals, and go on while there is time and the bot can finish a game."""
    played: list[PackedGame] = []
    end = time.monotonic() + _SPARE_TIME
    for finished in referee.play():
        played += [game for _, game in finished]
        has_enough = sum(game.deal < _LEAST_GAMES for game in played) == _LEAST_GAMES
        if has_enough and (time.monotonic() > end or all(game.forfeit for game in played)):
            break
    return played


def _advice_to_entrant(package: str, settings: Settings) -> str:
    """They can install nothing on the host."""
    remedy = (
        f"name {package} in a requirements.txt beside the bot"
        if settings.allows_package(canonicalize_name(package))
        else f"do without it, or ask the organiser: this league does not install {package}"
    )
    return f"If that is a file of yours, send a zip that holds both. If it is a package, {remedy}."


def _judge(played: list[PackedGame], rules: Rules, shown: Callable[[str], str]) -> list[str]:
    # A game in which the bot never had a choice proves nothing.
    tested = [g for g in played if g.forfeit or unpack_times(g.times, rules.players)[0]]
    lost = [(game, game.forfeit) for game in tested if game.forfeit]
    if not lost:
        return []
    game, forfeit = lost[0]
    why = f"({forfeit.kind}{f' at {game.place}' if game.place else ''}): {shown(forfeit.message)}"
    if len(lost) == len(tested):
        raise Refusal(f"it forfeited every trial game {why}")
    return [f"It forfeited {len(lost)} of {len(tested)} trial games {why}"]
