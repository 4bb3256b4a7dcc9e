"""What becomes of an import: the table by itself, and the facts that it is given for a chain of re-exports."""

import pytest

from codemods.imports.liveness import Liveness
from codemods.imports.plan import ImportAction, ImportEntry, ImportPlan, action_for
from codemods.refactorings.choose import choose
from codemods.rules import parse_rule
from discover.resolve.references import find
from discover.resolve.resolver import Resolver
from discover.resolve.targets import target_of
from discover.symbols import Symbol
from discover.workspace.location import locate
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot

REWRITE, KEEP_AND_ADD, KEEP, DROP = ImportAction


@pytest.mark.parametrize(
    ("facts", "action"),
    [
        ({}, REWRITE),
        ({"is_skipped": True}, KEEP),
        ({"is_skipped": True, "new_is_there": True}, KEEP),
        ({"old_is_needed": True}, KEEP_AND_ADD),
        ({"old_is_needed": True, "new_is_wanted": False}, KEEP),
        ({"old_is_needed": True, "new_is_there": True}, KEEP),
        ({"old_is_needed": True, "new_is_a_name": False}, KEEP),
        ({"old_is_needed": True, "is_shared": True}, KEEP),
        ({"new_is_there": True}, DROP),
        ({"new_is_there": True, "is_shared": True}, REWRITE),
        ({"new_is_there": True, "is_statement": False}, REWRITE),
        ({"new_is_a_name": False}, DROP),
        ({"new_is_a_name": False, "is_export": True}, REWRITE),
    ],
    ids=str,
)
def test_action_for(facts, action):
    assert action_for(ImportEntry(**facts)) is action


FILES = {
    "auth.py": "def old(): ...\n",
    "security.py": "def new(): ...\n",
    "api.py": "from auth import old\n",
    "views.py": "from api import old\nold()\n",
    "jobs.py": "from api import old as login\nlogin()\n",
    "both.py": "from security import new\nfrom auth import old\nold()\nnew()\n",
    "taken.py": "from auth import old\ndef f(new): old()\n",
}
NAMES = {"api.py": "old", "views.py": "old", "jobs.py": "login", "both.py": "old", "taken.py": "old"}


def decisions(repo, new, staying=()):
    """For each file, what becomes of its import, where the call in the `staying` files has to stay."""
    resolver = Resolver(Snapshot.of(Repository(locate(str(repo(FILES).root)))), "python")
    target = target_of(resolver, (Symbol("auth.py", ("old",)),))
    ((rule, _),) = choose(resolver, [(0, parse_rule("auth:old", new))], [target])
    uses = [finding for finding in find(resolver, target) if not rule.defined_by(finding)]
    stay = [use for use in uses if use.occurrence.file.path in staying and use.role.value == "call"]
    plan = ImportPlan(Liveness(resolver, rule, [use for use in uses if use not in stay], stay, [], is_blind=False))
    symbols = {path: Symbol(path, (name,)) for path, name in NAMES.items()}
    return {path: (plan.action(symbol), plan.name(symbol)) for path, symbol in symbols.items()}


def test_a_switch_where_every_use_moves(repo):
    assert decisions(repo, "security:new") == {
        "api.py": (REWRITE, "new"),
        "views.py": (REWRITE, "new"),
        "jobs.py": (REWRITE, "login"),
        "both.py": (DROP, "new"),
        "taken.py": (REWRITE, "new_"),
    }


def test_a_use_that_stays_keeps_each_import_behind_it(repo):
    planned = decisions(repo, "security:new", staying=["views.py"])

    assert (planned["views.py"], planned["api.py"]) == ((KEEP, None), (KEEP_AND_ADD, "new"))


@pytest.mark.parametrize(("new", "expected"), [("security:new", (KEEP, None)), ("fresh", (REWRITE, "login"))])
def test_a_local_alias_can_move_under_a_staying_use_only_in_a_rename(repo, new, expected):
    assert decisions(repo, new, staying=["jobs.py"])["jobs.py"] == expected
