"""A small rename whose files differ in what has to survive it, and whose definition sorts last."""

RENAME = ("legacyAuth", "authorize")
BEFORE = {
    "app.py": b"\xef\xbb\xbffrom security import legacyAuth\r\nlegacyAuth()\r\n",
    "jobs.py": b"# coding: latin-1\nimport security  # caf\xe9\nsecurity.legacyAuth()",
    "security.py": b"def legacyAuth():\n    return 1\n",
}
AFTER = {path: content.replace(b"legacyAuth", b"authorize") for path, content in BEFORE.items()}


def journals(repo):
    return sorted(folder.name for folder in (repo.root / ".git/migrate/runs").glob("*"))


def last_run(repo):
    return repo.migrate("status", "--format", "json").report["run"]
