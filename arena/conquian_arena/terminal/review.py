"""A review of a game, and a bot's habits."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from rich.console import Console
from rich.text import Text

from conquian import Rules, View
from conquian._arena import rule_set
from conquian_arena.coach import Decision, Review
from conquian_arena.coach.judge import scale_in_words, view_before
from conquian_arena.coach.reviewing import BotReview
from conquian_arena.ranking.score import Z95
from conquian_arena.records.games import GameRecord
from conquian_arena.reports.cells import bot_name
from conquian_arena.reports.display import Cell, Grid, Styled
from conquian_arena.reports.endings import game_headline
from conquian_arena.reports.words import SHORT_ID, count, plain
from conquian_arena.terminal.tables import (
    print_facts,
    print_notes,
    print_table,
    print_title,
    shorten,
)

_ESTIMATES = (
    "All figures are estimates, made from what the player could know at the time and for strong "
    "play by every seat afterwards."
)
_NAME_WIDTH = 14
_MOST_SHOWN = 10  # mistakes in full; a game of rummy can have hundreds


def show_review(console: Console, game: GameRecord, review: Review) -> None:
    ending = game_headline(game, game.bots)
    print_title(console, f"Review of {game.id}", " v ".join(game.bots), ending)
    if not review.decisions:
        console.print("The game ended before any bot had made a choice.")
        return
    for round, decisions in groupby(review.decisions, attrgetter("round")):
        if rule_set(game.rules).scored:
            if round:
                console.print()
            console.print(Text(f"Round {round + 1}", "bold"))
        rows = [_row(game, decision) for decision in decisions]
        headings = ("Move", "Bot", "Played", "Score", "Loss", "")
        print_table(console, Grid(headings, rows, left=(1, 2)))

    flagged = [decision for decision in review.decisions if decision.flagged]
    costliest = sorted(flagged, key=attrgetter("loss"), reverse=True)[:_MOST_SHOWN]
    for decision in sorted(costliest, key=attrgetter("round", "step")):
        console.print()
        _show_mistake(console, game, decision)
    marks = (
        "A ? marks a loss that is clear of the estimate's own noise."
        if flagged
        else "No loss is clear of the estimate's own noise."
    )
    if len(flagged) > _MOST_SHOWN:
        marks += f" The {_MOST_SHOWN} costliest of {len(flagged)} are shown in full."
    console.print()
    print_notes(console, [Styled(f"{_ESTIMATES} {scale_in_words(game.rules)} {marks}", "dim")])


def show_habits(console: Console, review: BotReview) -> None:
    found, rules = review.habits, review.rules
    sample = f"{found.games:,} of {count(review.played, 'game')}"
    name = bot_name(review.bot.name, review.bot.version)
    print_title(console, f"Habits of {name}", sample, count(found.decisions, "decision"))
    if found.costs:
        rows = [
            [
                *(cost.kind.value, cost.habit.value, f"{cost.times:,}", _points(cost.per_game)),
                *(cost.game[:SHORT_ID], _place(rules, cost.worst)),
            ]
            for cost in found.costs
        ]
        headings = ("Decision", "Habit", "Times", "Loss a game", "Worst game", "Move")
        print_table(console, Grid(headings, rows, left=(0, 1, 4)))
    else:
        console.print("No decision lost more than the estimate's own noise.")
    margin = "" if found.error is None else f" ± {_points(Z95 * found.error)}"
    average = f"Average loss a decision: {_points(found.average_loss)}{margin}."
    only = "Habits count only the losses that are clear of the estimate's own noise."
    if rule_set(rules).scored and found.costs:
        only += " Move 2:15 is move 15 of round 2."
    console.print()
    print_notes(console, [average, Styled(f"{_ESTIMATES} {scale_in_words(rules)} {only}", "dim")])


def _place(rules: Rules, decision: Decision) -> str:
    move = str(decision.step + 1)
    return f"{decision.round + 1}:{move}" if rule_set(rules).scored else move


def _row(game: GameRecord, decision: Decision) -> list[Cell]:
    loss = _points(decision.loss)
    return [
        str(decision.step + 1),
        shorten(plain(game.bots[decision.seat]), _NAME_WIDTH),
        str(decision.played),
        _points(decision.expected),
        Styled(loss if float(loss) else "", "red" if decision.flagged else "dim"),
        Styled("?" if decision.flagged else "", "red"),
    ]


def _show_mistake(console: Console, game: GameRecord, decision: Decision) -> None:
    view = view_before(game, decision)
    loss = f"loses about {_points(decision.loss)} ± {_points(2 * decision.error)}"
    place = f"Round {view.round}, move" if rule_set(game.rules).scored else "Move"
    heading = f"{place} {decision.step + 1}: {plain(game.bots[view.seat])} {decision.habit}"
    console.print(Text.assemble((heading, "bold"), f" and {loss}"))
    better = f"{decision.best}  ({_points(decision.estimates[decision.best])})"
    print_facts(
        console,
        [
            ("  Hand", str(view.hand) or "-"),
            ("  Table", _melds(view, view.seat)),
            *_others(game, view),
            *_cards_to_come(view),
            ("  Played", f"{decision.played}  ({_points(decision.expected)})"),
            ("  Better", Styled(better, "green")),
        ],
    )


def _others(game: GameRecord, view: View) -> Iterator[tuple[str, str]]:
    """Yield what is known of the other seats, in playing order."""
    players = view.rules.players
    for place in range(1, players):
        seat = (view.seat + place) % players
        whose = f"{shorten(plain(game.bots[seat]), _NAME_WIDTH)}: " if players > 2 else ""
        known = f", and {view.known[seat]} in hand" if view.known[seat] else ""
        yield "  Theirs", f"{whose}{_melds(view, seat)}{known}"


def _cards_to_come(view: View) -> Iterator[tuple[str, str]]:
    label, card = ("  Drawn", view.drawn) if view.drawn else ("  Offer", view.offer)
    yield label, f"{card}, with {count(view.stock_size, 'card')} in the stock"
    if view.stock:
        yield "  Stock", " ".join(map(str, view.stock))


def _melds(view: View, seat: int) -> str:
    return " | ".join(map(str, view.rules.melds(view.tables[seat]) or ())) or "-"


def _points(score: float) -> str:
    return f"{100 * score:.1f}"
