"""Code that depends on how a definition is spelled: `client._Client__token`, `__name__ == "Client"`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.languages import files_holding
from discover.memo import memoized
from discover.model.bindings import Binding
from discover.model.expressions import Vague
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.python import grammar
from discover.python.mangling import is_private, mangling_class, prefix_of
from discover.python.names import called_word
from discover.regexes import regex
from discover.symbols import Kind
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.snapshot import Snapshot

_DUNDER = regex(r"\b__\w+")
_OWN_NAME = regex(rb"\.__(?:qual)?name__\b")
_MEMBER_NAME = regex(rb"\.name\b")  # of an enum's member, or of a dataclass's field
_REGISTERS = regex(rb"\.__name__(?:\] *=(?!=)|: \w+\s+for\b)")
_NAMESAKE = Doubt(Cause.RECEIVER, "another class of the same name has such a private member too")
_MAY_REPLACE = Doubt(Cause.STRING, "it is the private name as the compiler spells it, in a string that may patch it")
_OPTION = Doubt(Cause.STRING, "the parser may set the field by the name of this option")
_OF_ATTRS = regex(rb"@(?:attrs?\.\w+|define|frozen|mutable|attrs)\b")
_IMPORTS_ATTRS = regex(rb"(?m)^(?:from|import) attrs?\b")
_OWN_KEYWORD = regex(rb"\b(?:alias=|init=False)")
_MAKE_INSTANCES = ("cls", "evolve", "partial", "__init__")
_FOR_ATTRS = Doubt(Cause.CONVENTION, "attrs takes the field by this keyword, without its underscore")
_COMPARED = Doubt(Cause.STRING, "the string may be matched against the definition's own name")


def derived(snapshot: Snapshot, binding: Binding) -> Iterator[Occurrence]:
    """For a private member each spans the whole mangled name, and for a class only the part that is its own."""
    file, name = binding.file, binding.file.spelling(binding.node)
    if cls := mangling_class(binding.node, name):
        for use in _mangled(snapshot, prefix_of(file, cls), name):
            yield use if use.node.type == "identifier" else use._replace(doubt=_MAY_REPLACE)
    elif binding.kind is Kind.CLASS:
        yield from _of_private_members(snapshot, binding)
    if binding.kind in (Kind.CLASS, Kind.FUNCTION):
        yield from _by_own_name(snapshot, name, _OWN_NAME)
    elif binding.kind is Kind.VARIABLE and grammar.class_around(binding.node):
        yield from _by_own_name(snapshot, name, _MEMBER_NAME)
    if binding.kind in (Kind.VARIABLE, Kind.ATTRIBUTE) and (cls := grammar.class_around(binding.node)):
        yield from _options(snapshot, file.spelling(field(cls, "name")), name)
        if binding.kind is Kind.VARIABLE and name.startswith("_") and _is_made_by_attrs(binding, cls):
            yield from _keywords(snapshot, file.spelling(field(cls, "name")), name.lstrip("_"))


def _is_made_by_attrs(member: Binding, cls: Node) -> bool:
    """Whether attrs makes a keyword of this field."""
    file = member.file
    members = (field(own, "definition") or own for own in items(field(cls, "body")))
    has_constructor = any(file.spelling(field(own, "name")) == "__init__" for own in members)
    if _OWN_KEYWORD.search(file.bytes_of(member.declaration)) or has_constructor:
        return False
    head = file.text[grammar.parent_of(cls).start_byte : cls.start_byte]
    return head.startswith(b"@") and _OF_ATTRS.search(head) is not None and _IMPORTS_ATTRS.search(file.text) is not None


def _keywords(snapshot: Snapshot, cls: str, keyword: str) -> Iterator[Occurrence]:
    """attrs leaves a field's underscore out of the constructor's keyword."""
    header = re.compile(rb"\bclass +%b\b" % re.escape(cls.encode()))
    is_only_class = sum(len(header.findall(file.text)) for file in files_holding(snapshot, "python", [cls])) == 1
    for file in (file for file in files_holding(snapshot, "python", [keyword]) if file.offsets(cls)):
        for use in (_at(file, start, keyword, None) for start in file.offsets(keyword)):
            call = enclosing(use.node, ("call",)) if grammar.is_field(use.node, "keyword_argument", "name") else None
            if call and is_only_class and file.spelling(field(call, "function")) == cls:
                yield use
            elif call and (called_word(file, call) in _MAKE_INSTANCES or called_word(file, call)[:1].isupper()):
                yield use._replace(doubt=_FOR_ATTRS)


def _options(snapshot: Snapshot, cls: str, name: str) -> Iterator[Occurrence]:
    """`add_argument("--dry-run")` sets `dry_run`, on the `Options` that the same file may hand to the parser."""
    flag = re.escape(name.replace("_", "-"))
    option = re.compile(rf"""(?<=["']--){flag}(?=["'])|(?<=dest=["']){re.escape(name)}(?=["'])""".encode())
    for file in files_holding(snapshot, "python", [cls]):
        for match in option.finditer(file.text) if b".add_argument(" in file.text else ():
            use = _at(file, match.start(), name, _OPTION)
            call = enclosing(use.node, ("call",))
            if call and called_word(file, call) == "add_argument":
                yield use._replace(key=Vague.UNKNOWN)  # nobody's word should change the program's command line


def _at(file: ParsedFile, start: int, word: str, doubt: Doubt | None) -> Occurrence:
    end = start + len(word.encode())
    return Occurrence(file, file.at(start, end), start, end, Role.DERIVED, doubt=doubt)


def _of_private_members(snapshot: Snapshot, cls: Binding) -> Iterator[Occurrence]:
    prefix = prefix_of(cls.file, cls.declaration)
    for private in sorted(set(filter(is_private, _DUNDER.findall(cls.file.spelling(cls.declaration))))):
        yield from (use._replace(end=use.start + len(prefix.encode())) for use in _mangled(snapshot, prefix, private))


def _mangled(snapshot: Snapshot, prefix: str, private: str) -> Iterator[Occurrence]:
    word = prefix + private
    for file in files_holding(snapshot, "python", [word]):
        doubt = _NAMESAKE if _has_namesake(snapshot, prefix, private) else None
        uses = (_at(file, start, word, doubt) for start in file.offsets(word))
        yield from (use for use in uses if use.node.type != "comment")


def _has_namesake(snapshot: Snapshot, prefix: str, private: str) -> bool:
    header = re.compile(rb"(?m)^\s*class +_*" + re.escape(prefix[1:].encode()) + rb"\b")
    files = (file for file in files_holding(snapshot, "python", [private], (".py",)) if file.offsets(private))
    return sum(len(header.findall(file.text)) for file in files if file.path.endswith(".py")) > 1


@memoized
def _by_own_name(snapshot: Snapshot, name: str, attribute: re.Pattern[bytes]) -> list[Occurrence]:
    """`type(shape).__name__ == "Circle"`; or `SHAPES["Circle"]`, after `SHAPES[cls.__name__] = cls`."""
    files = files_holding(snapshot, "python", [name])
    quoting = [file for file in files if _quoted_at(file, name)]
    has_registry = bool(quoting) and attribute is _OWN_NAME and any(map(_registers, files))
    comparing = (file for file in quoting if has_registry or attribute.search(file.text))
    uses = []
    for use in (use for file in comparing for use in _quoted(file, name)):
        string = grammar.parent_of(use.node)
        call = grammar.call_given(string)
        is_argument = call is not None and not called_word(use.file, call).endswith("attr")
        is_key = is_argument or grammar.is_field(string, "subscript", "subscript")
        if (has_registry and is_key) or attribute.search(_compared_with(use.file, string)):
            uses.append(use)
    return uses


def _registers(file: ParsedFile) -> bool:
    return _REGISTERS.search(file.text) is not None


def _quoted(file: ParsedFile, name: str) -> Iterator[Occurrence]:
    return (use for start in _quoted_at(file, name) if (use := _at(file, start, name, _COMPARED)).is_quoted)


def _quoted_at(file: ParsedFile, name: str) -> list[int]:
    return [start for start in file.offsets(name) if file.text[start - 1 : start] in (b'"', b"'")]


def _compared_with(file: ParsedFile, string: Node) -> bytes:
    """The text of the comparison, the assertion or the `match` subject that the string is held against."""
    holder = next(parent for _, parent in climb(string) if parent.type not in grammar.SEQUENCES)
    call = grammar.call_given(string)
    if holder.type == "comparison_operator" or (call and called_word(file, call).startswith("assert")):
        return file.bytes_of(holder)
    subject = field(enclosing(string, ("match_statement",)), "subject") if "pattern" in holder.type else None
    return file.bytes_of(subject) if subject else b""
