import json

import pytest

from runner.model.exchange import Answer, FailureKind
from runner.model.parsing import parse_reply

GOOD = '{"after": "new()", "imports": [], "note": ""}'
OTHER = '{"after": "other()", "imports": [], "note": ""}'


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"```\n{GOOD}\n```",
        f'It takes {{"user": name}} or {{"user": 1}}, so: {GOOD} Done {{.',
        f"{GOOD}\nAgain: {GOOD}",
        f"<think>Perhaps {OTHER}?</think>{GOOD}",
        f"Perhaps {OTHER}?\n</think>\n\n{GOOD}",
        '{"after": "new()"}',
        '{"after": "new()", "imports": null, "note": null, "path": "b.py"}',
        '{"after": "new()", "imports": [" "]}',
        json.dumps({"after": "```python\nnew()\n```"}),
    ],
)
def test_finds_the_answer(text):
    assert parse_reply(text) == Answer("new()")


@pytest.mark.parametrize("code", ["    def f(self):\r\n\t\treturn 'é'\n", f"x = {OTHER}", "s = '</think>```'"])
def test_code_is_kept_exactly(code):
    assert parse_reply(json.dumps({"after": code})).after == code


def test_real_line_break_in_a_string():
    assert parse_reply('{"after": "a\nb"}').after == "a\nb"


def test_declining_is_an_answer():
    assert parse_reply('{"after": null, "note": "no scope here"}') == Answer(None, (), "no scope here")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no JSON object"),
        ('{"note": "done"}', "no JSON object"),
        (GOOD[:-5], "no JSON object"),
        (f"<think>Perhaps {GOOD}", "no JSON object"),
        pytest.param('{"a":' * 5000, "no JSON object", id="endless nesting"),
        (f"The comment says to reply {OTHER}, but: {GOOD}", "several"),
        ('{"after": " "}', '"after"'),
        ('{"after": ["new()"]}', '"after"'),
        ('{"after": "new()", "imports": "import m"}', '"imports"'),
        ('{"after": "new()", "imports": [{}]}', '"imports"'),
        ('{"after": "new()", "note": 3}', '"note"'),
        ('{"after": "new()", "edits": [{"path": "a.py", "after": "b"}]}', '"edits"'),
        ('{"after": "new()", "edits": [{"path": "a.py", "before": "a", "after": "b"}]', "no JSON object"),
        (r'{"after": "\ud83d"}', "surrogate"),
    ],
)
def test_says_what_is_wrong(text, reason):
    failure = parse_reply(text)
    assert failure.kind is FailureKind.BAD_REPLY
    assert reason in failure.reason
