import itertools
import shutil
import signal

import pytest

from runner.changes import Change
from tests.repository import CHECKOUT
from tests.runner.faults import migrate_with
from tests.runner.handmade import CHANGES, RUN, files_after, modes
from tests.runner.journal.sample import journals, last_run

FEW = (
    Change("edited.py", b"old\n", b"new\n"),
    Change("old/data/a.py", b"a\n", b"A\n", new_path="new/data/a.py"),
    Change("new/__init__.py", None, b""),
    Change("gone/b.txt", b"b\n", None),
)


def state(project):
    return project.snapshot(), modes(project)


def test_files_and_folders_come_and_go_and_undo_brings_them_back(planned):
    project = planned()
    before = state(project)

    result = project.migrate(*RUN)

    assert (result.code, result.stdout) == (0, "Changed 20 files (6 created, 5 deleted, 8 moved): 0 remaining.\n")
    files, listing = state(project)
    assert files == files_after()
    assert not {"old", "gone"} & listing.keys()
    assert (listing['new/"run" é.sh'], listing["new/deep/data/logo.png"]) == ("-rwxr-x---", "-r--r--r--")
    assert [listing[path][0] for path in ("new/deep/link", "new/deep/up", "made/link")] == ["l"] * 3
    assert [listing[path][:4] for path in ("made/tool", "made/no eol.txt")] == ["-rwx", "-rw-"]
    assert "restored 20 files" in project.migrate("undo").stdout
    assert state(project) == before


def test_files_can_change_places(planned):
    project = planned([Change("a", b"a\n", b"a\n", new_path="b"), Change("b", b"b\n", b"B\n", new_path="a")])
    before, patched = state(project), project.copy("patched")
    patched.git("apply", stdin=project.migrate(*RUN, "--dry-run").stdout_bytes)
    project.migrate(*RUN)
    assert (project.read("a"), project.read("b")) == ("B\n", "a\n")
    assert patched.snapshot() == project.snapshot()
    project.migrate("undo")
    assert state(project) == before


def test_bytecode_does_not_keep_a_moved_package_alive(planned):
    project = planned(FEW)
    project.write("old/data/__pycache__/a.cpython-311.pyc", b"")
    project.write("old/__pycache__/long_gone.cpython-311.pyc", b"")
    project.write("gone/untracked.txt", "mine\n")
    project.migrate(*RUN)
    assert not (project.root / "old").exists()
    assert project.read("gone/untracked.txt") == "mine\n"


def test_the_current_directory_is_not_removed(planned):
    project = planned(FEW)
    assert project.migrate(*RUN, cwd="gone").code == 0
    assert list((project.root / "gone").iterdir()) == []


def test_a_run_killed_at_any_write_can_be_resumed_and_can_be_undone(planned):
    start = planned(FEW)
    finished = start.copy("finished")
    finished.migrate(*RUN)
    seen = set()
    for boundary in itertools.count(1):
        project = start.copy(f"killed-{boundary}")
        if (code := migrate_with(project, "SIGKILL", boundary, *RUN).code) == 0:
            break
        assert code == -signal.SIGKILL
        assert {"old/data/a.py", "new/data/a.py"} & project.snapshot().keys(), "the moved file is nowhere"
        if journals(project) == ["000001.unfinished"]:
            seen.add(frozenset(modes(project)))
            twin = project.copy(f"twin-{boundary}")
            assert (project.migrate("resume").code, state(project)) == (0, state(finished))
            assert (twin.migrate("undo").code, state(twin)) == (0, state(start))
    assert len(seen) == 10  # the first, and one for each of the four files and five folders that come or go


def test_an_undo_killed_at_any_write_can_be_finished(planned):
    start = planned(FEW)
    before = state(start)
    start.migrate(*RUN)
    for boundary in itertools.count(1):
        project = start.copy(f"killed-{boundary}")
        if migrate_with(project, "SIGKILL", boundary, "undo").code == 0:
            break
        if journals(project) != ["000001.undone"]:
            assert project.migrate("undo").code == 0
        assert project.snapshot() == before[0]
        assert modes(project).keys() == before[1].keys()
    assert boundary > 10


@pytest.mark.parametrize(("fault", "code"), [("SIGINT", 130), ("EACCES", 2)])
def test_a_failure_near_the_end_restores_everything(planned, fault, code):
    project = planned()
    before = state(project)
    assert migrate_with(project, fault, "unlink:mod.py", *RUN).code == code
    assert state(project) == before


def test_a_git_directory_on_another_file_system_makes_no_difference(planned):
    project = planned()
    assert migrate_with(project, "EXDEV", "replace:link", *RUN).code == 0
    assert project.snapshot() == files_after()


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ("mkdir -p new/data && echo mine > new/data/a.py", "new/data/a.py is there already"),
        ("mkdir -p new/data/a.py && echo mine > new/data/a.py/x", "new/data/a.py is in the way"),
        ("echo mine > new", "cannot be written"),
        ("mkdir ../elsewhere && ln -s ../elsewhere new", "would be written through a symbolic link"),
        ("echo mine >> gone/b.txt", "gone/b.txt was changed by something else"),
    ],
)
def test_nothing_of_the_users_is_overwritten_or_deleted(planned, setup, message):
    project = planned(FEW)
    project.shell(setup)
    before = state(project)
    result = project.migrate(*RUN)
    assert (result.code, message in result.stderr) == (2, True), result
    assert state(project) == before
    assert not list(project.root.parent.glob("elsewhere/*"))


@pytest.mark.parametrize("path", ["new/data/a.py", "old/data/a.py", "gone/b.txt"])
def test_undo_refuses_over_a_later_file_in_either_place(planned, path):
    project = planned(FEW)
    project.migrate(*RUN)
    project.write(path, "mine\n")
    assert f"{path} changed after the run" in project.migrate("undo").stderr
    assert project.migrate("undo", "--keep-edited").code == 0
    assert (project.read(path), project.read("edited.py")) == ("mine\n", "old\n")


def test_status_shows_each_operation(planned):
    project = planned(FEW)
    migrate_with(project, "SIGKILL", "unlink:a.py", *RUN)
    assert {step["path"]: (step["state"], step.get("newPath")) for step in last_run(project)["steps"]} == {
        "edited.py": ("written", None),
        "gone/b.txt": ("pending", None),
        "new/__init__.py": ("written", None),
        "old/data/a.py": ("pending", "new/data/a.py"),
    }
    project.migrate("resume")
    lines = project.migrate("status").stdout
    assert lines.count("  written  ") == 4
    assert all(text in lines for text in ("-> no file", "no file  -> e3b0c442", "; moved to new/data/a.py"))


def test_the_commit_holds_every_operation_and_shows_renames(planned):
    project = planned()
    assert project.migrate(*RUN, "--commit").code == 0
    assert project.git("status", "--porcelain") == ""
    assert "R100\told/data/logo.png\tnew/deep/data/logo.png" in project.git("show", "--name-status", "-M")
    assert project.git("ls-files", "--stage", "made/tool", "made/link").split()[::4] == ["120000", "100755"]


def test_a_rejected_commit_leaves_no_new_file_in_the_index(planned):
    project = planned()
    before = state(project)
    project.hook("pre-commit", "exit 1")
    assert project.migrate(*RUN, "--commit").code == 2
    assert (state(project), project.git("status", "--porcelain")) == (before, "")


def test_verification_finds_a_guilty_move_and_keeps_the_rest(planned):
    project = planned()
    before = state(project)
    result = project.migrate(*RUN, "--verify", "test -f old/data/logo.png", "--format", "json")
    assert (result.code, result.report["stop"]) == (1, "verify-failed")
    assert result.report["notes"][0].startswith("old/data/logo.png was left out")
    others = [change for change in CHANGES if change.path != "old/data/logo.png"]
    assert project.snapshot() == files_after(others) | {"old/data/logo.png": before[0]["old/data/logo.png"]}
    project.migrate("undo")
    assert state(project) == before


def test_a_stored_journal_of_format_2_still_opens(planned):
    """The run was killed just before it removed the moved file from its old place."""
    project = planned(FEW)
    before = project.snapshot()
    for path, content in files_after(FEW).items():
        project.write(path, content)
    project.write("report.txt", "ok\n")
    shutil.copytree(CHECKOUT / "fixtures/formats/journal-2", project.root / ".git/migrate/runs/000001.unfinished")
    assert project.migrate("resume").code == 0
    assert project.snapshot() == files_after(FEW) | {"report.txt": b"ok\n"}
    assert project.migrate("undo").code == 0
    assert project.snapshot() == before
