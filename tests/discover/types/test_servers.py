"""When a checker is started, what it may run and read, and how it ends."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from discover.resolve.resolver import Resolver
from discover.types import lsp
from discover.types.failures import failures_in
from discover.workspace.environment import Environment
from discover.workspace.location import locate
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source
from tests.repository import MIGRATE

STAND_IN = Path(__file__).with_name("stand_in_server.py")
TYPESCRIPT = {
    "cart.ts": "export class Cart {\n  sum() {}\n}\nexport function tidy() {}\n",
    "main.ts": 'import { Cart } from "./cart";\nnew Map([[1, new Cart()]]).forEach((cart) => cart.sum());\n',
}
PYTHON = {
    "cart.py": "class Cart:\n    def copy(self): ...\n",
    "main.py": "from cart import Cart\n\nfor _, cart in enumerate([Cart()]):\n    cart.copy()\n",
}


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.fixture
def bare_path(tmp_path):
    """A PATH with no TypeScript on it. Programs that a test puts into `tmp_path/bin` are found."""
    (tmp_path / "bin").mkdir()
    for name in ("git", "rm"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    return {"PATH": str(tmp_path / "bin")}


@pytest.fixture
def stand_in(tmp_path):
    """`stand_in("dies")` installs such a tsgo, and returns a function that gives the ids of its processes."""
    log = tmp_path / "starts"

    def install(manner):
        program(tmp_path / "bin/tsgo", f'exec "{sys.executable}" "{STAND_IN}" {manner} "{log}"')
        return lambda: [int(line) for line in log.read_text().split()] if log.exists() else []

    return install


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process_id):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(process_id)], capture_output=True, text=True).stdout
    return not state.strip() or state.strip().startswith("Z")


def verdicts(result):
    return [(site["path"], site["line"], site["status"]) for site in result.report["sites"]]


@pytest.mark.parametrize(
    ("manner", "line"),
    [("dies", "stopped"), ("hangs", "did not answer in 0.2 s"), ("babbles", "sent something that cannot be read")],
)
def test_a_failing_checker_is_said_once_and_changes_nothing(repo, bare_path, stand_in, monkeypatch, manner, line):
    monkeypatch.setattr(lsp, "SECONDS_TO_ANSWER", 0.2 if manner == "hangs" else 60)
    starts, project = stand_in(manner), repo(TYPESCRIPT)
    without = project.migrate("Cart.sum", "total", "--dry-run", "--types", "off", env=bare_path)
    assert starts() == []

    result = project.migrate("Cart.sum", "total", "--dry-run", env=bare_path)

    assert (result.code, result.stdout) == (1, without.stdout)
    assert result.stderr.count(f"TypeScript {line}, so the run went on without it") == 1
    [only] = starts()
    assert has_ended(only)


def test_a_servers_own_requests_and_noise_do_not_block_it(repo, bare_path, stand_in):
    stand_in("chats")
    result = repo(TYPESCRIPT).migrate("scan", "Cart.sum", "--format", "json", env=bare_path)
    assert "as TypeScript has it" in result.sites("remaining")[-1]["reason"]


def test_a_missing_checker_is_named_only_where_it_would_help(repo, bare_path):
    project = repo(TYPESCRIPT)
    assert project.migrate("Cart.sum", "total", "--dry-run", env=bare_path).stderr.count("typescript@7") == 1
    assert "typescript@7" not in project.migrate("tidy", "clean", env=bare_path).output


def test_a_plain_rename_starts_none(repo, bare_path, stand_in):
    starts = stand_in("dies")
    assert repo(TYPESCRIPT).migrate("tidy", "clean", env=bare_path).code == 0
    assert starts() == []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda ending: ending.name)
def test_the_checker_ends_with_the_run(repo, bare_path, stand_in, tmp_path, ending):
    starts, project = stand_in("hangs"), repo(TYPESCRIPT)
    (tmp_path / "scratch").mkdir()
    run = subprocess.Popen(
        [MIGRATE, "scan", "Cart.sum"],
        cwd=project.root,
        env=project.env | bare_path | {"TMPDIR": str(tmp_path / "scratch")},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    eventually((tmp_path / "starts.hangs").exists)

    run.send_signal(ending)

    assert run.wait(60) != 0
    eventually(lambda: has_ended(starts()[0]))
    assert os.listdir(tmp_path / "scratch") == []


@pytest.mark.parametrize("folder", ["node_modules/.bin", "tools"])
def test_a_tracked_checker_is_never_started(repo, bare_path, tmp_path, folder):
    project = repo(TYPESCRIPT)
    program(project.root / folder / "tsgo", f': > "{tmp_path}/ran"')
    project.commit([f"{folder}/tsgo"])
    (tmp_path / "bin/tsgo").symlink_to(project.root / folder / "tsgo")

    result = project.migrate("scan", "Cart.sum", env={"PATH": f"{project.root}/tools:{bare_path['PATH']}"})

    assert "typescript@7" in result.stderr
    assert not (tmp_path / "ran").exists()


def test_typescript_is_found_in_node_modules_and_runs_no_npm(repo, bare_path, tmp_path, needs):
    program(tmp_path / "bin/npm", f': > "{tmp_path}/ran"')
    main = 'require("left-pad");\nclass Cart {\n  sum() {}\n}\nnew Map([[1, new Cart()]]).forEach((c) => c.sum());\n'
    manifest = '{"dependencies": {"left-pad": "1", "jquery": "3"}}'
    project = repo({"main.js": main, "package.json": manifest, "jsconfig.json": "{}", ".gitignore": "node_modules"})
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/typescript").symlink_to(Path(needs("tsgo")).resolve().parent.parent)

    result = project.migrate("Cart.sum", "total", env=bare_path)

    assert result.code == 0, result
    assert not (tmp_path / "ran").exists()


def test_ty_never_reads_the_tools_own_packages(repo):
    """The tool has jinja2 installed, and this project has nothing."""
    main = "from jinja2 import Environment\n\nEnvironment().globals.copy()\n"
    own = {"VIRTUAL_ENV": sys.prefix, "PYTHONPATH": str(Path(pytest.__file__).parent.parent)}
    result = repo({**PYTHON, "main.py": main}).migrate("scan", "Cart.copy", "--format", "json", env=own)
    assert [site["action"] for site in result.report["sites"] if site["path"] == "main.py"] == ["review"]


def test_check_agrees_with_a_run_where_ty_is_not_on_the_path(repo, bare_path):
    project = repo({**PYTHON, "other.py": "for _, names in enumerate([{1}]):\n    names.copy()\n"})
    assert project.migrate("check", "other.py", "--ban", "Cart.copy", env=bare_path).code == 0
    assert project.migrate("check", "main.py", "--ban", "Cart.copy", env=bare_path).code == 1
    assert project.migrate("Cart.copy", "clone", env=bare_path).code == 0


def test_a_scan_that_asked_is_not_served_again(repo):
    """The type comes from a file that the resolver has no reason to read."""
    main = "from stock import shelves\n\nfor _, (_, item) in enumerate(shelves().items()):\n    item.copy()\n"
    stock = "from cart import Cart\nfrom kinds import Item\n\n\ndef shelves() -> dict[str, Item]: ...\n"
    project = repo({**PYTHON, "main.py": main, "stock.py": stock, "kinds.py": "Item = dict[str, str]\n"})
    scan = ("scan", "Cart.copy", "--format", "json", "--why-stale")
    assert ("main.py", 4, "unrelated") in verdicts(project.migrate(*scan))
    assert "still holds" not in project.migrate(*scan).stderr


def test_the_checker_sees_the_overlay_and_is_silent_about_a_module_that_is_only_there(repo):
    root = str(repo(PYTHON).root)
    environment = Environment(root, "")
    on_disk = Snapshot.of(Repository(locate(root), environment=environment))
    main = b"import cart, made\n\ncart.Cart().copy()\nmade.Box().copy()\n"
    overlay = {"main.py": main, "cart.py": b"class Cart: ...\n", "made.py": b"class Box: ...\n"}

    def failures(snapshot):
        resolver = Resolver(snapshot, "python")
        return [failure.message for failure in failures_in(resolver, [resolver.file("main.py")]) if failure.is_fatal]

    edited = on_disk.replacing(Source(path, text) for path, text in overlay.items())
    assert failures(edited) == ["Object of type `Cart` has no attribute `copy`"]
    assert failures(on_disk) == []


def test_the_checker_learns_of_a_file_that_changed_while_the_run_waited(repo):
    project = repo(PYTHON)
    repository = Repository(locate(str(project.root)), environment=Environment(str(project.root), ""))

    def failures(repository):
        resolver = Resolver(Snapshot.of(repository), "python")
        return [failure.code for failure in failures_in(resolver, [resolver.file("main.py")])]

    assert failures(repository) == []
    project.write("cart.py", "class Cart: ...\n")
    assert failures(repository.reread()) == ["missing-attribute"]


def test_a_switch_to_an_untyped_function_starts_none(repo):
    project = repo({"web.py": "def get(): ...\n\n\ndef load(): ...\n", "main.py": "from web import get\n\nget()\n"})
    result = project.migrate("get", "load")
    assert (result.code, "types were asked" in result.output) == (0, False)


@pytest.mark.parametrize("settings", ["[environment\n", '[rules]\nall = "ignore"\n[src]\nexclude = ["main.py"]\n'])
def test_the_projects_settings_for_ty_do_not_blind_it(repo, settings):
    assert repo({**PYTHON, "ty.toml": settings}).migrate("Cart.copy", "clone").code == 0


def test_the_report_has_the_checkers_message(repo):
    web = "def get() -> dict[str, int]: ...\n\n\ndef load() -> int: ...\n"
    project = repo({"web.py": web, "main.py": "from web import get\n\nget().items()\n"})
    [site] = project.migrate("get", "load", "--format", "json").sites("remaining")
    assert (site["action"], site["message"]) == ("refactor", "Object of type `int` has no attribute `items`")
