"""`git apply` takes the dry run's diff, and gives what the real run gives."""

import sys

import pytest

from tests.repository import CHECKOUT
from tests.runner.handmade import CHANGES, RUN, files_after, modes
from tests.runner.terminal import needs_terminal, on_terminal

DEFINITION = "# $Id$\ndef legacyAuth():\n    return 'é'\n\n\nlegacyAuth()\n"
HANDMADE = {"program": (sys.executable, "-m", "tests.runner.handmade"), "env": {"PYTHONPATH": str(CHECKOUT)}}


def test_git_applies_every_file_operation(planned):
    project = planned()
    diff = project.migrate(*RUN, "--dry-run").stdout_bytes
    assert project.git("status", "--porcelain") == ""

    applied = project.run("git", "apply", "--index", "--summary", "--apply", "--whitespace=nowarn", stdin=diff)

    assert (applied.code, applied.stderr) == (0, "")
    assert applied.stdout.count(" rename ") == sum(change.new_path is not None for change in CHANGES)
    assert project.snapshot() == files_after()
    kinds = {path: mode[0] + mode[3] for path, mode in modes(project).items()}
    assert [kinds[path] for path in ("made/tool", 'new/"run" é.sh', "made/link", "new/deep/up")] == [
        "-x",
        "-x",
        "lx",
        "lx",
    ]


@pytest.mark.parametrize(
    ("attributes", "setting"),
    [
        ("", "core.autocrlf true"),
        ("*.py text eol=crlf", ""),
        ("*.py text=auto", "core.eol crlf"),
        ("*.py ident", ""),
        ("*.py ident eol=crlf", "core.safecrlf true"),
        ("*.py filter=rot", ""),
        ("*.py filter=zip", ""),
        ("*.py filter=undefined", ""),
        ("*.py working-tree-encoding=UTF-16", ""),
        ("*.py working-tree-encoding=UTF-16LE-BOM eol=crlf", ""),
        ("*.py -diff", ""),
    ],
)
def test_git_applies_it_to_files_that_it_converts(repo, attributes, setting):
    project = repo({"auth.py": DEFINITION})
    project.write(".git/info/attributes", attributes + "\n")
    rot = "tr a-zA-Z n-za-mN-ZA-M"
    for name, command in {
        "rot.clean": rot,
        "rot.smudge": rot,
        "zip.clean": "gzip -n",
        "zip.smudge": "gzip -df",
    }.items():
        project.git("config", f"filter.{name}", command)
    if setting:
        project.git("config", *setting.split())
    if "filter" in attributes:
        project.git("add", "--renormalize", "auth.py")
    assert project.shell("rm auth.py && git checkout auth.py").code == 0
    objects, patched = project.git("count-objects"), project.copy("patched")

    patched.git("apply", stdin=project.migrate(*RUN, "--dry-run").stdout_bytes)

    assert project.git("count-objects") == objects
    assert project.migrate(*RUN).stdout.startswith("Changed 1 file")
    assert patched.git("hash-object", "auth.py") == project.git("hash-object", "auth.py")
    if "ident" not in attributes:  # there git puts in the new id, and the run leaves the old one
        assert patched.snapshot() == project.snapshot()


@pytest.mark.parametrize("setting", ["core.autocrlf input", "core.autocrlf true", "core.autocrlf false"])
def test_line_ends_that_git_would_not_have_checked_out_stay(repo, setting):
    crlf = DEFINITION.replace("\n", "\r\n")
    project = repo({"auth.py": crlf})
    project.git("config", *setting.split())
    project.git("apply", stdin=project.migrate(*RUN, "--dry-run").stdout_bytes)
    assert project.read("auth.py") == crlf.replace(*RUN)


def test_a_binary_patch_has_the_ids_of_a_sha256_repository(repo):
    project = repo({"auth.py": DEFINITION.encode("utf-16")}, git=False)
    project.git("init", "--quiet", "--object-format=sha256")
    project.commit()
    project.git("apply", stdin=project.migrate(*RUN, "--dry-run").stdout_bytes)
    assert project.snapshot() == {"auth.py": DEFINITION.replace(*RUN).encode("utf-16")}


def test_the_report_lists_both_ends_of_a_move(planned):
    report = planned().migrate(*RUN, "--dry-run", "--format", "json").report
    assert {"edited.py", "old/mod.py", "new/deep/mod.py", "made/tool", "gone/tool"} < set(report["changed"])
    assert {"from": "old/mod.py", "to": "new/deep/mod.py"} in report["moved"]
    assert (len(report["created"]), len(report["deleted"]), len(report["moved"])) == (6, 5, 8)


def test_stat_says_what_happens_to_each_file(planned):
    lines = {" ".join(line.split()) for line in planned().migrate(*RUN, "--stat").stdout.splitlines()}
    assert {
        "old/mod.py | 0 migrated +1 -0 moved to new/deep/mod.py",
        "made/blob.bin | 0 migrated +0 -0 created",
        "gone/text.txt | 0 migrated +0 -2 deleted",
    } < lines


@needs_terminal
def test_a_terminal_shows_file_operations_and_no_binary_content(planned):
    text = on_terminal(planned(), *RUN, "--dry-run", **HANDMADE).text
    assert "--- a/old/mod.py\n+++ b/new/deep/mod.py\nmoved to new/deep/mod.py\n@@ -18,3 +18,4 @@\n" in text
    assert "--- /dev/null\n+++ b/made/tool\ncreated\n@@ -0,0 +1,1 @@\n+#!/bin/sh\n" in text
    assert "--- a/stays/blob.bin\n+++ /dev/null\ndeleted\n--- a/bin\n" in text


@needs_terminal
@pytest.mark.parametrize(("key", "changes"), [("y", CHANGES), ("n", CHANGES[:1])])
def test_a_review_asks_once_about_all_file_operations(planned, key, changes):
    project = planned()
    before = project.snapshot()
    session = on_terminal(project, *RUN, "-i", keys=key, **HANDMADE)
    assert "old/mod.py: moved to new/deep/mod.py" in session.text
    untouched = {path: content for path, content in before.items() if all(path != change.path for change in changes)}
    assert (session.code, project.snapshot()) == (0, untouched | files_after(changes))
