"""Each of the organiser's buttons lifts the sanction that it stands beside, and no other."""

import re

from conquian_arena.league.folder import LeagueFolder
from hosted_leagues import Visitor, bot, hosting, tokens


def press(browser, heading, label):
    section = browser.get("organiser.html").text.partition(f"<h2>{heading}</h2>")[2]
    button = rf'formaction="([^"]+)" name="(\w+)" value="([^"]+)">{label}<'
    action, field, value = re.search(button, section).groups()
    assert browser.post(action, data={field: value}).status_code == 303


def test_reinstate_lifts_only_the_sanction_beside_it(league, tmp_path):
    *_, organiser = tokens(league, "Ann", organiser=True)
    league.join_team("Reds", "Ann")
    (tmp_path / "sent.py").write_bytes(bot())
    league.submit(tmp_path / "sent.py", name="Reds")
    league.disqualify("Ann", "Reds")
    with LeagueFolder(league.folder) as opened:
        opened.store.bots.suspend(opened.current("Reds"), "It crashed.")

    def sanctions():
        with LeagueFolder(league.folder) as opened:
            barred = [each.name for each in opened.register().entrants() if each.disqualified]
            return barred, opened.current("Reds").suspension

    with hosting(league) as address:
        browser = Visitor(address).sign_in(organiser)
        press(browser, "Entrants", "Reinstate")
        assert sanctions() == (["Reds"], "It crashed.")
        press(browser, "Suspensions", "Reinstate")
        assert sanctions() == (["Reds"], None)
        press(browser, "Entrants", "Reinstate team")
        assert sanctions() == ([], None)
