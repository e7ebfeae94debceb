"""Checks the arguments of samples and play-outs, and runs them on the engine."""

from collections.abc import Mapping
from operator import index
from random import Random
from typing import SupportsIndex

from conquian._engine.chance import SplitMix
from conquian._engine.notation import text
from conquian._engine.playouts import count_wins
from conquian._engine.sampling import Sampler
from conquian._engine.sight import Sight
from conquian.cards import CardsLike, mask_of
from conquian.errors import ConquianError
from conquian.rules import Rules

_BATCH = 256  # play-outs. Python handles Ctrl-C and switches threads only between two batches.


def sampler(
    rules: Rules,
    sight: Sight,
    history: tuple[int, ...],
    hands: Mapping[int, CardsLike] | None,
    heed_passes: bool,
) -> Sampler:
    sampler = Sampler(rules, sight, history)
    if hands is not None:
        for seat, cards in _unseen_guesses(sight, hands).items():
            sampler.guess(seat, cards)
    if heed_passes:
        sampler.heed_passes()
    return sampler


def mean_score(
    sampler: Sampler, move: int, n: int, rng: Random, policy: str, players: int
) -> float:
    counting = counts_outs(policy)
    if not isinstance(n, SupportsIndex) or index(n) < 1:
        raise ConquianError(f"n cannot be {n!r}. It must be a whole number, 1 or more.")
    check_rng(rng)
    seeds = SplitMix(int(rng.random() * 2**53))
    shares = 0
    for done in range(0, n, _BATCH):
        won, drawn = count_wins(sampler, move, seeds, min(_BATCH, n - done), counting)
        shares += won * players + drawn
    return shares / (players * index(n))


def counts_outs(policy: object) -> bool:
    """Whether the compiled policy of this name counts outs. The other picks at random."""
    if policy not in ("random", "counter"):
        raise ConquianError(
            f"policy cannot be {policy!r}. It must be 'random' or 'counter'. "
            "For a policy of your own, give a function to State.playout."
        )
    return policy == "counter"


def check_rng(rng: object) -> None:
    if not hasattr(rng, "random"):
        raise ConquianError(f"rng cannot be {rng!r}. Give self.rng, or random.Random(seed).")


def _unseen_guesses(sight: Sight, hands: Mapping[int, CardsLike]) -> dict[int, int]:
    """By seat, the guessed cards that are not already known to be there."""
    if not isinstance(hands, Mapping):
        raise ConquianError("hands goes from seats to cards, as in hands={1: '5h 6h'}.")
    guesses: dict[int, int] = {}
    for seat, cards in hands.items():
        if not isinstance(seat, SupportsIndex) or not 0 <= seat < len(sight.tables):
            raise ConquianError(
                f"There is no seat {seat!r}: they run from 0 to {len(sight.tables) - 1}."
            )
        known = sight.hand if seat == sight.seat else sight.known[seat]
        guess = mask_of(cards) & ~known
        places = _places(sight) | {f"also guessed for seat {s}": g for s, g in guesses.items()}
        for place, there in places.items():
            if clash := guess & there:
                verb = "it is" if clash.bit_count() == 1 else "they are"
                raise ConquianError(f"Seat {seat} cannot hold {text(clash)}: {verb} {place}.")
        if (guess | known).bit_count() > sight.hand_sizes[seat]:
            raise ConquianError(
                f"Seat {seat} cannot hold {text(guess | known)}: "
                f"the size of that hand is {sight.hand_sizes[seat]}."
            )
        guesses[seat] = guess
    return guesses


def _places(sight: Sight) -> dict[str, int]:
    """Where each card that has been seen lies."""
    places = {"in your hand": sight.hand, "on offer": sight.offer}
    for seat, (table, known) in enumerate(zip(sight.tables, sight.known, strict=True)):
        places |= {f"on seat {seat}'s table": table, f"in seat {seat}'s hand": known}
    return places | {"in the pile": sum(sight.pile), "in the stock": sum(sight.stock)}
