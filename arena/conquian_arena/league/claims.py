"""Which names a bot with no entrant may take: not another bot's, and not a private one."""

import os
import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

from conquian_arena.errors import Refusal, argument, log
from conquian_arena.intake import Submission, examples, name_key
from conquian_arena.intake.course_sites import GRADESCOPE_FOLDER, site_of
from conquian_arena.intake.names import USUAL_STEMS, stem
from conquian_arena.league.entrant_names import plain_words
from conquian_arena.league.register import Register, described, lasting_ids, public_name
from conquian_arena.records.bots import BotVersion
from conquian_arena.records.entrants import Entrant

# Words of teams' and anonymous senders' names that identify nobody.
_COMMON_WORDS = {"and", "bot", "bots", "group", "participant", "student", "team", "the"}


def check_batch(paths: Sequence[str | Path], register: Register) -> None:
    """Refuse or warn of a download's files, whose students' names would become public."""
    names = [Path(path).name for path in paths]
    if site_of(names, least=2) or sum(bool(GRADESCOPE_FOLDER.fullmatch(n)) for n in names) > 1:
        advice = "These come from a course site's download. Give its folder to `conquian collect`"
        if register.entrants():
            raise Refusal(f"{advice}, which knows whose they are. Nothing was entered.")
        log.info("%s, which keeps names private and knows people from week to week.", advice)


def check_not_private(new: Submission, register: Register) -> None:
    """Raise a Refusal if a new bot's name, which is public, would show who an entrant is."""
    entrants = register.entrants()
    if new.example or not entrants:
        return
    alike = register.meaning(new.name) or [e for e in entrants if _resembles(new.name, e)]
    if alike:
        raise Refusal(
            f"the name {new.name} would be public, and is like that of the entrant "
            f"{described(alike)}. If it is their bot, submit it with "
            f"{argument('name', public_name(alike[0].alias))}. If it is nobody's, choose a "
            f"{argument('name')} unlike theirs."
        )
    file = os.path.basename(new.source)
    if name_key(new.name) in _path_names(new.source) and site_of([file]):
        raise Refusal(
            f"the name {new.name} would be public, and comes from a course site's download. "
            f"Say whose bot it is with {argument('name', 'ENTRANT')}."
        )


def _resembles(name: str, entrant: Entrant) -> bool:
    """Whether `name` holds a word of the entrant's name or an id, or is a misspelling of one."""
    words = _telling_words(name)
    real_names = [_telling_words(each) for each in (entrant.name, *entrant.other_names)]
    parts = {word for real in real_names for word in real if len(word) > 2 or not word.isascii()}
    if parts.intersection(words):
        return True
    wholes = ["".join(order) for real in real_names for order in (real, real[::-1])]
    wholes += ["".join(plain_words(id.partition("@")[0])) for id in lasting_ids(entrant)]
    joined = "".join(plain_words(name))
    if any(len(whole) > 4 and whole in joined for whole in wholes):
        return True
    wholes.append("".join(plain_words(entrant.alias)))
    spellings = [joined, "".join(words), *words]
    return any(get_close_matches(text, wholes, cutoff=0.8) for text in spellings if text)


def _telling_words(name: str) -> list[str]:
    """The words of a name, apart from digits that are stuck to them."""
    words = re.findall(r"\d+|[^\d ]+", " ".join(plain_words(name)))
    return [word for word in words if word not in _COMMON_WORDS]


def check_claim(
    path: str, new: Submission, current: BotVersion | None, batch: Iterable[str]
) -> None:
    """Raise Refusal if `new` may not have its name, even with --update.

    `current` has that name now, and `batch` is all that was submitted with it.
    """
    key, own = name_key(new.name), _path_names(new.source)
    if new.example or (current and current.source == new.source):
        return
    if current and current.is_example:
        raise _refusal(f"the name {current.name} is the example's")
    if not new.self_named or key in own:
        return
    claim = f"its bot.toml gives the name {new.name}"
    if key in examples():
        raise _refusal(f"{claim}, which is an example's")
    if current and own.isdisjoint(_path_names(current.source)):
        raise _refusal(f"{claim}, which belongs to {current.source}")
    for other in batch:
        if not current and other != path and key in _path_names(os.path.abspath(other)):
            raise _refusal(f"{claim}, which belongs to {other}")


def _path_names(path: str) -> set[str]:
    """The keys of the names that a path could give. It may no longer exist."""
    folder, name = os.path.split(path)
    if stem(name).casefold() in USUAL_STEMS:
        name = os.path.basename(folder)
    return {name_key(name), name_key(stem(name))}


def _refusal(problem: str) -> Refusal:
    return Refusal(
        f"{problem}. Submit it by itself, and say which bot it is with {argument('name', 'NAME')}."
    )
