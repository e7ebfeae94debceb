"""Chosen `classic` positions, reached by legal play from a stacked pack."""

from conquian import Card, Cards, Move, Rules, State


def reached(first, second, stock, moves):
    """The state after `moves`, with these hands dealt and these cards on top of the stock."""
    top = [Card(card) for card in stock.split()]
    dealt = [card for pair in zip(Cards(first), Cards(second), strict=True) for card in pair]
    state = State.deal(Rules.classic(), [*dealt, *top, *(Cards.ALL - dealt - top)])
    for move in moves:
        state = state.play(Move.parse(move))
    return state


def to_move(state):
    return state.view(state.seat)


def may_break_a_pair():
    """Seat 1 has eight down and passed Qd, which fits. A force costs it one of its two cards."""
    return to_move(
        reached(
            "Kc Ad 2d 5h Qh Kh As 4s 6s 7s",
            "Ac 7c 4d 5d 6d 7d Kd 3h 2s Ks",
            "Jh 2c Qs Jd Qd",
            [
                *("meld Jh Qh Kh discard Kc", "meld Kc Kd Ks discard Ac"),
                *("meld Ac Ad As discard 2d", *["pass"] * 5),
                *("meld 4d 5d 6d 7d Jd discard 7c", *["pass"] * 3),
            ],
        )
    )


def may_hand_over_the_game():
    """Seat 0 has ten down, and passed the card that would win. Forcing it would make it win."""
    return to_move(
        reached(
            "5c 5d 5h 6d 7d Jd Ac As Ah Kh",
            "2c 3c 4c 7c Jc Qc 2h 3h 7s Js",
            "5s 6h Qd",
            ["meld 5c 5d 5h 5s 6d 7d Jd Ac Ah As discard Kh", "pass", "pass", "pass", "pass"],
        )
    )


def may_win():
    """Seat 0 can lay all eleven cards."""
    return to_move(
        reached("Ac 2c 3c 5d 6d 7d Jd Kc Kh Ks", "4c 6c Qc 2d Ah 4h 7h 3s 5s Js", "Kd", [])
    )
