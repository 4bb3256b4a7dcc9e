import shlex
import sys

import pytest

from tests.model_server import ModelServer, answer
from tests.runner.terminal import needs_terminal, on_terminal

pytestmark = needs_terminal

OLD = "def legacyAuth(user):\n    return user\n"
NEW = "\n\ndef authorize(user):\n    return str(user)\n"
USE = "import auth\n\nprint(auth.legacyAuth('ada'))\nprint(auth.legacyAuth('bob'))\n"
MOVED = USE.replace("legacyAuth", "authorize")
LOOKUP = "import auth\n\nname = 'legacy' + str('Auth')\nprint(getattr(auth, name)('cy'))\n"
REVIEW = ("legacyAuth", "authorize", "-i")


def prints(service, *modules):
    return service.run(sys.executable, "-c", f"import {', '.join(modules)}").stdout.split()


def typing(text):
    """An editor that replaces what it is given."""
    script = f"import sys; open(sys.argv[1], 'w').write({text!r})"
    return {"GIT_EDITOR": shlex.join([sys.executable, "-c", script])}


def test_without_a_terminal_it_is_refused(repo):
    service = repo({"auth.py": OLD, "a.py": USE})

    result = service.migrate(*REVIEW, stdin=b"y\n" * 9)

    assert result.code == 2
    assert "there is no terminal" in result.stderr
    assert service.git("status", "--short") == ""


def test_a_declined_use_keeps_working(repo):
    service = repo({"auth.py": OLD, "a.py": USE})

    session = on_terminal(service, *REVIEW, keys="y?yn")

    assert session.code == 0
    assert session.questions == [("auth.py:1", "rename"), ("a.py:3", "rename"), ("a.py:4", "rename")]
    assert "why: call, imported from auth" in session.text
    assert "\x1b[7mauthorize\x1b[27m" in session.screens[1]
    assert "q - quit" in session.screens[2]
    assert service.read("a.py") == USE.replace("legacyAuth", "authorize", 1)
    assert prints(service, "a") == ["ada", "bob"]


@pytest.mark.parametrize(
    ("keys", "want"),
    [("ad", (MOVED, USE)), ("da", (USE, MOVED)), ("aq", (MOVED, USE)), ("a\x04", (MOVED, USE)), ("q", (USE, USE))],
    ids=["all-then-none", "none-then-all", "quit", "end-of-input", "quit-at-once"],
)
def test_keys_that_answer_several_questions(repo, keys, want):
    service = repo({"auth.py": OLD + NEW, "a.py": USE, "b.py": USE})

    on_terminal(service, *REVIEW, keys=keys)

    assert (service.read("a.py"), service.read("b.py")) == want


def test_ctrl_c_writes_nothing(repo):
    service = repo({"auth.py": OLD + NEW, "a.py": USE})

    assert on_terminal(service, *REVIEW, keys="y\x03").code == 130
    assert service.git("status", "--short") == ""


def test_declining_the_definition_calls_off_the_rename(repo):
    service = repo({"auth.py": OLD, "a.py": USE})

    session = on_terminal(service, *REVIEW, keys="n")

    assert "If it stays, the whole rename is off" in session.screens[0]
    assert session.code == 1
    assert service.git("status", "--short") == ""


@pytest.mark.parametrize(("key", "code", "name"), [("y", 0, "authorize"), ("n", 0, "legacyAuth")])
def test_an_unsure_site_comes_first_and_a_yes_rewrites_it(repo, key, code, name):
    client = "class Client:\n    def legacyAuth(self):\n        return 1\n"
    service = repo({"client.py": client, "z.py": "def log_in(thing):\n    return thing.legacyAuth()\n"})

    session = on_terminal(service, "Client.legacyAuth", "authorize", "-i", keys=f"{key}y")

    assert session.questions == [("z.py:2", "unsure"), ("client.py:2", "rename")]
    assert (session.code, service.read("z.py")) == (code, f"def log_in(thing):\n    return thing.{name}()\n")
    assert service.run(sys.executable, "-c", "import client, z; print(z.log_in(client.Client()))").stdout == "1\n"


@pytest.mark.parametrize(("keys", "code"), [("yy", 1), ("ny", 0), ("q", 1)])
def test_a_site_with_no_rewrite_remains_unless_it_is_declined(repo, keys, code):
    service = repo({"auth.py": OLD, "z.py": LOOKUP})

    session = on_terminal(service, *REVIEW, keys=keys)

    assert "No rewrite is known" in session.screens[0]
    assert (session.code, prints(service, "z")) == (code, ["cy"])


def test_the_models_edit_comes_before_a_rename_and_is_asked_for_once(repo):
    auth = f"{OLD}\n\ndef authorize(user, scope='read'):\n    return user\n"
    app = "import auth\n\n\ndef login(user):\n    return auth.legacyAuth(name=user)\n"
    service = repo({"auth.py": auth.replace("(user):\n    return user", "(name):\n    return name"), "a.py": USE})
    service.write("z.py", app)

    with ModelServer(answer("def login(user):\n    return auth.authorize(user=user)")) as server:
        model = ("--model", "gpt-4o", "--base-url", server.url)
        session = on_terminal(service, *REVIEW, *model, keys="yd", env={"no_proxy": "127.0.0.1"})

    assert session.questions == [("z.py:5", "edit by the model"), ("a.py:3", "rename")]
    assert (service.read("z.py"), service.read("a.py")) == (app.replace("legacyAuth(name", "authorize(user"), USE)
    assert len(server.requests) == 1


def test_an_edit_replaces_the_proposed_line_and_keeps_the_line_ends(repo):
    service = repo({"auth.py": OLD + NEW, "a.py": USE.replace("\n", "\r\n")})

    session = on_terminal(service, *REVIEW, keys="ey", env=typing("user = 'ada'\nprint(auth.authorize(user))\n"))

    want = "import auth\n\nuser = 'ada'\nprint(auth.authorize(user))\nprint(auth.authorize('bob'))\n"
    assert (session.code, service.read("a.py")) == (0, want.replace("\n", "\r\n"))


@pytest.mark.parametrize(
    ("env", "objection"),
    [
        (typing("print(auth.authorize(\n"), "would no longer parse"),
        (typing("auth.legacyAuth(1)\n"), "it brings back legacyAuth"),
        (typing("print(auth.authorize(name))\n"), "`name` is not defined"),
        (typing("print(auth.authorize('ada', 'read'))\n"), "a call does not fit"),
        (typing("print(auth.authorize('eve'))\n"), "the literal `'ada'` is altered"),
        ({"GIT_EDITOR": "false"}, "the editor, false, failed"),
    ],
    ids=["syntax", "old-name", "undefined", "misfit", "literal", "editor-fails"],
)
def test_a_bad_edit_asks_again(repo, env, objection):
    service = repo({"auth.py": OLD + NEW, "a.py": USE})

    session = on_terminal(service, *REVIEW, keys="ea", env=env)

    assert objection in session.screens[1]
    assert service.read("a.py") == MOVED


@pytest.mark.parametrize(
    ("line", "keys", "code"), [("print(auth.authorize('cy'))", "e", 0), ("print(getattr(auth, name)('cy') )", "ey", 1)]
)
def test_an_edit_settles_an_unsure_site_only_if_the_use_is_gone(repo, line, keys, code):
    service = repo({"auth.py": OLD + NEW, "z.py": LOOKUP})

    session = on_terminal(service, *REVIEW, keys=keys, env=typing(f"{line}\n"))

    assert (session.code, line in service.read("z.py"), prints(service, "z")) == (code, code == 0, ["cy"])


def test_an_edit_opens_again_when_a_later_answer_changes_its_lines(repo):
    service = repo({"auth.py": OLD + NEW, "a.py": "from auth import legacyAuth\n\nlegacyAuth(1)\n\nlegacyAuth(2)\n"})

    session = on_terminal(service, *REVIEW, keys="eyn", env={"GIT_EDITOR": "echo '# checked' >>"})

    assert "Later answers changed the lines at a.py:1" in session.text
    assert service.read("a.py").splitlines()[1:] == ["# checked", "", "authorize(1)", "", "legacyAuth(2)"]
    assert service.run(sys.executable, "a.py").code == 0


def test_an_edit_of_a_renamed_use_meets_the_gate(repo):
    service = repo({"auth.py": OLD, "a.py": USE})

    session = on_terminal(service, *REVIEW, keys="yea", env=typing("print(auth.authorize(name='ada'))\n"))

    assert "authorize has no keyword `name`" in session.screens[2]
    assert (session.code, service.read("a.py")) == (0, MOVED)


def test_an_edit_that_loses_its_import_to_a_later_answer_is_left_out(repo):
    text = "from auth import legacyAuth\n" + LOOKUP + "print(legacyAuth('ada'))\n"
    service = repo({"auth.py": OLD + NEW, "z.py": text})

    session = on_terminal(service, *REVIEW, keys="ed", env=typing("print(authorize('cy'))\n"))

    assert "your edit was rejected: `authorize` is not defined" in session.text
    assert (session.code, service.read("z.py")) == (1, text)


def test_source_text_cannot_steer_the_terminal(repo):
    service = repo({"auth.py": OLD + NEW, "a\x1b[2J.py": "import auth\nauth.legacyAuth('\x1b]0;title\x07')\n"})

    session = on_terminal(service, *REVIEW, "--dry-run", keys="y", env={"NO_COLOR": "1"})

    assert "\x1b[2J" not in session.raw
    assert "\x1b]" not in session.raw
    assert session.raw.count("+auth.authorize('\\x1b]0;title\\x07')") == 2


def test_an_accepted_call_gets_its_import_even_if_that_was_left(repo):
    service = repo({"auth.py": OLD + NEW, "a.py": "from auth import legacyAuth\n\nprint(legacyAuth('ada'))\n"})

    on_terminal(service, *REVIEW, keys="ny")

    assert (service.read("a.py").splitlines()[-1], prints(service, "a")) == ("print(authorize('ada'))", ["ada"])


def test_a_failed_verification_does_not_bring_back_what_an_edit_replaced(repo):
    service = repo({"auth.py": OLD + NEW, "a.py": USE, "b.py": USE})
    verify = ("--verify", "! grep -q authorize b.py")

    session = on_terminal(service, *REVIEW, *verify, keys="eya", env=typing("print(auth.authorize(user='ada'))\n"))

    assert (session.code, service.read("b.py")) == (1, USE)
    assert service.read("a.py") == USE.replace("legacyAuth('bob')", "authorize('bob')")


@pytest.mark.parametrize("path", ["new.py", "a.py"], ids=["created", "edited"])
def test_a_file_that_is_written_during_the_review_is_listed_and_keeps_working(repo, path):
    service = repo({"auth.py": OLD, "a.py": USE})

    session = on_terminal(service, *REVIEW, keys=["y", lambda: service.write(path, f"# typed\n{USE}"), "y", "y"])

    assert session.code == 1
    assert f"{path}:4:12: review: its file was written during the review" in session.text
    assert service.read(path) == f"# typed\n{USE}"
    assert prints(service, path.removesuffix(".py")) == ["ada", "bob"]


def test_a_command_that_already_fails_is_refused_before_the_first_question(repo):
    session = on_terminal(repo({"auth.py": OLD, "a.py": USE}), *REVIEW, "--verify", "false")

    assert (session.code, session.questions) == (2, [])
