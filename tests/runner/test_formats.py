"""The rule file and the report of format 1. Plans, baselines and journals have their samples tested beside them."""

import json

from tests.repository import CHECKOUT

FORMATS = CHECKOUT / "fixtures/formats"
AUTH = """\
def legacyAuth(user, password): ...
def logout(): ...
def authorize(credentials): ...
def Credentials(user, password): ...
"""
VIEWS = "import auth\nfrom auth import legacyAuth\n\nlegacyAuth('ada', 'x')  # legacyAuth\nauth.logout()\n"
FILES = {
    "migrate.toml": (FORMATS / "rules-1.toml").read_bytes(),
    "src/auth.py": AUTH,
    "src/views.py": VIEWS,
    "src/vendor/copy.py": VIEWS,
}
WORDS_FOR_PEOPLE = {"kind", "reason", "advice"}


def test_a_stored_rule_file_still_works(repo):
    project = repo(FILES)
    result = project.migrate("run")
    assert (result.code, "verify: `python src/views.py`" in result.stderr) == (1, True)
    assert "authorize(Credentials('ada', 'x'))" in project.read("src/views.py")
    assert project.read("src/vendor/copy.py") == VIEWS


def test_the_report_still_has_every_field_of_the_stored_one(repo):
    stored = json.loads((FORMATS / "report-1.json").read_text())
    report = repo(FILES).migrate("run", "--dry-run", "--format", "json").report
    assert stored.keys() <= report.keys()
    assert [report[name] for name in ("version", "stop", "changed")] == [1, stored["stop"], stored["changed"]]
    for then, now in zip(stored["choices"], report["choices"], strict=True):
        assert then.keys() <= now.keys()
    for then, now in zip(stored["sites"], report["sites"], strict=True):
        assert then.keys() <= now.keys()
        assert all(now[name] == then[name] for name in then.keys() - WORDS_FOR_PEOPLE), now
