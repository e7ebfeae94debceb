"""`check`, for its command. The package does not export it."""

from collections.abc import Callable
from pathlib import Path
from typing import Unpack

from conquian_arena.api.options import GameOptions, limits_from, possible_rules
from conquian_arena.author.check.findings import Findings
from conquian_arena.author.check.imports import lacking_imports
from conquian_arena.errors import Refusal, log
from conquian_arena.league.folder import SETTINGS
from conquian_arena.league.lookup import DEFAULT_LEAGUE
from conquian_arena.league.one_off import temporary_snapshot
from conquian_arena.league.settings import Settings, read
from conquian_arena.records.bots import Limits
from conquian_arena.workers.players import Players


def check(
    bot: str,
    *,
    league: Path | None = None,
    entry: str | None = None,
    sandbox: str | None = None,
    progress: Callable[[str], None] = lambda doing: None,
    **options: Unpack[GameOptions],
) -> Findings:
    """With no `rules`, the bot is tried under each rule set that takes the options given."""
    rules = possible_rules(options)
    given = _league_settings(league)
    limits = limits_from(options, given.limits if given else Limits())
    with temporary_snapshot(bot, entry) as (submission, folder):
        box = Players(sandbox).sandbox
        from conquian_arena.author.check.checker import Candidate, check_bot

        candidate = Candidate(submission, folder, box, limits)
        findings = check_bot(candidate, rules, progress)
        try:
            findings.lacking = lacking_imports(folder, submission.program, given) if given else []
        except Refusal as error:
            findings.package_problem = f"The league would refuse it: {error}"
        return findings


def _league_settings(named: Path | None) -> Settings | None:
    """An author may have been handed only the league's settings file."""
    if named is not None:
        return read(named if named.is_file() else named / SETTINGS)
    for path in (DEFAULT_LEAGUE / SETTINGS, Path(SETTINGS)):
        if path.is_file():
            log.info("The limits are those of %s.", path)
            return read(path)
    return None
