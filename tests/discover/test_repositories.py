"""Repositories as people have them."""

import os

import pytest

AUTH = "def legacyAuth(user):\n    return user\n"
USE = "from auth import legacyAuth\nlegacyAuth(1)\n"
MOVED = USE.replace("legacyAuth", "authorize")
FILES = {"auth.py": AUTH, "café.py": USE}


@pytest.mark.parametrize("options", [{"git": False}, {"commit": False}])
def test_without_git_or_a_commit(repo, options):
    made = repo(FILES | {".gitignore": "build/\n", "build/copy.py": USE}, **options)
    assert made.migrate("legacyAuth", "authorize").code == 0
    assert (made.read("café.py"), made.read("build/copy.py")) == (MOVED, USE)
    assert set(made.snapshot()) == {*FILES, ".gitignore", "build/copy.py"}


@pytest.mark.parametrize(
    "setting",
    [
        "grep.patternType=fixed",
        "grep.lineNumber=true",
        "grep.column=true",
        "grep.fullName=true",
        "color.ui=always",
        "color.grep=always",
        "core.quotePath=true",
        "core.autocrlf=true",
        "submodule.recurse=true",
    ],
)
def test_git_settings_change_nothing(repo, setting):
    made = repo(FILES)
    made.git("config", *setting.split("="))
    assert made.migrate("legacyAuth", "authorize", env={"GIT_LITERAL_PATHSPECS": "1"}).code == 0
    assert made.read("café.py") == MOVED


def test_mixed_and_old_line_ends_stay(repo):
    made = repo(
        {"auth.py": AUTH, "a.py": "from auth import legacyAuth\r\n\nlegacyAuth(1)\r\n", "b.py": USE.replace("\n", "\r")}
    )
    assert made.migrate("legacyAuth", "authorize").code == 0
    assert made.read("a.py") == "from auth import authorize\r\n\nauthorize(1)\r\n"
    assert made.read("b.py") == MOVED.replace("\n", "\r")


@pytest.mark.parametrize(("encoding", "bom"), [("utf-16-be", "\ufeff"), ("utf-16-le", ""), ("cp1252", "")])
def test_other_encodings_stay(repo, encoding, bom):
    text = bom + 'import { legacyAuth } from "./auth.js"; // naïve\nlegacyAuth();\n'
    made = repo({"auth.js": "export function legacyAuth() {}\n", "main.js": text.encode(encoding)})
    assert made.migrate("legacyAuth", "authorize").code == 0
    assert made.snapshot()["main.js"] == text.replace("legacyAuth", "authorize").encode(encoding)


def test_nested_repositories_and_submodules_are_left_and_named(repo):
    made = repo(FILES)
    for folder in ("vendor/sub", "scratch"):
        made.write(f"{folder}/use.py", USE)
        assert made.shell(f"cd {folder} && git init -q && git add . && git commit -qm x").code == 0
    made.git("add", "vendor/sub")
    result = made.migrate("legacyAuth", "authorize")
    assert (made.read("vendor/sub/use.py"), made.read("scratch/use.py"), made.read("café.py")) == (USE, USE, MOVED)
    assert "vendor/sub is a submodule" in result.stdout
    assert "scratch is a submodule or a repository of its own" in result.stdout


def test_a_linked_worktree_is_migrated_by_itself(repo):
    made = repo(FILES)
    made.git("worktree", "add", "-q", "../linked")
    assert made.migrate("legacyAuth", "authorize", cwd="../linked").code == 0
    assert (made.read("../linked/café.py"), made.read("café.py")) == (MOVED, USE)


def test_a_use_outside_a_sparse_checkout_remains_and_keeps_working(repo):
    made = repo(FILES | {"far/away.py": USE})
    made.git("sparse-checkout", "set", "near")
    result = made.migrate("legacyAuth", "authorize", "--format", "json")
    assert {(site["path"], site["reason"]) for site in result.sites("remaining")} == {
        ("far/away.py", "it is outside the sparse checkout")
    }
    assert made.read("auth.py").endswith("legacyAuth = authorize\n")
    assert not (made.root / "far").exists()


def test_a_deleted_file_and_a_link_that_leads_outside_are_passed_over(repo):
    made = repo(FILES | {"gone.py": USE})
    made.write("../outside.py", USE)
    (made.root / "gone.py").unlink()
    os.symlink("../outside.py", made.root / "link.py")
    assert made.migrate("legacyAuth", "authorize").code == 0
    assert made.read("../outside.py") == USE


def test_other_languages_and_pages_are_listed_where_they_can_reach_it(repo):
    others = {
        "run.sh": "# legacyAuth\npython -c 'import auth; auth.legacyAuth(1)'\n",
        "app.min.js": "function a(b){return b.legacyAuth()}",  # it cannot import Python
        "index.html": "<p>legacyAuth</p><script>legacyAuth()</script>",
    }
    made = repo(FILES | others)
    result = made.migrate("legacyAuth", "authorize", "--format", "json")
    assert [(site["path"], site["line"]) for site in result.sites("remaining")] == [
        ("index.html", 1),
        ("run.sh", 2),
    ]
    assert all(made.read(path) == text for path, text in others.items())
    assert made.shell("sh run.sh").code == 0
