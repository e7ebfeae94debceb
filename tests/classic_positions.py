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
    """Seat 0 has eight down. After a forced Kd it can win only with 4d, which seat 1 holds."""
    return to_move(
        reached(
            "5c 5d 5h 6d 7d Jd Qd Ac As Kh",
            "2c 4c 7c Qc 4d Ah 6h 3s 7s Ks",
            "5s 2h Kd",
            ["meld 5c 5d 5h 5s 6d 7d Jd Qd discard Kh", "pass", "pass", "pass", "pass"],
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
