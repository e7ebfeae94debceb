"""Cards and boards as people read them, and as HTML for notebooks. It is imported on first use.

The HTML has no script and no style sheet. Text takes the notebook's own colour, and cards are
white, so both read on light and dark themes.
"""

from collections.abc import Iterable, Sequence
from html import escape

from conquian.cards import Card, Cards
from conquian.moves import Move
from conquian.rules import Rules, rule_set
from conquian.state import State
from conquian.view import View

SUIT_SIGNS = {"c": "♣", "d": "♦", "h": "♥", "s": "♠"}
_INKS = {"c": "#15703a", "d": "#1a56c4", "h": "#c4201d", "s": "#111"}
_CARD = (
    "display:inline-block;min-width:1.5em;margin:1px;padding:0 3px;border:1px solid #999;"
    "border-radius:3px;text-align:center;line-height:1.5;font-weight:600"
)
_FACE_DOWN = f'<span style="{_CARD};background-color:#66789c;color:#fff">?</span>'
_CELL = "text-align:left;padding:2px 10px 2px 0"
_MOST_CHOICES = 12
_MOST_MOVES = 80


def as_laid(meld: Cards) -> list[Card]:
    """A meld in the order that it lies on the table: a high ace goes after its king."""
    first, second, *rest = meld
    high_ace = first.rank == "A" and second.rank not in "A2"
    return [second, *rest, first] if high_ace else [first, second, *rest]


def running_scores(view: View) -> tuple[int, ...]:
    """Each seat's points, with this round's once it is over."""
    if view.outcome is None:
        return view.scores
    return tuple(map(sum, zip(view.scores, view.outcome.points, strict=True)))


def known_hands(view: View) -> tuple[Cards, ...]:
    """By seat, the hand cards that the viewer knows."""
    return tuple(view.hand if seat == view.seat else cards for seat, cards in enumerate(view.known))


def notebook_box(*parts: str) -> str:
    """The classes keep a notebook from reading the text between two dollar signs as TeX."""
    style = "overflow-x:auto;line-height:1.5"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{"".join(parts)}</div>'


def view_html(view: View) -> str:
    return notebook_box(
        _heading(f"View of seat {view.seat}", view),
        board_html(view, _seat_names(view.rules)),
        _choices(view.moves),
    )


def board_html(view: View, names: Sequence[str]) -> str:
    """The cards that `view` shows, with these names for the seats."""
    return _board(view, known_hands(view), view.stock, names)


def state_html(state: State) -> str:
    view = state.view(state.seat)
    return notebook_box(
        _heading("State", view),
        _board(view, state.hands, state.stock, _seat_names(state.rules)),
        _choices(state.moves),
    )


def game_html(title: str, last: State) -> str:
    heading = f"<div><b>{escape(title)}</b> · {escape(str(last.rules))}</div>"
    return notebook_box(heading, round_html(last, _seat_names(last.rules)))


def round_html(state: State, names: Sequence[str]) -> str:
    """The board with every card in sight, and the moves of this round that led to it."""
    view = state.view(state.seat)
    # A turned card needs no line, since the move that follows names it.
    moves = [(names[seat], move, card) for seat, move, card in view.history if move is not None]
    lines = [
        f'<div><span style="display:inline-block;min-width:2.2em;opacity:0.7">{number}.</span>'
        f"<bdi>{escape(name)}</bdi>: {_move(move, card)}</div>"
        for number, (name, move, card) in enumerate(moves, start=1)
    ]
    title = f"Moves of round {view.round}" if rule_set(state.rules).scored else "Moves"
    if len(lines) > _MOST_MOVES:
        title += ", without the earliest"
    return (
        _board(view, state.hands, state.stock, names)
        + f"<details open><summary>{title}</summary>"
        + f'<div style="column-width:19em">{"".join(lines[-_MOST_MOVES:])}</div></details>'
    )


def _seat_names(rules: Rules) -> list[str]:
    return [f"seat {seat}" for seat in range(rules.players)]


def _heading(title: str, view: View) -> str:
    facts = [str(view.rules)]
    if rule_set(view.rules).scored:
        facts.append(f"round {view.round}")
    if view.outcome is None:
        facts.append(f"seat {view.turn} to move ({view.phase})")
    elif view.outcome.winner is None:
        facts.append("nobody won the round")
    else:
        facts.append(f"seat {view.outcome.winner} won the round")
    return f"<div><b>{escape(title)}</b> · {escape(' · '.join(facts))}</div>"


def _board(view: View, hands: Sequence[Cards], stock: Sequence[Card], names: Sequence[str]) -> str:
    game, scores = rule_set(view.rules), running_scores(view)
    rows = []
    for seat, hand in enumerate(hands):
        to_move = "▸ " if seat == view.turn and view.outcome is None else ""
        name = f"<b>{to_move}<bdi>{escape(names[seat])}</bdi></b>"
        hidden = _FACE_DOWN * (view.hand_sizes[seat] - len(hand))
        table = view.tables[seat]
        melds = " &nbsp; ".join(_cards(as_laid(meld)) for meld in view.rules.melds(table) or ())
        standing = f"{len(table)} of {game.cards_to_win}"
        if game.scored:
            standing = f"score {scores[seat]}"
        rows += [(name, "hand", _cards(hand) + hidden), (standing, "table", melds or _cards(table))]
    for label, card in (("offer", view.offer), ("drawn", view.drawn)):
        if card:
            rows.append(("", label, _cards([card])))
    rows.append(("", "stock", f"{view.stock_size} left {_cards(stock)}"))
    rows.append(("", game.pile_name, _cards(reversed(view.pile))))
    body = "".join(
        f'<tr style="background:none"><td style="{_CELL};white-space:nowrap">{left}</td>'
        f'<td style="{_CELL};opacity:0.7">{label}</td><td style="{_CELL}">{cards or "–"}</td></tr>'
        for left, label, cards in rows
    )
    return f'<table style="border-collapse:collapse;margin:6px 0;table-layout:auto">{body}</table>'


def _choices(moves: Sequence[Move]) -> str:
    if not moves:
        return ""
    shown = [_move(move) for move in moves[:_MOST_CHOICES]]
    if len(moves) > _MOST_CHOICES:
        shown.append(f"and {len(moves) - _MOST_CHOICES:,} more")
    return f"<div>Legal moves: {' · '.join(shown)}</div>"


def _move(move: Move, card: Card | None = None) -> str:
    """`card` is the one that was passed, forced or drawn."""
    parts = [f"meld {_cards(move.meld)}"] if move.meld else []
    if move.discard:
        parts.append(f"discard {_cards([move.discard])}")
    return " ".join(parts) or f"{move} {_cards([card] if card else [])}"


def _cards(cards: Iterable[Card]) -> str:
    return "".join(
        f'<span style="{_CARD};background-color:#fff;color:{_INKS[card.suit]}">'
        f"{card.rank}{SUIT_SIGNS[card.suit]}</span>"
        for card in cards
    )
