import pytest

FILES = {
    "app/auth.py": "def legacyAuth(): ...\n",
    "app/views.py": "from auth import legacyAuth\nimport helper\nhelper.legacyAuth()\n",
    "other.py": "x = 1\n",
}


def scan(made, *options):
    return made.migrate("scan", "app/auth.py:legacyAuth", "--why-stale", "--format", "json", *options)


@pytest.fixture
def scanned(repo):
    made = repo(FILES)
    assert "no earlier scan" in scan(made).stderr
    return made


def test_an_unrelated_commit_still_hits(scanned):
    scanned.write("other.py", "x = 2\n")
    scanned.write("tools/fresh.py", "y = 1\n")
    scanned.commit()
    result = scan(scanned)
    assert "The stored scan still holds." in result.stderr
    assert result.report == scan(scanned, "--no-cache").report


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("app/views.py", "from auth import legacyAuth\n", "app/views.py changed"),
        ("other.py", "from app.auth import legacyAuth\n", "other.py now holds a name"),
        ("app/helper.py", "from auth import *\n", "app/helper.py"),
        ("other.py", "from app import auth\ngetattr(auth, input())\n", "other.py now holds a name"),
    ],
)
def test_a_change_that_matters_is_named_and_seen(scanned, path, text, reason):
    before = scan(scanned).report
    scanned.write(path, text)
    result = scan(scanned)
    assert f"stale: {reason}" in result.stderr
    assert before != result.report == scan(scanned, "--no-cache").report


def test_other_settings_miss(scanned):
    assert "stale: the scope changed" in scan(scanned, "--path", "app").stderr


def test_a_damaged_entry_is_rebuilt_silently(scanned):
    good = scan(scanned).report
    (entry,) = (scanned.root / ".git/migrate/scans").iterdir()
    entry.write_bytes(entry.read_bytes()[:40])
    result = scanned.migrate("scan", "app/auth.py:legacyAuth", "--format", "json")
    assert (result.report, result.stderr.count("\n")) == (good, 1)
    assert "still holds" in scan(scanned).stderr


def test_the_cache_is_bounded(scanned):
    folder = scanned.root / ".git/migrate/scans"
    for number in range(150):
        (folder / f"{number}.json.z").write_bytes(b"old")
    scan(scanned, "--path", "app")
    assert len(list(folder.iterdir())) == 100
    assert "still holds" in scan(scanned, "--path", "app").stderr
