"""A host among real processes: kills, a full disk, a cluster, TLS and a proxy."""

import re
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from conquian_arena import League
from hosted_leagues import Visitor, add_settings, bot, host_command, hosting, tokens
from real_cluster import Cluster, alive, stored, until
from websites import Parsed

pytestmark = pytest.mark.slow


def test_a_newcomer_plays_ahead_of_deepening(tmp_path):
    league = League.create(tmp_path / "league", deals=1_000_000, move_time=30)
    league.submit("random", "greedy", "counter")

    def counts_once_she_has(games):
        """Her games and everyone's, from one table, since a block may be stored between two."""
        table = league.table(real_names=True)
        [own] = [row.games for row in table.bots if row.name == "Ann"]
        return own >= games and (own, table.games)

    with hosting(league) as address:
        until(lambda: stored(league.folder) > 6000, 300)
        ann = Visitor(address, *tokens(league, "Ann"))
        ann.enter(bot())
        until(lambda: "ranks" in ann.get("api/me").json()["summary"])
        # Until her first deal has been timed, a free worker is given the others' games.
        own, total = until(lambda: counts_once_she_has(10), 180)
        own_later, total_later = until(lambda: counts_once_she_has(own + 500), 180)
        assert own_later - own > 0.6 * (total_later - total)
        # A command takes its turn, and the host then goes on.
        assert league.run(against="random", deals=1, jobs=1) is not None
        after = stored(league.folder)
        until(lambda: stored(league.folder) > after)
    assert not league.verify().problems


def test_an_upload_outlasts_kill_9_and_no_token_is_logged(league, tmp_path):
    league.submit("greedy")
    [token] = tokens(league, "Ann")
    with (tmp_path / "log").open("w") as log:
        with host_command(league.folder, stderr=log) as process:
            slow_to_start = b"import time; time.sleep(1)\n" + bot()
            id = Visitor(process.address, token).upload(slow_to_start).json()["id"]
            until(lambda: list(league.folder.glob("uploads/*/snapshots/*")))
            children = psutil.Process(process.pid).children(recursive=True)
        until(lambda: not alive(children))
        with host_command(league.folder, stderr=log) as process:
            ann = Visitor(process.address, token)
            assert ann.verdict(id)["status"] == "accepted"
            ann.all_played(6)
            process.terminate()
            assert process.wait(60) == 143
    assert not league.verify().problems
    said = (tmp_path / "log").read_text()
    assert "Hosting" in said and token not in said and "Traceback" not in said


def test_a_full_disk_loses_no_upload_and_blames_no_bot(tmp_path):
    """The host has a small disk of its own, which this test reaches through /proc."""
    league, disk = League.create(tmp_path / "first", deals=2, move_time=30), tmp_path / "disk"
    ann, organiser = tokens(league, "Ann", organiser=True)
    disk.mkdir()
    mount = f"mount -t tmpfs -o size=4m none {disk} && cp -r {league.folder} {disk}/league"
    inside = ["unshare", "-rm", "sh", "-c", f'{mount} && exec "$@"', "sh"]
    if subprocess.run([*inside, "true"]).returncode:
        pytest.skip("This machine allows no private mount.")
    with host_command(disk / "league", before=inside) as process:
        ann, organiser = Visitor(process.address, ann), Visitor(process.address, organiser)
        organiser.post("organiser/pause", data={"paused": "yes"})
        id = ann.upload(bot() + b"#" * 300_000).json()["id"]
        filler = Path(f"/proc/{process.pid}/root{disk}/filler")
        filler.touch()
        filler.write_bytes(bytes(shutil.disk_usage(filler).free - 100_000))
        assert ann.upload(bot() + b"#" * 200_000).status_code == 507
        organiser.post("organiser/pause", data={"paused": "no"})
        until(lambda: "The uploads are held up" in organiser.get("organiser.html").text)
        assert ann.get(f"api/submissions/{id}").json()["status"] == "waiting"
        filler.unlink()
        assert ann.verdict(id)["status"] == "accepted"


def test_a_cluster_plays_a_newcomers_games(league, tmp_path):
    league.submit("greedy", "random")
    with Cluster(tmp_path) as cluster:
        cluster.scheduler()
        cluster.worker(CONQUIAN_SANDBOX="landlock")
        with hosting(league, scheduler=cluster.address, sandbox="landlock") as address:
            ann = Visitor(address, *tokens(league, "Ann"))
            ann.all_played(6)
            ann.enter(bot())
            ann.all_played(18)


@pytest.fixture
def certificate(tmp_path):
    files = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext"
    names = "subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), names, "-out", files[0], "-keyout", files[1]], check=True)
    return files


def test_it_serves_https_itself(league, certificate):
    with hosting(league, https_cert=certificate[0], https_key=certificate[1]) as address:
        browser = Visitor(address, verify=ssl.create_default_context(cafile=certificate[0]))
        signed_in = browser.post("sign-in", data={"token": tokens(league, "Ann")[0]})
        assert address.startswith("https:") and "Secure" in signed_in.headers["set-cookie"]


@contextmanager
def nginx(folder, port, backend, certificate):
    """With the lines that the manual gives."""
    manual = (Path(__file__).parents[2] / "docs/hosting.md").read_text()
    location = re.search(r"```nginx\n(.*?)```", manual, re.S)[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid {folder}/pid; events {{}}
        http {{
            access_log {folder}/access.log;
            {" ".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)}
            server {{
                listen 127.0.0.1:{port} ssl;
                ssl_certificate {certificate[0]}; ssl_certificate_key {certificate[1]};
                {location.replace("http://127.0.0.1:8040/", backend)}
            }}
        }}""")
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if program is None:
        pytest.skip("There is no nginx.")
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            until((folder / "pid").exists)
            yield
        finally:
            process.terminate()


def test_it_works_behind_nginx_under_a_path(league, certificate, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"https://127.0.0.1:{port}/league/"
    add_settings(league, f'address = "{address}"')
    [invitation] = league.invite("Ann", add=True).invitations
    assert invitation.link.startswith(address)
    with hosting(league) as backend, nginx(tmp_path, port, backend, certificate):
        trust = ssl.create_default_context(cafile=certificate[0])
        browser = Visitor(address, verify=trust, follow_redirects=True)
        page = browser.post("sign-in", data={"token": invitation.link})
        assert page.url == f"{address}me.html"
        [cookie] = browser.cookies.jar
        assert (cookie.path, cookie.secure) == ("/league", True)
        assert browser.enter(bot() + b"#" * 2_000_000)["status"] == "accepted"
        assert browser.post("me/alias", data={"alias": "Heron"}).url == page.url
        for link in Parsed(browser.get("me.html").text).links:
            assert browser.get(link).status_code == 200, link
        for path in ("index.html", "static/site.css", "static/tables.js", "api/openapi.json"):
            assert browser.get(path).headers["content-encoding"] == "gzip", path
        for path in ("rules.html/", "me.html/", "api/table/"):
            missing = browser.get(path)
            assert (missing.status_code, missing.url) == (404, address + path)
        assert browser.get(address.rstrip("/")).url == address
        browser.post("sign-out")
        assert not browser.cookies.jar
        assert Visitor(backend).sign_in(invitation.token).get("me.html").status_code == 200
    assert invitation.token not in (tmp_path / "access.log").read_text()
