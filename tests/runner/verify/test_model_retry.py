from tests.model_server import ModelServer, answer

FILES = {
    "auth.py": "def legacyAuth(user):\n    return 'read'\n\n\ndef authorize(user, scope):\n    return scope\n",
    "app.py": "from auth import legacyAuth\n\n\ndef login(user):\n    return legacyAuth(user)\n",
    "plain.py": "import app\n\nassert app.login('ann') == 'read', 'the scope is wrong'\n",
}


def with_scope(scope):
    return answer(f"def login(user):\n    return authorize(user, '{scope}')")


def migrate(project, server):
    model = ("--model", "gpt-4o", "--base-url", server.url)
    verify = ("--verify", "! python plain.py 2>&1 | grep ^AssertionError")
    return project.migrate(
        "legacyAuth", "authorize", *model, *verify, "--format", "json", env={"no_proxy": "127.0.0.1"}
    )


def test_the_model_is_shown_the_failure_and_answers_again(repo):
    project = repo(FILES)
    with ModelServer(with_scope("write"), with_scope("read")) as server:
        result = migrate(project, server)
    assert (result.code, result.report["stop"]) == (0, "converged")
    assert ["Error: the scope is wrong" in request.text for request in server.requests] == [False, True]
    assert "authorize(user, 'read')" in project.read("app.py")


def test_after_two_more_answers_the_file_is_left_out(repo):
    project = repo(FILES)
    with ModelServer(*map(with_scope, ["write", "admin", "none", "read"])) as server:
        result = migrate(project, server)
    assert (result.code, result.report["stop"], len(server.requests)) == (1, "verify-failed", 3)
    assert "the scope is wrong" in result.sites("remaining")[0]["advice"]
    assert project.git("status", "--porcelain") == ""
