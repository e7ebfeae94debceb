"""Rounds played to their end by a built-in policy."""

from conquian._engine.chance import Chance, SplitMix
from conquian._engine.counting import counters_move
from conquian._engine.melds import NO_LAY
from conquian._engine.round import NOBODY, Round, count_from, move_from
from conquian._engine.sampling import Sampler
from conquian._extension import cython
from conquian._extension.c_types import Flag, Int, Mask


@cython.ccall
def play_out(round: Round, chance: Chance, counting: Flag) -> None:
    """Every seat counts outs, or else picks at random. A lone legal move uses no random number."""
    round.recording = False
    while True:
        words: Mask = round.words()
        lay: Mask = round.lay_after(NO_LAY)
        count: Int = count_from(round, words, lay)
        if count == 0:
            return
        if count == 1:
            round.play(move_from(round, words, lay, 0))
        elif counting:
            round.play(counters_move(round))
        else:
            round.play(move_from(round, words, lay, chance.below(count)))


@cython.ccall
def count_wins(
    sampler: Sampler, move: Mask, seeds: SplitMix, times: Int, counting: Flag
) -> tuple[int, int]:
    """In how many of `times` samples the mover wins after `move`, and in how many nobody does."""
    won: Int = 0
    drawn: Int = 0
    # Each sample has a seed of its own, so how one is played does not change the deal of the next.
    chance: SplitMix = SplitMix(0)
    for _ in range(times):
        chance.state = seeds.bits()
        round: Round = sampler.sample(chance)
        round.play(move)
        play_out(round, chance, counting)
        won += round.winner == sampler.known.seat
        drawn += round.winner == NOBODY
    return won, drawn
