"""Each guard of a hosted league, tried with real requests."""

import subprocess

import jsonschema
import pytest
from openapi_spec_validator import validate
from starlette.responses import PlainTextResponse

from conquian_arena import League
from conquian_arena.errors import MachineFault
from conquian_arena.server import jobs
from conquian_arena.server.context import reading
from conquian_arena.server.routes import ROUTES
from conquian_arena.store import Selection
from conquian_arena.web.application import Endpoint
from hosted_leagues import Visitor, bot, hosting, tokens
from websites import Parsed

PRIVATE = [route for route in ROUTES if route.access != "anyone"]
SECRETS = ("ann-prints", "ann-fails", "ann-source", "ann_lee", "Ann Lee")


def named(route):
    return f"{route.method} {route.path}"


def path_of(route, club):
    """Whatever it names is Ann's alone."""
    [game] = club.league.games(bot="Ann Lee", opponent="greedy", forfeit=True, limit=1).games
    return route.path.format(id=game.id if "games" in route.path else club.upload["id"])


def test_only_these_routes_are_open_to_anyone():
    assert {route.path for route in ROUTES} - {route.path for route in PRIVATE} == {
        *("/enter.html", "/mybot.py", "/sign-in.html", "/sign-in", "/join", "/sign-out"),
        *("/", "/index.html", "/games/{id}.html"),
        *("/api/league", "/api/table", "/api/openapi.json"),
    }


@pytest.mark.parametrize("route", PRIVATE, ids=named)
def test_a_private_route_checks_who_asks(club, route):
    def status(token):
        return Visitor(club.address, token).request(route.method, path_of(route, club)).status_code

    assert status(None) == 401
    assert status("0" * 40) in (401, 429)
    if route.access == "organiser":
        assert status(club.ann) == 403
    else:
        assert status(club.organiser) == (303 if route.path == "/me.html" else 403)
        if "{" in route.path:
            assert status(club.bo) == 404


@pytest.mark.parametrize("route", [r for r in ROUTES if r.method == "POST"], ids=named)
def test_no_other_site_can_post_with_a_visitors_cookie(club, route):
    token = club.organiser if route.access == "organiser" else club.ann
    browser = Visitor(club.address).sign_in(token)
    del browser.headers["Origin"]
    for headers in (
        {},
        {"Origin": "http://example.org"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert browser.post(path_of(route, club), headers=headers).status_code == 403


def test_nothing_of_anns_reaches_bo_and_it_stays_text_for_her(club):
    ann, bo = Visitor(club.address, club.ann), Visitor(club.address, club.bo)
    shared = club.league.games(bot="Ann Lee", opponent="Bo Wu", forfeit=True).games[0].id
    pages = [r.path for r in ROUTES if r.method == "GET" and "{" not in r.path]
    pages += [f"games/{shared}.html", f"me/games/{shared}.html", "index.html"]
    pages += [link for link in Parsed(bo.get("index.html").text).links if "bots/" in link]
    browser = Visitor(club.address).sign_in(club.bo)
    seen = "".join(visitor.get(page).text for visitor in (bo, browser) for page in pages)
    hidden = (
        *SECRETS,
        (club.league.folder / "secret").read_text().strip(),
        str(club.league.folder),
    )
    assert [text for text in hidden if text in seen] == []
    games = club.league.export(bot="Ann Lee", details=True)
    seeds = {seed for game in games for seed in game["seeds"] if seed}
    assert seeds and not any(str(seed) in seen for seed in seeds)

    own = ann.get("me.html").text + ann.get(f"me/games/{shared}.html").text
    assert "&lt;b&gt;ann-prints" in own and "&lt;i&gt;ann-fails" in own
    assert "<b>ann" not in own and "<i>ann" not in own
    assert "ann-prints" in ann.get("me/games.jsonl").text


def test_a_route_that_forgets_privacy_shows_no_bots_words_logs_or_seeds(
    club, tmp_path, monkeypatch
):
    def forgetful(request):
        with reading(request) as league:
            everyone = [Selection({bot.id}) for bot in league.store.bots.all()]
            games = [g for each in everyone for g in league.store.games.select(each, details=True)]
            return PlainTextResponse(repr((games, league.store.bots.all())))

    added = [
        Endpoint("GET", f"/{who}", who, forgetful) for who in ("anyone", "entrant", "organiser")
    ]
    monkeypatch.setattr("conquian_arena.server.serving.ROUTES", added)
    club.league.backup(tmp_path / "copy")
    with hosting(League.open(tmp_path / "copy")) as address:
        whole = Visitor(address, club.organiser).get("organiser").text
        seen = Visitor(address).get("anyone").text + Visitor(address, club.bo).get("entrant").text
    assert all(text in whole for text in ("ann-fails", "ann-prints", "ann_lee", "seeds"))
    assert "Forfeit(" in seen
    assert [text for text in (*SECRETS, "seeds") if text in seen] == []


def test_a_job_that_a_visitor_waits_for_has_a_time_limit(club, monkeypatch):
    with jobs.output("export", club.league.folder, version=1) as games:
        assert games.read()
    monkeypatch.setattr(jobs, "_TIME_LIMIT", 0)
    with pytest.raises(MachineFault):
        jobs.output("export", club.league.folder, version=1)


def test_headers_and_cookies_are_strict_and_no_token_is_stored(club):
    browser = Visitor(club.address)
    cookie = browser.post("sign-in", data={"token": club.ann}).headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=lax" in cookie and club.ann not in cookie
    for path in ("me.html", "index.html", "nowhere", "api/table"):
        policy = browser.get(path).headers["content-security-policy"]
        assert "default-src 'self';" in policy and "frame-ancestors 'none'" in policy
    assert browser.get("me.html").headers["cache-control"] == "no-store"
    assert browser.get("api/table", headers={"Host": "example.org"}).status_code == 400
    assert browser.post("me/alias", data={"alias": "x" * 20_000}).status_code == 413
    # By another process: closing these files here would free the locks of the host's thread.
    stored = subprocess.check_output(["cat", *club.league.folder.glob("league.db*")])
    assert b"Ann Lee" in stored and club.ann.encode() not in stored


def test_signing_out_or_a_new_invitation_ends_a_session(club):
    [token] = tokens(club.league, "Cy Roe")
    one, other = (Visitor(club.address).sign_in(token) for _ in range(2))
    stolen = Visitor(club.address, cookies=dict(one.cookies))
    assert stolen.get("api/me").json()["name"] == "Cy Roe"
    one.post("sign-out")
    assert [each.get("api/me").status_code for each in (stolen, other)] == [401, 200]
    [new] = tokens(club.league, "Cy Roe")
    assert other.get("api/me").status_code == 401
    assert Visitor(club.address, token).get("api/me").status_code in (401, 429)
    assert Visitor(club.address, new).get("api/me").status_code == 200
    club.league.remove_entrants("Cy Roe")
    assert Visitor(club.address, new).get("api/me").status_code in (401, 429)


def test_guessing_is_slowed_and_locks_nobody_out(club):
    browser = Visitor(club.address)
    statuses = [browser.post("sign-in", data={"token": "guess"}).status_code for _ in range(21)]
    assert statuses[-1] == 429
    browser.sign_in(club.ann)

    browser.follow_redirects = True
    joined = browser.post("join", data={"name": "Di Park", "code": " blue  heron"})
    assert "sign-in.html#" in joined.text
    assert browser.get("api/me").json()["name"] == "Di Park"
    again = browser.post("join", data={"name": "ann lee", "code": "Blue Heron"})
    assert "sign-in.html#" in again.text  # a refusal would tell that she has entered
    club.league.remove_entrants(f"public:{browser.get('api/me').json()['alias']}")
    codes = ["wrong"] * 10 + ["Blue Heron"]
    statuses = [browser.post("join", data={"name": "E", "code": c}).status_code for c in codes]
    assert statuses == [403] * 10 + [429]


def test_uploads_are_limited_in_size_rate_number_and_disk(league):
    settings = league.folder / "league.toml"
    settings.write_text('max_bytes = "50 kB"\nentrant_disk = "80 kB"\ndaily_uploads = 3\n')
    ann, bo, cy, organiser = tokens(league, "Ann", "Bo", "Cy", organiser=True)
    with hosting(league) as address:
        Visitor(address, organiser).post("organiser/pause", data={"paused": "yes"})
        ann, bo, cy = (Visitor(address, token) for token in (ann, bo, cy))
        sizes = (50_001, 200_000, 45_000, 45_000, 10, 10, 10)
        statuses = [ann.upload(b"#" * size).status_code for size in sizes]
        assert statuses == [413, 413, 202, 413, 202, 202, 429]

        # With no length declared, and no end within the limit.
        start = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.py"\r\n\r\n'
        form = {"Content-Type": "multipart/form-data; boundary=x"}
        chunks = iter([start, *[b"#" * 10_000] * 9])
        assert bo.post("api/submissions", content=chunks, headers=form).status_code == 413
        answers = [bo.post("api/submissions", data={"file": "text"}) for _ in range(10)]
        assert [answer.status_code for answer in answers] == [400] * 9 + [429]
        assert int(answers[-1].headers["retry-after"]) <= 60

        assert cy.upload(b"#", "../../../outside.py").status_code == 202
        league.disqualify("Cy")
        assert cy.upload(bot()).status_code == 403
        assert Visitor(address).post("join", data={"name": "Di", "code": ""}).status_code == 403
    kept = [file.relative_to(league.folder) for file in league.folder.parent.rglob("*.py")]
    assert sorted(file.name for file in kept) == ["mybot.py"] * 3 + ["outside.py"]
    assert {file.parts[0] for file in kept} == {"uploads"}


def test_the_openapi_description_is_valid_and_true(club):
    ann = Visitor(club.address, club.ann)
    document = ann.get("api/openapi.json").json()
    validate(document)
    described = {
        (verb.upper(), path) for path, verbs in document["paths"].items() for verb in verbs
    }
    assert described == {(r.method, r.path) for r in ROUTES if r.path.startswith("/api/")}
    for path, verbs in document["paths"].items():
        if "get" in verbs:
            schema = verbs["get"]["responses"]["200"]["content"]["application/json"]["schema"]
            [route] = [r for r in ROUTES if r.path == path]
            answer = ann.get(path_of(route, club), params={"limit": 5})
            jsonschema.validate(answer.json(), schema)
