from types import SimpleNamespace

import pytest

from conquian_arena import League
from hosted_leagues import Visitor, add_settings, bot, hosting, tokens


@pytest.fixture
def league(tmp_path):
    return League.create(tmp_path / "league", deals=3, move_time=30)


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """Ann's bot prints and sometimes fails. Bo's is sound. Both have played greedy."""
    league = League.create(
        tmp_path_factory.mktemp("club") / "league", deals=6, move_time=30, seed=1
    )
    add_settings(league, 'join_code = "Blue Heron"')
    league.submit("greedy")
    ann, bo, organiser = tokens(league, "Ann Lee", "Bo Wu", organiser=True)
    with hosting(league) as address:
        faulty = "print('<b>ann-prints'); assert view.stock_size > 4, '<i>ann-fails'  # ann-source"
        upload = Visitor(address, ann).enter(bot(faulty), "ann_lee.py")
        assert Visitor(address, bo).enter(bot())["status"] == upload["status"] == "accepted"
        Visitor(address).all_played(36)
        yield SimpleNamespace(**locals())
