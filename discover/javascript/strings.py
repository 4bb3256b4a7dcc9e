"""A name inside a string: a key, code that is evaluated, a full path, or only text."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript import dynamic, grammar, keys, modules, scopes
from discover.model.expressions import Attr, attribute_path
from discover.model.occurrences import Cause, Doubt, Occurrence, Role

_EVALUATORS = ("eval", "window.eval", "setTimeout")
_PATH_BEFORE = re.compile(rb"(?:[\w$]+\.)*$")


def in_string(here: Occurrence, string: Node) -> Occurrence:
    if grammar.literal(here.file, string) == here.word:
        use = keys.as_key(here, string) or dynamic.keyed(here, string)
    else:
        use = _evaluated(here, string) or _full_path(here, string)
    return use or here._replace(role=Role.TEXT)


def _evaluated(here: Occurrence, string: Node) -> Occurrence | None:
    """`eval("auth.old()")`"""
    file, call = here.file, grammar.call_taking(string)
    if grammar.callee(file, call) not in _EVALUATORS or string != grammar.arguments(call)[0]:
        return None
    before = _PATH_BEFORE.search(file.text, string.start_byte, here.start)
    assert before is not None
    head, *rest = (before[0].decode() + here.word).split(".")
    reads = attribute_path(scopes.lookup(file, string, head), rest)
    doubt = Doubt(Cause.STRING, "it is in a string that is run as code")
    return here._replace(role=Role.STRING, reads=reads, doubt=doubt)


def _full_path(here: Occurrence, string: Node) -> Occurrence | None:
    """`"src/auth:old"`"""
    path = re.fullmatch(rf"([\w@./-]+):{re.escape(here.word)}", grammar.literal(here.file, string) or "")
    named = modules.modules_named(here.file.project, path[1]) if path else []
    if not named:
        return None
    return here._replace(role=Role.STRING, reads=Attr(named[-1], here.word), path_start=string.start_byte + 1)
