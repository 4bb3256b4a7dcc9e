"""What `make demo` shows."""

import re
import sys
from pathlib import Path

import pytest

from tests.repository import CHECKOUT, Repo

DEMO = CHECKOUT / "fixtures/demo"
# For each file, the lines that still hold the old name afterwards. Everywhere else it is replaced.
DECOYS = {
    "src/shop/orders.py": ["# Support staff get here too, ever since legacyAuth learned about scopes."],
    "src/shop/payments.py": [
        'DEFAULTS = {"currency": "EUR", "legacyAuth": False}',
        "def legacyAuth(self, cents: int) -> str:",
        "def charge(self, cents: int, legacyAuth: bool = False) -> str:",
        'if legacyAuth or DEFAULTS["legacyAuth"]:',
        "return self.legacyAuth(cents)",
    ],
    "src/tests/test_shop.py": ['self.assertEqual(payments.Gateway().charge(250, legacyAuth=True), "AUTH/1 250")'],
    "src/web/account.ts": [
        "export const features = { darkMode: true, legacyAuth: false };",
        'return { url: features.legacyAuth ? "/v1/account" : "/account", ...signIn(token) };',
    ],
}


def migrated(path, text):
    decoys = DECOYS.get(path, [])
    lines = (line if line.strip() in decoys else line.replace("legacyAuth", "authorize") for line in text.split("\n"))
    return "\n".join(lines).replace("pluginHooks = { authorize,", "pluginHooks = { legacyAuth: authorize,")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo's output, and the copy that it names."""
    home = tmp_path_factory.mktemp("demo")
    shell = Repo.create(home, git=False)
    result = shell.run(sys.executable, DEMO / "show.py", env={"TMPDIR": str(home)})
    assert result.code == 0, result
    return result, Repo(Path(re.search(r"The migrated copy is in (.+)", result.stdout)[1]), shell.env)


def test_it_shows_the_diff_and_runs_the_tests_of_the_service(demo):
    result, _ = demo

    assert "+from shop import authorize as require" in result.stdout
    assert re.search(r"^Ran 5 tests .*\n\nOK$", result.stderr, re.MULTILINE), result


def test_every_use_changes_and_no_decoy_does(demo):
    _, copy = demo
    sources = [path for path in copy.snapshot() if path.startswith("src/")]

    assert DECOYS.keys() < set(sources)
    for path in sources:
        assert copy.read(path) == migrated(path, (DEMO / path).read_text())


def test_the_typescript_still_compiles(demo, needs):
    _, copy = demo
    needs("node")

    result = copy.run(
        needs("tsc"), "--noEmit", "--strict", "--skipLibCheck", "src/web/checkout.ts", "src/web/account.ts"
    )

    assert result.code == 0, result
