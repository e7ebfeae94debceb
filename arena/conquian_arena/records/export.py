"""Games as lines of JSON."""

import json

from conquian_arena.records.games import Details, Game


def export_line(game: Game) -> str:
    """Without `details` the line holds nothing measured, so equal runs give equal exports."""
    rounds = [
        {
            "pack": " ".join(map(str, round.pack)),
            "moves": list(map(str, round.moves)),
            "points": round.points,
        }
        for round in game.rounds
    ]
    fields = {
        "id": game.id,
        "deal": game.deal,
        "rules": game.rules.to_dict(),
        "bots": game.bots,
        "versions": game.versions,
        "rounds": rounds,
        "winner": game.winner,
        "forfeit": game.forfeit and game.forfeit._asdict(),
    }
    return json.dumps(fields | (_detail_fields(game.details) if game.details else {}))


def _detail_fields(details: Details) -> dict[str, object]:
    logs = [
        log and {"prints": [entry._asdict() for entry in log.prints], "trace": log.trace}
        for log in details.logs
    ]
    return details._asdict() | {"logs": logs}


def only_for(game: Game, bot: str) -> Game:
    """`game` without the seeds and logs of any bot but the one named."""
    if game.details is None:
        return game
    own = [name == bot for name in game.bots]
    seeds = tuple(s if mine else None for s, mine in zip(game.details.seeds, own, strict=True))
    logs = tuple(log if mine else None for log, mine in zip(game.details.logs, own, strict=True))
    return game._replace(details=game.details._replace(seeds=seeds, logs=logs))
