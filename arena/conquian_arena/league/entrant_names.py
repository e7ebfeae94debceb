"""Entrants' real names and ids, and the aliases that stand for them in public."""

import hmac
import re
import unicodedata
from collections.abc import Container, Iterable
from functools import lru_cache
from itertools import count

from conquian_arena.intake.names import MAX_NAME, is_control, name_key

# None is also a common given name, which would look like a clue.
_ADJECTIVES = """
    agile alpine arctic balmy bold breezy brisk calm candid coastal cobalt cosmic crafty crimson
    dapper daring deft dusky eager emerald fleet frosty gallant gentle gilded golden hardy hidden
    jaunty keen lively lofty lucid lunar mellow mighty nimble placid plucky polar quiet rapid
    rustic serene silent silver sleek snowy solar spry stately steady sturdy swift tidal upbeat
    velvet vivid wily witty
"""
_ANIMALS = """
    alpaca antelope armadillo axolotl badger bison bobcat caracal caribou cheetah condor cougar
    coyote dolphin egret falcon ferret gazelle gecko gibbon heron ibex iguana impala jackal jaguar
    kestrel koala lemur llama lynx macaw magpie manatee marmot meerkat narwhal ocelot orca osprey
    otter panda pangolin panther pelican penguin puffin puma quetzal raccoon seal sparrow stork
    tapir toucan turtle vicuna walrus wombat zebra
"""
_PLAIN_TRIES = 20  # before a number is added
# Joiners, fillers, variation selectors and blank Braille: a name may hold them, and none is drawn.
_UNSEEN = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200c-\u200e\u2800\u3164\ufe00-\ufe0f\uffa0"
    r"\U000e0100-\U000e01ef]"
)


def id_key(id: str) -> str:
    """As `name_key`, and without the leading zeros that a spreadsheet drops from a number."""
    key = name_key(id)
    return key.lstrip("0") or key if key.isdigit() else key


def person_name(text: str) -> str:
    """A name or an id from a course site, made fit to store. Nobody is refused for theirs."""
    shown = (char for char in " ".join(text.split()) if not is_control(char))
    return unicodedata.normalize("NFC", "".join(shown))[:MAX_NAME].strip()


def plain_words(name: str) -> list[str]:
    """The words of a name, with no case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", name_key(name))
    bare = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'’")
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in bare).split()


def new_alias(secret: bytes, entrant: int, taken: Container[str]) -> str:
    """Derive an unused alias from the secret, so that it hides a place in the class list."""
    adjectives, animals = _ADJECTIVES.split(), _ANIMALS.split()
    for attempt in count():
        digest = hmac.digest(secret, b"alias %d %d" % (entrant, attempt), "sha256")
        rest, adjective = divmod(int.from_bytes(digest), len(adjectives))
        rest, animal = divmod(rest, len(animals))
        number = f"-{rest % 1000}" if attempt >= _PLAIN_TRIES else ""
        if (alias := f"{adjectives[adjective]}-{animals[animal]}{number}") not in taken:
            break
    return alias


def passes_for(alias: str, names: Iterable[str]) -> bool:
    """Whether a reader could take `alias` for one of `names`, in any letter case."""
    shapes = _shapes(alias)
    return any(shapes & _shapes(name) for name in names)


@lru_cache(maxsize=1 << 12)
def _shapes(name: str) -> set[str]:
    """How a name looks as written and in lower case. A Greek N and n look like N and v."""
    shapes = (_skeleton(name_key(_skeleton(text))) for text in (name, name_key(name)))
    return {shape.replace("i", "l") for shape in shapes}  # a capital I has become an l


def _skeleton(text: str) -> str:
    """Replace each character with the one that stands for all that look like it (UTS 39)."""
    from confusable_homoglyphs.confusables import confusables_data as alike  # slow to load

    def prototype(char: str) -> str:
        # The table links each character with its prototype, in both directions.
        linked = [char, *(other["c"] for other in alike.get(char, ()))]
        return max(linked, key=lambda each: (len(alike.get(each, ())), each))

    return _UNSEEN.sub("", "".join(map(prototype, unicodedata.normalize("NFKD", text))))
