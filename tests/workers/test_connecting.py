"""Addresses, TLS, and schedulers that are not there."""

import shutil
import socket
import subprocess
import sys

import pytest

from command import conquian
from conquian_arena.errors import ArenaError, UsageError
from conquian_arena.workers import cluster
from conquian_arena.workers.cluster import ClusterAddress
from real_cluster import make_league, stored

TIMEOUT = "conquian_arena.workers.cluster.client._CONNECT_TIMEOUT"


def connect(address, ca_file=None, cert=None, key=None):
    address = ClusterAddress.parse(address, ca_file, cert, key)
    cluster.connect(address, [], None, "auto", None).close()


def certificates(folder):
    """A new authority's certificate, and a certificate that it signed, with its key."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    folder.mkdir()
    new = "req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for line in (
        f"{new} -x509 -subj /CN={folder.name} -keyout ca.key -out ca.pem",
        f"{new} -subj /CN=member -keyout member.key -out member.csr",
        "x509 -req -in member.csr -CA ca.pem -CAkey ca.key -set_serial 1 -out member.pem",
    ):
        subprocess.run(["openssl", *line.split()], cwd=folder, check=True, capture_output=True)
    return folder / "ca.pem", folder / "member.pem", folder / "member.key"


@pytest.mark.slow
def test_tls_works_from_flags_and_from_dasks_settings(own_cluster, tmp_path, monkeypatch):
    import dask

    ca, cert, key = certificates(tmp_path / "ours")
    other_ca, other_cert, other_key = certificates(tmp_path / "others")
    flags = "--tls-ca-file", ca, "--tls-cert", cert, "--tls-key", key
    league = make_league(tmp_path / "league", "greedy", "random", deals=2)
    own_cluster.scheduler("--protocol", "tls", *flags)
    own_cluster.worker("--protocol", "tls", *flags)
    assert own_cluster.address.startswith("tls://")
    place = own_cluster.address.removeprefix("tls://")

    own_cluster.run(league, *flags).ends(0)
    assert stored(league) == 4
    settings = {"ca-file": ca, "client.cert": cert, "client.key": key}
    pytest.importorskip("distributed")  # or its defaults load inside the block, and end with it
    with dask.config.set({f"distributed.comm.tls.{k}": str(v) for k, v in settings.items()}):
        connect(place)

    monkeypatch.setattr(TIMEOUT, 0.3)
    with pytest.raises(ArenaError, match="its TLS settings do not match yours"):
        connect(place, ca, other_cert, other_key)
    with pytest.raises(ArenaError, match="its TLS settings do not match yours"):
        connect(place)
    monkeypatch.undo()
    with pytest.raises(ArenaError, match="not signed by the authority"):
        connect(place, other_ca, cert, key)
    with pytest.raises(ArenaError, match="The TLS settings cannot be used"):
        connect(place, ca, cert, other_key)
    with pytest.raises(UsageError, match="needs certificates"):
        connect(own_cluster.address)
    with pytest.raises(UsageError, match="is not encrypted"):
        connect(f"tcp://{place}", ca, cert, key)


@pytest.mark.parametrize(
    ("listening", "why"), [(False, "nothing is listening"), (True, "no scheduler answered in time")]
)
def test_an_unreachable_scheduler_is_a_clear_error(dask_installed, monkeypatch, listening, why):
    monkeypatch.setattr(TIMEOUT, 0.3)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if listening:
            held.listen()
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        with pytest.raises(ArenaError, match=f"Cannot reach a Dask scheduler at {address}: {why}"):
            connect(address)


@pytest.mark.parametrize(
    "address", ["", "tcp://", "http://host:8787", "host:port", "host:0", "host:65536", "a b", ":1"]
)
def test_a_malformed_address_is_wrong_usage(address):
    with pytest.raises(UsageError, match="is not an address"):
        ClusterAddress.parse(address, None, None, None)


@pytest.mark.parametrize(
    ("address", "scheme", "host", "port"),
    [
        ("head", None, "head", 8786),
        (" tcp://head-1.example:99/ ", "tcp", "head-1.example", 99),
        ("tls://[::1]:8786", "tls", "[::1]", 8786),
    ],
)
def test_addresses_as_people_write_them(dask_installed, address, scheme, host, port):
    assert ClusterAddress.parse(address, None, None, None) == ClusterAddress(scheme, host, port, {})


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ArenaError, match=r"In the folder .* -m pip install '\.\[cluster\]'"):
        ClusterAddress.parse("head", None, None, None)


def test_tls_flags_need_a_scheduler(tmp_path):
    (tmp_path / "ca.pem").touch()
    make_league(tmp_path / "league", deals=1)
    done = conquian("run", "--tls-ca-file", "ca.pem", cwd=tmp_path, status=2)
    assert "Add --scheduler" in done.stderr
