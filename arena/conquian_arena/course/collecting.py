"""Takes in a class's download: a record of each hand-in, and a version for each that is new."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from conquian_arena.course.collection import Collected, Collection, Status
from conquian_arena.course.delivery import Attempt, CollectOptions, Delivery
from conquian_arena.course.download import read_download
from conquian_arena.course.graded import told_apart
from conquian_arena.errors import Refusal, for_caller, log, quoted
from conquian_arena.intake import Submission
from conquian_arena.intake.entry import SeveralBots
from conquian_arena.intake.names import some
from conquian_arena.league.admission import Admission
from conquian_arena.league.assignments import find_assignment
from conquian_arena.league.entrant_names import plain_words
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hand_ins import enter_hand_in, owner_of, refuse_hand_in
from conquian_arena.league.outcomes import Counted, Ledger
from conquian_arena.workers.players import Players

_CHANGED_TABLES = (
    "bots",
    "versions",
    "entrants",
    "assignments",
    "hand_ins",
    "batches",
    "deal_sets",
)


_Prepared = tuple[Attempt, Submission | Refusal]


def collect(
    league: LeagueFolder,
    players: Players,
    path: Path,
    options: CollectOptions,
    watch: Callable[[Collected], None],
) -> Collection:
    """Each outcome is shown to `watch` as soon as it is known."""
    with ExitStack() as opened:
        entrants = league.register().entrants()
        download = opened.enter_context(read_download(path, options.layout, entrants))
        if download.strays:
            log.info("Passed over %s: not a hand-in.", some(download.strays))
        _ = players.sandbox  # a machine with none must fail before anything changes
        incoming = None
        if options.dry_run:
            incoming = Path(opened.enter_context(TemporaryDirectory(prefix="conquian-"))).resolve()
            opened.enter_context(league.store.database.rehearsal(*_CHANGED_TABLES))
        else:
            opened.enter_context(league.submitting())
        before = find_assignment(league, None)
        delivery = Delivery(league, download, options)
        rows = []
        for row in _Collector(Admission(league, players, incoming), delivery).outcomes():
            rows.append(row)
            watch(row)
        return Collection(
            entrants=sorted(rows, key=lambda row: plain_words(row.name)),
            layout=download.layout,
            dry_run=options.dry_run,
            assignment=delivery.assignment.name,
            new_assignment=before is None or delivery.assignment.id > before.id,
        )


class _Collector:
    """Takes in each owner's hand-ins, and says what became of them."""

    def __init__(self, admission: Admission, delivery: Delivery) -> None:
        self._admission = admission
        self._delivery = delivery
        self._register = delivery.register
        self._ledger = Ledger(delivery.league, delivery.register)
        self._labels = told_apart(delivery.league.store.entrants.all())

    def outcomes(self) -> Iterator[Collected]:
        register, by_owner = self._register, self._delivery.by_owner
        # Bots' numbers are public, and the download's order would give away whose they are.
        refused = []  # they come last, with all else that needs attention
        for id in sorted(by_owner, key=lambda id: register[id].alias):
            if (outcome := self._take(id, by_owner[id])).status == "refused":
                refused.append(outcome)
            else:
                yield outcome
        yield from refused
        for hand_in, _, notes in self._delivery.unmatched:
            name = " & ".join(sender.name for sender in hand_in.senders)
            late = bool(hand_in.late)
            yield Collected(name, None, "unmatched", None, late, hand_in.label, tuple(notes), name)
        for id in dict.fromkeys(self._delivery.teams.team_or_self(p).id for p in register.people()):
            if id not in by_owner:
                yield self._absent(id)

    def _take(self, id: int, attempts: list[Attempt]) -> Collected:
        before = self._result(id).bot
        entry_notes: tuple[str, ...] = ()
        notes = self._delivery.notes[id]
        for (hand_in, record, known), new in self._chosen(attempts, notes):
            if isinstance(new, Refusal):
                refuse_hand_in(self._ledger, record, hand_in.label, str(new), known)
                continue
            entry = enter_hand_in(self._admission, self._ledger, record, hand_in.label, new, known)
            if entry.status != "refused":
                entry_notes = self._admission.note_twins(entry, new).notes
        after = self._result(id)
        labels = {attempt.record.mark: attempt.hand_in.label for attempt in attempts}
        counted = after.record and after.record.assignment == self._delivery.assignment.id
        label = labels.get(after.record.mark) if after.record and counted else None
        status: Status = "unchanged"
        if after.refusal is not None:
            status, entry_notes, label = "refused", (after.refusal, *_stays(after)), None
        elif after.bot and (before is None or before.id != after.bot.id):
            status = "late" if after.late else "updated" if before else "new"
        elif label is None and after.bot and not entry_notes:
            entry_notes = (f"Version {after.bot.version} was handed in later, and still counts.",)
        last = attempts[-1]
        late = self._ledger.deadlines.is_late(last.record) if status == "refused" else after.late
        label, all_notes = label or last.hand_in.label, (*entry_notes, *notes)
        return self._row(id, status, after.version, late, label, all_notes)

    def _absent(self, id: int) -> Collected:
        """Of one who is not in this download, but may have handed in by another way."""
        result = self._result(id)
        if result.record and result.record.assignment == self._delivery.assignment.id:
            return self._row(id, "unchanged", result.version, result.late, None, ())
        return self._row(id, "missing", result.version, False, None, _stays(result))

    def _row(
        self,
        id: int,
        status: Status,
        version: int | None,
        late: bool,
        hand_in: str | None,
        notes: tuple[str, ...],
    ) -> Collected:
        owner, label = self._register[id], self._labels[id]
        return Collected(owner.name, owner.alias, status, version, late, hand_in, notes, label)

    def _result(self, owner: int) -> Counted:
        return self._ledger.latest(self._register[owner], self._delivery.assignment.id)

    def _chosen(self, attempts: list[Attempt], notes: list[str]) -> list[_Prepared]:
        """Those that need judging, each with its snapshot or the reason why it has none."""
        waiting = [attempt for attempt in attempts if not self._is_settled(attempt)]
        if len(waiting) < len(attempts):  # those that lost to the settled one do not try again
            waiting = [attempt for attempt in waiting if not self._has_lost(attempt)]
        prepared = [(attempt, self._prepared(attempt)) for attempt in waiting]
        if len(prepared) < 2 or all(attempt.hand_in.time for attempt in waiting):
            return prepared
        return self._one_of_a_team(prepared, notes)

    def _is_settled(self, attempt: Attempt) -> bool:
        """Whether it has its version already, and nothing about it has been corrected."""
        hand_in, record, known = attempt
        if known is None or known.version is None or hand_in.label in self._delivery.entries:
            return False
        return record._replace(version=known.version, batch=known.batch) == known

    def _has_lost(self, attempt: Attempt) -> bool:
        hand_in, record, known = attempt
        if known is None or known.version is not None or hand_in.time is not None:
            return False
        return known.sender == record.sender and hand_in.label not in self._delivery.entries

    def _prepared(self, attempt: Attempt) -> Submission | Refusal:
        hand_in, record, _ = attempt
        alias = owner_of(self._ledger, record).alias
        entry = self._delivery.entries.get(hand_in.label)
        if entry is None and (remembered := self._register[record.sender or 0].entry):
            with suppress(Refusal):  # this week's files may have other names
                return self._admission.prepare(hand_in.files, alias, remembered)
        try:
            return self._admission.prepare(hand_in.files, alias, entry)
        except SeveralBots as error:
            return _ask_for_entry(hand_in.label, error.paths)
        except Refusal as refusal:
            return refusal

    def _one_of_a_team(self, prepared: list[_Prepared], notes: list[str]) -> list[_Prepared]:
        """Of several hand-ins with no times: the one that is new, or else the one that plays."""
        key = owner_of(self._ledger, prepared[0][0].record).bot
        distinct: dict[str, tuple[Attempt, Submission]] = {}
        for attempt, new in sorted(prepared, key=lambda pair: bool(pair[0].record.late)):
            if isinstance(new, Submission):
                distinct.setdefault(new.program.digest, (attempt, new))
        if not distinct:
            return prepared
        stored = [(pair, self._admission.version_of(key, pair[1])) for pair in distinct.values()]
        choices = (
            [pair for pair, version in stored if version is None]
            or [pair for pair, version in stored if version and version.current]
            or list(distinct.values())
        )
        if len(choices) > 1:
            labels = some(attempt.hand_in.label for attempt, _ in choices)
            refusal = Refusal(
                f"it was handed in more than once, with different files: {labels}. "
                "Leave out all but one with "
                + for_caller(command="collect --skip NAME.", python="`skip=[NAME]`.")
            )
            return [(attempt, refusal) for attempt, _ in prepared]
        for attempt, new in prepared:
            if attempt is not choices[0][0]:
                self._ledger.add(attempt.record._replace(owner=None, people=()), attempt.known)
            if isinstance(new, Refusal):
                notes.append(f"Passed over {attempt.hand_in.label}: {new}")
        return [choices[0]]


def _stays(result: Counted) -> tuple[str, ...]:
    if result.bot is None or not result.bot.playing:
        return ()
    return (f"Version {result.bot.version} stays in play.",)


def _ask_for_entry(label: str, paths: Sequence[str]) -> Refusal:
    first = min(paths)
    option = for_caller(
        command=f"collect --entry {quoted(f'{label}={first}')}",
        python=f"`collect(entry={{{label!r}: {first!r}}})`",
    )
    return Refusal(f"several files could be the bot: {some(paths)}. Choose one with {option}.")
