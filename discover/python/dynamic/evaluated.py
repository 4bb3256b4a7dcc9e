"""Strings that are run as code: `eval("old()")`, `timeit("old()", setup="from auth import old")`."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.memo import memoized
from discover.model.expressions import Attr, Expr
from discover.model.occurrences import RUN_AS_CODE, Occurrence, Role
from discover.python import grammar, modules, scopes
from discover.python.names import called_name, named_in_text
from discover.regexes import regex
from discover.syntax.nodes import enclosing
from discover.syntax.parsed_file import ParsedFile

_RUNNERS = regex(r"(?:builtins\.)?(?:eval|exec|compile)|(?:timeit\.)?(?:timeit|repeat|Timer)|c?[pP]rofile\.run\w*")
_IMPORT_BEFORE = regex(rb"\bfrom +([\w.]+) +import +(?:\([^)]*|[\w, ]*)$")
_YAML_TAG = regex(rb"!!python/[\w/]+:((?:\w+\.)+)\Z")
_RUNS_IT = regex(rb"""["']-c["']|\Adoctest_global_setup""")
_SCRIPT = regex(rb"(?s)(?:[\s\\]*|.*\n)(?:import|from) [^\n;]*(?:[\n;]|\\n).*\S")


def in_string(here: Occurrence, string: Node) -> Occurrence | None:
    file = here.file
    call = enclosing(string, ("call",))
    is_run = call is not None and _RUNNERS.fullmatch(called_name(file, call)) is not None
    is_run = is_run or _is_example(here, string) or _may_be_run_later(here, string)
    if tag := _YAML_TAG.search(file.text, string.start_byte, here.start):
        return here._replace(
            role=Role.STRING,
            reads=modules.full_path(file.project, tag[1].decode() + here.word, file.path),
            doubt=RUN_AS_CODE,
        )
    imported = _imported(here, string)
    if is_run or (imported and _is_script(here, string)):
        reads = imported or named_in_text(file, string, here.start, here.end)
        return here._replace(role=Role.STRING, reads=reads, doubt=RUN_AS_CODE)
    return None


def _is_script(here: Occurrence, string: Node) -> bool:
    """`[sys.executable, "-c", "from auth import old; old()"]`, or a text with imports, such as a template."""
    file = here.file
    if _RUNS_IT.search(file.bytes_of(grammar.parent_of(string))):
        return True
    return not grammar.is_docstring(string) and _SCRIPT.match(file.text, *grammar.inside_quotes(string)) is not None


def _is_example(here: Occurrence, string: Node) -> bool:
    """A doctest that is written on one line: `__test__ = {"sum": ">>> old(1)\\n2"}`."""
    line = re.split(rb"\n|\\n", here.file.text[grammar.inside_quotes(string)[0] : here.start])[-1]
    return line.lstrip().startswith(b">>> ") and not grammar.is_docstring(string)


def _may_be_run_later(here: Occurrence, string: Node) -> bool:
    """`source = "old() + 1"`, in a file that goes on to `eval(source)`."""
    is_like_code = here.is_quoted or here.file.text.startswith(b"(", here.end)
    return is_like_code and _runs_variables(here.file) and not grammar.is_docstring(string)


@memoized
def _runs_variables(file: ParsedFile) -> bool:
    names = (name for word in ("eval", "exec") for name in scopes.identifiers(file, word))
    calls = (grammar.parent_of(name) for name in names if grammar.is_field(name, "call", "function"))
    return any(code.type != "string" for call in calls for code in grammar.positional(call)[:1])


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
