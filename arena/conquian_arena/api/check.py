"""`check`: looks for a bot's faults before a league does."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Unpack

from conquian_arena.api.arguments import public
from conquian_arena.api.handed_out import handed_out_settings
from conquian_arena.api.options import AnyPath, GameOptions, limits_from, possible_rules
from conquian_arena.author.check.findings import Findings
from conquian_arena.author.check.imports import lacking_imports
from conquian_arena.errors import Refusal, log
from conquian_arena.league.folder import SETTINGS
from conquian_arena.league.lookup import DEFAULT_LEAGUE
from conquian_arena.league.one_off import temporary_snapshot
from conquian_arena.league.packages import with_packages
from conquian_arena.league.settings import Settings, read
from conquian_arena.records.bots import Limits
from conquian_arena.workers.players import Players


@public
def check(
    bot: AnyPath,
    *,
    league: AnyPath | None = None,
    entry: str | None = None,
    sandbox: str | None = None,
    progress: Callable[[str], None] = lambda doing: None,
    **options: Unpack[GameOptions],
) -> Findings:
    """Try a bot on ordinary and awkward positions: `check("mybot.py").faults`.

    With no `rules` and no league, it is tried under each rule set that suits the options.
    """
    given = handed_out_settings(league) or _league_settings(league)
    if given and options.get("rules") is None:
        options["rules"] = given.rules
    rules = possible_rules(options)
    limits = limits_from(options, given.limits if given else Limits())
    with temporary_snapshot(os.fspath(bot), entry, given) as (submission, folder):
        from conquian_arena.author.check.checker import CheckedBot, check_bot
        from conquian_arena.author.check.rehearsal import rehearsing

        players = Players(sandbox)
        players.approve(submission)
        lacking, problem = [], None
        try:
            if given:
                lacking = lacking_imports(folder, submission.program, given)
                submission = with_packages(submission, folder.parent, given, ())
        except Refusal as error:
            problem = f"The league would refuse it: {error}"
        with rehearsing(players.sandbox, folder) as (box, refusals):
            findings = check_bot(CheckedBot(submission, folder, box, limits), rules, progress)
        findings.refusals, findings.lacking, findings.package_problem = refusals, lacking, problem
        return findings


def _league_settings(named: AnyPath | None) -> Settings | None:
    if named is not None:
        return read(Path(named, SETTINGS))
    for path in (DEFAULT_LEAGUE / SETTINGS, Path(SETTINGS)):
        if path.is_file():
            log.info("The rules and limits are those of %s.", path)
            return read(path)
    return None
