"""What the rules page shows."""

from conquian import Rules
from conquian_arena.play.rulebook import goal, rulebook


def rules_values(rules: Rules) -> dict[str, object]:
    return {
        "rules": rules,
        "goal": goal(rules),
        "sections": rulebook(rules),
        "command": " ".join(["conquian play greedy --web", *_flags(rules)]),
    }


def _flags(rules: Rules) -> list[str]:
    """Those that a command needs for these rules."""
    if rules == Rules.classic():
        return []
    usual = Rules.rummy(scoring=rules.scoring).to_dict() | {"scoring": Rules.rummy().scoring}
    changed = {key: value for key, value in rules.to_dict().items() if value != usual[key]}
    options = {"rules": rules.name} | changed
    return [f"--{key.replace('_', '-')} {value}" for key, value in options.items()]
