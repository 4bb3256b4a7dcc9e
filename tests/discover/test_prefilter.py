"""The shortcut for clean files must never pass a file in which the engine finds a use."""

import pytest

from codemods.rules import parse_rule
from codemods.sites import Policy
from discover.errors import Refusal
from discover.resolve.prefilter import may_use
from discover.workspace.location import locate
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot
from runner.check.finding import find_uses
from tests import txtar
from tests.repository import CHECKOUT

CASES = [path for folder in ("js", "python") for path in sorted((CHECKOUT / "fixtures/cases" / folder).glob("*.txtar"))]


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_every_file_with_a_use_is_suspected(path, tmp_path):
    case = txtar.load(path)
    try:
        rule = parse_rule(next(word for word in case.args if word != "run"), None)
    except Refusal:
        return
    snapshot = Snapshot.of(Repository(locate(str(txtar.lay_out(case, tmp_path).root))))

    found = find_uses(snapshot, [rule], Policy(take_all=True, partial=True), snapshot.repository.listing.files)

    assert [site.path for site in found.sites if not may_use(snapshot, [site.path], [rule.old])] == []
