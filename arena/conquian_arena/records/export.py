"""Games as lines of JSON."""

import json
from collections.abc import Container
from dataclasses import asdict
from typing import Any, TypeVar

from conquian_arena.records.games import Details, Forfeit, GameRecord

T = TypeVar("T")

_PLAIN_MESSAGES = {
    "illegal": "It chose a move that was not legal.",
    "exception": "It raised an exception.",
    "timeout": "It took too long over a decision.",
    "memory": "It needed too much memory.",
    "crash": "Its process ended before it answered.",
    "protocol": "It broke the protocol.",
}


def export_line(game: GameRecord) -> str:
    """One game. Without `details` it holds no measurement, so the same game gives the same line."""
    return json.dumps(export_fields(game))


def export_fields(game: GameRecord) -> dict[str, Any]:
    """The exported game as plain JSON values, equal to `json.loads(export_line(game))`."""
    rounds = [
        {
            "pack": " ".join(map(str, round.pack)),
            "moves": list(map(str, round.moves)),
            "points": list(round.points),
        }
        for round in game.rounds
    ]
    fields = {
        "id": game.id,
        "deal": game.deal,
        "rules": game.rules.to_dict(),
        "bots": list(game.bots),
        "versions": list(game.versions),
        "rounds": rounds,
        "winner": game.winner,
        "forfeit": game.forfeit and game.forfeit._asdict(),
    }
    return fields | (_detail_fields(game.details) if game.details else {})


def _detail_fields(details: Details) -> dict[str, Any]:
    logs = [
        log and {"prints": [printed._asdict() for printed in log.prints], "trace": log.trace}
        for log in details.logs
    ]
    fields: dict[str, Any] = {
        "sandbox": details.sandbox,
        "times": [list(seat) for seat in details.times],
        "seeds": list(details.seeds),
        "logs": logs,
        "limits": details.limits and asdict(details.limits),
    }
    if details.configurations:
        fields["configurations"] = [each and each._asdict() for each in details.configurations]
    return fields


def without_own_words(forfeit: Forfeit) -> Forfeit:
    """`forfeit` with a standard message. Its own may quote the bot, and so name its author."""
    return forfeit._replace(message=_PLAIN_MESSAGES[forfeit.kind])


def only_for(game: GameRecord, bot: str, entrants: Container[str] = ()) -> GameRecord:
    """`game` without other bots' seeds, logs and parameters, or other `entrants`' bots' words."""
    forfeit = game.forfeit
    if forfeit and game.bots[forfeit.seat] != bot and game.bots[forfeit.seat] in entrants:
        game = game._replace(forfeit=without_own_words(forfeit))
    if game.details is None:
        return game
    details, own = game.details, [name == bot for name in game.bots]

    def mine(by_seat: tuple[T, ...]) -> tuple[T | None, ...]:
        return tuple(value if is_own else None for value, is_own in zip(by_seat, own, strict=True))

    details = details._replace(seeds=mine(details.seeds), logs=mine(details.logs))
    configurations = details.configurations and mine(details.configurations)
    return game._replace(details=details._replace(configurations=configurations))
