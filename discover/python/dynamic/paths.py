"""Strings that are a full path: patch targets, settings and entry points."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.model.expressions import Attr, Expr, Joined, Loaded, Text, attribute_path
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.python import grammar, modules, scopes
from discover.python.expressions import expression
from discover.python.names import called_name
from discover.resolve.plain_text import names_a_rule
from discover.syntax.nodes import climb, enclosing
from discover.syntax.parsed_file import ParsedFile

_BEFORE = re.compile(rb"(?:[\w\x80-\xff]+[.:])+")
_PATCHERS = ("patch", "patch.dict", "patch.multiple", ".setattr", ".delattr")


def is_patch_target(file: ParsedFile, node: Node) -> bool:
    call = enclosing(node, ("call",))
    return bool(
        call and node == grammar.argument(file, call, 0, "target") and called_name(file, call).endswith(_PATCHERS)
    )


def _resolve(file: ParsedFile, before: str, name: str) -> Expr:
    module, colon, members = before.rpartition(":")
    head, *rest = (module if colon else before[:-1]).split(".")
    for split in range(len(rest), -1, -1):
        found = modules.resolve(file.project, ".".join([head, *rest[:split]]), file.path)
        if found.is_readable or not split:
            break
    return attribute_path(found, [*rest[split:], *(members.split(".")[:-1] if colon else []), name])


def _full_path(here: Occurrence, start: int, role: Role) -> Occurrence:
    text = here.file.text
    before, name = text[start : here.start].decode(errors="replace"), text[here.start : here.end].decode()
    return here._replace(role=role, reads=_resolve(here.file, before, name), path_start=start)


def in_string(here: Occurrence, string: Node) -> Occurrence:
    file = here.file
    start, end = string.children[0].end_byte, string.children[-1].start_byte
    before, after = file.text[start : here.start], file.text[here.end : end]
    name = file.text[here.start : here.end].decode()
    whole = next(
        child for child, parent in climb(string) if parent.type not in ("binary_operator", "concatenated_string")
    )
    patched = is_patch_target(file, whole)
    if re.fullmatch(rb"(?:\.\w+)*" if patched or b":" in before else b"", after):
        if whole == string and _BEFORE.fullmatch(before) and not _is_docstring(string):
            return _full_path(here, start, Role.PATCH if patched else Role.STRING)
        value = expression(file, whole)
        if before.endswith(b".") and whole.end_byte == string.end_byte and isinstance(value, Joined | Text):
            module = _without_suffix(value, f".{name}{after.decode()}")
            if module is not None and (patched or isinstance(value, Text)):
                return here._replace(
                    role=Role.PATCH if patched else Role.STRING, reads=Attr(Loaded(module, file.path), name)
                )
    # `"name = package.module:function"`, as setup.py lists its entry points.
    if not after and (target := re.fullmatch(rb"[\w.-]+ *= *([\w.]+:)", before)):
        return _full_path(here, start + target.start(1), Role.STRING)
    call = enclosing(string, ("call",))
    if call and called_name(file, call) in ("eval", "exec") and string == grammar.argument(file, call, 0):
        path = re.search(rb"(?:\w+\.)*$", before)
        head, *rest = f"{path[0].decode() if path else ''}{name}".split(".")
        reads = attribute_path(scopes.lookup(file, string, head), rest)
        return here._replace(
            role=Role.STRING, reads=reads, doubt=Doubt(Cause.STRING, "it is in a string that is run as code")
        )
    return here._replace(role=Role.TEXT)


def _is_docstring(string: Node) -> bool:
    return string.parent is not None and string.parent.type == "expression_statement"


def _without_suffix(value: Expr, suffix: str) -> Expr | None:
    if isinstance(value, Text):
        return Text(value.text.removesuffix(suffix)) if value.text.endswith(suffix) else None
    if isinstance(value, Joined) and (last := _without_suffix(value.parts[-1], suffix)) is not None:
        return Joined((*value.parts[:-1], last))
    return None


def in_settings(here: Occurrence) -> Occurrence:
    """A value in pyproject.toml or setup.cfg that is exactly a full path, extras aside."""
    text = here.file.text
    line_start = text.rfind(b"\n", 0, here.start) + 1
    before = re.search(rb"""(?:["'=]|attr:|^)[ \t]*((?:\w+[.:])+)$""", text[line_start : here.start])
    after = re.compile(rb"""(?:\.\w+)*(?: *\[[\w, -]*\])?(?:["'](?!\s*=)|[ \t]*(?:[#;]|\r?$))""", re.MULTILINE)
    in_comment = re.match(rb"""(?:[^"'#]|"[^"]*"|'[^']*')*#""", text[line_start : here.start])
    if before and after.match(text, here.end) and not in_comment and not names_a_rule(here.file.source, here.start):
        return _full_path(here, line_start + before.start(1), Role.STRING)
    return here._replace(role=Role.TEXT)
