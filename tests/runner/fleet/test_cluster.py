"""`--scheduler`, with a real one and real workers on loopback. They are slow to start, so one test has them."""

import json
import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.model_server import HANG, ModelServer
from tests.repository import MIGRATE, SCRIPTS
from tests.runner.fleet.organisation import BRANCH, RULE, USES, has_ended, only, statuses, wait_for

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
IMPATIENT = {"MIGRATE_SCHEDULER_TIMEOUT": "0.5"}


class Cluster:
    def __init__(self, organisation, stack):
        self._organisation, self._stack = organisation, stack
        self._file = organisation.root / "scheduler.json"
        self._start("scheduler", "scheduler", "--port", "0")
        self.workers = {}

    @property
    def address(self):
        wait_for(lambda: self._file.exists() and self._file.read_text().endswith("}"))
        return json.loads(self._file.read_text())["address"]

    def add_worker(self, name, **env):
        """It has a cache, and so clones, of its own."""
        self.workers[name] = self._start(name, "worker", "--nthreads", "1", "--no-nanny", WORKER=name, **env)
        self._organisation.user.write(f"{name}/own-pid", str(self.workers[name].pid))

    def wait_for_workers(self):
        for name in self.workers:
            wait_for(lambda name=name: "Registered to" in self._organisation.user.read(f"{name}/log"))

    def _start(self, name, *words, **env):
        home = self._organisation.root / name
        home.mkdir()
        own = {"XDG_CACHE_HOME": str(home), "DASK_TEMPORARY_DIRECTORY": str(home), "PYTHONDONTWRITEBYTECODE": ""}
        with open(home / "log", "wb") as log:
            process = subprocess.Popen(
                [SCRIPTS / "dask", *words, *LOOPBACK, "--scheduler-file", self._file],
                cwd=home,
                env=self._organisation.user.env | own | env,
                stdout=log,
                stderr=log,
            )
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process


@pytest.fixture
def cluster(organisation):
    with ExitStack() as stack:
        yield Cluster(organisation, stack)


def test_a_cluster_whose_workers_are_killed_outdated_and_in_the_end_all_gone(organisation, cluster):
    root, user = organisation.root, organisation.user
    cluster.add_worker("doomed")
    cluster.add_worker("survivor")
    for name in ("a", "b", "c"):
        organisation.add(name, USES)
    cluster.wait_for_workers()
    # Each worker waits in its first verify command: one for its end, and the other until that has come.
    verify = f"echo $$ > {root}/$WORKER/pid; until test $WORKER = survivor -a -e {root}/killed; do sleep 0.1; done"
    words = organisation.words(*RULE, "--scheduler", cluster.address, workdir=None)

    with ThreadPoolExecutor() as background:
        running = background.submit(user.run, MIGRATE, *words, "--push", "--verify", verify)
        wait_for(lambda: running.done() or all((root / name / "pid").exists() for name in cluster.workers))
        os.kill(cluster.workers.pop("doomed").pid, signal.SIGKILL)
        user.write("killed", "")
    result = running.result()

    assert (result.code, statuses(result)) == (0, [(f"{name}.git", "migrated") for name in "abc"]), result
    assert all(organisation.new_commits(f"{name}.git") == ["Migrate legacy to authorize"] for name in "abc")
    assert all(Path(entry["clone"]).is_relative_to(root / "survivor") for entry in result.report["repos"])
    wait_for(lambda: has_ended(root / "doomed/pid"))

    # A patch comes back to the client.
    patched = user.migrate(*words, "--dry-run")
    patch = Path(patched.report["repos"][0]["patch"])
    assert patch.is_relative_to(user.env["XDG_CACHE_HOME"])
    assert "+from auth import authorize" in patch.read_text()

    # A worker of another version is refused.
    user.write("older/cst_migrate-0.0.1.dist-info/METADATA", "Name: cst-migrate\nVersion: 0.0.1\n")
    cluster.add_worker("outdated", PYTHONPATH=str(root / "older"))
    cluster.wait_for_workers()
    refused = user.migrate(*words, "--push", "--branch", "other")
    assert (refused.code, "has migrate 0.0.1" in refused.stderr) == (2, True), refused
    assert set(organisation.branches("a")) == {"main", BRANCH}

    # What a lost worker may have spent is not spent again.
    cluster.workers.pop("outdated").kill()
    cluster.add_worker("spare")
    cluster.wait_for_workers()
    deadly = ("--branch", "other", "--verify", f"kill -9 $(cat {root}/$WORKER/own-pid); sleep 600")
    user.write("repos.txt", "a.git")
    with ModelServer(HANG) as server:
        spent = user.migrate(*words, *deadly, "--model", "local-model", "--base-url", server.url)
    assert "may have spent the rest of the budget" in only(spent)["reason"]

    # The run ends when the last worker does.
    user.write("repos.txt", "a.git\nb.git\nc.git")
    deserted = user.migrate(*words, *deadly, env={"MIGRATE_SCHEDULER_TIMEOUT": "2"})
    assert (deserted.code, statuses(deserted)) == (1, [(f"{name}.git", "failed") for name in "abc"]), deserted
    assert "no worker left" in deserted.report["repos"][0]["reason"]


def test_a_scheduler_that_does_not_answer_is_refused(organisation):
    organisation.names = ["any.git"]
    with socket.create_server(("127.0.0.1", 0)) as mute:
        result = organisation.migrate(*RULE, "--scheduler", f"tcp://127.0.0.1:{mute.getsockname()[1]}", env=IMPATIENT)
    assert (result.code, result.stdout, "does not answer" in result.stderr) == (2, "", True), result
