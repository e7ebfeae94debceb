"""Head to head, a bot's card, and the game-by-game ratings."""

import pytest
from pytest import approx

from conquian_arena.errors import ArenaError
from conquian_arena.ranking.skill import DEFAULTS, after_game
from conquian_arena.records.totals import DealTally, Usage, Verdict
from conquian_arena.reports.bot_card import bot_card
from conquian_arena.reports.head_to_head import head_to_head
from conquian_arena.reports.sequential import sequential
from simulated_leagues import DRAW, bot_version, counts, pairing, totals_of


def opponents(totals):
    ids = {bot.name: bot.id for bot in totals.versions}
    bots = head_to_head(totals).bots
    return {(ids[bot.name], ids[row.opponent]): row for bot in bots for row in bot.opponents}


def test_head_to_head_marks_only_clear_results():
    deals = [*pairing(1, 2, WW=60, WF=10, LL=30), *pairing(1, 3, WW=3), *pairing(3, 4, DD=1)]
    bots = [*map(bot_version, (1, 2, 3)), bot_version(4, suspension="crashed")]
    met = opponents(totals_of(deals, bots))
    assert set(met) == {(1, 2), (2, 1), (1, 3), (3, 1)}
    assert (counts(met[1, 2]), counts(met[2, 1])) == ((130, 0, 70, 10), (70, 0, 130, 0))
    assert (met[1, 2].score, met[2, 1].score_high) == approx((0.65, 1 - met[1, 2].score_low))
    assert met[1, 2].clear and met[2, 1].clear
    assert not met[1, 3].clear


def test_head_to_head_leaves_out_the_games_that_a_third_bot_won():
    # Bot 1 wins the first two rotations, and bot 3 the last.
    deals = [DealTally((1, 2, 3), (Verdict(0), Verdict(2), Verdict(0)), 10)]
    met = opponents(totals_of(deals))
    assert (counts(met[1, 2]), counts(met[2, 3])) == ((20, 0, 0, 0), (0, 0, 10, 0))
    assert (met[1, 3].deals, met[1, 3].score) == (10, approx(2 / 3))


@pytest.fixture
def totals():
    bots = [
        bot_version(1, "counter", 1, current=False),
        bot_version(2, "counter", 2),
        bot_version(3, "greedy"),
    ]
    bots += [
        bot_version(4, "sleeper", suspension="timed out"),
        bot_version(5, "gone", retired=True),
    ]
    deals = [*pairing(1, 3, LL=20), *pairing(2, 3, WF=5, WD=15), *pairing(4, 2, FF=6)]
    return totals_of(deals, bots, usage={2: Usage(10, 0.5, 0.2)})


def test_a_card(totals):
    card = bot_card(totals, "counter")
    assert [(row.opponent, counts(row)) for row in card.opponents] == [("greedy", (20, 15, 5, 5))]
    assert list(map(counts, card.seats)) == [(20, 0, 0, 0), (0, 15, 5, 5)]
    assert (card.forfeits_by_kind, card.time.longest_seconds) == ({"timeout": 5}, 0.2)
    assert "the longest took more than the time allowed" in str(card)
    assert [(row.version, row.rank) for row in card.versions] == [(2, 1), (1, 3)]


def test_a_suspended_bots_card_shows_what_went_wrong(totals):
    card = bot_card(totals, "sleeper")
    assert (card.mu, card.forfeits_by_kind) == (None, {"timeout": 12})
    assert [row.opponent for row in card.opponents] == ["counter"]


@pytest.mark.parametrize(("name", "said"), [("Gredy", "Did you mean greedy"), ("gone", "retired")])
def test_a_name_without_a_card_is_explained(totals, name, said):
    with pytest.raises(ArenaError, match=said):
        bot_card(totals, name)


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [
        (Verdict(0), [29.395832, 7.171476, 20.604168, 7.171476]),
        (Verdict(0, forfeiter=1), [29.395832, 7.171476, 20.604168, 7.171476]),
        (DRAW, [25, 6.457520, 25, 6.457520]),
    ],
)
def test_sequential_known_values(totals, verdict, expected):
    ignored = [((1, 3), Verdict(0)), ((4, 2), Verdict(0))]
    result = sequential(totals, [*ignored, ((2, 3), verdict)])
    assert [x for row in result.bots for x in (row.mu, row.sigma)] == approx(expected, abs=1e-5)
    assert (result.games, [bot.name for bot in result.unranked]) == (1, ["sleeper"])


@pytest.mark.parametrize("ranks", [(0, 1), (1, 0), (0, 0)])
def test_the_short_way_for_two_is_the_packages_own_result(ranks):
    pair = DEFAULTS.create_rating(31, 2.5), DEFAULTS.create_rating(22, 7)
    expected = DEFAULTS.rate([(rating,) for rating in pair], ranks=ranks)
    for found, (right,) in zip(after_game(pair, ranks), expected, strict=True):
        assert (found.mu, found.sigma) == pytest.approx((right.mu, right.sigma), abs=1e-9)


def test_sequential_learns_nothing_from_a_game_that_an_old_version_won(totals):
    result = sequential(totals, [((1, 2, 3), Verdict(0))])
    assert [(row.conservative, row.losses) for row in result.bots] == [(approx(0), 1)] * 2


def test_sequential_puts_a_forfeiter_below_the_bystanders():
    totals = totals_of([], [bot_version(id) for id in (1, 2, 3)])
    result = sequential(totals, [((1, 2, 3), Verdict(None, forfeiter=0))])
    assert [(row.mu > 25, row.name == "student-01") for row in result.bots] == [
        (True, False),
        (True, False),
        (False, True),
    ]
