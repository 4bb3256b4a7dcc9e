"""The resolver's answers depend on the snapshot alone, and not on what it was asked before."""

import random

import pytest

from discover.model.expressions import Called, Instance, Vague
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.workspace.location import locate
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source

SIZE = 6


@pytest.fixture
def resolver_of(repo):
    repository = Repository(locate(str(repo({"m.py": ""}).root)))
    return lambda text: Resolver(Snapshot.of(repository).replacing([Source("m.py", text.encode())]), "python")


def tangle(rng):
    """Variables, functions and classes that are defined in terms of each other."""

    def expression():
        number = rng.randrange(SIZE)
        forms = ["v{}", "f{}()", "C{}()", "v{}.step()", "[v{}][0]", "f{}().step()", "lib.v{}", "v{}.next", "None"]
        return rng.choice(forms).format(number)

    lines = ["import lib"]
    for number in range(SIZE):
        lines += [f"v{number} = {expression()}" for _ in range(rng.randint(1, 2))]
        lines.append(f"def f{number}(): return {expression()} if x else {expression()}")
        lines.append(f"class C{number}(C{rng.randrange(SIZE)}):\n    def step(self): return {expression()}")
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(60))
def test_the_order_of_the_questions_does_not_matter(resolver_of, seed):
    rng = random.Random(seed)
    text = tangle(rng)
    questions = [Symbol("m.py", (f"v{number}",)) for number in range(SIZE)]
    questions += [Called(Symbol("m.py", (f"f{number}",))) for number in range(SIZE)]

    def answers():
        resolver = resolver_of(text)
        return {question: set(resolver.values(question)) for question in rng.sample(questions, len(questions))}

    assert answers() == answers() == answers(), text


def test_a_recursive_function_gives_what_its_other_branch_gives(resolver_of):
    resolver = resolver_of("class C: ...\ndef f(n): return g(n) if n else C()\ndef g(n): return f(n - 1)\n")

    assert resolver.values(Called(Symbol("m.py", ("g",)))) == [Instance(Symbol("m.py", ("C",)))]


def test_a_value_that_never_settles_is_unknown(resolver_of):
    resolver = resolver_of("import lib\nnode = lib.root\nnode = node.left\nnode = node.right\n")

    assert resolver.values(Symbol("m.py", ("node",))) == [Vague.UNKNOWN]


def test_a_local_is_known_without_having_been_looked_up(resolver_of):
    text = "def f():\n    x = 1\n"
    first = resolver_of(text)
    (occurrence,) = first.occurrences(first.file("m.py"), "x")

    assert len(resolver_of(text).bindings(occurrence.binds)) == 1
