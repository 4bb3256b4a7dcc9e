"""The search that parses only what the import graph lets through, against one that parses every file."""

import os

import pytest

from discover.resolve import frontier, name_sources, references
from tests import txtar
from tests.test_cases import PATHS, case_id

# Each case's own test makes its dry run lazily, and compares that with a run that reads all files with a hit.
STEP = 1 if os.environ.get("ALL_CASES") else 12
# A module that has OLD only for its own use is not searched for, so here parsing everything is stricter by design.
CASES = [path for path in PATHS if path.stem != "py-own-function-beside-a-fallback-to-the-old-api"]


def every_file(resolver, modules, has_name):
    files = map(resolver.file, sorted(resolver.project.files - resolver.project.repository.listing.links))
    return {file: {""} for file in files if file and file.path.endswith(resolver.registration.suffixes)}


def uses_and_changes(repo, case):
    result = repo.migrate(*case.args, "--dry-run", "--format", "json")
    if result.code == 2:
        return result.stderr
    return result.report["changed"], [result.sites(status) for status in ("migrated", "remaining", "kept")]


@pytest.mark.parametrize("path", CASES[::STEP], ids=case_id)
def test_it_finds_what_parsing_everything_finds(path, tmp_path, monkeypatch):
    case = txtar.load(path)
    repo = txtar.lay_out(case, tmp_path)
    monkeypatch.setattr(frontier, "WORTH_READING", 0)
    lazily = uses_and_changes(repo, case)

    monkeypatch.setattr(frontier, "WORTH_READING", float("inf"))
    monkeypatch.setattr(references, "holding", every_file)
    monkeypatch.setattr(name_sources, "reading", lambda resolver, modules, name: resolver.files_holding([name]))

    assert lazily == uses_and_changes(repo, case)
