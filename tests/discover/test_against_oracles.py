"""Generated programs, judged by resolvers that were written elsewhere or that take no short cut."""

import random
import symtable

import libcst
import pytest
from libcst.metadata import GlobalScope, MetadataWrapper, PositionProvider, ScopeProvider

from discover.languages import parsed_file
from discover.model.findings import Match
from discover.resolve.references import find
from discover.resolve.resolver import Resolver
from discover.resolve.targets import target_of
from discover.symbols import Symbol
from discover.workspace.location import locate
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source

READS = ["x()", "print(x)", "y = [x for z in x]", "f'{x}'", "y = lambda z=x: x", "y = {z: x for z in y if x}"]
HIDDEN = ["y = [x for x in y]", "y = lambda x: x", "y = lambda *x: x", "y = (x for z in y for x in z)"]
BINDS = [
    "x = 1",
    "x: int",
    "x += 1",
    "for x in y: pass",
    "with y as x: pass",
    "import os as x",
    "(x := 1)",
    "y, *x = z",
]


def body(rng, depth, may_bind, assigns):
    lines = []
    for _ in range(rng.randint(1, 4)):
        kind = rng.choice(["read", "read", "hidden", "bind", "function", "function", "class"])
        if kind == "function" and depth < 4:
            parameters = rng.choice(["", "", "", "x", "z=x", "*, x=1", "**x", "z: x"])
            redirect = ["global x"] if assigns and "x" not in parameters and rng.random() < 0.15 else []
            inner = body(rng, depth + 1, assigns, assigns)
            inner = [line for line in inner if line != "x: int"] if redirect else inner
            lines += [f"def f({parameters}):", *(f"    {line}" for line in [*redirect, *inner, "pass"])]
        elif kind == "class" and depth < 4:
            lines += ["class C(x):", *(f"    {line}" for line in body(rng, depth + 1, False, assigns))]
        else:
            lines.append(rng.choice(BINDS if kind == "bind" and may_bind else HIDDEN if kind == "hidden" else READS))
    return lines


def program(seed, assigns=True):
    return "\n".join(["def x(): pass", *body(random.Random(seed), 0, False, assigns), ""])


def uses(repository, text):
    resolver = Resolver(Snapshot.of(repository).replacing([Source("m.py", text.encode())]), "python")
    findings = find(resolver, target_of(resolver, (Symbol("m.py", ("x",)),)))
    return [
        finding.occurrence
        for finding in findings
        if finding.match is Match.USE and finding.occurrence.end - finding.occurrence.start == 1
    ]


@pytest.fixture
def repository(repo):
    return Repository(locate(str(repo({"m.py": ""}).root)))


def shape(table, name):
    """Where each scope finds the name, by CPython's own account."""
    symbol = table.lookup(name) if name in table.get_identifiers() else None
    return [bool(symbol and symbol.is_global()), *(shape(child, name) for child in table.get_children())]


def test_renaming_what_the_resolver_finds_renames_exactly_cpythons_global(repository):
    for seed in range(300):
        text = program(seed)
        renamed = list(text)
        for found in uses(repository, text):
            renamed[found.start] = "w" if text[found.start] == "x" else text[found.start]
        before, after = (symtable.symtable("".join(one), "m.py", "exec") for one in (text, renamed))
        assert shape(after, "w") == shape(before, "x"), text
        assert "True" not in str(shape(after, "x")), text


def test_reads_agree_with_libcst(repository):
    for seed in range(100):
        # LibCST lets a read that comes before a local assignment reach the global, which Python does not.
        text = program(seed, assigns=False)
        wrapper = MetadataWrapper(libcst.parse_module(text))
        positions = wrapper.resolve(PositionProvider)
        scope = next(one for one in wrapper.resolve(ScopeProvider).values() if isinstance(one, GlobalScope))
        starts = (positions[access.node].start for assignment in scope["x"] for access in assignment.references)
        ours = (one for one in uses(repository, text) if one.reads and text[one.start] == "x")
        assert {one.file.source.position(one.start) for one in ours} == {(at.line, at.column + 1) for at in starts}, (
            text
        )


def modules(rng, language):
    """Modules that hand one function on under changing names, beside decoys."""
    exported = {0: "target"}
    files = {0: "def target(): pass\n" if language == "python" else "export function target() {}\n"}
    for number in range(1, 9):
        source = rng.choice(list(exported))
        name, alias = exported[source], rng.choice(["target", "alias", f"name{number}"])
        forms = {
            "python": [
                (f"from m{source} import {name} as {alias}\n{alias}()\n", alias),
                (f"from m{source} import *\n{name}()\n", name),
                (f"import m{source}\n{alias} = m{source}.{name}\n", alias),
                (f"import m{source} as held\nheld.{name}()\n", None),
                (f"def {alias}(): pass\n{alias}()\n", None),
            ],
            "javascript": [
                (f"export {{ {name} as {alias} }} from './m{source}';\n", alias),
                (f"export * from './m{source}';\n", name if name != "default" else None),
                (f"import {{ {name} as {alias} }} from './m{source}';\nexport default {alias};\n", "default"),
                (f"import * as held from './m{source}';\nexport const {alias} = held.{name};\n", alias),
                (f"export function {alias}() {{}}\n{alias}();\n", None),
            ],
        }
        files[number], offered = rng.choice(forms[language])
        exported |= {number: offered} if offered else {}
    return {f"m{number}.{'py' if language == 'python' else 'js'}": text for number, text in files.items()}


@pytest.mark.parametrize("language", ["python", "javascript"])
@pytest.mark.parametrize("seed", range(12))
def test_the_lazy_search_finds_what_reading_every_word_of_every_file_finds(repo, language, seed):
    files = modules(random.Random(seed), language)
    repository = Repository(locate(str(repo(files, commit=False).root)))
    root = Symbol("m0.py", ("target",)) if language == "python" else Symbol("m0.js", ("target",)).as_private()
    lazy, eager = Resolver(Snapshot.of(repository), language), Resolver(Snapshot.of(repository), language)
    found = {
        (one.occurrence.file.path, one.occurrence.start) for one in find(lazy, target_of(lazy, (root,))) if one.reads
    }
    words = ["target", "alias", "default", "held", *(f"name{number}" for number in range(9))]
    everything = (
        one for path in files for word in words for one in eager.occurrences(parsed_file(eager.snapshot, path), word)
    )
    assert found == {(one.file.path, one.start) for one in everything if eager.reaches(one.reads, {root})}
    assert found
