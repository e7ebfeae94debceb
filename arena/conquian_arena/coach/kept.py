"""Reviews kept as files in a league's folder, so that a replay need not compute them again."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from pydantic_core import SchemaValidator, core_schema

from conquian import Move
from conquian_arena.coach.review import Decision, Habit, Kind, Review
from conquian_arena.errors import ArenaError
from conquian_arena.records.schemas import (
    TEXT,
    Invalid,
    items,
    optional,
    parsed,
    record,
    validate,
    whole_number,
)

FOLDER = "reviews"


def _with_estimates(decision: Decision) -> Decision:
    if not {decision.played, decision.best} <= decision.estimates.keys():
        raise ValueError("a move has no estimate")
    return decision


_MOVE = parsed(Move.parse)
_SCORE = core_schema.float_schema(ge=0, le=1)
_DECISION = record(
    Decision,
    step=whole_number(),
    seat=whole_number(),
    played=_MOVE,
    best=_MOVE,
    estimates=core_schema.dict_schema(_MOVE, _SCORE),
    error=_SCORE,
    kind=parsed(Kind),
    habit=optional(parsed(Habit)),
    round=core_schema.with_default_schema(whole_number(), default=0),  # older files have none
)
_REVIEW = SchemaValidator(
    record(
        lambda id, decisions: Review(id, decisions),
        id=TEXT,
        decisions=items(parsed(_with_estimates, _DECISION)),
    )
)


def reviewed_games(league_folder: Path) -> set[str]:
    """The ids of the games that have a kept review."""
    return {path.stem for path in (league_folder / FOLDER).glob("*.json")}


def saved(league_folder: Path, game_id: str) -> Review | None:
    """The kept review of a game. None if there is none, or if its file is damaged."""
    if not re.fullmatch("[0-9a-f]{1,64}", game_id):  # an id may come from a web address
        return None
    path = league_folder / FOLDER / f"{game_id}.json"
    with suppress(OSError, ValueError, RecursionError, Invalid):
        review: Review = validate(_REVIEW, json.loads(path.read_bytes()))
        if review.game == game_id:
            return review
    return None


def keep(league_folder: Path, review: Review) -> None:
    """Write a review whole or not at all, since a web server may be reading."""
    path = league_folder / FOLDER / f"{review.game}.json"
    partial = path.with_suffix(f".{os.getpid()}.tmp")
    try:
        path.parent.mkdir(exist_ok=True)
        partial.write_text(json.dumps(review.to_json()))
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise ArenaError(
            f"The review could not be kept in {path.parent}, so replays will not show it: "
            f"{error.strerror}."
        ) from None
