"""Each check of `after`. Every case is one file and one unit of a single plan, so one run serves them all."""

import json
from typing import NamedTuple

import pytest

from tests.repository import Repo

LIBRARY = {
    "auth.py": (
        "import os\n\n\nclass Denied(Exception):\n    pass\n\n\ndef legacy(user):\n    return user\n\n\n"
        "def authorize(user, scope):\n    return user\n"
    ),
    "lib/auth.ts": (
        "export class Denied extends Error {}\nexport function legacy(user: string) { return user; }\n"
        "export function authorize(user: string, scope: string) { return user; }\n"
    ),
}
PYTHON_HEAD = "import os\nimport subprocess as sp\nfrom auth import legacy\n\nLIMIT = 3\n\n\n"
PYTHON = '''\
def login(user, scope, log):
    """Sign in."""
    # Never without a name.
    if not user or len(user) > LIMIT:
        raise ValueError("no such user")
    assert scope != "root"
    log.busy = True
    try:
        token = legacy(user)
    except KeyError:
        return None
    finally:
        log.close()
    for listener in log.listeners:
        if listener is None:
            continue
        listener.notify(user)
    if token is None:
        return False
    return f"signed in {token}"'''
TYPESCRIPT_HEAD = 'import { exec } from "node:child_process";\nimport { legacy } from "../lib/auth";\n\n'
TYPESCRIPT = """\
export function login(user: string, scope: string, log: any) {
  // Never without a name.
  if (!user) throw new Error("no such user");
  const tries = 3;
  for (const listener of log.listeners) listener.notify(user);
  try {
    if (!legacy(user)) return false;
  } catch (error) {
    log.warn(error);
  } finally {
    log.close();
  }
  return tries;
}"""
CALL = "authorize(user, scope)"


class Case(NamedTuple):
    suffix: str
    head: str
    before: str
    after: str
    reason: str | None  # None: it is accepted
    imports: tuple = ()
    tail: str = "\n"


def edited(text, edits):
    text = text.replace("legacy(user)", CALL)
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new)
    return text


def py(reason, *edits, imports=()):
    return Case("py", PYTHON_HEAD, PYTHON, edited(PYTHON, edits), reason, imports)


def ts(reason, *edits, imports=()):
    return Case("ts", TYPESCRIPT_HEAD, TYPESCRIPT, edited(TYPESCRIPT, edits), reason, imports)


def snippet(reason, before, after, tail="\n"):
    return Case("py", PYTHON_HEAD, before, after, reason, tail=tail)


BUSY, TRIES = "    log.busy = True\n", "  const tries = 3;\n"
GUARD = '    if not user or len(user) > LIMIT:\n        raise ValueError("no such user")\n'
CASES = {
    "plain": py(None),
    "ts_plain": ts(None),
    "other_quotes": py(None, '"root"', "'root'"),
    "names_its_import": py(None, imports=["from auth import authorize"]),
    "new_error": py(None, "except KeyError", "except (KeyError, Denied)", imports=["from auth import Denied"]),
    "looks_into_the_result": py(None, "{token}", "{token.id}"),
    "ts_relative_import": ts(
        None, "log.warn(error);", "if (error instanceof Denied) return false;\n    log.warn(error);",
        imports=['import { Denied } from "../lib/auth";'],
    ),
    "ts_hoists_the_call": ts(None, f"if (!{CALL})", f"const grant = {CALL};\n    if (!grant.length)"),
    "statement_becomes_two": snippet(None, "ADMIN = legacy('a')", "realm = 'r'\nADMIN = authorize('a', realm)"),
    # It parses, and changes nothing outside the slice.
    "syntax": py("would no longer parse", "finally:", "finally"),
    "syntax_that_tree_sitter_takes": py("would no longer parse", CALL, "authorize(user, scope=1, scope=2)"),
    "ts_syntax": ts("would no longer parse", "return tries;", "return tries; }"),
    "ts_await_without_async": ts("not async", CALL, f"(await {CALL})"),
    "ts_assigns_a_constant": ts("the constant `tries`", TRIES, f"{TRIES}  tries = 4;\n"),
    "ts_declares_twice": ts("declares `scope` twice", TRIES, f"{TRIES}  const scope = 'a';\n"),
    "empty": Case("py", PYTHON_HEAD, PYTHON, " ", "is not used in its place"),
    "adds_a_statement": py("`LIMIT = 9` is added", '{token}"', '{token}"\nLIMIT = 9'),
    "adds_a_function": py("`def helper():` is added", "def login", "def helper():\n    pass\n\n\ndef login"),
    "ts_adds_a_statement": ts("`export const x = 1;` is added", "tries;\n}", "tries;\n}\nexport const x = 1;"),
    "ts_comments_out_its_neighbour": Case(
        "ts", TYPESCRIPT_HEAD, "legacy('a');", "authorize('a', 'b'); //", "`exec('ls')` is cut", tail=" exec('ls');\n"
    ),
    "statement_rebinds_a_name": snippet("`LIMIT = 0` is added", "A = legacy('a')", "LIMIT = 0\nA = authorize('a', 1)"),
    "statement_loses_its_name": snippet("no longer defines", "A = legacy('a')", "B = authorize('a', 1)"),
    "renamed": py("no longer defines or exports `login`", "def login", "def sign_in"),
    "parameter_added": py("parameters", "scope, log)", "scope, log, extra=None)"),
    "decorator_lost": snippet(
        "`staticmethod`", "@staticmethod\ndef f(a):\n    return legacy(a)", "def f(a):\n    return authorize(a, 1)"
    ),
    "ts_export_lost": ts("no longer defines or exports", "export function", "function"),
    "becomes_a_generator": py("another kind of function", BUSY, f"{BUSY}    yield\n"),
    "async_for_nothing": py("awaits nothing", "def login", "async def login"),
    # OLD is gone, and NEW is called as its signature wants.
    "unchanged": Case("py", PYTHON_HEAD, PYTHON, PYTHON, "same as before"),
    "old_stays": py("still uses legacy", CALL, f"legacy(user) and {CALL}"),
    "ts_old_stays": ts("still uses legacy", TRIES, f"{TRIES}  [user].map(legacy);\n"),
    "new_never": py("is not used in its place", CALL, "user"),
    "new_is_a_local": py("is not used in its place", BUSY, f"{BUSY}    authorize = max\n"),
    "too_few_arguments": py("requires `scope`", CALL, "authorize(user)"),
    "unknown_keyword": py("no keyword `realm`", CALL, "authorize(user, scope, realm=1)"),
    "swapped_arguments": py("passes `scope` as", CALL, "authorize(scope, user)"),
    "ts_too_many_arguments": ts("passes 3 positional", CALL, "authorize(user, scope, log)"),
    "awaits_a_plain_function": py("which is not async", "def login", "async def login", CALL, f"await {CALL}"),
    # Names and imports.
    "undefined": py("`realm` is not defined", CALL, "authorize(user, realm)"),
    "ts_undefined": ts("`realm` is not defined", CALL, "authorize(user, realm)"),
    "read_too_early": py("`token` is read before", CALL, "authorize(user, token)"),
    "hides_a_name": py("`LIMIT = 99` is added", "    # Never", "    LIMIT = 99\n    # Never"),
    "foreign_import": py("it imports yaml", CALL, "authorize(user, yaml.load(scope))", imports=["import yaml"]),
    "standard_import": py(None, CALL, "authorize(user, json.dumps(scope))", imports=["import json"]),
    "import_inside": py("it imports yaml", BUSY, f"{BUSY}    import yaml\n"),
    "import_through_new_module": py(
        "adds `os.system`", CALL, "authorize(user, shell.system(scope))", imports=["from auth import os as shell"]
    ),
    "import_of_nothing": py("`Missing`", "except KeyError", "except Missing", imports=["from auth import Missing"]),
    "import_is_code": py("is not one import", imports=["from auth import authorize; print(1)"]),
    "ts_foreign_import": ts("it imports ms", CALL, "authorize(user, ms(scope))", imports=['import ms from "ms";']),
    "eval": py("adds `eval`", CALL, "authorize(user, eval(scope))"),
    "process": py("adds `os.system`", BUSY, f"{BUSY}    os.system(user)\n"),
    "process_by_an_alias": py("adds `subprocess.run`", BUSY, f"{BUSY}    start = sp.run\n"),
    "ts_network": ts("adds `fetch`", TRIES, f"{TRIES}  fetch(user);\n"),
    "ts_process": ts("child_process.exec", TRIES, f"{TRIES}  exec(user);\n"),
    "ts_dynamic_import": ts("adds `import`", TRIES, f"{TRIES}  import(user);\n"),
    # Nothing is cut.
    "cut_comment": py("the comment `# Never", "    # Never without a name.\n", ""),
    "cut_docstring": py('the comment `"""Sign in', '    """Sign in."""\n', ""),
    "cut_branch": py("the test `not user or", GUARD, ""),
    "cut_half_a_condition": py("the test `not user or", " or len(user) > LIMIT", ""),
    "cut_test_of_the_result": py("has another sense", "token is None", "token is not None"),
    "cut_raise": py("`raise ValueError", 'raise ValueError("no such user")', 'ValueError("no such user")'),
    "cut_assert": py("`assert scope", '    assert scope != "root"\n', ""),
    "cut_assignment": py("`log.busy = True`", BUSY, ""),
    "cut_except": py("`except KeyError:`", "    except KeyError:\n        return None\n", ""),
    "cut_finally": py("`finally:`", "    finally:\n        log.close()", "    log.close()"),
    "cut_loop": py("`log.listeners` is no longer used", "in log.listeners", "in []"),
    "cut_continue": py("`continue`", "continue", "pass"),
    "cut_call": py("the call `listener.notify(user)`", "listener.notify(user)", "pass"),
    "cut_return": py("`return False`", "return False", "pass"),
    "cut_result": py("signed in", 'f"signed in {token}"', '"signed in "'),
    "cut_message": py("the literal `f", "signed in", "welcome"),
    "cut_by_moving_the_guard": py("moved", GUARD, "", "    for listener", f"{GUARD}    for listener"),
    "cut_by_calling_first": snippet(
        "from behind its guard",
        "def f(a):\n    if not a:\n        return 0\n    return legacy(a)",
        "def f(a):\n    b = authorize(a, 1)\n    if not a:\n        return 0\n    return b",
    ),
    "ts_cut_comment": ts("the comment `// Never", "  // Never without a name.\n", ""),
    "ts_cut_throw": ts("`throw new Error", "throw new", "new"),
    "ts_cut_negation": ts("has another sense", "!authorize", "authorize"),
    "ts_cut_by_a_wider_condition": ts("has a fixed term", CALL, f"{CALL} && false"),
    "ts_cut_catch": ts("has no counterpart", " catch (error) {\n    log.warn(error);\n  }", ""),
    "ts_cut_loop": ts("`log.listeners` is no longer used", "for (const listener of log.listeners) listener", "log"),
    "dead_code": py("can never run", BUSY, f"{BUSY}    return True\n"),
}  # fmt: skip


def path_of(name):
    return f"app/{name}.{CASES[name].suffix}"


def applied(home, *flags, names=CASES):
    cases = {name: CASES[name] for name in names}
    files = {path_of(name): case.head + case.before + case.tail for name, case in cases.items()}
    repo = Repo.create(home, LIBRARY | files)
    plan = repo.migrate("plan", "legacy", "authorize").report
    steps = {step["path"]: step for step in plan["plan"]}
    for name, case in cases.items():
        (unit,) = steps[path_of(name)]["units"]
        assert unit["before"] == case.before
        unit |= {"after": case.after, "imports": list(case.imports)}
    (home / "plan.json").write_text(json.dumps(plan))
    result = repo.migrate("apply", home / "plan.json", "--format", "json", *flags)
    assert result.code == 1, result
    return repo, result


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    return applied(tmp_path_factory.mktemp("strict"))


@pytest.mark.parametrize("name", CASES)
def test_after(strict, name):
    (repo, result), case, path = strict, CASES[name], path_of(name)
    remaining = [site["reason"] for site in result.sites("remaining") if site["path"] == path]
    if case.reason is None:
        assert remaining == []
        assert repo.read(path).endswith(case.after + case.tail)
        assert "legacy" not in repo.read(path)
    else:
        assert len(remaining) == 1
        assert case.reason in remaining[0]
        assert repo.read(path) == case.head + case.before + case.tail


def test_new_is_imported_where_old_was(strict):
    repo, _ = strict
    assert repo.read("app/plain.py").startswith(PYTHON_HEAD.replace("legacy", "authorize"))
    assert repo.read("app/ts_relative_import.ts").startswith(TYPESCRIPT_HEAD.replace("legacy", "Denied, authorize"))


def test_allow_restructure_lets_a_branch_go_that_served_the_old_api_and_nothing_else(tmp_path):
    names = ["cut_except", "cut_branch", "cut_raise", "cut_test_of_the_result", "ts_cut_catch", "cut_comment"]
    _, result = applied(tmp_path, "--allow-restructure", names=names)
    assert {site["path"] for site in result.sites("remaining")} == set(map(path_of, names[1:]))
    assert [(one["check"], one["path"]) for one in result.report["warnings"]] == [("guards", "app/cut_except.py")]
