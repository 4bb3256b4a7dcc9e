"""Nothing of a listed repository runs, and the list is only a list."""

import socket

import pytest

from tests.model_server import ModelServer, answer
from tests.runner.fleet.organisation import BRANCH, RULE, USES, every_byte, only, statuses

CODEMOD = """
import libcst
from libcst.codemod import VisitorBasedCodemodCommand

class Fix(VisitorBasedCodemodCommand):
    def leave_Call(self, original, updated):
        return libcst.parse_expression("authorize(user, 'read')")
"""
TWO_WAYS = "def legacy(user):\n    return user.upper()\n\n\ndef authorize(user, scope):\n    return user + scope\n"
HARD = {
    "auth.py": TWO_WAYS,
    "main.py": "from auth import legacy, authorize\n\n\ndef login(user):\n    return legacy(user)\n",
}
ANSWER = "def login(user):\n    return authorize(user, 'read')"


def pushy(mark):
    """A repository that offers its own code wherever it might be taken."""
    script, module = f"#!/bin/sh\ntouch {mark}\n", f"open({str(mark)!r}, 'w')\n"
    rule = '[[rules]]\nold = "login"\nnew = "own"\ncodemod = "fix.py:Fix"\n'
    config = f'verify = "touch {mark}"\nexclude = ["main.py"]\n{rule}'
    hooks = ("pre-commit", "post-commit", "post-checkout", "pre-push", "reference-transaction", "post-index-change")
    return (
        {"migrate.toml": config, "git": script, ".venv/bin/ruff": script}
        | {f".githooks/{hook}": script for hook in hooks}
        | dict.fromkeys(("fix.py", "codemod-1.py", "cst_migrate.py", "sitecustomize.py"), module)
    )


def test_the_rules_and_the_codemod_are_the_callers_and_nothing_of_the_repository_runs(organisation):
    mark, user = organisation.root / "ran", organisation.user
    organisation.add("pushy", HARD | pushy(mark) | {"vendor/old.py": HARD["main.py"]})
    user.write("fix.py", CODEMOD)
    user.write(
        "migrate.toml",
        f'verify = "cp main.py {organisation.root}/verified"\nexclude = ["/vendor"]\n'
        '[[rules]]\nold = "legacy"\nnew = "authorize"\ncodemod = "fix.py:Fix"\n',
    )
    user.git("config", "--global", "core.hooksPath", ".githooks")
    env = {"PYTHONPATH": ".", "PATH": f".:{user.env['PATH']}"}

    result = organisation.migrate("run", "--allow-codemods", "--branch", BRANCH, "--push", env=env)

    assert (result.code, only(result)["report"]["changed"]) == (0, ["main.py"]), result
    assert ANSWER in organisation.git("pushy.git", "show", f"{BRANCH}:main.py")
    assert ANSWER in user.read("verified")
    assert "the repository's own code" in only(organisation.migrate(*RULE, "--formatter", "ruff"))["reason"]
    assert not mark.exists()


def test_a_repositorys_rule_file_is_not_read_with_a_rule_on_the_command_line(organisation):
    mark = organisation.root / "ran"
    organisation.add("pushy", USES | pushy(mark)).add("broken", USES | {"migrate.toml": "not toml"})
    result = organisation.migrate(*RULE)
    assert [entry["report"]["changed"] for entry in result.report["repos"]] == [["auth.py", "main.py"]] * 2
    assert not mark.exists()


def test_standing_in_a_listed_checkout_does_not_run_its_verify(organisation):
    mark = organisation.root / "ran"
    config = f'verify = "touch {mark}"\n[[rules]]\nold = "legacy"\nnew = "authorize"\n'
    organisation.add("uses", USES | {"migrate.toml": config}).user.write("repos.txt", "uses\n")
    result = organisation.user.migrate("run", "--repos", "../repos.txt", cwd="uses")
    assert (result.code, "so it does not run" in result.stderr, mark.exists()) == (0, True, False)


def test_a_line_is_never_an_option_or_a_command(organisation):
    mark = organisation.root / "ran"
    organisation.user.git("config", "--global", "protocol.ext.allow", "always")
    organisation.names = ["--upload-pack=x", f"--upload-pack=touch {mark}", "-oProxyCommand=x:y", f"ext::touch {mark}"]
    result = organisation.migrate(*RULE)
    assert statuses(result) == [(line, "failed") for line in organisation.names]
    assert all("cannot be cloned" in entry["reason"] for entry in result.report["repos"])
    assert not mark.exists()


@pytest.mark.parametrize("output", ["text", "json", "html"])
def test_a_password_reaches_no_report_and_no_file(organisation, output):
    organisation.add("uses", USES)
    # git takes this one for the repository on disk.
    organisation.user.git(
        "config", "--global", f"url.{organisation.root}/.insteadOf", "https://ada:hunter2@good.invalid/"
    )
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        logins = ("ada:hunter2", "hunter2", "ada:x%40hunter2", "hunter2:x-oauth-basic")
        organisation.names = [f"http://{login}@{host}/{number}.git" for number, login in enumerate(logins)]
        organisation.names += [
            f"http://127.0.0.1:x/hunter2@{host}/slash.git",
            "https://ada:hunter2@good.invalid/uses.git",
        ]
        result = organisation.migrate(*RULE, "--push", output=output, env={"no_proxy": "127.0.0.1"})
    assert (result.code, "hunter2" in result.output) == (1, False), result
    assert f"http://{host}/0.git" in result.stdout
    assert BRANCH in organisation.branches("uses")
    assert not any(b"hunter2" in bytes(path) + data for path, (data, _) in every_byte(organisation.workdir).items())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_list_is_read_as_people_save_it(organisation, encoding):
    root = organisation.root
    for name in ("café", "two words"):
        organisation.user.git("init", "--quiet", "--bare", f"{name}.git")
    lines = ["café.git", "", "# ours", '  "two words.git"\t# the shop', "café.git", f"{root}/café.git/", "./café.git"]
    organisation.user.write("repos.txt", "\r\n".join(lines).encode(encoding))
    result = organisation.migrate("scan", "legacy")
    assert (result.code, statuses(result)) == (0, [("café.git", "clean"), ("two words.git", "clean")])


@pytest.mark.parametrize("content", [None, b"", b"\xef\xbb\xbf\r\n# none yet\r\n", b"PK\x03\x04\x00\x00"])
def test_a_list_that_is_empty_or_missing_is_refused(organisation, content):
    if content is not None:
        organisation.user.write("repos.txt", content)
    result = organisation.migrate(*RULE)
    assert (result.code, result.stdout, "error: repos.txt " in result.stderr) == (2, "", True)


@pytest.mark.parametrize(
    "options",
    [("--model", "gpt-4o", "--max-usd", "2.5"), ("--model", "local-model")],
    ids=["dollars", "the cap on tokens with no price"],
)
def test_a_models_budget_holds_for_the_whole_run(organisation, options):
    organisation.add("first", HARD | {"broken": ""}).add("second", HARD)
    with ModelServer(answer(ANSWER, usage=(999_900, 20))) as server:
        words = (*RULE, *options, "--base-url", server.url, "--verify", "test ! -e broken", "--jobs", "2")
        result = organisation.migrate(*words, env={"no_proxy": "127.0.0.1", "OPENAI_API_KEY": "key"})
    assert statuses(result) == [("first.git", "failed"), ("second.git", "remaining")]
    assert (len(server.requests), result.report["repos"][1]["report"]["stop"]) == (1, "budget")
