"""Knows a hand-in when it is collected again, and so which assignment a download is for."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from hashlib import sha256
from typing import NamedTuple

from conquian_arena.course.download import HandIn
from conquian_arena.errors import ArenaError, Refusal, argument
from conquian_arena.intake.contents import Contents
from conquian_arena.league.assignments import assignment_called, start_assignment
from conquian_arena.league.folder import LeagueFolder
from conquian_arena.league.settings import Settings
from conquian_arena.records.hand_ins import Assignment

_PLAIN_LAYOUTS = ("github", "folders")  # their names are the same in every assignment


class Arrival(NamedTuple):
    """What tells one download from another."""

    layout: str
    marks: frozenset[str]
    sources: frozenset[str]  # its hand-ins' paths
    senders: Collection[int]  # the entrants who sent its hand-ins
    unknown: int  # how many more were unmatched or skipped

    @property
    def digest(self) -> str:
        return sha256(" ".join(sorted(self.marks)).encode()).hexdigest()


def mark_of(hand_in: HandIn, settings: Settings) -> str:
    """A hash of its files, and of all that the site says of it except whether it is late."""
    names = [name.replace("_LATE_", "_") for name in hand_in.names]
    time = hand_in.time and hand_in.time.timestamp()
    digest = sha256(ascii((hand_in.label, names, time)).encode())
    contents = Contents(settings.max_bytes, settings.max_files)
    try:
        hand_in.files.list_files(contents, [])
        for path, file in sorted(contents.files.items()):
            digest.update(ascii((path, file.size)).encode())
            for chunk in file.chunks():
                digest.update(chunk)
    except (Refusal, OSError):  # taking it in meets the same error, and reports it
        digest.update(ascii([file.size for file in contents.files.values()]).encode())
    return digest.hexdigest()


def assignment_for(
    league: LeagueFolder, arrival: Arrival, name: str | None, *, late: bool
) -> Assignment:
    """The one that is named, or the download's own, or else the next. Hold a transaction."""
    if name is not None:
        return assignment_called(league, name) or start_assignment(league, name)
    known = league.store.assignments.all()
    marks: defaultdict[int, set[str | None]] = defaultdict(set)
    senders: defaultdict[int, set[int]] = defaultdict(set)
    used = set()
    for record in league.store.hand_ins.all():
        if record.route in ("collect", "earlier"):
            used.add(record.assignment)
        if record.route == "collect":
            marks[record.assignment].add(record.mark)
            senders[record.assignment].update(filter(None, [record.sender]))

    def is_own(assignment: Assignment) -> bool:
        """Whether this is an earlier download of it, with a few hand-ins more or newer."""
        before = senders[assignment.id]
        if 2 * len(arrival.marks & marks[assignment.id]) <= max(len(arrival.marks), len(before)):
            return False
        nobody_left = _present(before, arrival) >= len(before)
        return late or (nobody_left and arrival.layout not in _PLAIN_LAYOUTS)

    same = league.store.batches.assignment_of(arrival.digest)
    if own := [a for a in known if a.id == same] or list(filter(is_own, known)):
        return own[-1]
    if not known:
        return start_assignment(league)
    if known[-1].id not in used:
        _refuse_if_several_wait(league, known)
        return known[-1]
    if late:
        return known[-1]
    if not marks[known[-1].id] and _has_known_paths(league, arrival):
        raise _in_doubt("This download seems to have been collected already", known[-1])
    _refuse_if_few(known, senders[known[-1].id], arrival)
    return start_assignment(league)


def _present(senders: set[int], arrival: Arrival) -> int:
    """How many of these senders the download may hold."""
    return len(senders.intersection(arrival.senders)) + arrival.unknown


def _refuse_if_few(known: Sequence[Assignment], senders: set[int], arrival: Arrival) -> None:
    if 2 * (present := _present(senders, arrival)) < len(senders):
        sign = f"This download holds only {present} of the {len(senders)} who sent the last one"
        raise _in_doubt(sign, known[-1])


def _has_known_paths(league: LeagueFolder, arrival: Arrival) -> bool:
    """Hand-ins from before there were records have no marks, so only their paths can tell."""
    known = arrival.sources.intersection(bot.source for bot in league.store.bots.all())
    return arrival.layout not in _PLAIN_LAYOUTS and 2 * len(known) > len(arrival.sources)


def _in_doubt(sign: str, last: Assignment) -> ArenaError:
    return ArenaError(
        f"{sign}, so it could be more of assignment {last.name}, or the next. Nothing was "
        f"collected. Say which: {argument('assignment', last.name)} adds to it, and a new name "
        "starts the next."
    )


def _refuse_if_several_wait(league: LeagueFolder, known: Sequence[Assignment]) -> None:
    """An organiser may add the whole term's assignments at its start."""
    if len(known) > 1 and not league.store.hand_ins.of_assignment(known[-2].id):
        raise ArenaError(
            f"Neither assignment {known[-2].name} nor {known[-1].name} has had a download, so "
            "nothing was collected. Say which assignment this one is for, as in "
            f"{argument('assignment', known[-2].name)}."
        )
