import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.repository import MIGRATE

OLD = "def legacyAuth(user):\n    return user\n"
NEW = "\n\ndef authorize(user):\n    return str(user)\n"
RULE = '[[rules]]\nold = "legacyAuth"\nnew = "authorize"\n'
USE = "from auth import legacyAuth\n\nprint(legacyAuth('ada'))\n"
FIXED = USE.replace("legacyAuth", "authorize")


def test_only_the_named_files_change_and_a_change_exits_1(repo):
    service = repo({"auth.py": OLD + NEW, "a.py": USE, "b.py": USE, "migrate.toml": RULE})

    first, second = service.migrate("check", "--fix", "a.py"), service.migrate("check", "--fix", "a.py")

    assert (first.code, first.output) == (1, "Fixed a.py\n")
    assert (second.code, second.output) == (0, "")
    assert (service.read("a.py"), service.read("b.py"), service.read("auth.py")) == (FIXED, USE, OLD + NEW)


def test_what_no_rule_can_rewrite_is_listed(repo):
    wider = "\n\ndef authorize(user, scope):\n    return user\n"
    service = repo({"auth.py": OLD + wider, "a.py": USE, "migrate.toml": RULE})

    result = service.migrate("check", "--fix", "a.py")

    assert result.code == 1
    assert "a.py:3:7: legacyAuth is replaced by authorize" in result.stdout
    assert service.read("a.py") == USE


def test_a_rename_needs_both_the_definition_and_a_use(repo):
    service = repo({"auth.py": OLD, "a.py": USE, "migrate.toml": RULE})

    definition, use = (service.migrate("check", "--fix", path) for path in ("auth.py", "a.py"))

    assert (definition.code, use.code) == (0, 1)
    assert "authorize does not exist yet. `migrate run` renames" in use.stderr
    assert service.git("status", "--short") == ""


def test_a_file_that_the_baseline_excuses_is_left_alone(repo):
    service = repo({"auth.py": OLD + NEW, "a.py": USE, "migrate.toml": RULE})
    service.migrate("check", "--baseline", "b.toml", "--update-baseline")
    service.write("b.py", USE)

    service.migrate("check", "--fix", "--baseline", "b.toml", "a.py", "b.py")

    assert (service.read("a.py"), service.read("b.py")) == (USE, FIXED)


@pytest.mark.parametrize("auth", [OLD, OLD + NEW], ids=["rename", "switch"])
def test_batches_at_once_leave_the_program_working(repo, auth):
    through = USE.replace("from auth", "from api")
    tree = {"auth.py": auth, "api.py": "from auth import legacyAuth\n", "migrate.toml": RULE}
    service = repo(tree | dict.fromkeys(("a.py", "b.py", "c.py", "unnamed.py"), through))
    batches = [("auth.py", "api.py", "a.py"), ("b.py",), ("c.py",)]

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda batch: service.run(MIGRATE, "check", "--fix", *batch), batches))

    assert [result.code for result in results] == [1, 1, 1]
    assert "legacyAuth" not in service.read("a.py")
    assert service.read("unnamed.py") == through
    assert service.run(sys.executable, "-c", "import a, b, c, unnamed").stdout.split() == ["ada"] * 4


def test_undo_takes_a_fix_back(repo):
    service = repo({"auth.py": OLD + NEW, "a.py": USE, "migrate.toml": RULE})
    service.migrate("check", "--fix", "a.py")
    service.migrate("check", "--fix", "a.py")

    assert service.migrate("undo").stdout == "Took back `migrate check --fix a.py`: restored 1 file.\n"
    assert service.git("status", "--short") == ""


def test_a_fix_with_nothing_to_do_works_as_a_verify_command(repo):
    service = repo({"auth.py": OLD + NEW, "a.py": USE, "b.py": "x = 1\n", "migrate.toml": RULE})

    assert service.migrate("run", "--verify", "migrate check --fix b.py").code == 0


def test_a_chain_of_rules_is_followed_to_its_end(repo):
    newest = "\n\ndef allow(user):\n    return repr(user)\n"
    rules = RULE + '[[rules]]\nold = "authorize($USER)"\nnew = "allow(str($USER))"\n'
    service = repo({"auth.py": OLD + NEW + newest, "a.py": USE, "migrate.toml": rules})

    service.migrate("check", "--fix", "a.py")

    assert service.read("a.py") == "from auth import allow\n\nprint(allow(str('ada')))\n"
