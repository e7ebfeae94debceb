"""What a review's scores mean under some rules."""

from conquian import Rules
from conquian._arena import rule_set
from conquian.rl import round_scores


def scale_in_words(rules: Rules) -> str:
    if not rule_set(rules).scored:
        return "A win is 100, a draw 50."
    even = f"Scores are for the round: {100 / rules.players:.0f} is even"
    nothing = [0] * (rules.players - 1)
    whole = 1
    while round_scores(rules, [whole, *nothing])[0] < 1:
        whole += 1
    return f"{even}, and 100 is a win" + (f" by {whole} points or more." if whole > 1 else ".")
