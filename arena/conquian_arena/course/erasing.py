"""Erases people from every file of a league and its finals. Others' results stand."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import ExitStack

from conquian_arena.errors import Refusal, log
from conquian_arena.finals.stored import finalists_of, read_final, save_final
from conquian_arena.intake.names import name_key
from conquian_arena.league.entrant_names import new_alias, plain_words
from conquian_arena.league.folder import UPLOADS, LeagueFolder
from conquian_arena.league.outcomes import settle_all
from conquian_arena.league.register import Register, described, lasting_ids
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.entrants import Entrant
from conquian_arena.store.erasing import erase_hand_ins, erase_uploads, erase_versions, rename_bot

_LEAST_ID = 4  # characters; a shorter one is in many paths by chance


def erase_entrants(league: LeagueFolder, names: Sequence[str]) -> list[Entrant]:
    """Erase these people or teams, even if they were removed before. Return them as they were.

    The finals are committed first, so the same names finish an erasure that was interrupted.
    """
    with ExitStack() as held:
        finals = [held.enter_context(LeagueFolder(folder)) for folder in league.finals()]
        for each in (league, *finals):
            held.enter_context(each.running())
        with league.submitting(), league.store.database.transaction(write=True):
            register = league.register()
            found = [_find(register, name) for name in names]
            before = league.store.bots.all()
            for entrant in found:
                _erase(league, register, register[entrant.id])
            settle_all(league)
            changed = set(league.store.bots.all()).difference(before)
            for final in finals:
                _follow(league, final, changed)
        league.store.database.compact()
    return found


def _find(register: Register, name: str) -> Entrant:
    found = [*register.meaning(name), *register.removed_called(name)]
    if len(found) > 1:
        raise Refusal(f"{name} could be {described(found)}. Say which by the alias.")
    return found[0] if found else register.find(name)


def _erase(league: LeagueFolder, register: Register, entrant: Entrant) -> None:
    store, teams = league.store, _teams_of(league, register, entrant)
    taken = {each.alias for each in store.entrants.all()} | store.bots.keys()
    alias = new_alias(league.secret, entrant.id, taken)  # they may have chosen the old one
    versions = _versions_of(league, entrant)
    erase_versions(store, versions)
    store.hand_ins.refuse_versions(versions, "it was erased.")
    erase_hand_ins(store, entrant.id)
    for upload in erase_uploads(store, entrant.id):
        if (folder := league.folder / UPLOADS / upload).exists():
            shutil.rmtree(folder)
    if entrant.bot:
        rename_bot(store, entrant.bot, alias)
    register.forget(register.update(entrant, alias=alias, bot=entrant.bot and alias))
    for team, members in teams.items():
        if all(register[id].name == register[id].alias for id in members):  # all are erased
            _erase(league, register, register[team])
        else:
            register.drop_mentions(register[team], entrant)
            _keep_team(league, register[team])


def _versions_of(league: LeagueFolder, entrant: Entrant) -> set[int]:
    """Return their bot's versions, and those that a wrong match or an `undo` left in another."""
    own = league.store.bots.versions(entrant.bot or "")
    digests = {bot.program.digest for bot in own}
    names = [plain_words(name) for name in (entrant.name, *entrant.other_names)]
    names += [plain_words(id) for id in lasting_ids(entrant) if len(id) >= _LEAST_ID]
    in_use = {record.version for record in league.store.hand_ins.all()}

    def is_theirs(bot: BotVersion) -> bool:
        path = "".join(plain_words(bot.source))
        is_named = any(words and all(word in path for word in words) for words in names)
        return is_named or bot.program.digest in digests

    left = (bot for bot in league.store.bots.all() if bot.entrant and bot.id not in in_use)
    return {bot.id for bot in (*own, *filter(is_theirs, left))}


def _teams_of(league: LeagueFolder, register: Register, person: Entrant) -> dict[int, set[int]]:
    """Return all who have ever been in each team that this person has, by the team's id."""
    members: defaultdict[int | None, set[int]] = defaultdict(set)
    for entrant in league.store.entrants.all():
        members[entrant.team].add(entrant.id)
        members[entrant.id].update(entrant.last_members)
    for assignment in league.store.assignments.all():
        for id, team in (assignment.teams or {}).items():
            members[team].add(id)
    for record in league.store.hand_ins.all():
        members[record.owner].update(id for id in record.people if id != record.owner)
    return {t: ids for t, ids in members.items() if t and register[t].is_team and person.id in ids}


def _keep_team(league: LeagueFolder, team: Entrant) -> None:
    """Keep its bot for the other members. Its paths and refusals may name any of them."""
    erase_hand_ins(league.store, team.id)
    versions = [bot for bot in league.store.bots.versions(team.bot or "") if not bot.erased]
    for bot in versions:
        league.store.bots.set_source(bot, "")
    if versions:
        log.info(
            "The code and logs of the team %s stay, since they are its other members' too. "
            "To delete them, erase the team.",
            described([team]),
        )


def _follow(league: LeagueFolder, final: LeagueFolder, changed: Collection[BotVersion]) -> None:
    """Make the same changes to a final's copies of the `changed` versions."""
    record, store = read_final(final), final.store
    finalists = finalists_of(league, record)
    if not any(bot in changed for bot in finalists):
        return
    with final.submitting(), store.database.transaction(write=True):
        copies = sorted(store.bots.all(), key=lambda bot: bot.id)
        for bot, copy in zip(finalists, copies, strict=True):
            store.bots.set_source(copy, bot.source)
            if bot.erased:
                erase_versions(store, {copy.id})
                rename_bot(store, name_key(copy.name), bot.name)
        if record.request.get("named"):  # as the organiser typed them
            record.request["named"] = [bot.name for bot in finalists]
        save_final(final, record)
    store.database.compact()
