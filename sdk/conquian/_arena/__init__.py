"""The arena's only way into the SDK's private parts. Nothing here is for bots.

It deals in the SDK's public values, so the engine can change behind it. `wire` is a separate
module, since it loads gRPC.
"""

from conquian._arena.game import unpack_rounds, why_illegal
from conquian._engine.game import CHOOSE, GAME_OVER, ROUND_OVER, Topic
from conquian._extension import COMPILED
from conquian._native.game_in_play import GameInPlay
from conquian._rule_sets import CLASSIC, RULE_SETS, RUMMY, RuleSet
from conquian._runtime.loader import NoBot, bot_in, load_bot
from conquian._runtime.protocol import PRINT_LIMIT, REPLY_AFTER
from conquian._runtime.traces import describe_error, shorten_paths
from conquian._seeding import generators_restored
from conquian.bot import Player, hears
from conquian.cards import parse_pack
from conquian.rules import OPTIONS, rule_set

__all__ = [
    "CHOOSE",
    "CLASSIC",
    "COMPILED",
    "GAME_OVER",
    "OPTIONS",
    "PRINT_LIMIT",
    "REPLY_AFTER",
    "ROUND_OVER",
    "RULE_SETS",
    "RUMMY",
    "GameInPlay",
    "NoBot",
    "Player",
    "RuleSet",
    "Topic",
    "bot_in",
    "describe_error",
    "generators_restored",
    "hears",
    "load_bot",
    "parse_pack",
    "rule_set",
    "shorten_paths",
    "unpack_rounds",
    "why_illegal",
]
