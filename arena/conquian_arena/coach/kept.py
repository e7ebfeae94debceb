"""Reviews kept as files in a league's folder, so that replays can show them at no cost."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from conquian import ConquianError
from conquian_arena.coach.review import Review
from conquian_arena.errors import ArenaError

FOLDER = "reviews"


def saved(league_folder: Path, game_id: str) -> Review | None:
    """The kept review of a game. A damaged file counts as none: it is quickly made again."""
    if not re.fullmatch("[0-9a-f]{1,64}", game_id):  # an id may come from a web address
        return None
    path = league_folder / FOLDER / f"{game_id}.json"
    unreadable = (OSError, ValueError, TypeError, LookupError, AttributeError, OverflowError)
    with suppress(ConquianError, RecursionError, *unreadable):
        review = Review.from_json(json.loads(path.read_bytes()))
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
