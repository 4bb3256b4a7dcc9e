import os
import shutil
import stat
from dataclasses import replace

import pytest

from tests.repository import CHECKOUT
from tests.runner.journal.sample import AFTER, BEFORE, RENAME, journals, last_run

STORED = CHECKOUT / "fixtures/formats/journal-1"


def test_undo_restores_uncommitted_bytes_and_modes_even_after_a_second_run(repo):
    project = repo(BEFORE, commit=False)
    (project.root / "jobs.py").chmod(0o750)
    project.migrate(*RENAME)
    assert project.migrate(*RENAME).code == 0
    assert journals(project) == ["000001.finished"]
    assert project.migrate("undo").stdout == "Took back `migrate legacyAuth authorize`: restored 3 files.\n"
    assert project.snapshot() == BEFORE
    assert stat.S_IMODE((project.root / "jobs.py").stat().st_mode) == 0o750
    again = project.migrate("undo")
    assert again.code == 2
    assert "There is no run to undo" in again.stderr


def test_a_dry_run_leaves_no_journal(repo):
    project = repo(BEFORE)
    project.migrate(*RENAME, "--dry-run")
    assert project.migrate("status", "--format", "json").report == {"version": 1, "run": None, "undoable": []}


def test_undo_refuses_over_a_later_edit_or_deletion(repo):
    project = repo(BEFORE)
    project.migrate(*RENAME)
    project.write("app.py", "mine\n")
    (project.root / "jobs.py").unlink()
    edited = project.snapshot()
    refused = project.migrate("undo")
    assert refused.code == 2
    assert "app.py, jobs.py changed after the run" in refused.stderr
    assert project.snapshot() == edited
    assert "  edited    app.py" in project.migrate("status").stdout
    assert project.migrate("undo", "--keep-edited").code == 0
    assert project.snapshot() == {"app.py": b"mine\n", "security.py": BEFORE["security.py"]}


@pytest.mark.parametrize("linked", ["lib", "lib/app.py"])
def test_undo_never_writes_through_a_link(repo, linked):
    project = repo({f"lib/{path}": content for path, content in BEFORE.items()})
    project.migrate(*RENAME)
    elsewhere = (project.root / linked).rename(project.root.parent / "elsewhere")
    (project.root / linked).symlink_to(elsewhere)
    assert project.migrate("undo").code == 2
    assert (project.root / "lib/app.py").read_bytes() == AFTER["app.py"]


def test_undo_goes_back_run_by_run_and_old_journals_are_pruned(repo):
    project = repo(BEFORE)
    project.migrate(*RENAME)
    runs = project.root / ".git/migrate/runs"
    for number in range(2, 11):
        shutil.copytree(runs / "000001.finished", runs / f"{number:06}.finished")
    (runs / "000011.draft").mkdir()
    project.migrate("authorize", "permit")
    assert journals(project) == [f"{number:06}.finished" for number in (*range(2, 11), 12)]
    project.migrate("undo")
    assert project.snapshot() == AFTER
    project.migrate("undo")
    assert project.snapshot() == BEFORE


def test_outside_git_the_journal_is_in_the_cache(repo):
    project = repo(BEFORE, git=False)
    assert "is not in a git repository" in project.migrate(*RENAME, "--commit").stderr
    project.migrate(*RENAME)
    assert project.snapshot() == AFTER
    assert len(list(project.root.parent.glob("cache/cst-migrate/*/runs/000001.finished"))) == 1
    project.migrate("undo")
    assert project.snapshot() == BEFORE


def test_each_linked_worktree_has_its_own_history(repo):
    main = repo(BEFORE)
    main.git("worktree", "add", "--quiet", "../linked")
    linked = replace(main, root=main.root.with_name("linked"))
    assert linked.migrate(*RENAME, "--commit").code == 0
    assert linked.git("status", "--porcelain") == ""
    assert (linked.snapshot(), main.snapshot()) == (AFTER, BEFORE)
    assert main.migrate("undo").code == 2
    assert "stays, so git shows the old bytes as changes" in linked.migrate("undo").stdout
    assert linked.snapshot() == BEFORE


@pytest.mark.parametrize(
    ("away", "back"), [("git checkout -q main", "git checkout -q work"), ("git revert -n HEAD", "git revert --abort")]
)
def test_an_undo_that_restores_nothing_keeps_the_journal(repo, away, back):
    project = repo(BEFORE)
    project.git("checkout", "-qb", "work")
    project.migrate(*RENAME, "--commit")
    project.shell(away)
    result = project.migrate("undo")
    assert (result.code, "nothing was restored" in result.stderr) == (2, True)
    assert "There is no run to undo" in project.migrate("undo").stderr
    project.shell(back)
    assert (project.migrate("undo").code, project.snapshot()) == (0, BEFORE)


def test_a_run_that_was_taken_back_by_hand_does_not_hide_the_one_before(repo):
    project = repo(BEFORE)
    project.migrate(*RENAME, "--commit")
    project.migrate("authorize", "permit")
    project.git("checkout", ".")
    assert (project.migrate("undo").code, project.snapshot()) == (2, AFTER)
    assert (project.migrate("undo").code, project.snapshot()) == (0, BEFORE)


@pytest.mark.parametrize(
    ("before", "rule", "later"),
    [
        (BEFORE, RENAME, {"later.py": "from security import authorize\n"}),
        (BEFORE | {"later.py": ""}, RENAME, {"later.py": "import security as s\ns.authorize()\n"}),
        ({"a.ts": "export function legacyAuth() {}\n"}, RENAME, {"later.ts": 'import { authorize } from "./a";\n'}),
        ({"c.py": "class C:\n    def a(self): ...\n"}, ("C.a", "b"), {"later.py": "from c import C\nC().b()\n"}),
    ],
)
def test_undo_names_the_later_files_that_it_would_break(repo, before, rule, later):
    project, [(path, text)] = repo(before), later.items()
    project.migrate(*rule)
    project.write(path, text)
    untouched = project.snapshot()
    refused = project.migrate("undo")
    assert (refused.code, f"Undo would break {path}" in refused.stderr, project.snapshot()) == (2, True, untouched)
    assert f"{path} uses the new name" in project.migrate("undo", "--keep-edited").stdout
    assert {name: project.snapshot()[name] for name in before if name != path} == {
        name: content.encode() if isinstance(content, str) else content
        for name, content in before.items()
        if name != path
    }


def test_undo_is_not_stopped_by_a_look_alike_or_by_a_new_that_was_there_before(repo):
    other = "def authorize(): ...\ndef permit(): ...\n"
    project = repo(BEFORE | {"other.py": other})
    project.migrate("security:legacyAuth", "other:permit")
    project.migrate("security:legacyAuth", "allow")
    project.write("later.py", "from other import permit\ndef allow(): ...  # not security.allow\nallow(), permit()\n")
    assert [project.migrate("undo").code for _ in range(2)] == [0, 0]


@pytest.fixture
def stored(repo):
    """A work tree as it was when the stored run was killed, after its first file."""
    project = repo(BEFORE | {"security.py": AFTER["security.py"]})
    return project, shutil.copytree(STORED, project.root / ".git/migrate/runs/000001.unfinished")


def test_a_stored_journal_of_format_1_still_opens(stored):
    project, _ = stored
    assert last_run(project)["steps"][1] == {
        "path": "app.py",
        "state": "pending",
        "dependsOn": ["security.py"],
        "uses": 2,
        "owners": ["rename"],
        "before": "97cafa95cbc6d73332d6e863cc09b57493578d499c780d6a386682e7a2c7d069",
        "after": "7ada454b5272c6f969b0be405a892e8a590da3b70b107087055f1ec6da960ecb",
        "checkpoint": None,
    }
    assert project.migrate("resume").code == 0
    assert project.snapshot() == AFTER
    assert project.migrate("undo").code == 0
    assert project.snapshot() == BEFORE


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("events.jsonl", b'"version": 1', b'"version": 3', "is in format 3, and this migrate reads formats up to 2"),
        ("events.jsonl", b'"steps"', b"steps", "is damaged (events.jsonl"),
        ("blobs", b"return 1", b"return 2", "saved bytes do not match their hash"),
    ],
)
def test_a_journal_that_cannot_be_trusted_is_refused(stored, name, old, new, message):
    project, folder = stored
    (folder / name).write_bytes((folder / name).read_bytes().replace(old, new))
    untouched = project.snapshot()
    result = project.migrate("undo")
    assert result.code == 2
    assert message in result.stderr
    assert project.snapshot() == untouched


def test_undo_of_a_move_spares_a_file_that_has_always_used_the_barrel(repo):
    project = repo(
        {
            "old.ts": "export function total() {}\n",
            "index.ts": 'export { total } from "./old";\n',
            "main.ts": 'import { total } from "./index";\ntotal();\n',
        }
    )
    os.utime(project.root / "main.ts", (0, 0))
    before = project.snapshot()
    project.migrate("old.ts:total", "sums.ts:total")

    assert (project.migrate("undo").code, project.snapshot()) == (0, before)


def test_undo_names_a_later_file_with_an_old_date(repo):
    project = repo(BEFORE)
    project.migrate(*RENAME)
    project.write("later.py", "from security import authorize\n")
    os.utime(project.root / "later.py", (0, 0))

    assert "Undo would break later.py" in project.migrate("undo").stderr
