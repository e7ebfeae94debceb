"""A review of a game, and a bot's habits."""

from rich.console import Console
from rich.text import Text

from conquian import View
from conquian_arena.coach import Decision, Review
from conquian_arena.coach.habits import Habits
from conquian_arena.coach.judge import choices
from conquian_arena.ranking.score import Z95
from conquian_arena.records.bots import Entrant
from conquian_arena.records.games import Game
from conquian_arena.terminal.console import plain
from conquian_arena.terminal.tables import (
    Cell,
    count,
    label,
    print_facts,
    print_notes,
    print_table,
    print_title,
    shorten,
)

_ESTIMATES = (
    "All figures are estimates, made from what the player could know at the time and for strong "
    "play on both sides afterwards. A win is 100, a draw 50."
)
_NAME_WIDTH = 14


def show_review(console: Console, game: Game, review: Review) -> None:
    print_title(console, f"Review of {game.id}", " v ".join(game.bots), _ending(game))
    if not review.decisions:
        console.print("The game ended before either bot had made a choice.")
        return
    rows = [_row(game, decision) for decision in review.decisions]
    print_table(console, ("Move", "Bot", "Played", "Score", "Loss", ""), rows, left=(1, 2))

    views = {step: view for step, view, _ in choices(game)}
    flagged = [decision for decision in review.decisions if decision.flagged]
    for decision in flagged:
        console.print()
        _show_mistake(console, game.bots[decision.seat], decision, views[decision.step])
    marks = (
        "A ? marks a loss that is clear of the estimate's own noise."
        if flagged
        else "No loss is clear of the estimate's own noise."
    )
    print_notes(console, [Text(f"{_ESTIMATES} {marks}", "dim")])


def show_habits(console: Console, bot: Entrant, played: int, found: Habits) -> None:
    sample = f"{found.games:,} of {count(played, 'game')}"
    print_title(console, f"Habits of {label(bot)}", sample, count(found.decisions, "decision"))
    if found.costs:
        rows = [
            [
                *(cost.kind.value, cost.habit.value, f"{cost.times:,}", _points(cost.per_game)),
                *(cost.game[:8], str(cost.worst.step + 1)),
            ]
            for cost in found.costs
        ]
        headings = ("Decision", "Habit", "Times", "Loss a game", "Worst game", "Move")
        print_table(console, headings, rows, left=(0, 1, 4))
    else:
        console.print("No decision lost more than the estimate's own noise.")
    margin = "" if found.error is None else f" ± {_points(Z95 * found.error)}"
    average = f"Average loss a decision: {_points(found.average_loss)}{margin}."
    only = "Habits count only the losses that are clear of the estimate's own noise."
    print_notes(console, [average, Text(f"{_ESTIMATES} {only}", "dim")])


def _row(game: Game, decision: Decision) -> list[Cell]:
    loss = _points(decision.loss)
    return [
        str(decision.step + 1),
        shorten(plain(game.bots[decision.seat]), _NAME_WIDTH),
        str(decision.played),
        _points(decision.expected),
        Text(loss if float(loss) else "", "red" if decision.flagged else "dim"),
        Text("?" if decision.flagged else "", "bold red"),
    ]


def _show_mistake(console: Console, name: str, decision: Decision, view: View) -> None:
    loss = f"loses about {_points(decision.loss)} ± {_points(2 * decision.error)}"
    heading = f"Move {decision.step + 1}: {plain(name)} {decision.habit}"
    console.print(Text.assemble((heading, "bold"), f" and {loss}"))
    better = f"{decision.best}  ({_points(decision.estimates[decision.best])})"
    print_facts(
        console,
        [
            ("  Hand", str(view.hand) or "-"),
            ("  Table", _melds(view, view.seat)),
            ("  Theirs", _melds(view, 1 - view.seat)),
            ("  Offer", f"{view.offer}, with {count(view.stock_size, 'card')} in the stock"),
            ("  Played", f"{decision.played}  ({_points(decision.expected)})"),
            ("  Better", Text(better, "green")),
        ],
    )


def _melds(view: View, seat: int) -> str:
    return " | ".join(map(str, view.rules.melds(view.tables[seat]) or ())) or "-"


def _ending(game: Game) -> str:
    if game.forfeit:
        return f"{game.bots[game.forfeit.seat]} forfeited"
    return "drawn" if game.winner is None else f"{game.bots[game.winner]} won"


def _points(score: float) -> str:
    return f"{100 * score:.1f}"
