"""Play Conquian bots against each other from Python: `match`, `tournament` and `League`.

The names below are the whole public interface. Submodules may change between releases.
"""

TYPE_CHECKING = False  # and not typing's: this runs before the command can catch Ctrl-C
if TYPE_CHECKING:
    from conquian_arena.api.check import check as check
    from conquian_arena.api.league import League as League
    from conquian_arena.api.one_off import match as match
    from conquian_arena.api.one_off import sweep as sweep
    from conquian_arena.api.one_off import tournament as tournament
    from conquian_arena.api.remote import submit as submit
    from conquian_arena.api.reviews import review as review
    from conquian_arena.author.check.findings import Findings as Findings
    from conquian_arena.author.sweep.report import SweepResult as SweepResult
    from conquian_arena.coach.reviewing import BotReview as BotReview
    from conquian_arena.coach.reviewing import GameReview as GameReview
    from conquian_arena.course.assignment_list import AssignmentList as AssignmentList
    from conquian_arena.course.collection import Collection as Collection
    from conquian_arena.course.entrant_list import EntrantList as EntrantList
    from conquian_arena.course.feedback_pages import WrittenFeedback as WrittenFeedback
    from conquian_arena.course.grades import Grades as Grades
    from conquian_arena.course.importing import Import as Import
    from conquian_arena.course.similar.report import Similarity as Similarity
    from conquian_arena.course.undo import Undone as Undone
    from conquian_arena.errors import ArenaError as ArenaError
    from conquian_arena.errors import UsageError as UsageError
    from conquian_arena.finals.report import Final as Final
    from conquian_arena.league.submissions import Refused as Refused
    from conquian_arena.league.submissions import Submissions as Submissions
    from conquian_arena.league.verify import Verification as Verification
    from conquian_arena.records.runs import Progress as Progress
    from conquian_arena.records.runs import RunSummary as RunSummary
    from conquian_arena.reports.bot_card import BotCard as BotCard
    from conquian_arena.reports.head_to_head import HeadToHead as HeadToHead
    from conquian_arena.reports.listing import GameList as GameList
    from conquian_arena.reports.match import MatchResult as MatchResult
    from conquian_arena.reports.replay import Replay as Replay
    from conquian_arena.reports.roster import Roster as Roster
    from conquian_arena.reports.sequential import SequentialStandings as SequentialStandings
    from conquian_arena.reports.standings import Standings as Standings
    from conquian_arena.server.invitations import Invitations as Invitations
    from conquian_arena.site.static_site import Written as Written
else:
    # Each name loads on first use, since workers and `--help` import this package too.
    _MODULES = {
        "League": "api.league",
        "check": "api.check",
        "match": "api.one_off",
        "tournament": "api.one_off",
        "submit": "api.remote",
        "review": "api.reviews",
        "sweep": "api.one_off",
        "Findings": "author.check.findings",
        "SweepResult": "author.sweep.report",
        "BotReview": "coach.reviewing",
        "GameReview": "coach.reviewing",
        "AssignmentList": "course.assignment_list",
        "Undone": "course.undo",
        "Collection": "course.collection",
        "EntrantList": "course.entrant_list",
        "Import": "course.importing",
        "WrittenFeedback": "course.feedback_pages",
        "Grades": "course.grades",
        "Similarity": "course.similar.report",
        "ArenaError": "errors",
        "UsageError": "errors",
        "Final": "finals.report",
        "Refused": "league.submissions",
        "Submissions": "league.submissions",
        "Verification": "league.verify",
        "Progress": "records.runs",
        "RunSummary": "records.runs",
        "BotCard": "reports.bot_card",
        "HeadToHead": "reports.head_to_head",
        "GameList": "reports.listing",
        "MatchResult": "reports.match",
        "Replay": "reports.replay",
        "Roster": "reports.roster",
        "SequentialStandings": "reports.sequential",
        "Standings": "reports.standings",
        "Invitations": "server.invitations",
        "Written": "site.static_site",
    }
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
