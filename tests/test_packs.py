"""Every rule of every pack, on its example."""

import pytest

from codemods.calls.parsing import require_valid
from discover.workspace.location import locate
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot
from runner.packs import load_pack, pack_names
from tests import txtar
from tests.pack_examples import EXAMPLES, example_id, load_example


@pytest.mark.parametrize("pack", pack_names())
def test_each_rule_does_its_example(pack, tmp_path, needs):
    used = set()
    for path in (path for path in EXAMPLES if path.parent.name == pack):
        case = load_example(path)
        for program in case.headers.get("needs", "").split():
            needs(program)
        repo = txtar.lay_out(case, tmp_path / path.stem)

        result = repo.migrate("run", "--pack", pack, "--format", "json")

        assert result.code == (1 if case.remaining else 0), (example_id(path), result.sites("remaining"))
        assert {site["path"] for site in result.sites("remaining")} == case.remaining, result.sites("remaining")
        for name, content in case.after.items():
            assert repo.read(name) == content.decode(), f"{example_id(path)}: {name}"
        assert repo.migrate("run", "--pack", pack, "--format", "json").report["changed"] == []
        used |= {site["rule"] for site in (*result.sites("migrated"), *result.sites("remaining"))}
    assert [rule.old_text for rule in load_pack(pack).rules if rule.old_text not in used] == []


@pytest.mark.parametrize("pack", pack_names())
def test_a_pack_is_well_formed(pack, repo):
    """A run takes this on trust, since checking hundreds of templates would cost more than the search."""
    config = load_pack(pack)
    snapshot = Snapshot.of(Repository(locate(str(repo().root))))

    assert config.description
    assert "may end" in config.notice
    for rule in config.rules:
        assert rule.language, rule.old_text
        assert rule.new_text or rule.note, f"{rule.old_text} is only listed, and does not say what to do"
        assert not rule.codemod
        require_valid(snapshot, rule)
