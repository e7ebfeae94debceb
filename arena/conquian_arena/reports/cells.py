"""The cells, notes and caveats that several results share."""

from collections.abc import Collection, Iterator
from typing import Protocol

from conquian_arena.ranking.results import counts_by_bot
from conquian_arena.records.totals import Totals
from conquian_arena.reports.display import Cell, Name, Styled
from conquian_arena.reports.words import count

COUNT_HEADINGS = ("Games", "Wins", "Draws", "Losses", "Forfeits")
SPOILING_SHARE = 0.5  # with this share of the games forfeited, a score says little about play


class Counted(Protocol):
    @property
    def wins(self) -> int: ...
    @property
    def draws(self) -> int: ...
    @property
    def losses(self) -> int: ...
    @property
    def forfeits(self) -> int: ...


def count_cells(row: Counted) -> list[Cell]:
    played = row.wins, row.draws, row.losses
    forfeits = Styled(f"{row.forfeits:,}", "red" if row.forfeits else "dim")
    return [*(f"{games:,}" for games in (sum(played), *played)), forfeits]


def count_words(row: Counted) -> str:
    games = row.wins + row.draws + row.losses
    return f"{games:,}: {row.wins:,} won, {row.draws:,} drawn, {row.losses:,} lost"


def bot_name(name: str, version: int, current: bool = True, *, marks: str = "") -> Name:
    """A name, with its version unless the bot has only one."""
    return Name(name, (f" v{version}" if version > 1 or not current else "") + marks)


def suspension_notes(name: Cell, suspension: str | None) -> Iterator[Styled]:
    if suspension is not None:
        yield Styled(f"{name} is suspended: {suspension}", "red")


def fairness_notes(unsandboxed_games: int, predictable: bool) -> Iterator[Styled]:
    """Yield the reasons why results might not be fair."""
    if unsandboxed_games:
        ran = f"{count(unsandboxed_games, 'game')} ran with no sandbox"
        yield Styled(f"Unsandboxed: {ran}, so a bot could have cheated.", "yellow")
    if predictable:
        yield Styled("Predictable deals: whoever knows the chosen seed knows the cards.", "dim")


def verdict_on(
    totals: Totals, bots: Collection[int], finding: str, advice: str = "", *, anyway: str = ""
) -> str:
    """Write the verdict on a comparison of these versions, heeding forfeits and suspensions.

    Any of those replaces the `advice`. After a suspension or mostly forfeits the `finding` does
    not hold, and only what is true `anyway` is said.
    """
    counts, versions = counts_by_bot(totals.games, bots), {bot.id: bot for bot in totals.versions}
    faults, forfeited = [], 0.0
    for id, own in counts.items():
        name = versions[id].name
        if own.forfeits:
            faults.append(f"{name} forfeited {own.forfeits:,} of {count(own.games, 'game')}.")
            forfeited += own.forfeits / own.games
        if versions[id].suspension is not None:
            faults.append(f"{name} was suspended.")
    if not faults:
        return f"{finding} {advice}".rstrip()
    said = " ".join(faults)
    if forfeited >= SPOILING_SHARE or any(versions[id].suspension is not None for id in bots):
        return f"{anyway} {said} Fix that and play again, before you compare them.".lstrip()
    return f"{finding} {said} Forfeits count as losses, so fix that first."
