"""Reviews a game in another process. It takes seconds, which would slow every page of a host."""

import os
import pickle
import subprocess
import sys

from conquian_arena.coach import Review, review_game
from conquian_arena.errors import MachineFault
from conquian_arena.records.games import GameRecord


def review_elsewhere(game: GameRecord) -> Review:
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps(game),
        stdout=subprocess.PIPE,
        env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
        check=False,
    )
    if done.returncode:
        raise MachineFault("An entrant's game could not be reviewed.")
    review: Review = pickle.loads(done.stdout)
    return review


if __name__ == "__main__":
    os.nice(5)
    sys.stdout.buffer.write(pickle.dumps(review_game(pickle.load(sys.stdin.buffer))))
