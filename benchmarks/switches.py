"""How many sites of right switches and templates a type checker holds back, in typed packages. It should be none.

Exits 1 if it holds one back, or if a package is broken afterwards.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.downloads import BenchmarkError
from benchmarks.subjects import Subject, failure
from benchmarks.table import print_table
from benchmarks.typed import TYPED, migrate, prepared

PYTHON = [
    *((f"typing:{name}", f"builtins:{name.lower()}") for name in ("List", "Dict", "Tuple", "Set")),
    *((f"typing:{name}", f"collections.abc:{name}") for name in ("Iterable", "Iterator", "Mapping", "Sequence")),
    ("os:getenv", "os:environ.get"),
    ("os:environ.get($NAME)", "os:environ.get($NAME, None)"),
    ("re:match($PATTERN, $TEXT)", "re:compile($PATTERN).match($TEXT)"),
    ("itertools:chain($A, $B)", "itertools:chain.from_iterable([$A, $B])"),
    ("str.lower()", "str.casefold($SELF)"),
    ("list.append($ITEM)", "$SELF.extend([$ITEM])"),
    ("dict.copy()", "dict($SELF)"),
]
TYPESCRIPT = [
    ("Array.push($ITEM)", "$SELF.splice(Infinity, 0, $ITEM)"),
    ("Array.slice()", "$SELF.concat()"),
    ("Math.max($A, $B)", "-Math.min(-$A, -$B)"),
    ("Math.floor($X)", "-Math.ceil(-$X)"),
    ("Object.keys($OBJECT)", "Object.getOwnPropertyNames($OBJECT)"),
]
COLUMNS = ("migrated", "held back", "broken")


def score(subject: Subject) -> Counter[str]:
    with tempfile.TemporaryDirectory() as scratch:
        root = prepared(subject, Path(scratch))
        sites = migrate(root, "run", PYTHON if subject.is_python else TYPESCRIPT, "--path", subject.source)
        problem = failure(subject, root)
    held = [site for site in sites if site["message"]]
    for site in held:
        print(f"{subject.requirement}: {site['path']}:{site['line']}: {site['rule']}: {site['reason']}")
    if problem:
        print(f"{subject.requirement} is broken:\n{problem}")
    migrated = sum(site["status"] == "migrated" for site in sites)
    return Counter(dict(zip(COLUMNS, (migrated, len(held), int(bool(problem))), strict=True)))


def main() -> int:
    try:
        scores = {name: score(TYPED[name]) for name in sys.argv[1:] or TYPED}
    except BenchmarkError as error:
        print(error, file=sys.stderr)
        return 2
    scores["all"] = sum(scores.values(), Counter())
    rows = [(name, *(str(row[column]) for column in COLUMNS)) for name, row in scores.items()]
    print_table(("package", *COLUMNS), rows)
    return 1 if scores["all"]["held back"] or scores["all"]["broken"] else 0


if __name__ == "__main__":
    sys.exit(main())
