"""Positions that break bots, and that a few ordinary games may never reach.

Each is found by playing, so it is legal under any options and comes with a true history.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from conquian import Move, Phase, Rules, View
from conquian.cards import read_cards
from conquian.engine import bits
from conquian.engine.game import CHOOSE, GAME_OVER, ROUND_OVER, Topic
from conquian_arena.records.work import Block
from conquian_arena.workbench.sparring import Bout, Style, hoarding, pushy

EVERY_TOPIC = frozenset(Topic)

_FIRST_DEAL = 1000  # of each search, apart from those of ordinary games
_PATIENCE = 4000  # questions to look through; some options rule a position out
# A hand, and the card that comes to it. With ten cards they allow 297 and 486 moves.
_CROWDED = {
    "classic": ("2s 3s 4s 5s 6s 7s Qs Jc Jd Jh", "Js"),
    "rummy": ("4h 5h 6h 7h Jh Qh Kh Kc Kd Ks", "3h"),
}


class Awkward(NamedTuple):
    name: str
    holds: Callable[[View], object]
    style: Style = pushy
    topic: Topic = CHOOSE
    crowded: bool = False


class Found(NamedTuple):
    name: str
    begin: Callable[[], Bout]  # its game, from the deal
    question: int  # which of the seat's questions it is, counted from 1


def _their_fewest(view: View) -> int:
    return min(size for seat, size in enumerate(view.hand_sizes) if seat != view.seat)


def _has_won(view: View) -> bool:
    return view.outcome is not None and view.outcome.winner == view.seat


def _has_no_winner(view: View) -> bool:
    return view.outcome is not None and view.outcome.winner is None


_ENDINGS = (
    Awkward("a round won", _has_won, topic=ROUND_OVER),
    Awkward("a round with no winner", _has_no_winner, hoarding, ROUND_OVER),
    Awkward("the game's end", lambda view: not _has_no_winner(view), topic=GAME_OVER),
)
_POSITIONS = {
    "classic": (
        Awkward("hundreds of legal moves", lambda view: True, crowded=True),
        Awkward("a forced card", lambda view: view.phase is Phase.FORCED),
        Awkward("force or pass", lambda view: view.phase is Phase.DECLINED),
        Awkward("take, force or pass", lambda view: Move.FORCE in view.moves and view.moves[2:]),
        Awkward("an empty hand", lambda view: not view.hand and view.phase is not Phase.DECLINED),
        Awkward("one card in hand", lambda view: len(view.hand) == 1),
        Awkward("an opponent's empty hand", lambda view: _their_fewest(view) == 0),
        Awkward("the stock's last card", lambda view: view.stock_size == 0, hoarding),
        *_ENDINGS,
        Awkward("a drawn game", _has_no_winner, hoarding, GAME_OVER),
    ),
    "rummy": (
        Awkward("hundreds of legal moves", lambda view: view.drawn, hoarding, crowded=True),
        Awkward("take or draw", lambda view: view.phase is Phase.START),
        Awkward("one card in hand", lambda view: len(view.hand) == 1 + bool(view.drawn)),
        Awkward("going out", lambda view: any(not view.after(m)[0] for m in view.moves if m.meld)),
        Awkward("the stock's last card", lambda view: view.stock_size == 0, hoarding),
        Awkward("a turned-over stock", lambda view: view.stock, hoarding),
        Awkward("a later round", lambda view: view.round > 1),
        *_ENDINGS,
    ),
}


def awkward_positions(block: Block, seat: int, topics: frozenset[Topic]) -> Iterator[Found]:
    """This seat's share of the positions, for a bot that wants to be asked `topics`."""
    rules = block.rules
    for index, awkward in enumerate(_POSITIONS[rules.name]):
        if index % rules.players != seat or awkward.topic not in topics:
            continue
        if found := _search(block, seat, awkward, _FIRST_DEAL * (index + 1)):
            yield found


def _search(block: Block, seat: int, awkward: Awkward, first_deal: int) -> Found | None:
    pack = _crowded_pack(block.rules) if awkward.crowded else ()
    patience = _PATIENCE
    for deal in range(first_deal, first_deal + _FIRST_DEAL):
        begin = partial(Bout, block, seat, deal, awkward.style, pack)
        bout = begin()
        while bout.next_question(EVERY_TOPIC):
            if bout.topic is awkward.topic and awkward.holds(bout.view):
                name = f"{len(bout.view.moves)} legal moves" if awkward.crowded else awkward.name
                return Found(name, begin, bout.questions)
            if (patience := patience - 1) == 0:
                return None
            bout.stand_in()
    return None


def _crowded_pack(rules: Rules) -> list[int]:
    """A pack that gives seat 0 a crowded hand, and then the card that makes the most of it."""
    hand, (card,) = map(read_cards, _CROWDED[rules.name])
    hand = hand[: rules.hand_size]
    pack = [other for other in bits.CARDS if other not in (*hand, card)]
    for turn, held in enumerate(hand):
        pack.insert(turn * rules.players, held)
    # In rummy one card starts the pile before anyone draws.
    pack.insert(rules.players * rules.hand_size + (rules.name == "rummy"), card)
    return pack
