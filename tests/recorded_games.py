"""Records of games, made in this process, for the tests of whatever reads them."""

from random import Random

from conquian import Cards, Rules, State
from conquian_arena.records.export import export_line
from conquian_arena.records.games import (
    Details,
    Forfeit,
    GameRecord,
    Log,
    Print,
    RoundRecord,
    forfeited,
)

NAMES = ("north", "east", "south", "west")
CLASSIC = Rules.classic()
TRACE = 'Traceback (most recent call last):\n  File "bot.py", line 7, in choose\nKeyError: 3\n'


def recorded(rules=CLASSIC, seed=0, *, forfeit_at=None):
    """Greedy bots that print their hands. With `forfeit_at`, that real choice raises."""
    rng, seats = Random(seed), range(rules.players)
    times, prints = [[] for _ in seats], [[] for _ in seats]
    rounds, state, forfeit = [], None, None
    while forfeit is None and (state is None or state.result is None):
        pack, moves = rng.sample(list(Cards.ALL), 40), []
        state = state.next_round(pack) if state else State.deal(rules, pack)
        while state.outcome is None:
            if len(state.moves) > 1:
                said = f"{NAMES[state.seat]} holds {state.hands[state.seat]}\n"
                prints[state.seat].append(Print(len(rounds), len(moves), said))
                if sum(map(len, times)) == forfeit_at:
                    forfeit = Forfeit(state.seat, "exception", "KeyError: 3")
                    break
                times[state.seat].append(0.011 * (state.seat + 1))
            moves.append(max(state.moves, key=lambda move: (len(move.meld), rng.random())))
            state = state.play(moves[-1])
        points = state.outcome.points if state.outcome else (0,) * rules.players
        rounds.append(RoundRecord(tuple(pack), tuple(moves), points))
    logs = [Log(tuple(prints[s]), TRACE * bool(forfeit and forfeit.seat == s)) for s in seats]
    return GameRecord(
        id=rng.randbytes(8).hex(),
        deal=rng.randbytes(8).hex(),
        rules=rules,
        bots=NAMES[: rules.players],
        versions=(1,) * rules.players,
        rounds=tuple(rounds),
        winner=(forfeited(forfeit.seat, rules.players) if forfeit else state.result).winner,
        forfeit=forfeit,
        details=Details("none", tuple(map(tuple, times)), tuple(seats), tuple(logs)),
    )


def write_export(path, *games):
    path.write_text("".join(export_line(game) + "\n" for game in games))
    return path
