"""The small league in which a match, a tournament or a sweep is played."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from conquian_arena.api.options import (
    AnyPath,
    seed_text,
)
from conquian_arena.errors import log
from conquian_arena.intake.objects import AnyBot
from conquian_arena.league import recent
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.one_off import StoredBot, enter_all
from conquian_arena.league.settings import Settings
from conquian_arena.workers.players import Players


@contextmanager
def new_league(
    bots: Sequence[AnyBot | StoredBot],
    settings: Settings,
    seed: str | int | None,
    out: AnyPath | None,
    sandbox: str | None,
    variants: int = 0,
) -> Iterator[tuple[LeagueFolder, Players, list[int]]]:
    """A locked league that holds `bots`, and their ids. If one is refused, nothing is left.

    The first `variants` of them are dealt the same cards.
    """
    players = Players(sandbox, recent.runs_folder() if out is None else Path(out))
    folder = recent.new_run_folder() if out is None else Path(out)
    with LeagueFolder.drafting(folder, settings, seed_text(seed)) as draft:
        submitted = enter_all(draft, players, bots)
        submitted.raise_if_refused()
        versions = [draft.current(entry.name) for entry in submitted.entries]
        for variant in versions[1:variants]:
            draft.store.bots.deal_as(variant, versions[0])
    for entry in submitted.entries:
        for note in entry.notes:
            log.info("%s: %s", entry.name, note)
    with LeagueFolder(folder) as league, league.running():
        recent.prune()
        yield league, players, [version.id for version in versions]
