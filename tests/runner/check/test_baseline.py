import codecs
import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from discover.errors import Refusal
from runner.check.baseline import format_baseline, parse_baseline
from tests.repository import CHECKOUT

STORED = (CHECKOUT / "fixtures/formats/baseline-1.toml").read_bytes().replace(b"\r\n", b"\n")
COUNTS = {("orders.py", "legacyAuth"): 2, ("plugins.py", "legacyAuth (unsure)"): 1, ("réfunds.py", "legacyAuth"): 3}
CHECK = ("check", "--ban", "legacyAuth", "--baseline", "baseline.toml")
quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def calls(number):
    return "from auth import legacyAuth\n" + "legacyAuth()\n" * number


@pytest.fixture
def service(repo):
    return repo(
        {
            "auth.py": "def legacyAuth(): ...\n",
            "orders.py": calls(1),
            "réfunds.py": calls(2),
            "plugins.py": "import auth\ngetattr(auth, input())\n",
            "baseline.toml": STORED,
        }
    )


def test_the_stored_baseline_excuses_its_uses_and_is_what_an_update_writes(service):
    result = service.migrate(*CHECK, "--strict")
    assert (result.code, result.output) == (0, "")

    (service.root / "baseline.toml").unlink()
    assert service.migrate(*CHECK, "--update-baseline").code == 0
    assert service.snapshot()["baseline.toml"] == STORED


def test_moved_lines_and_fewer_uses_pass(service):
    service.write("orders.py", "\n\n\n" + calls(1))
    service.write("réfunds.py", calls(0))

    assert service.migrate(*CHECK).code == 0


def test_a_new_call_fails_where_the_import_was_already_there(service):
    service.write("orders.py", calls(2))
    service.write("réfunds.py", "")

    result = service.migrate(*CHECK, "orders.py", "réfunds.py")

    assert result.code == 1
    assert result.stdout.splitlines()[-1] == (
        "orders.py:3:1: legacyAuth is banned (imported from auth). This file has 3, and the baseline allows 2"
    )


def test_an_update_of_some_files_keeps_the_counts_of_the_others(service):
    service.write("orders.py", calls(4))
    service.write("réfunds.py", calls(9))
    service.git("rm", "plugins.py")

    service.migrate(*CHECK, "--update-baseline", "orders.py")

    counts = parse_baseline(service.snapshot()["baseline.toml"], "baseline.toml")
    assert counts == {("orders.py", "legacyAuth"): 5, ("réfunds.py", "legacyAuth"): 3}


def update_on_branch(service, branch, path, text):
    service.git("switch", "--create", branch, "main")
    service.write(path, text)
    service.migrate(*CHECK, "--update-baseline")
    service.commit()


def test_branches_that_change_neighbouring_entries_merge(service):
    update_on_branch(service, "one", "plugins.py", "")
    update_on_branch(service, "two", "réfunds.py", calls(1))

    service.git("merge", "one", "--no-edit")

    counts = parse_baseline(service.snapshot()["baseline.toml"], "baseline.toml")
    assert counts == {("orders.py", "legacyAuth"): 2, ("réfunds.py", "legacyAuth"): 2}


def test_a_conflict_is_named_and_an_update_resolves_it(service):
    service.write("baseline.toml", STORED + b"<<<<<<< HEAD\n=======\n>>>>>>> one\n")

    refused = service.migrate(*CHECK)

    assert refused.code == 2
    assert "baseline.toml, line 12: a merge conflict" in refused.stderr
    assert service.migrate(*CHECK, "--update-baseline", "orders.py").code == 2
    assert service.migrate(*CHECK, "--update-baseline").code == 0
    assert service.snapshot()["baseline.toml"] == STORED


@pytest.mark.parametrize(
    "raw",
    [STORED, codecs.BOM_UTF8 + STORED, STORED.replace(b"\n", b"\r\n"), STORED.decode().encode("utf-16")],
    ids=["plain", "bom", "crlf", "utf-16"],
)
def test_it_reads_the_same_however_it_was_saved(raw):
    assert parse_baseline(raw, "b.toml") == COUNTS


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (STORED.replace(b"version = 1", b"version = 2"), "is in format 2, and this migrate reads format 1"),
        (STORED.replace(b"= 2", b"= -2"), "under orders.py: each line"),
        (STORED.replace(b"= 2", b"= two"), "at line 5"),
        (STORED.decode().encode("latin-1"), "line 10: this is not UTF-8"),
        (b'version = 1\n[[rules]]\nold = "a"\n', "is not a baseline"),
    ],
    ids=["newer", "negative", "syntax", "latin-1", "rule-file"],
)
def test_a_damaged_baseline_is_refused(raw, message):
    with pytest.raises(Refusal, match=message):
        parse_baseline(raw, "b.toml")


@quick
@given(st.dictionaries(st.tuples(st.text(), st.text()), st.integers(min_value=0), max_size=5))
def test_what_is_written_reads_back(counts):
    assert parse_baseline(format_baseline(counts), "b.toml") == counts


@quick
@given(st.integers(0, len(STORED)), st.integers(0, 40), st.binary(max_size=8) | st.text('[]{}"=.1\n ').map(str.encode))
def test_any_damage_gives_counts_or_a_refusal(at, length, noise):
    with contextlib.suppress(Refusal):
        counts = parse_baseline(STORED[:at] + noise + STORED[at + length :], "b.toml")
        assert all(type(count) is int and count >= 0 for count in counts.values())
