"""Positions that break bots, and that a few ordinary games may never reach.

Each is found by playing, so it is legal under any options and comes with a true history.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from conquian import Card, Cards, Move, Phase, Rules, View
from conquian._arena import CHOOSE, CLASSIC, GAME_OVER, ROUND_OVER, RUMMY, Topic, rule_set
from conquian_arena.author.check.game import CheckGame, Style, hoarding, pushy

EVERY_TOPIC = frozenset(Topic)

_DEALS = 1000  # set aside for each search, after as many for ordinary games
_MOST_QUESTIONS = 4000  # to look through; some options put a position out of reach
# A hand, and the card that comes to it. With ten cards they allow 297 and 486 moves.
_CROWDED = {
    CLASSIC: ("2s 3s 4s 5s 6s 7s Qs Jc Jd Jh", "Js"),
    RUMMY: ("4h 5h 6h 7h Jh Qh Kh Kc Kd Ks", "3h"),
}


class Awkward(NamedTuple):
    name: str
    holds: Callable[[View], object]
    style: Style = pushy
    topic: Topic = CHOOSE
    crowded: bool = False
    allowed: Callable[[Rules], bool] = lambda rules: True


class Found(NamedTuple):
    name: str
    seat: int
    begin: Callable[[], CheckGame]  # its game, from the deal
    question: int  # which of the seat's questions it is, counted from 1


def _their_fewest(view: View) -> int:
    return min(size for seat, size in enumerate(view.hand_sizes) if seat != view.seat)


def _has_won(view: View) -> bool:
    return view.outcome is not None and view.outcome.winner == view.seat


def _has_no_winner(view: View) -> bool:
    return view.outcome is not None and view.outcome.winner is None


def _turns_over(rules: Rules) -> bool:
    return rules.turnovers > 0


def _has_rounds(rules: Rules) -> bool:
    return rules.max_rounds > 1


_ENDINGS = (
    Awkward("a round won", _has_won, topic=ROUND_OVER),
    Awkward("a round with no winner", _has_no_winner, hoarding, ROUND_OVER),
    Awkward("the game's end", lambda view: not _has_no_winner(view), topic=GAME_OVER),
)
_POSITIONS = {
    CLASSIC: (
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
    RUMMY: (
        Awkward("hundreds of legal moves", lambda view: view.drawn, hoarding, crowded=True),
        Awkward("take or draw", lambda view: view.phase is Phase.START),
        Awkward("one card in hand", lambda view: len(view.hand) == 1 + bool(view.drawn)),
        Awkward("going out", lambda view: any(not view.after(m)[0] for m in view.moves if m.meld)),
        Awkward("the stock's last card", lambda view: view.stock_size == 0, hoarding),
        Awkward("a turned-over stock", lambda view: view.stock, hoarding, allowed=_turns_over),
        Awkward("a later round", lambda view: view.round > 1, allowed=_has_rounds),
        *_ENDINGS,
    ),
}


def awkward_positions(rules: Rules, topics: frozenset[Topic]) -> list[Found]:
    """Find the positions that the rules allow, for a bot that wants to be asked `topics`."""
    searches = (
        _search(rules, awkward, _DEALS * (index + 1) + index)
        for index, awkward in enumerate(_POSITIONS[rule_set(rules)])
        if awkward.topic in topics and awkward.allowed(rules)
    )
    return [found for found in searches if found]


def _search(rules: Rules, awkward: Awkward, first_deal: int) -> Found | None:
    pack = _crowded_pack(rules) if awkward.crowded else ()
    questions_left = _MOST_QUESTIONS
    for deal in range(first_deal, first_deal + _DEALS):
        seat = 0 if awkward.crowded else deal % rules.players  # some befall one seat only
        begin = partial(CheckGame, rules, seat, deal, awkward.style, pack)
        game = begin()
        while game.next_question(EVERY_TOPIC):
            if game.topic is awkward.topic and awkward.holds(game.question.view):
                moves = len(game.question.view.moves)
                name = f"{moves} legal moves" if awkward.crowded else awkward.name
                return Found(name, seat, begin, game.questions)
            if (questions_left := questions_left - 1) == 0:
                return None
            game.choose_by_style()
    return None


def _crowded_pack(rules: Rules) -> list[Card]:
    """A pack that gives seat 0 a crowded hand, and then the card that makes the most of it."""
    hand, (card,) = (list(map(Card, text.split())) for text in _CROWDED[rule_set(rules)])
    hand = hand[: rules.hand_size]
    pack = [other for other in Cards.ALL if other not in (*hand, card)]
    for turn, held in enumerate(hand):
        pack.insert(turn * rules.players, held)
    # In rummy one card starts the pile before anyone draws.
    pack.insert(rules.players * rules.hand_size + rule_set(rules).draws, card)
    return pack
