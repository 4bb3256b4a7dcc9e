"""Make random migrations in real packages, and let each package's own tests, or tsc, judge the result.

Exits 1 if a run crashes, or leaves a broken program whatever its exit code. With MIGRATE_DEBUG set, it
prints the output of each run that does not exit 0.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from benchmarks import downloads
from benchmarks.downloads import BenchmarkError
from benchmarks.parameters import Parameter, parameters
from benchmarks.subjects import SUBJECTS, Subject, checked_out, failure
from benchmarks.table import print_table

COLUMNS = ("migrations", "exit 0", "exit 1", "exit 2", "broken", "crashed")
_FUNCTIONS = ("function_definition", "function_declaration", "method_definition")
_CLASSES = ("class_definition", "class_declaration", "interface_declaration")


class Definition(NamedTuple):
    path: str
    owner: str  # its class, if it is a method
    node: Node
    statement: Node  # with its decorators or its `export`

    @property
    def name(self) -> str:
        return _name(self.node)

    @property
    def api(self) -> str:
        return f"{self.path}:{self.owner}{'.' if self.owner else ''}{self.name}"

    @property
    def new_name(self) -> str:
        return f"{self.name}2"


def _name(node: Node) -> str:
    return node.child_by_field_name("name").text.decode()


def definitions(subject: Subject, root: Path) -> Iterator[Definition]:
    grammar = tree_sitter_python.language() if subject.is_python else tree_sitter_typescript.language_typescript()
    parser = Parser(Language(grammar))
    suffixes = (".py",) if subject.is_python else (".ts", ".js")
    for file in sorted((root / subject.source).rglob("*")):
        if file.suffix in suffixes and "__tests__" not in file.parts:
            yield from _defined_in(parser.parse(file.read_bytes()).root_node, file.relative_to(root).as_posix(), "")


def _defined_in(block: Node, path: str, owner: str) -> Iterator[Definition]:
    for statement in block.named_children:
        node = statement.child_by_field_name("definition") or statement.child_by_field_name("declaration") or statement
        if node.type == "variable_declaration":  # var encode = function () {}
            node = node.named_children[0]
        if node.type not in (*_FUNCTIONS, *_CLASSES, "variable_declarator"):
            continue
        if _name(node).isidentifier() and not _name(node).startswith("__") and _name(node) != "constructor":
            yield Definition(path, owner, node, statement)
        if node.type in _CLASSES and not owner:
            yield from _defined_in(node.child_by_field_name("body"), path, _name(node))


def rename(subject: Subject, root: Path, old: Definition) -> list[str]:
    return [old.api, old.new_name]


def rename_in_part(subject: Subject, root: Path, old: Definition) -> list[str]:
    """Every other file has to go on working through an alias."""
    return [old.api, old.new_name, "--path", old.path]


def rename_parameter(subject: Subject, root: Path, old: Parameter) -> list[str]:
    return [old.api(old.name), f"{old.name}2"]


def switch(subject: Subject, root: Path, old: Definition) -> list[str]:
    """NEW is a copy of OLD, right below it."""
    text, name = (root / old.path).read_bytes(), old.node.child_by_field_name("name")
    start, end = old.statement.byte_range
    copy = text[start : name.start_byte] + old.new_name.encode() + text[name.end_byte : end]
    (root / old.path).write_bytes(text[:end] + b"\n\n" + copy + text[end:])
    return [old.api, old.new_name, "--remove-old"]


def module(subject: Subject, root: Path, old: Definition) -> list[str]:
    """The definition's file or its folder gets another name, or goes one folder down or up."""
    rng, path = random.Random(old.api), Path(old.path)
    top = Path(subject.source)
    if subject.is_python and not (root / top / "__init__.py").exists():
        top = Path(*path.parts[: len(top.parts) + 1])
    if path.stem in ("__init__", "index") or (path.parent != top and rng.random() < 0.5):
        path = path.parent
    renamed = path.with_stem(f"{path.stem}2")
    places = [renamed]
    if path != top:
        places.append(path.parent / "moved" / path.name)
    if top in path.parent.parents:
        places.append(path.parent.parent / renamed.name)
    return [f"{_typed(subject, place)}:" for place in (path, rng.choice(places))]


def _typed(subject: Subject, path: Path) -> str:
    return ".".join(path.with_suffix("").parts).removeprefix("src.") if subject.is_python else f"./{path.as_posix()}"


def move(subject: Subject, root: Path, old: Definition) -> list[str]:
    """To a new module beside the old one, or to one that is there."""
    path, rng = Path(old.path), random.Random(old.api)
    others = sorted({definition.path for definition in definitions(subject, root)} - {old.path})
    new = rng.choice(others) if others and rng.random() < 0.5 else path.with_stem("moved").as_posix()
    return [old.api, f"{new}:{rng.choice([old.name, old.name, old.new_name])}"]


def _is_plain_function(old: Definition) -> bool:
    """A copy of one of several overloads, or of what a decorator registers, would not do what OLD does."""
    namesakes = [other for other in old.statement.parent.named_children if f" {old.name}".encode() in _head(other)]
    is_decorated = old.statement.type == "decorated_definition"
    return old.node.type in _FUNCTIONS and not old.owner and not is_decorated and len(namesakes) == 1


def _head(statement: Node) -> bytes:
    return b"" if statement.type == "comment" else statement.text.partition(b"(")[0]


class Kind(NamedTuple):
    prepare: Callable[[Subject, Path, Any], list[str]]
    fits: Callable[[Any], bool]
    candidates: Callable[[Subject, Path], Iterable[Definition | Parameter]] = definitions


KINDS = {
    "rename": Kind(rename, lambda old: not old.owner),
    "method": Kind(rename, lambda old: bool(old.owner)),
    "partial": Kind(rename_in_part, lambda old: True),
    "module": Kind(module, lambda old: True),
    "switch": Kind(switch, _is_plain_function),
    "parameter": Kind(
        rename_parameter, lambda old: True, lambda subject, root: parameters(root, subject.source, subject.is_python)
    ),
    "move": Kind(move, lambda old: not old.owner),
}


def tried(subject: Subject, root: Path, arguments: list[str]) -> Counter[str]:
    run = subprocess.run([downloads.MIGRATE, "run", *arguments], cwd=root, capture_output=True, text=True)
    problem, column = None, "broken"
    if run.returncode not in (0, 1, 2) or "migrate has a fault" in run.stderr:
        problem, column = run.stderr[-1200:], "crashed"
    elif _has_changed(root):
        problem = failure(subject, root)
    if run.returncode and "MIGRATE_DEBUG" in os.environ:
        print(f"{subject.requirement}: migrate {' '.join(arguments)}\n{run.stderr}{run.stdout}")
    if problem:
        print(f"{subject.requirement}: migrate {' '.join(arguments)}: exit {run.returncode}, {column}\n{problem}\n")
    return Counter(["migrations", f"exit {run.returncode}", *([column] if problem else [])])


def _has_changed(root: Path) -> bool:
    return bool(subprocess.run(["git", "status", "--porcelain"], cwd=root, capture_output=True, check=True).stdout)


def score(subject: Subject, kinds: list[str], count: int, seed: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        root = checked_out(subject, Path(scratch))
        if problem := failure(subject, root):
            raise BenchmarkError(f"{subject.requirement} fails as it is published:\n{problem}")
        rng = random.Random(seed)
        fitting = {kind: list(filter(KINDS[kind].fits, KINDS[kind].candidates(subject, root))) for kind in kinds}
        choices = {kind: own for kind, own in fitting.items() if own}
        for _ in range(count if choices else 0):
            kind = rng.choice(sorted(choices))
            counts += tried(subject, root, KINDS[kind].prepare(subject, root, rng.choice(choices[kind])))
            downloads.run("git", "reset", "--quiet", "--hard", cwd=root)
            downloads.run("git", "clean", "--quiet", "-df", cwd=root)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--package", action="append", choices=SUBJECTS)
    parser.add_argument("--kind", action="append", choices=KINDS)
    parser.add_argument("--count", type=int, default=25, help="migrations of each package")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    try:
        kinds, names = options.kind or list(KINDS), options.package or SUBJECTS
        scores = {name: score(SUBJECTS[name], kinds, options.count, options.seed) for name in names}
    except BenchmarkError as error:
        print(error, file=sys.stderr)
        return 2
    scores["all"] = sum(scores.values(), Counter())
    print_table(
        ("package", *COLUMNS), [(name, *(str(row[column]) for column in COLUMNS)) for name, row in scores.items()]
    )
    return 1 if scores["all"]["broken"] or scores["all"]["crashed"] else 0


if __name__ == "__main__":
    sys.exit(main())
