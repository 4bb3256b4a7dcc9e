"""A change set with every kind of file operation, given to the real command in place of a plan.

python -m tests.runner.handmade ARGUMENT...
"""

import os
import stat

from runner import pipeline
from runner.changes import Change, ChangeSet

RUN = ("legacyAuth", "authorize")
IMAGE = bytes(range(256)) * 3
TEXT = b"".join(b"line %d\n" % number for number in range(20))
CHANGES = (
    Change("edited.py", b"import old.mod\n", b"import new.deep.mod\n", depends_on=("old/mod.py",)),
    Change("old/mod.py", TEXT, TEXT + b"more\n", new_path="new/deep/mod.py"),
    Change("old/__init__.py", b"", b"", new_path="new/deep/__init__.py"),
    Change("old/data/logo.png", IMAGE, IMAGE, new_path="new/deep/data/logo.png"),
    Change("old/data/wide.txt", "a\n".encode("utf-16"), "b\n".encode("utf-16"), new_path="new/deep/data/wide.txt"),
    Change("old/run it.sh", b"#!/bin/sh\r\nold", b"#!/bin/sh\r\nnew", new_path='new/"run" é.sh'),
    Change("old/link", b"mod.py", b"mod.py", new_path="new/deep/link"),
    Change("old/up", b"../edited.py", b"../../edited.py", new_path="new/deep/up"),
    Change("new/__init__.py", None, b""),
    Change("made/no eol.txt", None, b"text"),
    Change("made/tool", None, b"#!/bin/sh\n", kind="executable"),
    Change("made/link", None, b"tool", kind="link"),
    Change("made/blob.bin", None, IMAGE[::-1]),
    Change("spare/new.txt", None, b"into a folder that was empty\n"),
    Change("gone/text.txt", TEXT[:14], None),
    Change("gone/empty", b"", None),
    Change("gone/tool", b"#!/bin/sh\nexit\n", None),
    Change("gone/link", b"text.txt", None),
    Change("stays/blob.bin", IMAGE[1:], None),
    Change("bin", b"becomes a folder\n", b"becomes a folder\n", new_path="bin/main"),
)
_LINKS = ("old/link", "old/up", "gone/link")
_MODES = {"old/run it.sh": 0o750, "gone/tool": 0o755, "old/data/logo.png": 0o444, "old/data": 0o700}


def lay_out(repo, changes=CHANGES):
    """A committed repository of what the changes start from."""
    project = repo({"stays/other.txt": "other\n"}, commit=False)
    (project.root / "spare").mkdir()
    for change in changes:
        if change.path in _LINKS:
            (project.root / change.path).symlink_to(change.before.decode())
        elif change.before is not None:
            project.write(change.path, change.before)
    for path, mode in _MODES.items():
        if (project.root / path).exists():
            (project.root / path).chmod(mode)
    project.commit()
    return project


def files_after(changes=CHANGES):
    written = {change.new_path or change.path: change.after for change in changes if change.after is not None}
    return written | {"stays/other.txt": b"other\n"}


def modes(project):
    """Of every file, link and folder, as `ls -l` shows them."""
    paths = (os.path.join(top, name) for top, folders, files in os.walk(project.root) for name in folders + files)
    relative = {os.path.relpath(path, project.root): path for path in paths}
    return {
        name: stat.filemode(os.lstat(path).st_mode) for name, path in relative.items() if not name.startswith(".git")
    }


def planner_of(changes):
    """Like a real planner, it leaves out the files that a review or a verification holds."""

    def planner(job, max_passes, stages=(), base=None):
        def replan(revision):
            held = {*revision.held_files, *(base.held_files if base else ())}
            return ChangeSet(
                job.rules, (), tuple(change for change in changes if change.path not in held), (), 1, "converged"
            )

        return replan

    return planner


if __name__ == "__main__":
    from runner.cli.main import main

    pipeline.planner = planner_of(CHANGES)
    main()
