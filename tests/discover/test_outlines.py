"""Leaving function bodies out of the parse must never change a result."""

import pytest

from codemods.rules import parse_rule
from codemods.sites import Policy
from discover.errors import NeedsWholeFile
from discover.location import locate
from discover.repository import Repository
from discover.snapshot import Snapshot
from runner.loop import Migration

AUTH = """\
class Legacy:
    def long(self):
        first = 1
        return first  # the class ends here


def other():
    x = 1
# a comment at the margin does not end the body
    Legacy = x
    return Legacy
"""
USES = '''\
import auth
from auth import Legacy


def quiet(a):
    text = """
def not_a_function():
    pass
"""
    return text


def spread(a):
    both = (a,
1)
    return both


def plain(a):
    b = a
    return b


def rebinding():
    global auth
    return 1


print(Legacy(), auth.Legacy)
'''
RETURNS_MODULE = "import auth\n\n\ndef backend():\n    chosen = auth\n    return chosen\n\n\nbackend().Legacy()\n"


def migrated(made, focus):
    snapshot = Snapshot(Repository(locate(str(made.root)))).focused_on(focus)
    policy = Policy(in_scope=lambda path: path != "outside.py")
    return Migration(snapshot, [parse_rule("Legacy", "Modern")], policy).converge(), snapshot


def test_an_outline_gives_the_same_changes_and_sites(repo):
    made = repo({"auth.py": AUTH, "uses.py": USES, "short.py": USES.replace("\n1)", " 1)"), "outside.py": USES})
    (outlined, snapshot), (whole, _) = migrated(made, ["Legacy", "Modern"]), migrated(made, [])
    assert snapshot.code("auth.py").gaps and snapshot.code("short.py").gaps
    assert outlined == whole
    assert b"# the class ends here\n\n\nLegacy = Modern\n" in whole.changes[0].after


def test_a_run_that_needs_a_body_starts_over_on_whole_files(repo):
    made = repo({"auth.py": AUTH, "main.py": RETURNS_MODULE})
    with pytest.raises(NeedsWholeFile):
        migrated(made, ["Legacy", "Modern"])
    assert made.migrate("Legacy", "Modern").code == 0
    assert made.read("main.py") == RETURNS_MODULE.replace("Legacy", "Modern")
