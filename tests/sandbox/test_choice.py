"""Choosing a back end, refusing what cannot be contained, and `conquian doctor`."""

import json
import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from conquian_arena.cli.league import doctor
from conquian_arena.errors import ArenaError, Refusal, UsageError, called_from
from conquian_arena.records.bots import Program
from conquian_arena.sandbox import checkup, choose, landlock
from conquian_arena.sandbox.readable_paths import package_folders


def back_end(name, **options):
    try:
        return choose(name, **options)
    except ArenaError as error:
        pytest.skip(str(error))


@pytest.fixture
def blocked_bwrap(tmp_path, monkeypatch):
    """A bwrap that fails as it does where user namespaces are forbidden."""
    mock = tmp_path / "bwrap"
    mock.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n")
    mock.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")


@pytest.fixture
def no_landlock(monkeypatch):
    monkeypatch.setattr(landlock, "_CREATE_RULESET", 9999)  # a call that no kernel has


def test_auto_prefers_bubblewrap():
    back_end("bubblewrap")
    assert choose("auto").name == "bubblewrap"


def test_auto_falls_back_when_the_trial_fails(blocked_bwrap):
    back_end("landlock")
    assert choose("auto").name == "landlock"
    with pytest.raises(ArenaError, match=r"(?s)uid map: Permission denied.*--sandbox auto"):
        choose("bubblewrap")


@pytest.mark.skipif(sys.platform != "linux", reason="the reasons are Linux's")
def test_auto_never_goes_without(blocked_bwrap, no_landlock):
    with pytest.raises(ArenaError) as refusal:
        choose("auto")
    for part in ("uid map", "does not offer Landlock", "apt install bubblewrap", "--sandbox none"):
        assert part in str(refusal.value)


def test_other_systems_are_refused(monkeypatch):
    choose("none")  # sysconfig reads the platform once
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(ArenaError, match=r"(?s)needs Linux.*--sandbox none"):
        choose("auto")


def test_a_missing_libseccomp_is_named(monkeypatch):
    back_end("auto")
    monkeypatch.setitem(sys.modules, "pyseccomp", None)
    with pytest.raises(ArenaError, match="install libseccomp"):
        choose("auto")


def test_an_unknown_name_is_wrong_usage():
    with pytest.raises(UsageError, match="auto, bubblewrap, landlock or none"):
        choose("docker")


def test_a_league_that_bots_could_read_is_refused(tmp_path):
    (tmp_path / "link").symlink_to(package_folders("conquian")[0])
    for league in (Path("/usr/share/league"), tmp_path / "link/league"):
        with pytest.raises(ArenaError, match=f"Bots could read {league}"):
            choose("auto", private=[league])
    beside = [Path("/usr/src/app/league"), Path("/usr/shared"), Path.cwd() / "league"]
    back_end("auto")
    assert choose("auto", private=beside).name != "none"


def test_a_runtime_that_holds_the_league_is_refused(tmp_path, monkeypatch):
    (tmp_path / "lib/league").mkdir(parents=True)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/runtime").touch(0o755)
    sandbox = back_end("bubblewrap", private=[tmp_path / "lib/league"])
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    with pytest.raises(ArenaError, match="Bots could read"):
        sandbox.admit(Program("", command=("runtime",)))


def test_old_landlock_admits_only_python_bots():
    sandbox = replace(back_end("landlock"), abi=8)
    sandbox.admit(Program("", "bot.py"))
    with pytest.raises(ArenaError, match=r"(?s)ABI 8.*bubblewrap.*Python SDK.*--sandbox none"):
        sandbox.admit(Program("", command=("sh", "bot.sh")))


@pytest.mark.parametrize(
    ("name", "command"), [("landlock", "sh"), ("none", "no-such-runtime"), ("none", "{}/backup")]
)
def test_an_entrant_is_not_told_to_change_the_organisers_machine(name, command, tmp_path):
    (tmp_path / "backup").touch(0o755)
    sandbox = replace(back_end(name), abi=8) if name == "landlock" else choose(name)
    with called_from("page"), pytest.raises(Refusal, match="sk your organiser") as raised:
        sandbox.admit(Program("", command=(command.format(tmp_path),)))
    assert "--" not in str(raised.value)


def test_a_command_must_be_on_path(tmp_path):
    sandbox = choose("none")
    (tmp_path / "backup").touch(0o755)
    for name, reason in (
        ("no-such-runtime", "no such program is on PATH"),
        (f"{tmp_path}/backup", "bots may not read it"),
        ("sh\0", "NUL"),
    ):
        with pytest.raises(ArenaError, match=reason):
            sandbox.admit(Program("", command=(name,)))


@pytest.mark.slow
def test_doctor_shows_what_is_enforced_and_what_is_missing(blocked_bwrap):
    back_end("landlock")
    result = CliRunner().invoke(doctor, [], env={"COLUMNS": "80"})
    assert result.exit_code == 0
    assert result.output.count("enforced") == len(checkup.GUARDS)
    text = " ".join(result.output.split())
    assert "bubblewrap is not available: bwrap: setting up uid map" in text
    assert "apt install bubblewrap" in text
    assert text.endswith("Bots run under landlock.")


@pytest.mark.slow
def test_doctor_does_not_ask_for_a_bubblewrap_that_works(monkeypatch):
    back_end("bubblewrap")
    abi = back_end("landlock").abi
    monkeypatch.setattr(landlock, "version", lambda: min(abi, 8))
    found = [(each.commands, each.remedy) for each in checkup.check_up()]
    assert found == [(True, None), (False, None)]


def test_doctor_finds_a_guard_that_fails(blocked_bwrap, monkeypatch):
    sandbox = back_end("landlock")
    monkeypatch.setattr(landlock, "version", lambda: min(sandbox.abi, 8))
    leaky = replace(sandbox.paths, readable=("/",))
    monkeypatch.setattr(checkup, "find_readable_paths", lambda: leaky)
    result = CliRunner().invoke(doctor, ["--format", "json"])
    report = json.loads(result.output)
    bubblewrap, found = report["back_ends"]
    assert (result.exit_code, report["sandbox"], bubblewrap["available"]) == (1, "landlock", False)
    assert (found["guards"]["league"], found["guards"]["network"]) == ("open", "enforced")
    assert found["commands"] is False
    assert "install bubblewrap" in bubblewrap["remedy"]
    assert found["remedy"] is None


def test_doctor_fails_with_no_back_end(blocked_bwrap, no_landlock):
    result = CliRunner().invoke(doctor, [])
    assert result.exit_code == 1
    assert "--sandbox none" in " ".join(result.output.split())
