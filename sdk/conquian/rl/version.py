"""Which encoding this is. It covers the actions, the observations and the afterstates.

Leagues store bots with trained weights, so every release must keep giving the same numbers by the
same names. `tests/released` holds their checksums.
"""

ENCODING_VERSION = 1
