"""Exported games as arrays to learn from."""

import json
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conquian.errors import ConquianError
from conquian.moves import Move
from conquian.rl.actions import ACTIONS, Spelling, spell
from conquian.rl.episode import reward_for
from conquian.rl.observations import OBSERVATION_SIZE, encode
from conquian.rules import Rules
from conquian.state import State
from conquian.view import View


class Demonstrations(NamedTuple):
    """A row for each action, as the environments would have shown and rewarded it."""

    observations: NDArray[np.float32]
    action_masks: NDArray[np.int8]
    actions: NDArray[np.int64]
    returns: NDArray[np.float32]
    """The reward that the seat got when the game ended."""
    games: NDArray[np.int64]
    """The game's place in the export, from 0. Split by this, since a game's rows are alike."""


def demonstrations(
    export: str | PathLike[str] | Iterable[Mapping[str, Any]], bot: str | None = None
) -> Demonstrations:
    """The choices in an export's games, or only those of `bot`. Forfeited games are left out.

    `export` is a file that `conquian export` wrote, or its games as dictionaries.
    """
    rows = []
    names: set[str] = set()
    for number, game in enumerate(_read(export) if isinstance(export, str | PathLike) else export):
        try:
            names.update(game["bots"])
            for view, move in () if game["forfeit"] else _choices(game):
                if bot in (None, game["bots"][view.seat]):
                    reward = reward_for(view.seat, game["winner"], view.rules.players)
                    spelling = Spelling(view)
                    for action in spell(view, move):
                        rows.append((encode(spelling), spelling.mask(), action, reward, number))
                        spelling.add(action)
        except (ConquianError, LookupError, TypeError, AttributeError) as error:
            why = f"it has no field {error}" if isinstance(error, KeyError) else error
            raise ConquianError(f"Game {number + 1} is not an exported game: {why}") from None
    if bot is not None and bot not in names:
        there = ", ".join(sorted(names)) or "none"
        raise ConquianError(f"No game has a bot called {bot!r}. The export's bots are: {there}.")
    observations, masks, actions, returns, games = zip(*rows, strict=True) if rows else [()] * 5
    return Demonstrations(
        np.array(observations, np.float32).reshape(-1, OBSERVATION_SIZE),
        np.array(masks, np.int8).reshape(-1, len(ACTIONS)),
        np.array(actions, np.int64),
        np.array(returns, np.float32),
        np.array(games, np.int64),
    )


def _read(path: str | PathLike[str]) -> Iterator[Any]:
    with open(path, "rb") as file:
        encoding = json.detect_encoding(file.read(4))  # PowerShell's > writes UTF-16
    with open(path, encoding=encoding, errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield json.loads(line)
            except json.JSONDecodeError as error:
                raise ConquianError(
                    f"{path}, line {number}: {error.msg}. It needs one game a line, as "
                    "`conquian export` writes them."
                ) from None


def _choices(game: Mapping[str, Any]) -> Iterator[tuple[View, Move]]:
    rules, state = Rules.from_dict(game["rules"]), None
    for round in game["rounds"]:
        state = state.next_round(round["pack"]) if state else State.deal(rules, round["pack"])
        for move in map(Move.parse, round["moves"]):
            before, state = state, state.play(move)
            if len(before.moves) > 1:
                yield before.view(before.seat), move
