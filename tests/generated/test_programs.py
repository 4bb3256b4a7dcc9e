"""Generated programs, run before and after a migration. `make generated` runs thousands; see scenario.py."""

import os

import pytest

from discover.resolve import frontier
from tests.generated import javascript, python
from tests.generated.scenario import scenario_for

FIRST, COUNT = (int(number) for number in os.environ.get("PROGRAMS", "0+60").split("+"))


def listing(program):
    files = {path: text.decode() for path, text in program.snapshot().items() if "/" in path and text}
    return "".join(f"-- {path} --\n{text}" for path, text in files.items())


@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_a_migration_keeps_behaviour(seed, repo, needs, record_property, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(frontier, "WORTH_READING", 0)  # as in a big tree
    scenario = scenario_for(seed)
    language = python if scenario.dialect == "python" else javascript
    program = repo(language.files(scenario), commit=False)
    command = [needs(language.COMMAND[0]), *language.COMMAND[1:]]
    arguments = scenario.arguments(language.module_name)
    before, original = program.run(*command), listing(program)
    assert before.code == 0, f"the generator wrote a broken program\n{original}{before}"

    def migrate(*words):
        result = program.migrate(*words)
        story = f"{original}\n{result}\n{listing(program)}"
        assert result.code in (0, 1), story
        after = program.run(*command)
        assert (after.code, after.stdout) == (0, before.stdout), f"{story}\n{before}\n{after}"
        return result.code

    code = migrate(*arguments)
    record_property("exit", code)
    migrated = program.snapshot()
    assert program.migrate(*arguments).code == code, f"a second run of {arguments} ended otherwise\n{listing(program)}"
    assert program.snapshot() == migrated, f"a second run of {arguments} changed files\n{original}"
    if "--path" in arguments:
        migrate(*arguments[:2], "--remove-old")  # the rest of the job, which meets the first run's aliases
