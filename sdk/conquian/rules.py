"""The two rule sets, their options, and what follows from them for a set of cards."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from conquian._engine import melds
from conquian._engine.bits import PACK
from conquian._engine.grouping import group
from conquian._engine.rummy import count_hand
from conquian._rule_sets import RULE_SETS, RuleSet
from conquian.cards import Cards, CardsLike, cards_of, mask_of
from conquian.errors import ConquianError

OPTIONS: Mapping[str, tuple[str, ...] | range] = {
    "players": range(2, 5),
    "scoring": ("deadwood", "cards", "single"),
    "pickup": ("pair", "any", "second"),
    "turnovers": range(6),
    "target": range(1, 2**31),
    "max_rounds": range(1, 2**31),
}
_TARGETS = {"deadwood": 100, "cards": 10, "single": 3}
_RUMMY: dict[str, Any] = {
    "players": 2,
    "scoring": "deadwood",
    "pickup": "pair",
    "turnovers": 2,
    "max_rounds": 50,
}
_CLASSIC: dict[str, Any] = {
    "players": 2,
    "scoring": "single",
    "pickup": "any",
    "turnovers": 0,
    "target": 1,
    "max_rounds": 1,
}


@dataclass(frozen=True, repr=False)
class Rules:
    """Which game is played. Make one with `Rules.classic()` or `Rules.rummy(...)`.

    `classic` has no options; its fields describe it as one round that is worth one point.
    """

    name: str
    """`classic` or `rummy`."""
    players: int
    scoring: str
    pickup: str
    turnovers: int
    target: int
    max_rounds: int

    def __post_init__(self) -> None:
        _check("rules", self.name, tuple(RULE_SETS))
        for option, valid in OPTIONS.items():
            _check(option, getattr(self, option), valid)
        fixed = () if rule_set(self).has_options else OPTIONS
        if any(getattr(self, key) != _CLASSIC[key] for key in fixed):
            raise ConquianError("The classic rules have no options. Use Rules.classic().")

    @classmethod
    def classic(cls) -> Rules:
        """Two players race to eleven cards on the table, and may force cards on each other."""
        return cls.from_dict({"name": "classic"})

    @classmethod
    def rummy(cls, **options: int | str) -> Rules:
        """Draw, meld and discard, over several rounds. The options, with their defaults:

        - `players=2`: 2, 3 or 4.
        - `scoring="deadwood"`: hands count by value; or by `"cards"`; `"single"` scores 1 a round.
        - `pickup="pair"`: the top discard needs two hand cards; `"any"` lets it extend a meld;
          `"second"` offers the card under the top.
        - `turnovers=2`: how often, 0 to 5, the pile may become the stock.
        - `target=100`: the total that ends the game (10 with `cards`, 3 with `single`).
        - `max_rounds=50`.
        """
        return cls.from_dict({**options, "name": "rummy"})

    @classmethod
    def from_dict(cls, fields: Mapping[str, object]) -> Rules:
        """Read what `to_dict` gives. Missing options take their defaults."""
        options: dict[str, Any] = {
            key: value.strip().lower() if isinstance(value, str) else value
            for key, value in fields.items()
        }
        name = options.pop("name", None)
        _check("rules", name, tuple(RULE_SETS))
        for option in options:
            if option not in OPTIONS:
                raise ConquianError(
                    f"{option!r} is not an option of the rules. "
                    f"The options of rummy are {', '.join(OPTIONS)}."
                )
        if not RULE_SETS[name].has_options:
            if options.pop("players", 2) != 2:
                raise ConquianError(
                    "The classic rules are for two players. For three or four, choose rummy."
                )
            if options:
                raise ConquianError(
                    f"The classic rules have no options: {', '.join(options)} needs rummy."
                )
            return cls(name, **_CLASSIC)
        scoring = options.get("scoring", "deadwood")
        _check("scoring", scoring, OPTIONS["scoring"])
        options.setdefault("target", _TARGETS[scoring])
        return cls(name, **(_RUMMY | options))

    def to_dict(self) -> dict[str, int | str]:
        """The name and, for `rummy`, every option, as in an exported game."""
        options = OPTIONS if rule_set(self).has_options else ()
        return {"name": self.name} | {option: getattr(self, option) for option in options}

    @property
    def hand_size(self) -> int:
        """How many cards each player is dealt."""
        return (10, 9, 7)[self.players - 2]

    def melds(self, table: CardsLike) -> tuple[Cards, ...] | None:
        """`table` grouped into separate sets and runs, or None if it does not split."""
        groups = group(mask_of(table), rule_set(self).high_ace)
        return None if groups is None else tuple(map(cards_of, groups))

    def meldable(self, cards: CardsLike) -> Cards:
        """Those of `cards` that lie in at least one set or run among them."""
        return cards_of(melds.meldable(mask_of(cards), RULE_SETS[self.name].high_ace))

    def outs(self, hand: CardsLike, table: CardsLike = ()) -> Cards:
        """The cards that a player with this hand and table could take, were they on offer.

        `outs(hand, table) & view.unseen` are those that may still come. In `classic`,
        `outs((), table)` are the cards that fit a table, and so can be forced on it.
        """
        held, down, high = mask_of(hand), mask_of(table), rule_set(self).high_ace
        if (held | down).bit_count() > 11:
            raise ConquianError("A hand and its table never hold more than eleven cards.")
        return cards_of(melds.outs(held, down, high, self.pickup == "any", PACK))

    def count(self, hand: CardsLike) -> int:
        """What `hand` counts against its holder when a `rummy` round ends."""
        return count_hand(mask_of(hand), self.scoring == "cards")

    def __hash__(self) -> int:
        # The hash of a text differs from process to process.
        return hash((self.players, self.turnovers, self.target, self.max_rounds))

    def __str__(self) -> str:
        if not rule_set(self).has_options:
            return self.name
        changed = [f"{key} {value}" for key, value in self._changed().items() if key != "players"]
        return ", ".join([f"{self.name} for {self.players}", *changed])

    def __repr__(self) -> str:
        changed = self._changed() if rule_set(self).has_options else {}
        return f"Rules.{self.name}({', '.join(f'{k}={v!r}' for k, v in changed.items())})"

    def _changed(self) -> dict[str, int | str]:
        usual = _RUMMY | {"name": "rummy", "target": _TARGETS[self.scoring]}
        return {key: value for key, value in self.to_dict().items() if value != usual[key]}


def rule_set(rules: Rules) -> RuleSet:
    return RULE_SETS[rules.name]


def _check(option: str, value: object, valid: tuple[str, ...] | range) -> None:
    if type(value) is type(valid[0]) and value in valid:
        return
    if isinstance(valid, range) and len(valid) > 6:
        choices = f"a whole number from 1 to {valid[-1]:,}"
    else:
        choices = f"{', '.join(map(str, valid[:-1]))} or {valid[-1]}"
    raise ConquianError(f"{option} cannot be {value!r}. It must be {choices}.")
