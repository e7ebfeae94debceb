"""Takes in a class's download: a version for each entrant who has handed in something new."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from conquian_arena.course.attribution import Attributed, attribute, hand_ins_called
from conquian_arena.course.download import HandIn, read_download
from conquian_arena.errors import Refusal, for_caller, log
from conquian_arena.intake import Submission
from conquian_arena.intake.names import some
from conquian_arena.league.admission import Admission
from conquian_arena.league.deadlines import Sent
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hand_ins import enter_hand_in, refuse_hand_in
from conquian_arena.records.entrants import Entrant
from conquian_arena.workers.players import Players

Status = Literal["new", "updated", "unchanged", "late", "refused", "unmatched", "missing"]
_TAKEN = ("new", "updated", "unchanged", "late")


@dataclass(frozen=True)
class Collected:
    """What became of one hand-in, or of an entrant who has none."""

    name: str  # of the entrant; of the sender, if unmatched
    alias: str | None
    status: Status  # late stands for new or updated
    version: int | None  # the one that plays now
    late: bool
    hand_in: str | None  # what the download calls it
    notes: tuple[str, ...]  # for a refusal, the reason


class CollectOptions(NamedTuple):
    layout: str | None
    corrections: Mapping[str, str]
    skipped: Sequence[str]
    late: bool
    dry_run: bool


def collect(
    league: LeagueFolder,
    players: Players,
    path: Path,
    options: CollectOptions,
    watch: Callable[[Collected], None],
) -> tuple[str, list[Collected]]:
    """The download's layout, and the outcomes. Each is shown to `watch` as soon as it is known."""
    database = league.store.database
    with ExitStack() as opened:
        entrants = league.register().entrants()
        download = opened.enter_context(read_download(path, options.layout, entrants))
        skipped = [h for name in options.skipped for h in hand_ins_called(name, download.hand_ins)]
        hand_ins = [hand_in for hand_in in download.hand_ins if hand_in not in skipped]
        if download.strays:
            log.info("Passed over %s: not a hand-in.", some(download.strays))
        _ = players.sandbox  # a machine with none must fail before anything changes
        incoming = None
        if options.dry_run:
            incoming = Path(opened.enter_context(TemporaryDirectory(prefix="conquian-"))).resolve()
            opened.enter_context(database.rehearsal("bots", "versions", "entrants"))
        else:
            opened.enter_context(league.submitting())
        collector = _Collector(league, Admission(league, players, incoming), options)
        outcomes = []
        for outcome in collector.outcomes(hand_ins):
            outcomes.append(outcome)
            watch(outcome)
        return download.layout, outcomes


class _Collector:
    def __init__(self, league: LeagueFolder, admission: Admission, options: CollectOptions) -> None:
        self._league = league
        self._admission = admission
        self._options = options

    def outcomes(self, hand_ins: Sequence[HandIn]) -> Iterator[Collected]:
        database = self._league.store.database
        with database.transaction(write=True):
            self._register = register = self._league.register()
            has_list = self._league.store.facts.has_class_list.get()
            found = attribute(
                register, hand_ins, self._options.corrections, has_class_list=has_list
            )
        by_owner: defaultdict[int, list[Attributed]] = defaultdict(list)
        for each in found:
            if each.owner:
                by_owner[each.owner.id].append(each)
        # Bots' numbers are public, and the download's order would give away whose they are.
        refused = []  # they come last, with all else that needs attention
        for id in sorted(by_owner, key=lambda id: register[id].alias):
            if (outcome := self._take(register[id], by_owner[id])).status == "refused":
                refused.append(outcome)
            else:
                yield outcome
        yield from refused
        for hand_in, owner, notes in found:
            if owner is None:
                name = " & ".join(sender.name for sender in hand_in.senders)
                late = bool(hand_in.late)
                yield Collected(name, None, "unmatched", None, late, hand_in.label, notes)
        for id in dict.fromkeys(register.team_or_self(person).id for person in register.people()):
            if id not in by_owner:
                yield self._outcome(register[id], "missing", None, ())

    def _take(self, owner: Entrant, sent: list[Attributed]) -> Collected:
        owner = self._with_earlier_bot(owner, sent)
        notes = [note for each in sent for note in each.notes]
        before = self._register.current(owner)
        hand_in = sent[0].hand_in
        try:
            hand_in, new = self._choose(owner, [each.hand_in for each in sent], notes)
        except Refusal as error:
            refuse_hand_in(self._register, owner, hand_in.label, str(error))
            return self._outcome(owner, "refused", hand_in, (str(error), *notes))
        # A download is collected after the deadline, so only the site can say what was late.
        said: Sent = "unknown" if hand_in.late is None else "on time"
        if self._options.late or hand_in.late:
            said = "late"
        entry = enter_hand_in(self._admission, self._register, owner, hand_in.label, new, said)
        entry = self._admission.note_twins(entry, new)
        status: Status = "refused" if entry.status == "refused" else "unchanged"
        if entry.status == "accepted":
            status = "late" if self._register[owner.id].late else "updated" if before else "new"
        return self._outcome(owner, status, hand_in, (*entry.notes, *notes))

    def _with_earlier_bot(self, owner: Entrant, sent: list[Attributed]) -> Entrant:
        """A bot that was submitted from this very path, before it had an owner, is theirs."""
        if owner.bot is None:
            sources = {each.hand_in.files.source for each in sent}
            for bot in self._league.store.bots.all():
                if bot.current and bot.entrant is None and bot.source in sources:
                    return self._register.assign(owner, bot)
        return owner

    def _choose(
        self, owner: Entrant, hand_ins: list[HandIn], notes: list[str]
    ) -> tuple[HandIn, Submission]:
        """Of a team's several hand-ins: the one that is new, or else the one that plays."""
        if len(hand_ins) == 1:
            return hand_ins[0], self._admission.prepare(hand_ins[0].files, owner.alias)
        taken: dict[str, tuple[HandIn, Submission]] = {}
        refusals = []
        for hand_in in sorted(hand_ins, key=lambda each: bool(each.late)):
            try:
                new = self._admission.prepare(hand_in.files, owner.alias)
                taken.setdefault(new.program.digest, (hand_in, new))
            except Refusal as refusal:
                refusals.append(refusal)
                notes.append(f"Passed over {hand_in.label}: {refusal}")
        if not taken:
            raise refusals[0]
        known = [(pair, self._admission.version_of(owner.bot, pair[1])) for pair in taken.values()]
        choices = (
            [pair for pair, version in known if version is None]
            or [pair for pair, version in known if version and version.current]
            or list(taken.values())
        )
        if len(choices) > 1:
            labels = some(hand_in.label for hand_in, _ in choices)
            raise Refusal(
                f"it was handed in more than once, with different files: {labels}. "
                "Leave out all but one with "
                + for_caller(command="collect --skip NAME.", python="`skip=[NAME]`.")
            )
        return choices[0]

    def _outcome(
        self, owner: Entrant, status: Status, hand_in: HandIn | None, notes: tuple[str, ...]
    ) -> Collected:
        owner = self._register[owner.id]
        bot = self._register.current(owner)
        if bot and bot.playing and status in ("refused", "missing"):
            notes = (*notes, f"Version {bot.version} stays in play.")
        late = owner.late if status in _TAKEN else bool(hand_in and hand_in.late)
        label = hand_in.label if hand_in else None
        version = bot.version if bot else None
        return Collected(owner.name, owner.alias, status, version, late, label, notes)
