"""Which entrants sent each hand-in of a download. It makes new ones where that is safe."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from conquian_arena.course.download import HandIn
from conquian_arena.course.matching import Match, Matcher, is_called
from conquian_arena.errors import UsageError, did_you_mean, for_caller, quoted
from conquian_arena.intake.names import name_key
from conquian_arena.league.entrant_names import person_name
from conquian_arena.league.register import Register, described
from conquian_arena.records.entrants import LASTING_IDS, Entrant, Sender

NEW = "new"  # in a correction, someone who is not an entrant yet

# A student cannot type these in.
_SITES_OWN_IDS = ("canvas_id", "moodle_id", "github_login", "brightspace_id")


class Attributed(NamedTuple):
    hand_in: HandIn
    people: list[Entrant]  # empty unless all its senders are known
    notes: list[str]  # with no people, the question for the organiser


def attribute(
    register: Register,
    hand_ins: Sequence[HandIn],
    corrections: Mapping[str, str],
    recorded: Mapping[str, int],
    *,
    has_class_list: bool,
) -> list[Attributed]:
    """`recorded` gives, by label, the sender of each hand-in that has been collected before."""
    for typed, target in corrections.items():
        _correct(register, sender_called(typed, hand_ins), target)
    senders = [sender for hand_in in hand_ins for sender in hand_in.senders]
    had_entrants = bool(register.entrants())
    matcher = Matcher(register.entrants())
    matches = matcher.match(senders)
    present = {match.entrant.id for match in matches if match.entrant}
    made: dict[str, Entrant] = {}

    def resolve(
        sender: Sender, match: Match, before: Entrant | None, notes: list[str]
    ) -> Entrant | None:
        # An old download teaches nothing, and its numbers may no longer find anyone.
        if before and not before.removed and (match.entrant or before).id == before.id:
            return before
        if entrant := match.entrant or made.get(sender.key):
            return _learn(register, entrant, sender, notes)
        rivals = match.rivals or [e for e in matcher.alike(sender) if e.id not in present]
        if rivals or has_class_list or (sender.anonymous and had_entrants):
            notes.append(_question(sender, rivals))
            return None
        made[sender.key] = register.add(sender.name, keys=(sender.key,) if sender.anonymous else ())
        return _learn(register, made[sender.key], sender, notes)

    attributed, results = [], iter(matches)
    for hand_in in hand_ins:
        notes: list[str] = []
        id = recorded.get(hand_in.label) if len(hand_in.senders) == 1 else None
        before = register[id] if id else None
        people = [resolve(sender, next(results), before, notes) for sender in hand_in.senders]
        known = [person for person in people if person]
        attributed.append(Attributed(hand_in, known if all(people) else [], notes))
    return attributed


def hand_ins_called(typed: str, hand_ins: Sequence[HandIn]) -> list[HandIn]:
    """By the label or the sender that `collect` reported."""
    names = {h.label: [h.label, *(sender.key for sender in h.senders)] for h in hand_ins}
    if found := [h for h in hand_ins if name_key(typed) in map(name_key, names[h.label])]:
        return found
    known = [name for each in names.values() for name in each]
    raise UsageError(f"The download has no hand-in called {typed!r}.{did_you_mean(typed, known)}")


def sender_called(typed: str, hand_ins: Sequence[HandIn]) -> Sender:
    senders = hand_ins_called(typed, hand_ins)[0].senders
    found = [sender for sender in senders if name_key(sender.key) == name_key(typed)] or senders
    if len(found) > 1:
        keys = ", ".join(sender.key for sender in senders)
        raise UsageError(f"{typed} was sent by several people. Name one of them: {keys}.")
    return found[0]


def _correct(register: Register, sender: Sender, target: str) -> None:
    """The sender is this entrant from now on, and no longer any other."""
    earlier = [e for e in register.entrants() if sender.key in e.keys]
    if target.strip().casefold() != NEW:
        entrant = register.find(target)
    else:  # repeating the command must not make a second
        made = (e for e in earlier if e.name == person_name(sender.name) and e.keys[0] == NEW)
        entrant = next(made, None) or register.add(sender.name, keys=(NEW,))
    for other in (each for each in earlier if each.id != entrant.id):
        keys = tuple(key for key in other.keys if key != sender.key)
        # What the wrong match taught goes too. A class list's own ids stay.
        taught = {pair for pair in sender.ids.items() if pair[1] not in other.columns.values()}
        ids = dict(pair for pair in other.ids.items() if pair not in taught)
        names = _without(other.other_names, sender.name)
        register.update(other, keys=keys, ids=ids, other_names=names)
    entrant = register[entrant.id]
    is_known = sender.anonymous or is_called(entrant, sender)
    names = entrant.other_names if is_known else (*entrant.other_names, sender.name)
    register.update(
        entrant, keys=tuple(dict.fromkeys((*entrant.keys, sender.key))), other_names=names
    )


def _without(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(each for each in names if each != name)


def _learn(register: Register, entrant: Entrant, sender: Sender, notes: list[str]) -> Entrant:
    """Keep what will find this entrant next week. The organiser's own words stay."""
    entrant = register[entrant.id]
    if entrant.is_team:  # a site gives the ids of whichever member sent it
        return entrant
    ids = dict(entrant.ids)
    for kind, value in sender.ids.items():
        # A second account is found by its key, and the first must still be found by its id.
        is_second = sender.key in entrant.keys and kind in ids and kind in LASTING_IDS
        if ids.get(kind) == value or is_second:
            continue
        holders = register.with_id(kind, value)
        if kind in _SITES_OWN_IDS:
            for holder in holders:
                register.update(holder, ids={k: v for k, v in holder.ids.items() if k != kind})
            ids[kind] = value
        elif not holders and not (entrant.listed and kind in ids):
            ids[kind] = value
    if ids != entrant.ids:
        entrant = register.update(entrant, ids=ids)
    name = person_name(sender.name)
    if name and not (
        entrant.listed or sender.anonymous or entrant.team or is_called(entrant, sender)
    ):
        notes.append(f"{entrant.name} is now called {name}.")
        entrant = register.rename(entrant, name, listed=False)
    return entrant


def _question(sender: Sender, rivals: Sequence[Entrant]) -> str:
    key = quoted(f"{sender.key}={rivals[0].alias if len(rivals) == 1 else 'ENTRANT'}")
    who = f"could be {described(rivals)}" if rivals else "is not among the entrants"
    return f"{sender.name} {who}. Say who it is with " + for_caller(
        command=f"--match {key}, or add them with --match {quoted(f'{sender.key}={NEW}')}",
        python=f"`match={{{sender.key!r}: NAME}}`, where the name {NEW!r} adds them.",
    )
