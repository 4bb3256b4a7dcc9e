"""A name inside a string: a key, code that is evaluated, a full path, or only text."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript import dynamic, grammar, keys, modules, scopes
from discover.javascript.expressions import expression
from discover.model.expressions import Attr, Either, Expr, Item, Vague, attribute_path
from discover.model.occurrences import RUN_AS_CODE, Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.syntax.nodes import enclosing, field
from discover.syntax.parsed_file import ParsedFile

_EVALUATORS = ("eval", "window.eval", "setTimeout")
_NAME_TEST = regex(rb"\.constructor\??\.name\s*(?:[=!]==?|,|\)\.\w+\()\s*$")
_TAKES_EVENT = regex(r"\$?(?:emit|on|once|off|trigger|(?:add|remove)\w*Listeners?)")
_KEY_END = regex(rb'"\s*:')
_IMPORT_BEFORE = regex(rb"\b(?:im|ex)port\b[\w\s$,]*\{(?:[^{}]*,)?\s*(?:type )?\Z")
_IMPORT_AFTER = regex(rb"""[^{}]*\}\s*from\s*\\?["']([^"'\\]+)""")
_WRITES_FILES = regex(rb"\b(?:write|output|append)(?:Text)?File|\bcreateWriteStream\b")
_LONGEST_IMPORT = 500
_PATH_BEFORE = regex(rb"(?:[\w$]+\.)*$")


def in_string(here: Occurrence, string: Node) -> Occurrence:
    if grammar.literal(here.file, string) == here.word:
        use = keys.as_key(here, string) or dynamic.keyed(here, string)
        use = use or _in_trap(here, string) or _as_own_name(here, string) or _beside_object(here, string)
    else:
        use = _evaluated(here, string) or _imported(here, string) or _full_path(here, string) or _in_json(here)
        use = use or _beside_object(here, string)
    return use or here._replace(role=Role.TEXT)


def _doubted(here: Occurrence, reads: Expr, reason: str, cause: Cause = Cause.STRING) -> Occurrence:
    return here._replace(role=Role.STRING, reads=reads, doubt=Doubt(cause, reason))


def _beside_object(here: Occurrence, string: Node) -> Occurrence | None:
    """`invoke(client, "old")`, `bindAll(this, ["old"])`, `sortBy(users, "client.old")`, `wrap(client).its("old")`"""
    if not re.fullmatch(r"[\w$.]+", grammar.literal(here.file, string) or ""):
        return None
    argument = string.parent if string.parent is not None and string.parent.type == "array" else string
    call = grammar.call_taking(argument)
    others = [other for other in grammar.arguments(call) if other != argument]
    others += _objects_before(here.file, call)
    given = [expression(here.file, other) for other in others]
    if not given:
        return None
    path = here.file.text[string.start_byte + 1 : here.end].decode().split(".")
    reads = attribute_path(Either((*given, *map(Item, given))), path)
    use = _doubted(here, reads, "it is passed to a function along with the object that has this member")
    return use._replace(receiver=others[0])


def _objects_before(file: ParsedFile, call: Node | None) -> list[Node]:
    """`client` in `expect(client).to.have.property("old")` and in `client.invoke("old")`."""
    node = field(call, "function")
    receiver = None if _TAKES_EVENT.fullmatch(file.spelling(field(node, "property"))) else field(node, "object")
    while node := field(node, "object") or field(node, "function"):
        if given := grammar.arguments(node) if node.type == "call_expression" else []:
            return given
    return [receiver] if receiver else []


def _in_trap(here: Occurrence, string: Node) -> Occurrence | None:
    """`new Proxy(client, { get: (target, key) => key === "old" ... })`"""
    made = enclosing(string, ("new_expression",)) if here.file.spells(b"Proxy") else None
    if here.file.spelling(field(made, "constructor")) != "Proxy":
        return None
    target = expression(here.file, next(iter(grammar.arguments(made)), None))
    return _doubted(here, Attr(target, here.word), "a proxy of the object may test keys against it", Cause.SPELLING)


def _as_own_name(here: Occurrence, string: Node) -> Occurrence | None:
    """`error.constructor.name === "Old"`"""
    line_start = here.file.text.rfind(b"\n", 0, here.start) + 1
    if not _NAME_TEST.search(here.file.text, line_start, string.start_byte):
        return None
    return _doubted(
        here, scopes.lookup(here.file, string, here.word), "it is compared with the name of a class", Cause.SPELLING
    )


def _in_json(here: Occurrence) -> Occurrence | None:
    """`'{"old": 1}'` becomes an object of any type."""
    text = here.file.text
    is_key = text.endswith(b'"', 0, here.start) and _KEY_END.match(text, here.end)
    return here._replace(role=Role.STRING, reads=Attr(Vague.UNKNOWN, here.word)) if is_key else None


def _evaluated(here: Occurrence, string: Node) -> Occurrence | None:
    """`eval("auth.old()")`"""
    file, call = here.file, grammar.call_taking(string)
    if grammar.callee(file, call) not in _EVALUATORS or string != grammar.arguments(call)[0]:
        return None
    before = _PATH_BEFORE.search(file.text, string.start_byte, here.start)
    assert before is not None
    head, *rest = (before[0].decode() + here.word).split(".")
    reads = attribute_path(scopes.lookup(file, string, head), rest)
    return here._replace(role=Role.STRING, reads=reads, doubt=RUN_AS_CODE)


def _imported(here: Occurrence, string: Node) -> Occurrence | None:
    """A generator's `import { old } from "../auth"`, whose path starts wherever the code is going to lie."""
    file = here.file
    opening = _IMPORT_BEFORE.search(file.text, max(string.start_byte, here.start - _LONGEST_IMPORT), here.start)
    closing = _IMPORT_AFTER.match(file.text, here.end, string.end_byte) if opening else None
    if closing is None or not _WRITES_FILES.search(file.text):
        return None
    specifier = closing[1].decode(errors="replace")
    module = Vague.MODULE if specifier.startswith(".") else Either((*modules.modules_named(file.project, specifier),))
    return _doubted(here, Attr(module, here.word), "it is in code that may be written to a file")


def _full_path(here: Occurrence, string: Node) -> Occurrence | None:
    """`"src/auth:old"`"""
    path = re.fullmatch(rf"([\w@./-]+):{re.escape(here.word)}", grammar.literal(here.file, string) or "")
    named = modules.modules_named(here.file.project, path[1]) if path else []
    if not named:
        return None
    return here._replace(role=Role.STRING, reads=Attr(named[-1], here.word), path_start=string.start_byte + 1)
