"""How a round or a game ended, in words. `names` are what to call each seat."""

from collections.abc import Sequence

from conquian import View
from conquian._arena import rule_set
from conquian_arena.records.games import Forfeit, GameRecord
from conquian_arena.reports.frames import PERSON
from conquian_arena.reports.words import count


def round_ending(view: View, names: Sequence[str], round: str = "The round") -> str:
    assert view.outcome is not None
    winner, points = view.outcome
    if not rule_set(view.rules).scored:
        if winner is None:
            return "The stock has run out."
        return f"{_does(names[winner], 'has', 'have')} eleven down."
    if winner is None:
        return f"{round} is blocked with a tie for the lowest count, so nobody scores."
    name = names[winner]
    scores = f"and {'score' if name == PERSON else 'scores'} {points[winner]}."
    if view.hand_sizes[winner]:
        return f"{round} is blocked. {_does(name, 'counts', 'count')} lowest, {scores}"
    return f"{_does(name, 'goes', 'go')} out, {scores}"


def round_summary(view: View, names: Sequence[str]) -> str:
    """The ending of a scored round, with what each hand counts."""
    round = f"Round {view.round}"
    over = "" if all(view.hand_sizes) else f"{round} is over. "  # a blocked round says so itself
    return f"{over}{round_ending(view, names, round)} {hand_counts(view, names)}"


def hand_counts(view: View, names: Sequence[str]) -> str:
    hands = zip(names, view.known, strict=True)
    return f"Left in hand: {', '.join(f'{name} {view.rules.count(h)}' for name, h in hands)}."


def forfeit_line(forfeit: Forfeit, names: Sequence[str]) -> str:
    return f"{names[forfeit.seat]} forfeits the game ({forfeit.kind})."


def game_headline(game: GameRecord, names: Sequence[str]) -> str:
    """The result in a few words, with no full stop."""
    if game.forfeit is None:
        return _winner(game, names)
    forfeits = f"{names[game.forfeit.seat]} forfeits"
    if game.winner is not None and names[game.winner] == PERSON:
        return f"{forfeits}, and you win"
    return f"{forfeits}, and {'the others draw' if game.winner is None else _winner(game, names)}"


def game_ending(game: GameRecord, names: Sequence[str]) -> str:
    """The result and its cause, as a sentence."""
    result = _winner(game, names)
    if game.forfeit:
        return "The game has no winner." if game.winner is None else f"{result} by forfeit."
    if not rule_set(game.rules).scored:
        return result + (": the stock is empty." if game.winner is None else " with eleven down.")
    scores = ", ".join(f"{name} {total}" for name, total in zip(names, game.totals, strict=True))
    return f"{result} after {count(len(game.rounds), 'round')}: {scores}."


def _winner(game: GameRecord, names: Sequence[str]) -> str:
    return "The game is drawn" if game.winner is None else _does(names[game.winner], "wins", "win")


def _does(name: str, of_a_bot: str, of_the_person: str) -> str:
    return f"You {of_the_person}" if name == PERSON else f"{name} {of_a_bot}"
