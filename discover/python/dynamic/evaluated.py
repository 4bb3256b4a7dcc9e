"""Strings that are run as code: `eval("old()")`, `timeit("old()", setup="from auth import old")`."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.model.expressions import Attr, Expr
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.python import grammar, modules
from discover.python.names import called_name, named_in_text
from discover.syntax.nodes import enclosing

_RUNNERS = re.compile(r"(?:builtins\.)?(?:eval|exec|compile)|(?:timeit\.)?(?:timeit|repeat|Timer)|c?[pP]rofile\.run\w*")
_IMPORT_BEFORE = re.compile(rb"\bfrom +([\w.]+) +import +(?:\([^)]*|[\w, ]*)$")
_RUN_AS_CODE = Doubt(Cause.STRING, "it is in a string that is run as code")


def in_string(here: Occurrence, string: Node) -> Occurrence | None:
    file = here.file
    call = enclosing(string, ("call",))
    is_run = call is not None and _RUNNERS.fullmatch(called_name(file, call)) is not None
    imported = _imported(here, string)
    # `[sys.executable, "-c", "from auth import old; old()"]`
    if is_run or (imported and re.search(rb"""["']-c["']""", file.bytes_of(grammar.parent_of(string)))):
        reads = imported or named_in_text(file, string, here.start, here.end)
        return here._replace(role=Role.STRING, reads=reads, doubt=_RUN_AS_CODE)
    return None


def _imported(here: Occurrence, string: Node) -> Expr | None:
    """What the word reads by an import in the string itself."""
    file = here.file
    before = file.text[string.start_byte : here.start]
    if statement := _IMPORT_BEFORE.search(before):
        return Attr(modules.resolve(file.project, statement[1].decode(), file.path), here.word)
    path = re.search(rb"((?:\w+\.)+)$", before[-200:])
    if path and b"import " + path[1][:-1] in file.bytes_of(grammar.parent_of(string)):
        return modules.full_path(file.project, path[1].decode() + here.word, file.path)
    return None
