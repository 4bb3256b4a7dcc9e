"""The hooks as a team installs them. pre-commit builds the package, so it needs the package index."""

import re
import shutil
import sysconfig

from tests.repository import CHECKOUT, SCRIPTS

SERVICE = {
    "auth.py": "def legacyAuth(user):\n    return user\n\n\ndef authorize(user):\n    return str(user)\n",
    "migrate.toml": '[[rules]]\nold = "legacyAuth"\nnew = "authorize"\n',
}
USE = "from auth import legacyAuth as login\n\nlogin('ada')\n"
CONFIG = """repos:
  - repo: {url}
    rev: {rev}
    hooks:
      - id: migrate-check
      - id: migrate-fix
        stages: [manual]
"""


def published_copy(repo):
    tool = repo(commit=False)
    for name in ("codemods", "discover", "runner"):
        shutil.copytree(CHECKOUT / name, tool.root / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(CHECKOUT / name, tool.root)
    # The hook's environment borrows the dependencies, which spares their download.
    tool.write("pyproject.toml", re.sub(r"(?ms)^dependencies = \[.*?^\]", "", tool.read("pyproject.toml")))
    tool.commit()
    return tool


def test_pre_commit_refuses_an_aliased_use_and_accepts_a_clean_commit(repo, tmp_path):
    tool = published_copy(repo)
    config = CONFIG.format(url=tool.root.as_uri(), rev=tool.git("rev-parse", "HEAD").strip())
    service = repo(SERVICE | {".pre-commit-config.yaml": config})
    service.env["PRE_COMMIT_HOME"] = str(tmp_path / "pre-commit")
    installed = service.run(SCRIPTS / "pre-commit", "install", "--install-hooks")
    assert installed.code == 0, installed
    [built] = (tmp_path / "pre-commit").glob("*/py_env*/**/site-packages/cst_migrate.py")
    borrowed = {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
    built.with_name("dependencies.pth").write_text("\n".join(borrowed))

    service.write("views.py", USE)
    service.git("add", "views.py")
    refused = service.run("git", "commit", "--message", "Log in")
    assert refused.code == 1
    assert "views.py:3:1: legacyAuth is replaced by authorize" in refused.output

    fixed = service.run(SCRIPTS / "pre-commit", "run", "migrate-fix", "--hook-stage", "manual")
    assert (fixed.code, service.read("views.py")) == (1, USE.replace("legacyAuth", "authorize"))

    service.git("add", "views.py")
    accepted = service.run("git", "commit", "--message", "Log in")
    assert accepted.code == 0, accepted
    assert "Passed" in accepted.output
    assert service.git("log", "--format=%s").splitlines() == ["Log in", "Snapshot"]


def test_a_plain_git_hook_judges_what_the_commit_will_hold(repo):
    service = repo(SERVICE | {"views.py": "", "other.py": ""})
    service.hook("pre-commit", "exec migrate check --staged")
    service.write("views.py", USE)
    service.write("other.py", "x = 1\n")

    assert service.run("git", "commit", "--message", "Other", "other.py").code == 0
    assert "views.py:3:1" in service.run("git", "commit", "--all", "--message", "Log in").output
    assert service.git("log", "--format=%s").splitlines() == ["Other", "Snapshot"]
