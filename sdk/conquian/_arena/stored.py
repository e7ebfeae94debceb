"""A quick test that a stored game is sound, which builds no card, move or state."""

from collections.abc import Iterator, Sequence

from conquian._engine.bits import CARDS
from conquian._engine.game import ROUNDS
from conquian._native.packing import packed_rounds
from conquian.outcome import Result
from conquian.rules import Rules


def result_if_sound(rules: Rules, packs: Iterator[Sequence[int]], data: bytes) -> Result | None:
    """Play the stored rounds again, and return the game's result.

    It is None unless they were dealt from `packs`, every move is legal, their points are right,
    and they end the game. Damage raises ValueError or LookupError.
    """
    round = None
    for stored_pack, moves, points in packed_rounds(data, rules.players):
        if stored_pack != bytes(next(packs)):
            return None
        pack = [CARDS[index] for index in stored_pack]
        if round is None:
            round = ROUNDS[rules.name](rules, 0, 1, (0,) * rules.players).deal(pack)
        elif round.result() is None:
            round = round.following(pack)
        else:
            return None
        for move in moves:
            if move not in round.moves():
                return None
            round.play(move)
        outcome = round.outcome()
        if outcome is None or outcome.points != points:
            return None
    return None if round is None else round.result()
