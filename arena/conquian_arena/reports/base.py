"""What every result has. Its fields are its JSON, in their order, unless marked NOT_IN_JSON."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypedDict

from conquian import Rules
from conquian._arena.display import notebook_box
from conquian_arena.ranking.results import GameCounts
from conquian_arena.records.games import Forfeit
from conquian_arena.records.totals import Totals
from conquian_arena.reports.display import Display
from conquian_arena.reports.notebook import as_html, as_text

NOT_IN_JSON = {"json": False}  # a field's metadata

Row = dict[str, Any]


class Tabular(ABC):
    """A result that can be had as JSON, as rows, or as something to read."""

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--format json`."""
        return json_fields(self)

    @abstractmethod
    def rows(self) -> list[Row]:
        """Flat rows, which `pandas.DataFrame` and `csv.DictWriter` take."""

    @abstractmethod
    def columns(self) -> list[str]:
        """The keys of a row, which a CSV file needs even when there are no rows."""

    @abstractmethod
    def display(self) -> Display:
        """What a reader is shown, in a terminal or a notebook."""

    def __repr__(self) -> str:
        return as_text(self.display())

    def _repr_html_(self) -> str:
        return notebook_box(as_html(self.display()))


def json_names(shape: Any) -> list[str]:
    """The fields of a dataclass that are in its JSON."""
    return [field.name for field in fields(shape) if field.metadata != NOT_IN_JSON]


def json_fields(result: Any) -> dict[str, Any]:
    return {name: _json_value(getattr(result, name)) for name in json_names(result)}


def _json_value(value: Any) -> Any:
    if isinstance(value, Rules):
        return value.to_dict()
    if isinstance(value, Forfeit):
        return value._asdict()
    if is_dataclass(value):
        return json_fields(value)
    if isinstance(value, Mapping):
        return {key: _json_value(item) for key, item in value.items()}
    return list(map(_json_value, value)) if isinstance(value, list | tuple) else value


class CountFields(TypedDict):
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int


def count_fields(counts: GameCounts) -> CountFields:
    return CountFields(
        games=counts.games,
        wins=counts.wins,
        draws=counts.draws,
        losses=counts.losses,
        forfeits=counts.forfeits,
    )


class FairnessFields(TypedDict):
    sandboxes: dict[str, int]
    unsandboxed_games: int
    predictable: bool


def fairness_fields(totals: Totals) -> FairnessFields:
    return FairnessFields(
        sandboxes=dict(sorted(totals.sandboxes.items())),
        unsandboxed_games=totals.sandboxes.get("none", 0),
        predictable=totals.predictable,
    )
