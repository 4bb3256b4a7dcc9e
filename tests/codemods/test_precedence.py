"""Each expression in each place, with parentheses only where the editor asks for them."""

import ast
import itertools

import pytest

from codemods.language import editor_for

PYTHON_OPERATORS = ["or", "and", "<", "in", "is not", "|", "^", "&", "<<", "+", "-", "*", "//", "@", "**"]
PYTHON_EXPRESSIONS = [
    *(f"a {operator} b" for operator in PYTHON_OPERATORS),
    *("1", "-1", "not a", "a if b else c", "lambda: a", "a := 1", "await a", "yield a", "a.b", "a()"),
]
PYTHON_PLACES = [
    *(f"HOLE {operator} z" for operator in PYTHON_OPERATORS),
    *(f"z {operator} HOLE" for operator in PYTHON_OPERATORS),
    *("HOLE.z", "HOLE()", "HOLE[z]", "z[HOLE:]", "-HOLE", "not HOLE", "await HOLE", "lambda: HOLE", "f'{HOLE}'"),
    *("f(HOLE, z)", "f(z=HOLE)", "[*HOLE]", "{**HOLE}", "{HOLE: z}", "HOLE if y else z", "x if HOLE else z"),
    *("[z for z in HOLE]", "[z for z in y if HOLE]", "assert HOLE, z", "HOLE"),
]


def filled(parse, path, place, expression):
    resolver, file = parse(path, place)
    editor, at = editor_for(resolver), place.index("HOLE")
    _, inner = editor.parse_expression(expression, resolver.project)
    needs_them = editor.needs_parentheses(inner, file.at(at, at + len("HOLE")))
    return place.replace("HOLE", f"({expression})" if needs_them else expression)


def test_cpython_reads_each_result_as_if_it_had_parentheses(parse):
    for place, expression in itertools.product(PYTHON_PLACES, PYTHON_EXPRESSIONS):
        result, meant = filled(parse, "a.py", place, expression), place.replace("HOLE", f"({expression})")
        if result not in ("a or b or z", "a and b and z"):  # the same, though CPython makes one flat node of each
            assert ast.dump(ast.parse(result)) == ast.dump(ast.parse(meant)), result


@pytest.mark.parametrize(
    ("place", "expression", "result"),
    [
        ("z - HOLE", "a - b", "z - (a - b)"),
        ("HOLE - z", "a - b", "a - b - z"),
        ("HOLE ** z", "-a", "(-a) ** z"),
        ("z ** HOLE", "a ** b", "z ** a ** b"),
        ("HOLE ?? z", "a || b", "(a || b) ?? z"),
        ("z-HOLE", "-1", "z-(-1)"),
        ("-HOLE", "a", "-a"),
        ("-HOLE", "-a", "-(-a)"),
        ("HOLE.length", "a?.b", "(a?.b).length"),
        ("HOLE.toFixed()", "1", "(1).toFixed()"),
        ("HOLE.z", "await a", "(await a).z"),
        ("new HOLE()", "load().Client", "new (load().Client)()"),
        ("class A extends HOLE {}", "a || b", "class A extends (a || b) {}"),
        ("for (let x = HOLE; ; ) {}", "a in b", "for (let x = (a in b); ; ) {}"),
        ("HOLE;", "{ a }", "({ a });"),
        ("HOLE ? y : z;", "{ a: 1 }[b]", "({ a: 1 }[b]) ? y : z;"),
        ("f(() => HOLE || z)", "{ a }", "f(() => ({ a }) || z)"),
        ("f(HOLE)", "{ a }", "f({ a })"),
        ("f(HOLE)", "a, b", "f((a, b))"),
        ("x = HOLE as T", "a || b", "x = (a || b) as T"),
    ],
)
def test_javascript(parse, place, expression, result):
    assert filled(parse, "a.ts", place, expression) == result
