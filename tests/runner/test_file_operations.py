"""A fix that creates, deletes and moves files, from the overlay to the diff, the disk and back."""

import sys

import pytest

from codemods.fix import Edit, Fix
from codemods.refactorings import rename

FILES = {
    "auth.py": "def legacy():\n    return 'ok'\n",
    "main.py": "from auth import legacy\n\nprint(legacy())\n",
    "spare.py": "",
    "data/limits.txt": "1\n",
}
AFTER = {
    "auth.py": b"def fresh():\n    return 'ok'\n",
    "start.py": b"from auth import fresh\n\nprint(fresh())\n",
    "notes/new.txt": b"new\n",
    "limits.txt": b"1\n",
}


@pytest.fixture
def program(repo, monkeypatch):
    operations = Fix(
        edits=(Edit("notes/new.txt", 0, 0, (b"new\n",)),),
        created=("notes/new.txt",),
        deleted=("spare.py",),
        renamed=(("main.py", "start.py"), ("data/limits.txt", "limits.txt")),
    )
    monkeypatch.setattr(rename, "forwarding_aliases", lambda *_: operations)
    return repo(FILES)


def test_they_are_written_and_taken_back(program):
    before = program.snapshot()

    result = program.migrate("legacy", "fresh", "--format", "json")

    assert (result.code, program.snapshot()) == (0, AFTER)
    assert [site["path"] for site in result.sites("migrated")] == ["auth.py", "main.py", "main.py"]
    assert program.run(sys.executable, "start.py").stdout == "ok\n"
    assert (program.migrate("undo").code, program.snapshot()) == (0, before)


def test_the_dry_run_gives_the_same(program):
    diff = program.migrate("legacy", "fresh", "--dry-run").stdout_bytes

    program.git("apply", stdin=diff)

    assert b"rename from main.py\nrename to start.py\n" in diff
    assert program.snapshot() == AFTER
