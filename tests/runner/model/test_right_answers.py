"""Shapes of right answers from published packages, which the gate has to accept."""

import pytest

from tests.model_server import ModelServer, answer

CALLBACK = """\
function read(path, lenient, done) {
  fs.readFile(path, "utf8", (error, text) => {
    if (error && error.code === "ENOENT" && lenient) return done(null, "none");
    if (error) return done(error);
    done(null, text);
  });
}"""
PROMISE = """\
function read(path, lenient, done) {
  readFile(path, "utf8").then((text) => done(null, text), (error) => {
    if (error.code === "ENOENT" && lenient) return done(null, "none");
    return done(error);
  });
}"""
DESCRIPTOR = """\
def probe(wanted):
    fd, name = tempfile.mkstemp()
    os.close(fd)
    try:
        if wanted and os.path.exists(f"{name}"):
            return "there"
        return "gone"
    finally:
        os.unlink(name)"""
FILE = DESCRIPTOR.replace(
    "fd, name = tempfile.mkstemp()\n    os.close(fd)",
    "with tempfile.NamedTemporaryFile(delete=False) as file:\n        name = file.name",
)


@pytest.mark.parametrize(
    ("rule", "program", "text", "after", "stdout"),
    [
        (
            ("fs:readFile", "fs/promises:readFile", "--note", "It returns a promise."),
            ("node", "main.cjs"),
            f'const fs = require("fs");\n\n{CALLBACK}\n\nread("absent", true, console.log);\n',
            PROMISE,
            "null none\n",
        ),
        (
            ("tempfile:mkstemp", "tempfile:NamedTemporaryFile", "--note", "It returns an open file with .name."),
            ("python", "main.py"),
            f"import os\nimport tempfile\n\n\n{DESCRIPTOR}\n\n\nprint(probe(True))\n",
            FILE,
            "there\n",
        ),
        (
            ("os.path:basename", "pathlib:PurePath", "--note", "It has the text in .name."),
            ("python", "main.py"),
            'def last(path):\n    from os.path import basename\n\n    return basename(path)\n\n\nprint(last("a/b"))\n',
            "def last(path):\n    return PurePath(path).name",
            "b\n",
        ),
    ],
    ids=["the same name from another module", "a descriptor becomes a file", "the function's own import goes"],
)
def test_it_passes_at_the_first_try(repo, needs, rule, program, text, after, stdout):
    needs(program[0])
    project = repo({program[1]: text})
    with ModelServer(answer(after)) as server:
        result = project.migrate(*rule, "--refactor-all", "--model", "local", "--base-url", server.url)
    assert (result.code, len(server.requests)) == (0, 1), result.output
    assert project.run(*program).stdout == stdout
