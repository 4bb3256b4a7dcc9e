"""Strings that are a full path: patch targets, settings and entry points."""

from __future__ import annotations

from tree_sitter import Node

from discover.model.expressions import Attr, Expr, Joined, Loaded, Text
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.python import grammar, modules
from discover.python.expressions import expression
from discover.python.names import called_name
from discover.regexes import regex
from discover.syntax.nodes import climb, enclosing
from discover.syntax.parsed_file import ParsedFile

_NAME = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*"
_PATH = regex(rb"(?:" + _NAME + rb"[.:])+")
_MEMBERS = regex(rb"(?:\.\w+)*")
# "name = package.module:function" in a setup.py, and "ext://package.module.Class" in the settings of `logging`.
_ENTRY_POINT = regex(rb"(?:[\w.-]+ *= *(?=[\w.]+:)|ext://)(?P<path>[\w.]+[:.])")
_MAY_BE_MEMBER = Doubt(Cause.STRING, "the string may be the full path of one of its members")
_MAY_BE_PATH = Doubt(Cause.STRING, "the string may come to its full path")
_PATCHERS = ("patch", "patch.dict", "patch.multiple", ".setattr", ".delattr")


def is_patch_target(file: ParsedFile, node: Node) -> bool:
    call = enclosing(node, ("call",))
    if call is None or node != grammar.argument(file, call, 0, "target"):
        return False
    return called_name(file, call).endswith(_PATCHERS)


def in_string(here: Occurrence, string: Node) -> Occurrence | None:
    file = here.file
    start, end = grammar.inside_quotes(string)
    before, after = file.text[start : here.start], file.text[here.end : end]
    whole = built_from(file, string)
    is_patched = is_patch_target(file, whole)
    here = here._replace(role=Role.PATCH if is_patched else Role.STRING)
    # "auth.Client.login" is a use of `Client` where it is patched. Anywhere else it may be a file's name.
    if after and not (_MEMBERS.fullmatch(after) and (is_patched or b":" in before)):
        is_in_class = _MEMBERS.fullmatch(after) and _PATH.fullmatch(before) and here.word[0].isupper()
        return _full_path(here, start)._replace(doubt=_MAY_BE_MEMBER) if is_in_class else None
    if whole == string and _PATH.fullmatch(before) and not grammar.is_docstring(string):
        return _full_path(here, start)
    if entry_point := _ENTRY_POINT.fullmatch(before):
        return _full_path(here, start + entry_point.start("path"))
    joint = before[-1:].decode(errors="replace")
    return _end_of_path(here, whole, f"{joint}{here.word}{after.decode()}") if joint in (".", ":") else None


def built_from(file: ParsedFile, string: Node) -> Node:
    """The whole of `MODULE + ".old"`, `"%s.old" % MODULE` or `"{}.old".format(MODULE)`."""
    method = grammar.parent_of(string)
    if grammar.is_field(method, "call", "function") and grammar.last_name(file, method) == "format":
        string = grammar.parent_of(method)
    joiners = ("binary_operator", "concatenated_string", "parenthesized_expression")
    return next(child for child, parent in climb(string) if parent.type not in joiners)


def _full_path(here: Occurrence, start: int) -> Occurrence:
    file = here.file
    path = file.text[start : here.end].decode(errors="replace")
    return here._replace(reads=modules.full_path(file.project, path, file.path), path_start=start)


def _end_of_path(here: Occurrence, whole: Node, suffix: str) -> Occurrence | None:
    """The last name of a path that is put together from parts."""
    file = here.file
    module = _without_suffix(expression(file, whole), suffix)
    if isinstance(module, Text):
        if not _PATH.fullmatch(f"{module.text}.".encode()):
            return None  # a URL, or a sentence
        return here._replace(reads=modules.full_path(file.project, f"{module.text}.{here.word}", file.path))
    if module is None:
        return None
    doubt = None if here.role is Role.PATCH else _MAY_BE_PATH
    return here._replace(reads=Attr(Loaded(module, file.path), here.word), doubt=doubt)


def _without_suffix(value: Expr, suffix: str) -> Expr | None:
    match value:
        case Text(text) if text.endswith(suffix):
            return Text(text.removesuffix(suffix))
        case Joined((*parts, last)) if (rest := _without_suffix(last, suffix)) is not None:
            return Joined((*parts, rest))
    return None
