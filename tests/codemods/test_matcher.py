"""Patterns against single expressions: what each placeholder takes, and why a pattern does not match."""

import pytest

from codemods.calls import sorts
from codemods.calls.captures import NoMatch
from codemods.calls.compatibility import signatures
from codemods.calls.matching import Matcher
from codemods.calls.parsing import parse_pattern, require_valid
from codemods.rules import parse_rule
from codemods.templates import is_rest, parse_where
from discover.errors import Refusal
from discover.model.occurrences import Doubt

DIFFERS = "it certainly has another shape"
HIDDEN = "it may have the shape"


@pytest.fixture
def match(parse):
    """The last `old` in the code against the pattern: the text of each placeholder, or DIFFERS, or HIDDEN."""

    def matched(path, pattern, code, where=None):
        resolver, file = parse(path, code)
        rule = parse_rule(pattern, None, where=where)
        use = resolver.occurrences(file, "old")[-1]
        signature = next(iter(signatures(resolver, use.reads)), None)
        parsed = parse_pattern(resolver, rule.template.pattern)
        result = Matcher(resolver, rule, parsed, file, use.whole, signature).result()
        if isinstance(result, NoMatch):
            return HIDDEN if result.is_hidden else DIFFERS
        if verdict := sorts.check(resolver, file, rule.where, result, {}):
            return HIDDEN if isinstance(verdict, Doubt) else DIFFERS
        return {
            name: ", ".join(file.spelling(taken.node if is_rest(name) else taken.value) for taken in own)
            for name, own in result.taken.items()
        }

    return matched


@pytest.mark.parametrize("path", ["a.py", "a.ts"])
@pytest.mark.parametrize(
    ("pattern", "code", "expected"),
    [
        ("old($A, $B)", "old(1, x + 2)", {"$A": "1", "$B": "x + 2"}),
        ("old($A, $B)", "old(1)", DIFFERS),
        ("old($A)", "old(1, 2)", DIFFERS),
        ("old($A)", "keep(old)", DIFFERS),
        ("old($A)", "old(1,)", {"$A": "1"}),
        ("old($A, $$$REST)", "old(1)", {"$A": "1", "$$$REST": ""}),
        ("old($$$FIRST, $Z)", "old(1, 2, 3)", {"$$$FIRST": "1, 2", "$Z": "3"}),
        ("old($A, $$$MIDDLE, $Z)", "old(1, 2)", {"$A": "1", "$$$MIDDLE": "", "$Z": "2"}),
        ("old($A, $$$MIDDLE, $Z)", "old(1)", DIFFERS),
        ("old($$$A, 0, $$$B)", "old(1, 0, 2, 0)", {"$$$A": "1", "$$$B": "2, 0"}),
        ("old([$$$ITEMS])", "old([1, [2]])", {"$$$ITEMS": "1, [2]"}),
        ("old([$$$ITEMS])", "old(1)", DIFFERS),
        ("old([$$$ITEMS])", "old(([1]))", {"$$$ITEMS": "1"}),
        ("old($A, 'utf8')", 'old(x, "utf8")', {"$A": "x"}),
        ("old($A, 'utf8')", 'old(x, "latin1")', DIFFERS),
        ("old($A).version", "old(x).version.major", {"$A": "x"}),
        ("old($A).version", "(old(x)).version", {"$A": "x"}),
        ("old($A).version", "old(x).location", DIFFERS),
        ("old($A).get($B)", "old(x).get(y)", {"$A": "x", "$B": "y"}),
        ("old($A) + $B", "old(1) + 2 * 3", {"$A": "1", "$B": "2 * 3"}),
        ("old($A) + $B", "old(1) - 2", DIFFERS),
        ("old($A) + $B", "2 + old(1)", DIFFERS),
        ("old[$KEY]", "old[1]", {"$KEY": "1"}),
    ],
)
def test_both_languages(match, path, pattern, code, expected):
    assert match(path, pattern, code) == expected


@pytest.mark.parametrize(
    ("pattern", "code", "expected"),
    [
        ("old($A, $B)", "old(*pair)", HIDDEN),
        ("old($A, $$$REST)", "old(1, *more, **options)", {"$A": "1", "$$$REST": "*more, **options"}),
        ("old(*$A, **$K)", "old(*more, **options)", {"$A": "more", "$K": "options"}),
        ("old($$$ARGS, $$$KEYWORDS)", "old(1, 2, z=3)", {"$$$ARGS": "1, 2", "$$$KEYWORDS": "z=3"}),
        ("old($$$REST, tls=$T)", "old(1, tls=True, port=2)", {"$$$REST": "1, port=2", "$T": "True"}),
        ("old($$$REST, tls=$T)", "old(1, **options)", HIDDEN),
        ("old($A, $B)", "old(1, b=2)", HIDDEN),
        ("old($A, $B)", "def old(a, b): ...\nold(b=2, a=1)", {"$A": "1", "$B": "2"}),
        ("old($A, b=$B)", "def old(a, b): ...\nold(1, 2)", {"$A": "1", "$B": "2"}),
        ("old($$$REST, b=$B)", "def old(a, b, c): ...\nold(1, 2, 3)", HIDDEN),
        ("old($A, $B)", "def old(a, /, **rest): ...\nold(1, a=2)", DIFFERS),
        ("old([$$$ITEMS])", "columns = [1]\nold(columns)", HIDDEN),
        ("old($A, 'rU')", "mode = 'rU'\nold(name, mode)", HIDDEN),
        ("old($A, 'rU')", "mode = 'rb'\nold(name, mode)", DIFFERS),
        ("old({'a': $A, $$$REST})", "old({'b': 1, 'a': 2})", {"$A": "2", "$$$REST": "'b': 1"}),
        ("old($A, subprocess.PIPE)", "from subprocess import PIPE as P\nold(1, P)", {"$A": "1"}),
        ("old($A, str)", "def f(str):\n    old(1, str)", DIFFERS),
        ("old[$T]", "def f(x: old[list[int]]): ...", {"$T": "list[int]"}),
        ("old[$A, $B]", "x: old[int, str,] | None", {"$A": "int", "$B": "str"}),
        ("old[$T]", "x: old[int, str]", DIFFERS),
        ("old[$T]", "old[1:]", {"$T": "1:"}),
        ("await old($A)", "async def f():\n    await old(1)", {"$A": "1"}),
        ("await old($A)", "old(1)", DIFFERS),
    ],
)
def test_python(match, pattern, code, expected):
    assert match("a.py", pattern, code) == expected


@pytest.mark.parametrize(
    ("pattern", "code", "expected"),
    [
        ("old($A, $B)", "old(...pair)", HIDDEN),
        ("old($A)", "new old(1)", DIFFERS),
        ("new old($A)", "new old(1)", {"$A": "1"}),
        ("old($A)", "old?.(1)", HIDDEN),
        ("old($A)", "old<string>(1)", HIDDEN),
        ("old($A).size", "old(1)!.size", {"$A": "1"}),
        ("old($A).size", "old(1)?.size", DIFFERS),
        ("old({ url: $U })", "old({ url })", {"$U": "url"}),
        ("old({ url: $U })", 'old({ "url": 1 })', {"$U": "1"}),
        ("old({ url: $U })", "old({ url: 1, other: 2 })", DIFFERS),
        ("old({ $$$A, json: true, $$$B })", "old({ a: 1, json: true, b })", {"$$$A": "a: 1", "$$$B": "b"}),
        ("old({ $$$A, json: true })", "old({ json: false })", DIFFERS),
        ("old({ $$$A, json: true })", "old({ ...base, json: true })", {"$$$A": "...base"}),
        ("old({ $$$A, json: true })", "old({ json: true, ...overrides })", HIDDEN),
        ("old({ $$$A, json: true })", "const options = { url };\nold(options)", DIFFERS),
        ("old({ $$$A, json: true })", "old({ json: true } as any)", HIDDEN),
        ("old({ $$$A, json: true })", "const send = (options) => old(options)", DIFFERS),
        ("old({ $$$A, json: true })", "send({ json: true });\nfunction send(options) { old(options) }", HIDDEN),
        ("old.apply(null, $ARGS)", "old.apply(null, [1])", {"$ARGS": "[1]"}),
    ],
)
def test_javascript(match, pattern, code, expected):
    assert match("a.ts", pattern, code) == expected


@pytest.mark.parametrize(
    ("path", "wanted", "code", "holds"),
    [
        ("a.py", "string", "old(f'{x}')", True),
        ("a.py", "string", "old('%d' % x)", True),
        ("a.py", "string", "old([x])", False),
        ("a.py", "string", "def f(x: str):\n    old(x)", True),
        ("a.py", "string", "def f(x: str = None):\n    old(x)", None),
        ("a.py", "string", "def f(x):\n    old(x)", None),
        ("a.py", "not list", "x = 1\nold(x)", True),
        ("a.py", "not list", "x = 1\nx = [x]\nold(x)", None),
        ("a.py", "function", "def g(): ...\nold(g)", True),
        ("a.ts", "number", "old(a * b)", True),
        ("a.ts", "number", "old(a + b)", None),
        ("a.ts", "list", "function f(x: string[]) { old(x) }", True),
        ("a.ts", "not object", "old({})", False),
        ("a.ts", "not object", "function f(x: string | number) { old(x) }", True),
    ],
)
def test_where(match, path, wanted, code, holds):
    result = match(path, "old($X)", code, where={"X": wanted})
    assert {DIFFERS: False, HIDDEN: None}.get(str(result), True) is holds


@pytest.mark.parametrize(
    ("old", "new", "where", "says"),
    [
        ("old($A", "new($A)", [], "Correct the pattern"),
        ("old($A)", "new($A", [], "Correct the template"),
        ("old($a)", "new($a)", [], r"write \$A"),
        ("old($$ARGS)", "new()", [], r"write \$\$\$ARGS"),
        ("old([$$$A], $$$A)", "new($$$A)", [], "may stand once"),
        ("old($USER)", "new($USR)", [], r"\$USER"),
        ("old($A)", "new", [], r"as in 'new\(\$A\)'"),
        ("old($A)", "$$$A + 1", [], "not one of OLD's placeholders"),
        ("old($$$A)", "$$$A + 1", [], "an item of a call|Correct the template"),
        ("$X.old($A)", "new($A)", [], "begins with a receiver"),
        ("old($A)", "new($A)", ["B=list"], "no placeholder"),
        ("old($A)", "new($A)", ["A=array"], "string, number, list, object, function"),
        ("old($A)", "new($A)", ["A"], "KEY=list"),
    ],
)
def test_a_rule_that_can_mean_nothing_is_refused(parse, old, new, where, says):
    resolver, _ = parse("a.py", "")
    with pytest.raises(Refusal, match=says):
        require_valid(resolver.snapshot, parse_rule(old, new, where=parse_where(where)))
