"""What differs between the two games, apart from their turn order. Ask this, not the name."""

from typing import NamedTuple

from conquian.outcome import Phase


class RuleSet(NamedTuple):
    name: str
    has_options: bool
    high_ace: bool  # Q K A is a run
    draws: bool  # players draw into their hands, and the card on offer lies on the pile
    phases: tuple[Phase, ...]  # a round starts in the first
    cards_to_win: int | None  # on the table; None where a round is won by emptying the hand
    scored: bool  # a game has several rounds, and points decide it
    pile_name: str
    default_deals: int  # for each pairing in a league; the longer game gets fewer
    site_replays: int  # about how many a static site holds by default
    review_games: int  # how many of a bot's games a review samples by default


CLASSIC = RuleSet(
    name="classic",
    has_options=False,
    high_ace=False,
    draws=False,
    phases=(Phase.TURNED, Phase.PASSED, Phase.DISCARDED, Phase.DECLINED, Phase.FORCED),
    cards_to_win=11,
    scored=False,
    pile_name="dead",
    default_deals=200,
    site_replays=2_700,
    review_games=100,
)
RUMMY = RuleSet(
    name="rummy",
    has_options=True,
    high_ace=True,
    draws=True,
    phases=(Phase.START, Phase.DRAWN),
    cards_to_win=None,
    scored=True,
    pile_name="pile",
    default_deals=20,
    site_replays=400,
    review_games=10,
)
RULE_SETS = {rule_set.name: rule_set for rule_set in (CLASSIC, RUMMY)}
