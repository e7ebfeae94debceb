"""Which entrant each sender of a download, or each row of a class list, is.

The surest evidence is used first, and an entrant whom it has claimed is no candidate for a weaker
match. Where two people remain, nothing is chosen.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from conquian_arena.intake.names import name_key
from conquian_arena.league.entrant_names import id_key, plain_words
from conquian_arena.records.entrants import LASTING_IDS, Entrant, Sender

# A sender's number that may be an entrant's, and the kind of id that it would then equal. Moodle's
# changes with the assignment, and a list's plain "ID" column may or may not be Canvas's.
_UNSURE_IDS = {"moodle_id": "moodle_id", "canvas_id": "student_id"}

Marks = Iterable[tuple[str, str]]


class Match(NamedTuple):
    entrant: Entrant | None = None
    rivals: tuple[Entrant, ...] = ()  # with no entrant: those who fit, if any do


class Matcher:
    def __init__(self, entrants: Sequence[Entrant]) -> None:
        self._entrants = entrants
        self._index: defaultdict[tuple[str, str], dict[int, Entrant]] = defaultdict(dict)
        for entrant in entrants:
            for mark in _marks(entrant):
                self._index[mark][entrant.id] = entrant

    def match(self, senders: Sequence[Sender]) -> list[Match]:
        trusts_numbers = self._numbers_agree_with_names(senders)

        def by_number(sender: Sender) -> list[Entrant]:
            found = self._fitting(sender, _number_marks(sender))
            return [entrant for entrant in found if trusts_numbers or is_called(entrant, sender)]

        def by_exact_name(sender: Sender) -> list[Entrant]:
            marks = list(_exact_marks(sender))
            # Entrants choose their aliases, so one must not win over another's name in any form.
            if self._with(mark for mark in marks if mark[0] == "alias"):
                marks += _loose_marks(sender)
            return self._fitting(sender, marks)

        certain: list[Callable[[Sender], list[Entrant]]] = [
            lambda sender: self._with([("key", name_key(sender.key))]),
            lambda sender: self._with(_id_marks(sender)),
        ]
        likely: list[Callable[[Sender], list[Entrant]]] = [
            by_number,
            by_exact_name,
            lambda sender: self._fitting(sender, _loose_marks(sender)),
        ]
        matches = [Match()] * len(senders)
        for evidence in (*certain, *likely):
            claimed = {m.entrant.id for m in matches if m.entrant and evidence in likely}
            found = {
                index: [entrant for entrant in evidence(sender) if entrant.id not in claimed]
                for index, sender in enumerate(senders)
                if matches[index] == Match()
            }
            # One person may send twice, so senders are counted by what they are known by.
            claims = {(e.id, _identity(senders[index])) for index in found for e in found[index]}
            wanted = Counter(id for id, _ in claims)
            for index, fits in found.items():
                is_clear = len(fits) == 1 and (evidence in certain or wanted[fits[0].id] == 1)
                matches[index] = Match(fits[0]) if is_clear else Match(None, tuple(fits))
        return matches

    def alike(self, sender: Sender) -> list[Entrant]:
        """Entrants whom an unmatched sender may be under a changed name or account."""
        found = self._with(_loose_marks(sender))
        if not sender.anonymous and sender.ids.keys().isdisjoint(LASTING_IDS):
            common = max(3, len(self._entrants) // 10)
            words = [("word", word) for word in plain_words(sender.name) if not word.isdigit()]
            rare = [word for word in words if len(self._index.get(word, ())) <= common]
            found += [entrant for entrant in self._with(rare) if entrant not in found]
        return found

    def _numbers_agree_with_names(self, senders: Sequence[Sender]) -> bool:
        agree = [
            sender.anonymous or is_called(entrant, sender)
            for sender in senders
            for entrant in self._with(_number_marks(sender))
        ]
        return 2 * sum(agree) > len(agree)

    def _with(self, marks: Marks) -> list[Entrant]:
        return list(
            {id: e for mark in marks for id, e in self._index.get(mark, {}).items()}.values()
        )

    def _fitting(self, sender: Sender, marks: Marks) -> list[Entrant]:
        """Those with these marks, unless an id shows them to be someone else."""
        return [
            entrant
            for entrant in self._with(marks)
            if not any(kind in entrant.ids for kind, _ in _id_marks(sender))
        ]


def is_called(entrant: Entrant, sender: Sender) -> bool:
    """Whether the sender's name is one of the entrant's, however it is written."""
    return not set(_marks(entrant)).isdisjoint(_loose_marks(sender))


def _identity(sender: Sender) -> tuple[object, ...]:
    return sender.key, *sender.ids.items()


def _marks(entrant: Entrant) -> Marks:
    yield from (("key", name_key(key)) for key in entrant.keys)
    yield from ((kind, id_key(value)) for kind, value in entrant.ids.items())
    yield "alias", name_key(entrant.alias)
    for name in (entrant.name, *entrant.other_names):
        words = plain_words(name)
        yield "name", id_key(name)
        yield from (("word", word) for word in words)
        yield "words", " ".join(sorted(words))
        yield from (("joined", joined) for joined in _joined(words))


def _id_marks(sender: Sender) -> Marks:
    return [(kind, id_key(sender.ids[kind])) for kind in LASTING_IDS if kind in sender.ids]


def _number_marks(sender: Sender) -> Marks:
    return [
        (theirs, sender.ids[kind]) for kind, theirs in _UNSURE_IDS.items() if kind in sender.ids
    ]


def _exact_marks(sender: Sender) -> Marks:
    """A plain folder may be named by anything, and a GitHub login may be the university's."""
    kinds = ["name"]
    if not sender.ids:
        kinds += ["alias", *LASTING_IDS]
    elif "github_login" in sender.ids:
        kinds += ["login", "student_id"]
    return [] if sender.anonymous else [(kind, id_key(sender.name)) for kind in kinds]


def _loose_marks(sender: Sender) -> Marks:
    """The words in any order and with no accents, or run together as Canvas writes them."""
    words = plain_words(sender.name)
    if sender.anonymous or not words:
        return []
    if len(words) == 1:
        return [("joined", words[0])]
    return [("words", text) for text in (" ".join(sorted(words)), *_joined(words))]


def _joined(words: list[str]) -> list[str]:
    """The name as one word, with its last name starting at any of them."""
    return ["".join(words[start:] + words[:start]) for start in range(len(words))]
