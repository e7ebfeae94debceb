"""What the SDK raises."""


class ConquianError(ValueError):
    """Something that the game does not allow: bad notation, rules or a bad position."""


class IllegalMove(ConquianError):
    """A move that the rules refuse. The text names the rule, in cards."""
