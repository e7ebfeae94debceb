"""The public names that entrants are given."""

import hmac
from collections.abc import Container
from itertools import count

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


def new_alias(secret: bytes, entrant: int, taken: Container[str]) -> str:
    """It follows from the secret, so it tells nothing of a place in the class list."""
    adjectives, animals = _ADJECTIVES.split(), _ANIMALS.split()
    for attempt in count():
        digest = hmac.digest(secret, b"alias %d %d" % (entrant, attempt), "sha256")
        rest, adjective = divmod(int.from_bytes(digest), len(adjectives))
        rest, animal = divmod(rest, len(animals))
        number = f"-{rest % 1000}" if attempt >= _PLAIN_TRIES else ""
        if (alias := f"{adjectives[adjective]}-{animals[animal]}{number}") not in taken:
            break
    return alias
