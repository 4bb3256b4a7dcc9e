"""Reads [{path, name}] on stdin. Prints, for each, the [path, line, column] places at which rope would rename it.

With `at`, a line and a column, the name is the one that stands there. With --list, prints the module-level names.
"""

import ast
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from rope.base.exceptions import RopeError
from rope.base.project import Project
from rope.refactor.rename import Rename

# Rope answers with whole files. The places are where this turns up in them.
MARK = "_renamed_by_rope"


def definitions(source: str) -> Iterator[tuple[str, int]]:
    """Each module-level function, class and constant, with its line."""
    for node in ast.parse(source).body:
        match node:
            case (
                ast.FunctionDef(name=name)
                | ast.AsyncFunctionDef(name=name)
                | ast.ClassDef(name=name)
                | ast.Assign(targets=[ast.Name(id=name)])
                | ast.AnnAssign(target=ast.Name(id=name))
            ) if not name.startswith("__"):
                yield name, node.lineno


def rename_places(
    project: Project, path: str, name: str, at: list[int] | None = None
) -> list[tuple[str, int, int]] | None:
    file = project.get_file(path)
    source = file.read()
    line, column = at or next((line, 1) for defined, line in definitions(source) if defined == name)
    line_start = sum(len(text) + 1 for text in source.split("\n")[: line - 1])
    offset = next(re.compile(rf"\b{name}\b").finditer(source, line_start + column - 1)).start()
    try:
        changes = Rename(project, file, offset).get_changes(name + MARK).changes
    except RopeError:
        return None
    # A name that stands for a module makes rope move the module's file, which is a different job.
    if not all(hasattr(change, "new_contents") for change in changes):
        return None
    return [
        (change.resource.path, number, found.start() - earlier * len(MARK) + 1)
        for change in changes
        for number, text in enumerate(change.new_contents.split("\n"), 1)
        for earlier, found in enumerate(re.finditer(name + MARK, text))
    ]


def main() -> None:
    if "--list" in sys.argv:
        paths = Path().rglob("*.py")
        print(
            json.dumps([(path.as_posix(), name) for path in paths for name, _ in definitions(path.read_text("utf-8"))])
        )
    else:
        project = Project(".", ropefolder=None)
        print(json.dumps([rename_places(project, **question) for question in json.load(sys.stdin)]))


if __name__ == "__main__":
    main()
