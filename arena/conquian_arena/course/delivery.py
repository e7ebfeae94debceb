"""Which assignment a download is for, and whose each of its hand-ins is."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from conquian_arena.course.attempts import Arrival, assignment_for, mark_of
from conquian_arena.course.attribution import Attributed, attribute, hand_ins_called
from conquian_arena.course.download import Download, HandIn
from conquian_arena.course.joint_senders import JointSenders
from conquian_arena.errors import argument
from conquian_arena.league.assignments import Teams, fix_terms
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.hand_ins import give_bot
from conquian_arena.records.entrants import Entrant
from conquian_arena.records.hand_ins import HandInRecord


class CollectOptions(NamedTuple):
    layout: str | None
    assignment: str | None
    corrections: Mapping[str, str]
    entries: Mapping[str, str]  # by sender, the file that is the bot
    skipped: Sequence[str]
    late: bool
    regroup: bool
    dry_run: bool


class Attempt(NamedTuple):
    hand_in: HandIn
    record: HandInRecord  # it has no version or refusal yet
    known: HandInRecord | None  # from when it was collected before


class Delivery:
    """Settles, in one transaction, which assignment a download is for and whose each part is."""

    def __init__(self, league: LeagueFolder, download: Download, options: CollectOptions) -> None:
        self.league = league
        self.by_owner: defaultdict[int, list[Attempt]] = defaultdict(list)
        self.notes: defaultdict[int, list[str]] = defaultdict(list)  # by owner
        self.unmatched: list[Attributed] = []
        self._options = options
        self._arrived = time.time()
        self.entries = {
            hand_in.label: file
            for typed, file in options.entries.items()
            for hand_in in hand_ins_called(typed, download.hand_ins)
        }
        self._marks = {
            (attempt.label, attempt.files.source): mark_of(attempt, league.settings)
            for hand_in in download.hand_ins
            for attempt in (*hand_in.earlier, hand_in)
        }
        with league.store.batches.recording("collect") as self._batch:
            self._sort_out(download)

    def _sort_out(self, download: Download) -> None:
        league, options, store = self.league, self._options, self.league.store
        skipped = {h.label for x in options.skipped for h in hand_ins_called(x, download.hand_ins)}
        self.register = league.register()
        found = attribute(
            self.register,
            [hand_in for hand_in in download.hand_ins if hand_in.label not in skipped],
            options.corrections,
            self._recorded_senders(),
            has_class_list=store.facts.has_class_list.get(),
        )
        senders = {person.id for each in found for person in each.people}
        unknown = len(download.hand_ins) - sum(bool(each.people) for each in found)
        sources = frozenset(hand_in.files.source for hand_in in download.hand_ins)
        marks = frozenset(self._marks.values())
        arrival = Arrival(download.layout, marks, sources, senders, unknown)
        chosen = assignment_for(league, arrival, options.assignment, late=options.late)
        store.batches.note_download(self._batch, arrival.digest, chosen.id)
        self._known = {record.mark: record for record in store.hand_ins.of_assignment(chosen.id)}
        self.assignment = fix_terms(league, self.register, chosen)
        self.teams = Teams(self.register, None if options.regroup else self.assignment)

        is_latest = chosen.id == store.assignments.all()[-1].id
        groups = [each.people for each in found]
        joint = JointSenders(self.teams, groups, is_latest=is_latest)
        if download.layout == "gradescope":
            joint.part_old_teams()
        owners = [joint.owner(each.people, each.notes) if each.people else None for each in found]
        store.assignments.save(self.assignment._replace(teams=self.teams.by_person))
        unowned = {b.source: b for b in store.bots.all() if b.current and b.entrant is None}
        for each, owner in zip(found, owners, strict=True):
            if owner is None:
                self.unmatched.append(each)
                self._set_aside(each.hand_in)
                continue
            # A later hand-in may have put this one's sender in a team.
            owner = self.teams.recipient(self.register[owner.id])
            # A bot that was submitted from this very path, before it had an owner, is theirs.
            if owner.bot is None and (bot := unowned.pop(each.hand_in.files.source, None)):
                give_bot(league, self.register, owner, bot, batch=self._batch)
            self._assign(each, owner)
        for hand_in in download.hand_ins:
            if hand_in.label in skipped:
                self._set_aside(hand_in)

    def _recorded_senders(self) -> dict[str, int]:
        senders = {record.mark: record.sender for record in self.league.store.hand_ins.all()}
        marks = self._marks.items()
        return {label: sender for (label, _), mark in marks if (sender := senders.get(mark))}

    def _assign(self, each: Attributed, owner: Entrant) -> None:
        sender, notes = self.register[each.people[0].id], list(each.notes)
        if file := self.entries.get(each.hand_in.label):
            self.register.update(sender, entry=file)
        if self.register.recipient(sender).id != owner.id:
            notes.append(
                "It counts for the team as it was in this assignment. "
                f"{argument('regroup', True)} takes today's teams."
            )
        for hand_in, record, known in self._attempts(each.hand_in):
            record = record._replace(
                sender=sender.id,
                owner=owner.id,
                people=self.teams.people(owner),
                moodle_id=hand_in.senders[0].ids.get("moodle_id"),
            )
            # A team's name may have passed to other people since.
            if known and known.owner and self._sender_is_gone(known):
                record = known._replace(version=None, refusal=None, batch=self._batch)
            elif known and known.sender not in (None, sender.id) and hand_in is each.hand_in:
                notes += self._where_else(self.register[known.sender])
            self.by_owner[record.owner or owner.id].append(Attempt(hand_in, record, known))
        self.notes[owner.id] += notes

    def _where_else(self, mistaken: Entrant) -> Iterator[str]:
        """A wrong match is remembered, so it may have given them other weeks' hand-ins too."""
        store = self.league.store
        sent = {r.assignment for r in store.hand_ins.all() if r.mark and r.sender == mistaken.id}
        sent.discard(self.assignment.id)
        if names := [each.name for each in store.assignments.all() if each.id in sent]:
            yield (
                f"It had been taken for {mistaken.name}'s. If that happened in assignment "
                f"{' or '.join(names)} too, correct that download in the same way."
            )

    def _sender_is_gone(self, known: HandInRecord) -> bool:
        sender = self.register[known.sender or 0]
        return sender.is_team and sender.removed and not self._options.regroup

    def _set_aside(self, hand_in: HandIn) -> None:
        """Record when it came, so that it replaces nothing newer when it is taken later."""
        for attempt in self._attempts(hand_in):
            if attempt.known is None:
                self.league.store.hand_ins.add(attempt.record)

    def _attempts(self, last: HandIn) -> Iterator[Attempt]:
        for hand_in in (*last.earlier, last):
            mark = self._marks[hand_in.label, hand_in.files.source]
            sent = hand_in.time.timestamp() if hand_in.time else None
            came, late = min(sent or self._arrived, self._arrived), hand_in.late
            if known := self._known.get(mark):
                # Only the site can change its word, as it does when it grants an extension.
                came, late = known.time, known.late if late is None else late and known.late
            elif self._options.late:
                late = True
            record = HandInRecord(self.assignment.id, "collect", came, sent=sent, late=late)
            yield Attempt(hand_in, record._replace(mark=mark, batch=self._batch), known)
