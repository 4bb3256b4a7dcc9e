"""Bare repositories in a folder, and a user who stands beside them."""

import time
from pathlib import Path

AUTH = "def legacy(user):\n    return user.upper()\n"
USES = {"auth.py": AUTH, "main.py": "from auth import legacy\n\nprint(legacy('ada'))\n"}
UNSURE = USES | {"lookup.py": "import auth\n\ngetattr(auth, input())\n"}
CLEAN = {"main.py": "print('ADA')\n"}
RULE = ("legacy", "authorize")
BRANCH = "migrate-legacy"


class Organisation:
    def __init__(self, user):
        self.user, self.root = user, user.root
        self.workdir = self.root / "work"
        self.names = []

    def add(self, name, files):
        """`name`.git is listed, and `name` is a colleague's checkout of it."""
        self.user.git("init", "--quiet", "--template=", name)
        self.user.git("init", "--quiet", "--template=", "--bare", f"{name}.git")
        self.push(name, files)
        self.names.append(f"{name}.git")
        return self

    def push(self, name, files, branch="main", onto=None):
        """The colleague commits these files, on top of the listed repository's branch `onto`."""
        if onto:
            self.git(name, "fetch", "--quiet", f"../{name}.git", onto)
            self.git(name, "reset", "--quiet", "--hard", "FETCH_HEAD")
        for path, content in files.items():
            self.user.write(f"{name}/{path}", content)
            if content.startswith("#!"):
                (self.root / name / path).chmod(0o755)
        self.git(name, "add", "--all")
        self.git(name, "commit", "--quiet", "--message", "By a colleague")
        self.git(name, "push", "--quiet", f"../{name}.git", f"HEAD:refs/heads/{branch}")
        return self.git(name, "rev-parse", "HEAD")

    def git(self, folder, *arguments):
        return self.user.git("-C", str(folder), *arguments).strip()

    def branches(self, name):
        lines = self.git(f"{name}.git", "for-each-ref", "--format=%(refname:short) %(objectname)").splitlines()
        return dict(line.split() for line in lines)

    def new_commits(self, folder, base="main", branch=BRANCH):
        return self.git(folder, "log", "--format=%s", f"{base}..{branch}").splitlines()

    def words(self, *arguments, output="json", workdir="work"):
        if self.names:
            self.user.write("repos.txt", "".join(f"{name}\n" for name in self.names))
        return [*arguments, "--repos", "repos.txt", "--format", output, *(["--workdir", workdir] if workdir else [])]

    def migrate(self, *arguments, env=None, **options):
        return self.user.migrate(*self.words(*arguments, **options), env=env)


def statuses(result):
    return [(entry["repo"], entry["status"]) for entry in result.report["repos"]]


def only(result):
    (entry,) = result.report["repos"]
    return entry


def every_byte(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def has_ended(pid_file):
    try:
        return Path("/proc", pid_file.read_text().strip(), "stat").read_text().rpartition(") ")[2].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True
