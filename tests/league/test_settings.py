import codecs
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conquian import Rules
from conquian_arena.errors import ArenaError
from conquian_arena.league.settings import (
    Settings,
    copy_without_deadline,
    read,
    render,
    write_deals,
)
from conquian_arena.records.bots import Limits
from conquian_arena.records.units import parse_duration, parse_size

CLASSIC = Settings(Rules.classic(), 200, Limits(), 100_000_000, 5000)
CUSTOM = Settings(
    Rules.rummy(players=3, scoring="cards", pickup="any", turnovers=0, target=100, max_rounds=1),
    7,
    Limits(0.05, 2.5, 1_500_000_001),
    2 << 20,
    12,
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "league.toml"


def saved(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("chosen", [CLASSIC, CUSTOM, Settings(Rules.rummy(), 200)])
def test_what_is_written_is_read_back(path, chosen):
    assert read(saved(path, render(chosen))) == chosen


def test_the_written_file_offers_every_setting_and_each_offer_can_be_read(path):
    text = re.sub(r"(?m)^# (\w+ = )", r"\1", render(CUSTOM))
    keys = vars(CUSTOM) | vars(CUSTOM.limits) | CUSTOM.rules.to_dict()
    assert set(re.findall(r"(?m)^(\w+) = ", text)) == keys.keys() - {"limits", "name"}
    chosen = read(saved(path, text))
    assert (chosen.max_package_bytes, chosen.install_time, chosen.late) == (10**9, 300, "mark")


def test_an_empty_file_gives_the_defaults(path):
    assert read(saved(path, "")) == CLASSIC


def test_changing_one_word_changes_the_defaults_that_follow_from_it(path):
    text = render(CLASSIC).replace('rules = "classic"', 'rules = "rummy"')
    assert read(saved(path, text)) == Settings(Rules.rummy(), 20)
    text = text.replace('# scoring = "deadwood"', 'scoring = "single"')
    assert read(saved(path, text)).rules.target == 3
    text = render(Settings(Rules.rummy(), 20)).replace('rules = "rummy"', 'rules = "classic"')
    assert read(saved(path, text)) == CLASSIC


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_files_from_other_editors(path, encoding, line_end):
    text = f"# Año 2\n{render(CUSTOM)}".replace("\n", line_end)
    assert read(saved(path, text, encoding)) == CUSTOM


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "cp1252"]
)
@pytest.mark.parametrize(
    "text", ["deals=5", "deals\xa0= 5", "#Ñ\r\ndeals=5\x1a", f"# {'-' * 70}\n# €\ndeals = 5\n"]
)
def test_short_files_in_every_encoding(path, encoding, text):
    assert read(saved(path, text, encoding)).deals == 5


def test_letter_case_quotes_and_pasted_blanks_do_not_matter(path):
    text = (
        'Rules = " RUMMY"\nScoring\xa0= "Cards"\nplayers = "3"\nMove-Time = "500 MS"\ndeals = 1e3'
    )
    rules = Rules.rummy(scoring="cards", players=3)
    assert read(saved(path, text)) == Settings(rules, 1000, Limits(move_time=0.5))


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("move_tme = 1", "Did you mean move_time"),
        ('seed = "x"', "The settings are rules, players"),
        ('rules = "rumy"', "Did you mean rummy?"),
        ('scoring = "card"', "Did you mean cards?"),
        ('pickup = "top"', "pair, any, second"),
        ("players = 5", "two players"),
        ("players = 3", "choose rummy"),
        ("target = 50", "needs rummy"),
        ("rules = rummy", 'Write it as: rules = "rummy"'),
        ("rules = “rummy”", 'Write it as: rules = "rummy"'),
        ("move_time = 500ms", 'Write it as: move_time = "500ms"'),
        ("deals: 30", "Write it as: deals = 30"),
        ("move_time = 0,5", "no commas"),
        ("move_time = nan", "is not a time"),
        ("move_time = inf", "is not a time"),
        ("move_time = 0", "from 1ms to 1h"),
        ("move_time = -1", "is not a time"),
        ("move_time = true", "is not a time"),
        ("memory = 512", '"512 MiB"'),
        ("max_bytes = 100", '"100 MB"'),
        ("deals = 0", "from 1 to"),
        ("deals = 2.5", "whole number"),
        ("deals = true", "whole number"),
        ("deals = [1]", "whole number"),
        ("max_files = 6", "set twice"),
        ("MAX_FILES = 6", "set twice"),
        ("[limits]", "no sections"),
        ("limits.memory = 1", "no sections or dotted keys"),
        ("deals = 2026-01-01", 'not "2026-01-01"'),
    ],
)
def test_a_mistake_names_its_line_and_the_way_out(path, line, advice):
    with pytest.raises(ArenaError) as refusal:
        read(saved(path, f"# deals = 3\r\nmax_files = 5\r\n{line}\r\n\r\n"))
    assert str(refusal.value).startswith(f"{path}, line 3: ")
    assert advice in str(refusal.value)


def test_a_rummy_option_out_of_range_lists_the_valid_values(path):
    with pytest.raises(ArenaError, match=r"line 1: .*2, 3 or 4"):
        read(saved(path, 'players = 5\ntarget = 9\nrules = "rummy"'))


@pytest.mark.parametrize(
    "text",
    ["deals = " + "[" * 9000, "deals = " + "9" * 9000, "deals = 0x" + "f" * 9000, "#" * 99_999],
    ids=["nested", "digits", "hex", "long"],
)
def test_absurd_files_are_refused(path, text):
    with pytest.raises(ArenaError, match=r"league\.toml"):
        read(saved(path, text))


@pytest.mark.parametrize("form", ["{}=1", "[{}]", "deals = {{{}=1}}"])
@pytest.mark.parametrize("part", [".a", ' . "\\""', ".'a'"])
def test_a_key_of_many_parts_is_refused_before_it_is_parsed(path, form, part):
    # The parser would stop at the bad first line, and so name line 1.
    with pytest.raises(ArenaError, match="line 2: this file has no sections or dotted keys"):
        read(saved(path, "?\n" + form.format("a" + part * 900)))


def test_digits_of_another_script(path):
    assert read(saved(path, 'deals = "３０"')).deals == 30


def test_dots_in_a_comment_are_no_key(path):
    assert read(saved(path, f"# {'.' * 200} {'v1.2 ' * 200}\n")) == CLASSIC


def test_a_missing_file_is_named(path):
    with pytest.raises(ArenaError, match=r"league\.toml: No such file"):
        read(path)


def test_damaged_files_give_only_our_own_errors(path):
    whole = render(CUSTOM).encode()

    @settings(max_examples=150, derandomize=True, database=None, deadline=None)
    @given(st.integers(0, len(whole)), st.integers(0, 30), st.binary(max_size=4))
    def check(start, length, noise):
        path.write_bytes(whole[:start] + noise + whole[start + length :])
        try:
            assert read(path).deals > 0
        except ArenaError as error:
            assert str(error).startswith(str(path))

    check()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# ours\r\nDeals = 5  # for now\r\n", "# ours\r\nDeals = 40  # for now\r\n"),
        ("# deals = 200\nmax_files = 9\n", "deals = 40\nmax_files = 9\n"),
        ("max_files = 9 # año", "max_files = 9 # año\ndeals = 40\n"),
        (" 'deals'='5'#x\n# deals = 3\n", " 'deals'=40#x\n# deals = 3\n"),
    ],
)
def test_writing_deals_changes_nothing_else(path, before, after):
    path.write_bytes(codecs.BOM_UTF16_LE + before.encode("utf-16-le"))
    path.chmod(0o640)
    write_deals(path, 40)
    assert path.read_bytes().decode() == after
    assert path.stat().st_mode & 0o777 == 0o640
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("text", ['deals = """\n5"""', 'title = """\ndeals = 5\n"""\ndeals = 5'])
def test_writing_deals_never_spoils_text_that_spans_lines(path, text):
    with pytest.raises(ArenaError, match="on one line"):
        write_deals(saved(path, text), 40)
    assert path.read_text() == text


@pytest.mark.parametrize("line", ["", "Deadline = 2027-03-04 17:00:00  # ours\n"])
def test_a_copy_loses_only_its_deadline(path, line):
    copy = path.with_name("copy.toml")
    copy_without_deadline(saved(path, f"# año\n{line}deals = 5 # few\n"), copy)
    assert copy.read_text() == "# año\ndeals = 5 # few\n"


def test_deals_that_could_not_be_read_back_are_not_written(path):
    with pytest.raises(ArenaError, match="from 1 to"):
        write_deals(saved(path, "deals = 5"), 0)
    assert path.read_text() == "deals = 5"


def test_times_and_sizes():
    times = {"0.5": 0.5, "500ms": 0.5, " .5 S ": 0.5, "2min": 120, "1e-3": 0.001, "9ms": 0.009}
    assert {text: parse_duration(text) for text in times} == times
    sizes = {"100MB": 10**8, "1 gib": 1 << 30, "1.5G": 3 << 29, "512m": 1 << 29, "4096": 4096}
    assert {text: parse_size(text) for text in sizes} == sizes


@pytest.mark.parametrize("parse", [parse_duration, parse_size])
@pytest.mark.parametrize("text", ["", "0", "-1", "nan", "inf", "1e99", "1,5", "3 furlongs"])
def test_senseless_times_and_sizes(parse, text):
    with pytest.raises(ValueError, match=f'^"{text}" is'):
        parse(text)
