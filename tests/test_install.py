"""The wheel, installed away from the checkout. Building it fetches the build backend from the package index."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.repository import CHECKOUT

SERVICE = {
    "src/auth.py": "def legacyAuth(user):\n    return user\n",
    "src/views.py": "from auth import legacyAuth\n\nlegacyAuth('ada')\n",
    "src/auth.ts": "export function legacyAuth(user: string) {\n  return user;\n}\n",
    "src/login.ts": 'import { legacyAuth } from "./auth";\n\nlegacyAuth("ada");\n',
}
NAMESAKES = dict.fromkeys(
    ("runner/__init__.py", "codemods/__init__.py", "discover.py", "typer.py"),
    "raise SystemExit('code of the repository was imported')\n",
)


def pip(*args):
    done = subprocess.run([sys.executable, "-m", "pip", *args], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """The scripts folder of a new environment that holds the wheel."""
    home = tmp_path_factory.mktemp("install")
    pip("wheel", "--no-deps", "--wheel-dir", home, CHECKOUT)
    venv.create(home / "env", symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", vars={"base": home / "env", "platbase": home / "env"})
    pip("--python", home / "env", "install", "--no-deps", "--no-index", *home.glob("*.whl"))
    # Borrow the dependencies. Python skips the .pth files of a folder added this way, so the checkout stays out.
    borrowed = {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
    Path(paths["purelib"], "dependencies.pth").write_text("\n".join(borrowed))
    return Path(paths["scripts"])


def test_the_environment_does_not_see_the_checkout(scripts, repo):
    result = repo().run(scripts / "python", "-c", "import sys, runner; print(runner.__file__, *sys.path, sep='\\n')")

    package, *search_path = map(Path, result.stdout.splitlines())
    assert package.is_relative_to(scripts.parent)
    assert CHECKOUT not in search_path


def test_the_wheel_has_the_packs(scripts, repo):
    result = repo().run(scripts / "migrate", "--list-packs")

    shipped = sorted(path.stem for path in (CHECKOUT / "codemods/packs").glob("*.toml"))
    assert [line.split()[0] for line in result.stdout.splitlines()] == shipped


@pytest.mark.parametrize(
    ("other_files", "env"),
    [({}, {}), (NAMESAKES, {}), (NAMESAKES, {"PYTHONPATH": "."})],
    ids=["plain", "namesake-packages", "namesake-packages-on-pythonpath"],
)
def test_the_wheel_migrates_both_languages(scripts, repo, other_files, env):
    service = repo(SERVICE | other_files)

    result = service.run(scripts / "migrate", "legacyAuth", "authorize", "--path", "src/", env=env)

    assert result.code == 0, result
    for path, text in SERVICE.items():
        assert service.read(path) == text.replace("legacyAuth", "authorize")
