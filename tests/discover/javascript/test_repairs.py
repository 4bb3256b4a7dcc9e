"""Valid code that the grammars reject as it is written."""

import pytest

from discover.javascript import repairs
from discover.syntax.nodes import descendants
from discover.syntax.parsed_file import ParsedFile
from discover.syntax.parser import syntax_errors
from discover.workspace.source import Source

TYPESCRIPT = [
    "interface A {\n  (a: B): C<D>\n  /** doc */\n  <T extends E<F>>(a: T): T // why\n  <\n    U\n  >(): U\n}",
    "interface A {\n  a: T\n  in?: T\n  abstract: T\n}",
    "class A {\n  a: T\n  *items() {}\n}",
    "interface A<in out K, in out V = never, /** why */ out R extends B> {}",
    "const rows = sql<Array<{ a?: B; c: () => D }>>`select`.run()",
    "for (let i = 0; i < unique.length || i < never.length; i++) {}",
    "for (using a of b) {}\nfor (await using a of b) {}\nusing c: T = open()",
    "class A { static accessor x = 1; override accessor y = 2; accessor = 3; static [key: string]: B }",
    "abstract class A { abstract override x: T; override abstract y: T }",
    "type A = [symbol: string, object?: B]; type C = (any) => void",
    "type A = { [K in keyof readonly any[]]?: boolean }",
    'declare module "a" {\n  global { var x: 1 }\n}',
    'type A = import("a").B<C<`h${1}`>, import("d").E[]>[]; type F = import("a").B["c"]',
    'type A = (import("a").B & import("a").C) | keyof import("a").D',
    "type A = typeof import.meta.env; type B<S> = S extends `\\\\${infer R}` ? R : never",
    'export type * from "a"; export { type as kind } from "a"; let as = 1',
]
JAVASCRIPT = [
    'const a = <a href="/find?q=1&page=2">b & c &d && e &amp; {f & g}</a>',
    'import source a from "a"; import defer * as b from "b"; export { c } from "c" with { type: "json" }',
    "class A { static accessor x = 1 }",
]


def parsed(name, code):
    return ParsedFile(Source(name, code.encode()), None, None, repairs.parse)


@pytest.mark.parametrize("code", TYPESCRIPT)
@pytest.mark.parametrize("name", ["a.ts", "a.tsx"])
def test_typescript_parses(name, code):
    assert not syntax_errors(parsed(name, code))


@pytest.mark.parametrize("code", JAVASCRIPT)
@pytest.mark.parametrize("name", ["a.js", "a.tsx"])
def test_javascript_parses(name, code):
    assert not syntax_errors(parsed(name, code))


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.ts", "const same =\n  // why\n  <T>(a: T) => a"),
        ("a.ts", "const made = make\n  <T>(a)"),
        ("a.tsx", "const page = <p>\n  <b>a</b>b<i>`c`</i>\n</p>"),
        ("a.tsx", "const html = `<p>${a}<br>`; /** a<b[]>`c` */ const both = a && b & c"),
    ],
)
def test_look_alikes_beside_a_repair_keep_their_tree(name, code):
    def shape(file):
        return [(node.type, node.byte_range) for node in descendants(file.root) if node.end_byte <= len(code)]

    alone, beside = parsed(name, f"{code}\n;a"), parsed(name, f"{code}\n;interface A<out T> {{}}")

    assert beside.parse.is_repaired
    assert shape(beside) == shape(alone)


def test_invalid_code_stays_invalid():
    assert syntax_errors(parsed("a.ts", "interface A<out T> { a: }\nconst = 1"))
