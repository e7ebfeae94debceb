"""`submit`: enters bots under their own names, unless a name is another's."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from conquian_arena.errors import Refusal, UsageError, argument
from conquian_arena.intake import Submission, name_key
from conquian_arena.intake.objects import AnyBot, BotObject, path_or_object
from conquian_arena.league.admission import Admission
from conquian_arena.league.claims import check_claim, check_not_private
from conquian_arena.league.deadlines import lateness
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hand_ins import enter_hand_in, refuse_hand_in, submitted_for
from conquian_arena.league.register import PUBLIC, public_name
from conquian_arena.league.submissions import Entry
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.moments import now
from conquian_arena.workers.players import Players


def submit_all(
    league: LeagueFolder,
    players: Players,
    bots: Sequence[AnyBot],
    *,
    name: str | None = None,
    entry: str | None = None,
    update: bool = False,
    assignment: str | None = None,
) -> Iterator[Entry]:
    """Yield what becomes of each bot. `update` lets a name be reused from another path."""
    given = [path_or_object(bot) for bot in bots]
    paths = [bot for bot in given if isinstance(bot, str)]
    batch = _Batch(Admission(league, players), paths, name, update, assignment)
    for bot in given:
        with league.submitting():
            outcome = batch.files(bot, entry) if isinstance(bot, str) else batch.object(bot)
        yield outcome


class _Batch:
    """The bots of one command. A refusal leaves the league's bots as they were."""

    def __init__(
        self,
        admission: Admission,
        paths: list[str],
        name: str | None,
        update: bool,
        assignment: str | None,
    ) -> None:
        self._admission = admission
        self._league = admission.league
        self._paths = paths
        self._name = name
        self._assignment = assignment
        self._may_move = update or name is not None
        self._taken: dict[str, str] = {}  # the source of each name in this batch, by its key
        self._began = now()  # a long batch is judged by when it was given

    def files(self, path: str, entry: str | None) -> Entry:
        name = self._name
        if name is not None and self._means_an_entrant(name):
            return self._hand_in(self._league.register().find(name), path, entry)
        if self._assignment is not None:
            raise UsageError(
                f"{argument('assignment')} is for an entrant's bot. "
                f"Say whose with {argument('name', 'ENTRANT')}."
            )
        try:
            new = self._admission.prepare(path, name and name.removeprefix(PUBLIC), entry)
        except Refusal as refusal:
            return Entry(path, "refused", notes=(str(refusal),))
        try:
            return self._enter(path, new)
        except Refusal as refusal:
            return Entry(path, "refused", new.name, notes=(str(refusal),))

    def object(self, bot: BotObject) -> Entry:
        new, objects = bot.submission(self._name), self._admission.players.objects
        key = name_key(new.name)
        current = self._admission.current(key)
        if current and current.id in objects and objects[current.id].given is bot.given:
            return Entry(bot.name, "unchanged", current.name, current.version)
        replaces_files = current and not (current.in_process or self._may_move)
        try:
            if key in self._taken or replaces_files or (current and current.entrant is not None):
                raise Refusal(
                    f"the name {new.name} belongs to another bot. Submit this one with name=NAME."
                )
            if current is None:
                check_not_private(new, self._league.register())
        except Refusal as refusal:
            return Entry(bot.name, "refused", new.name, notes=(str(refusal),))
        self._taken[key] = new.source
        outcome = self._admission.enter(bot.name, new, key, pardon=True)
        objects[self._league.store.bots.versions(key)[-1].id] = bot
        return outcome

    def _hand_in(self, entrant: Entrant, path: str, entry: str | None) -> Entry:
        time = self._began.timestamp()
        try:
            new = self._admission.prepare(path, entrant.alias, entry)
        except Refusal as refusal:
            if not os.path.exists(path):  # the organiser's slip is not held against the entrant
                return Entry(path, "refused", notes=(str(refusal),))
            ledger, record = submitted_for(self._league, entrant, self._assignment, time)
            return refuse_hand_in(ledger, record, path, str(refusal))
        ledger, record = submitted_for(self._league, entrant, self._assignment, time)
        outcome = enter_hand_in(self._admission, ledger, record, path, new)
        return self._admission.note_twins(outcome, new)

    def _enter(self, path: str, new: Submission) -> Entry:
        """Enter a bot that has no entrant. Raises Refusal."""
        admission, key = self._admission, name_key(new.name)
        self._check_name(path, new)
        # Submitting one bot by name lifts its suspension. A batch does not, or `submit inbox/*`
        # would lift them all.
        pardon = len(self._paths) == 1
        is_change = admission.is_change(new, key, pardon=pardon)
        current = admission.current(key)
        if current and current.source != new.source and not self._may_move:
            if is_change:
                raise Refusal(
                    f"the name {current.name} belongs to {current.source}. If this is a new "
                    f"version of that bot, add {argument('update', True)}. If it is another bot, "
                    f"add {argument('name', 'NAME')}."
                )
            self._taken[key] = new.source
            return admission.enter(path, replace(new, source=current.source), key).noting(
                f"It is the same as {current.source}, which has this name. "
                f"To enter it as another bot, add {argument('name', 'NAME')}."
            )
        # The examples are the organiser's, and may be added at any time.
        has_deadline = new.example is None and admission.is_change(new, key)
        if has_deadline and (late := lateness(self._league.settings, self._began)):
            new = replace(new, notes=(late, *new.notes))
        warnings = admission.try_out(new) if is_change else []
        self._taken[key] = new.source
        return admission.note_twins(admission.enter(path, new, key, warnings, pardon=pardon), new)

    def _check_name(self, path: str, new: Submission) -> None:
        """Raise Refusal if the name is private, an entrant's or claimed by another path."""
        key = name_key(new.name)
        current = self._admission.current(key)
        if current is None:
            check_not_private(new, self._league.register())
        elif current.entrant is not None:
            raise Refusal(
                f"the name {new.name} is an entrant's. If it is their bot, add "
                f"{argument('name', public_name(current.name))}, or use `conquian collect`."
            )
        if self._taken.get(key, new.source) != new.source:
            raise Refusal(
                f"the name {new.name} was just taken by {self._taken[key]}. "
                f"Submit this one by itself, with {argument('name', 'NAME')}."
            )
        if self._name is None:
            check_claim(path, new, current, self._paths)

    def _means_an_entrant(self, name: str) -> bool:
        current = self._admission.current(name_key(name.removeprefix(PUBLIC)))
        if current and current.entrant is None:
            self._league.current(name)  # raises if an entrant's bot could be meant too
            return False
        return name.startswith(PUBLIC) or bool(self._league.register().meaning(name))
