"""A move of files: what forbids it, and how it is written and taken back."""

import os
import signal
import sys

import pytest

from tests.runner.faults import migrate_with

FILES = {
    ".gitignore": "build/\n*.env\n__pycache__/\n",
    "shop/__init__.py": "",
    "shop/money.py": "SIGN = '$'\n",
    "shop/billing/__init__.py": "from ..money import SIGN\n",
    "shop/billing/bill.sh": "#!/bin/sh\n",
    "main.py": "from shop.billing import SIGN\n\nprint(SIGN)\n",
}
MOVE = ("shop.billing:", "shop.finance.billing:")


@pytest.fixture
def program(repo):
    program = repo(FILES)
    (program.root / "shop/billing/bill.sh").chmod(0o755)
    (program.root / "shop/billing/latest").symlink_to("bill.sh")
    program.git("add", "--all")
    return program


def test_modes_and_links_move_and_come_back(program):
    before, patched = program.snapshot(), program.copy("patched")
    diff = program.migrate(*MOVE, "--dry-run").stdout_bytes
    patched.git("apply", stdin=diff)

    assert program.migrate(*MOVE).code == 0

    assert b"rename from shop/billing/latest\nrename to shop/finance/billing/latest\n" in diff
    assert program.snapshot() == patched.snapshot()
    assert os.readlink(program.root / "shop/finance/billing/latest") == "bill.sh"
    assert os.access(program.root / "shop/finance/billing/bill.sh", os.X_OK)
    assert not (program.root / "shop/billing").exists()
    assert program.migrate(*MOVE, "--dry-run").stdout == ""
    assert (program.migrate("undo").code, program.snapshot()) == (0, before)
    assert not (program.root / "shop/finance").exists()


def test_a_killed_move_can_be_resumed_and_can_be_undone(program):
    before = program.snapshot()

    assert migrate_with(program, "SIGKILL", "replace:main.py", *MOVE).code == -signal.SIGKILL
    twin = program.copy("twin")

    assert program.migrate("resume").code == 0
    assert program.run(sys.executable, "main.py").stdout == "$\n"
    assert not (program.root / "shop/billing").exists()
    assert (twin.migrate("undo").code, twin.snapshot()) == (0, before)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("shop/money.py", "shop/cash.py"), "end it in a colon: shop/money.py: shop/cash.py:"),
        (("shop.money:", "shop.build.money:"), "git would ignore shop/build/money.py"),
        (("shop/money.py:", "../money.py:"), "outside the work tree"),
        (("shop/money.py:", ".git/money.py:"), "outside the work tree"),
        (("shop/money.py:", "main.py/money.py:"), "main.py is not a plain folder"),
        (("shop/money.py:", "shop/my-money.py:"), "Python cannot import"),
        (("shop.billing:", "shop.billing.core:"), "cannot move into itself"),
        (("shop.money:", "cash.money:", "--path", "shop"), "cash/money.py would be outside the scope"),
    ],
)
def test_a_destination_that_will_not_do_is_refused(program, arguments, cause):
    before = program.snapshot()

    result = program.migrate(*arguments)

    assert (result.code, program.snapshot()) == (2, before)
    assert cause in result.stderr


def test_a_change_of_case_is_refused_only_where_the_disk_ignores_case(program, monkeypatch):
    before = program.snapshot()
    with monkeypatch.context() as as_on_a_mac:
        lexists = os.path.lexists
        as_on_a_mac.setattr(os.path, "lexists", lambda path: lexists(str(path).replace("Money", "money")))
        assert "the two are one name" in program.migrate("shop.money:", "shop.Money:").stderr
    assert program.snapshot() == before

    assert program.migrate("shop.money:", "shop.Money:").code == 0
    assert program.run(sys.executable, "main.py").stdout == "$\n"
    assert "shop/Money.py" in program.snapshot()
    assert (program.migrate("undo").code, program.snapshot()) == (0, before)


def test_an_ignored_file_is_not_left_behind_but_bytecode_is_no_obstacle(program):
    program.write("shop/billing/__pycache__/__init__.cpython-311.pyc", "")
    program.write("shop/billing/secret.env", "KEY=1\n")

    assert "git ignores shop/billing/secret.env" in program.migrate(*MOVE).stderr
    (program.root / "shop/billing/secret.env").unlink()
    assert program.migrate(*MOVE).code == 0


@pytest.mark.parametrize(
    ("link", "target"), [("shop/billing/cash.txt", "../money.py"), ("bill", "shop/billing/bill.sh")]
)
def test_a_link_that_would_break_is_refused(program, link, target):
    (program.root / link).symlink_to(target)

    result = program.migrate(*MOVE)

    assert result.code == 2
    assert f"the link {link} would no longer lead" in result.stderr


def test_a_file_that_verification_blames_holds_the_whole_move(program):
    before = program.snapshot()

    result = program.migrate(*MOVE, "--verify", "grep -q shop.billing main.py")

    assert (result.code, program.snapshot()) == (1, before)


def test_a_plan_holds_a_move(program, tmp_path):
    plan = tmp_path / "plan.json"

    assert program.migrate("plan", *MOVE, "-o", str(plan)).code == 0
    assert program.migrate("apply", str(plan)).code == 0

    assert program.run(sys.executable, "main.py").stdout == "$\n"
    assert not (program.root / "shop/billing").exists()


def test_a_folder_moves_after_a_file_has_left_it_unstaged(repo):
    project = repo({"src/day/a.js": "export const a = 1;\n", "src/day/b.js": "export { a } from './a.js';\n"})
    assert project.migrate("src/day/a.js:", "src/a.js:").code == 0

    assert project.migrate("src/day:", "src/week/day:").code == 0

    assert (project.root / "src/week/day/b.js").read_text() == "export { a } from '../../a.js';\n"


@pytest.mark.parametrize("names", [("shop/cart.py:", "shop/cart/core.py:"), ("shop.cart:", "shop.cart.core:")])
def test_git_mv_into_a_package_of_its_name_is_mended(repo, names):
    cart = "from .money import SIGN\n"
    project = repo({**FILES, "shop/cart.py": cart, "main.py": "from shop.cart import SIGN\n\nprint(SIGN)\n"})
    project.write("shop/cart/__init__.py", "")
    project.git("mv", "shop/cart.py", "shop/cart/core.py")

    assert project.migrate(*names).code == 0

    assert project.run(sys.executable, "main.py").stdout == "$\n"
