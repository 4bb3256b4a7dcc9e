import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codemods.rules import parse_rule
from discover.errors import Refusal
from runner.config import load_config
from tests.repository import MIGRATE

FILES = {
    "auth.py": "def legacyAuth(user, pw): ...\ndef authorize(user, pw, scope): ...\n",
    "views.py": "from auth import legacyAuth\n\nlegacyAuth('ada', 'x')  # staff\n",
}
RULE = '[[rules]]\nold = "legacyAuth($A, $B)"\nnew = "authorize($A, $B, 1)"\n'
MIGRATED = "from auth import authorize\n\nauthorize('ada', 'x', 1)  # staff\n"
CODEMOD = """\
import libcst as cst
from libcst.codemod import VisitorBasedCodemodCommand

open("ran", "w").close()


class AddScope(VisitorBasedCodemodCommand):
    def leave_Call(self, original, call):
        return call.with_changes(func=cst.Name("authorize"), args=[*call.args, cst.Arg(cst.Integer("1"))])

    def leave_ImportAlias(self, original, alias):
        return alias.with_changes(name=cst.Name("authorize"))


class Crash(VisitorBasedCodemodCommand):
    def leave_Call(self, original, call):
        raise KeyError("scope")
"""


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("migrate.toml", RULE, []),
        ("migrate.toml", b"\xef\xbb\xbf" + RULE.replace("\n", "\r\n").encode(), []),
        ("migrate.toml", RULE.encode("utf-16"), []),
        ("pyproject.toml", RULE.replace("[[rules]]", "[[tool.migrate.rules]]"), []),
        ("conf/other.toml", "version = 1\n" + RULE, ["--config", "conf/other.toml"]),
    ],
)
def test_rules_are_read_wherever_and_however_they_are_saved(repo, name, content, options):
    made = repo(FILES | {name: content})
    assert made.migrate("run", *options).code == 0
    assert made.read("views.py") == MIGRATED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('path = ["src"]\n' + RULE, "migrate.toml: unknown key `path`. Did you mean paths?"),
        (RULE + RULE + "import = []\n", "migrate.toml, rule 2: unknown key `import`. Did you mean imports?"),
        (RULE.replace("$B, 1", "$BB"), "migrate.toml, rule 1: $BB in 'authorize($A, $BB)' is not one of"),
        ('paths = "src"\n', "`paths` has to be a list of strings"),
        ('paths = ["nowhere"]\n' + RULE, "migrate.toml: the path nowhere does not exist"),
        ('model = "gpt"\n' + RULE, "a repository may not set `model`"),
        ("version = 2\n" + RULE, "Upgrade migrate"),
        ("[[rules]]\nold = legacyAuth\n", "line 2"),
    ],
)
def test_a_faulty_config_names_the_file_the_rule_and_the_fix(repo, content, message):
    made = repo(FILES | {"migrate.toml": content})
    result = made.migrate("run")
    assert (result.code, made.git("status", "--porcelain")) == (2, "")
    assert message in result.stderr


def test_a_run_leaves_its_own_rules_alone(repo):
    config = '[[tool.migrate.rules]]\nold = "auth:legacyAuth"\nnew = "signIn"\n'
    hook = "args: [--ban, legacyAuth]\n"
    made = repo(FILES | {"pyproject.toml": config, ".pre-commit-config.yaml": hook})
    assert made.migrate("run", "--mentions").code == 0
    assert (made.read("pyproject.toml"), made.read(".pre-commit-config.yaml")) == (config, hook)


def test_fifty_rules_cost_one_grep_for_their_names_and_one_for_their_modules(repo):
    names = [f"step_{number}" for number in range(50)]
    config = "".join(f'[[rules]]\nold = "steps:{name}"\nnew = "new_{name}"\n' for name in names)
    uses = f"from steps import {', '.join(names)}\n" + "".join(f"{name}()\n" for name in names)
    made = repo({"migrate.toml": config, "steps.py": "".join(f"def {n}(): ...\n" for n in names), "main.py": uses})
    trace = made.root.parent / "trace"
    result = made.run(sys.executable, MIGRATE, "run", "--format", "json", env={"GIT_TRACE": str(trace)})
    assert (result.code, result.report["passes"]) == (0, 1)
    assert made.read("main.py") == uses.replace("step_", "new_step_")
    assert trace.read_text().count("git grep") == 2


def with_codemod(repo, command):
    rule = f'[[rules]]\nold = "legacyAuth"\nnew = "auth:authorize"\ncodemod = "tools/fix.py:{command}"\n'
    return repo(FILES | {"migrate.toml": rule, "tools/fix.py": CODEMOD, ".gitignore": "ran\n"})


def test_a_codemod_rewrites_what_the_rule_could_not(repo):
    made = with_codemod(repo, "AddScope")
    result = made.migrate("run", "--allow-codemods", "--format", "json")
    assert (result.code, made.read("views.py")) == (0, MIGRATED)
    assert [site["owner"] for site in result.sites("migrated")] == ["codemod"]


@pytest.mark.parametrize(("arguments", "code"), [(["run"], 2), (["scan"], 1), (["check"], 1)])
def test_a_codemod_runs_only_when_allowed(repo, arguments, code):
    made = with_codemod(repo, "AddScope")
    assert made.migrate(*arguments).code == code
    assert not (made.root / "ran").exists()


def test_a_codemod_that_raises_leaves_the_site_with_the_error(repo):
    made = with_codemod(repo, "Crash")
    result = made.migrate("run", "--allow-codemods")
    assert (result.code, made.read("views.py")) == (1, FILES["views.py"])
    assert "the codemod raised KeyError: 'scope'" in result.stdout


FUZZ = settings(max_examples=400, derandomize=True, database=None, deadline=None)
pieces = st.sampled_from([*"$()[]{}.,:='\" \n\\*é", "a", "mod", "$A", "$$$R", "$SELF", "new ", "await ", "-"])
texts = st.lists(pieces, max_size=12).map("".join)


@FUZZ
@given(texts, st.none() | texts)
def test_any_two_texts_give_a_rule_or_a_refusal(old, new):
    try:
        assert parse_rule(old, new).old_text == old.strip()
    except Refusal as refusal:
        assert str(refusal).endswith((".", "?"))


lines = st.sampled_from(
    [b"[[rules]]", b"[rules]", b"[tool.migrate]", b"old = 'a'", b"old = 1", b"new = 'b('", b"rules = [1]", b"\xff"]
) | st.binary(max_size=6)


@FUZZ
@given(st.lists(lines, max_size=6))
def test_any_bytes_give_a_config_or_a_refusal(tmp_path_factory, content):
    folder = tmp_path_factory.getbasetemp()
    (folder / "fuzzed.toml").write_bytes(b"\n".join(content))
    try:
        config = load_config(str(folder), str(folder), str(folder / "fuzzed.toml"))
        assert len(config.rules) <= content.count(b"[[rules]]")
    except Refusal as refusal:
        assert "fuzzed.toml" in str(refusal)


def test_a_condition_holds_for_check_as_for_run(repo):
    rule = '[[rules]]\nold = "notify($TO)"\nnew = "notify([$TO])"\nwhere = { TO = "string" }\n'
    made = repo({"migrate.toml": rule, "a.py": "def notify(to): ...\n\nnotify('ann')\nnotify(['bob'])\n"})
    assert made.migrate("check").code == 1
    made.migrate("check", "--fix")
    assert made.read("a.py") == "def notify(to): ...\n\nnotify(['ann'])\nnotify(['bob'])\n"
    assert made.migrate("check").code == 0
