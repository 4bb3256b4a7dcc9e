"""A class knows its own name, and code may count on it: `type(error).__name__ == "OldError"`.

An alias has the name of what it forwards to, so it is of no help to any of these.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from discover.memo import memoized
from discover.model.bindings import Binding
from discover.model.expressions import Vague
from discover.model.findings import Target
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve.foreign_bases import foreign_base
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import contains, field, items
from discover.syntax.parsed_file import ParsedFile

_PREFIX = regex(rb"""["'`](\w+)(?:\$?\{|%s|["']\s*\+)""")
_PREFIXED = ('"NAME"', "'NAME'", '"NAME{', "'NAME{", '"NAME%', "'NAME%", "`NAME${")
_LABEL = regex(rb"""(["'])\w*\.$""")  # "shop.Order"
_MEMBER_NAMES = regex(rb"\.(?:name|__members__)\b")
_COMPARES = regex(rb"assert|expect|==|>>> ")
_LINES_OF_ASSERTION = 4


def about_string(resolver: Resolver, target: Target, string: Occurrence) -> Doubt | None:
    """For a name in a string that no other form explains."""
    root = target.root
    reader = _reading_member_names(resolver, root.parent) if string.is_quoted and target.is_member else None
    if reader and not any(_is_value_in(cls, string) for cls in resolver.bindings(root.parent)):
        return Doubt(Cause.STRING, f"it is the name of the enum's member, and {reader.path} reads such names")
    if not root.is_editable or resolver.kind(root) is not Kind.CLASS:
        return None
    if (string.is_quoted or is_label(string)) and (base := foreign_base(resolver, root)):
        return Doubt(Cause.STRING, f"{base} may know the class by this name")
    if string.is_quoted and (reader := next(iter(_reading_names(resolver)), None)):
        return Doubt(Cause.STRING, f"it is the class's own name, and {reader.path} reads such names")
    if _is_expected_output(string) and _prints_own_name(resolver, root):
        return Doubt(Cause.STRING, "it looks like what the class prints, which has its own name in it")
    return None


def _lines_up_to(string: Occurrence, count: int) -> bytes:
    text = string.file.text
    before = text[max(string.start - 400, 0) : string.start].split(b"\n")[-count:]
    return b"\n".join(before) + text[string.start : string.start + 200].partition(b"\n")[0]


def is_label(string: Occurrence) -> bool:
    text = string.file.text
    label = _LABEL.search(text, max(string.start - 80, 0), string.start)
    return label is not None and text.startswith(label[1], string.end)


def _is_expected_output(string: Occurrence) -> bool:
    """`assert repr(cache) == "Cache(size=1)"`, or `<Cache ...>` under a doctest's prompt."""
    text = string.file.text
    before = text[max(string.start - 200, 0) : string.start].rpartition(b"\n")[2]
    is_call = text.startswith(b"(", string.end) and re.search(rb"""(?:^\s*|["'`\[(=])$""", before)
    is_tag = re.search(rb"<[\w.]*$", before)
    begins_message = before.endswith((b'"', b"'", b"`"))  # "Cache is full"
    return (
        bool(is_call or is_tag or begins_message)
        and _COMPARES.search(_lines_up_to(string, _LINES_OF_ASSERTION)) is not None
    )


def _prints_own_name(resolver: Resolver, cls: Symbol) -> bool:
    readers = [reader.encode() for reader in resolver.registration.name_readers]
    for base in resolver.ancestors(cls):
        bodies = [binding.file.bytes_of(binding.declaration) for binding in resolver.bindings(base)]
        is_made = any(shape.makes_constructor for shape in resolver.shapes(base))  # and so is its `repr`
        if is_made or not base.is_editable or any(reader in body for body in bodies for reader in readers):
            return True
    return False


@memoized
def _reading_names(resolver: Resolver) -> list[ParsedFile]:
    return resolver.files_holding(resolver.registration.name_readers, code_only=True)


@memoized
def _reading_member_names(resolver: Resolver, cls: Symbol) -> ParsedFile | None:
    """`COLORS[level.name]`"""
    bases = resolver.ancestors(cls)[1:] if cls.is_editable else []
    if not any(not base.is_editable and base.name.endswith(("Enum", "Flag")) for base in bases):
        return None
    files = resolver.files_holding([cls.name], code_only=True)
    return next((file for file in files if _MEMBER_NAMES.search(file.text)), None)


def _is_value_in(enum: Binding, string: Occurrence) -> bool:
    """`active = "active"`"""
    statements = items(field(enum.declaration, "body")) if enum.file is string.file else []
    return any(own.type == "expression_statement" and contains(own, string.node) for own in statements)


def in_longer_names(resolver: Resolver, target: Target) -> Iterator[Occurrence]:
    """The `Old` of each `visit_Old`, where some string such as `f"visit_{kind}"` begins such names."""
    name = target.name
    if not target.root.is_editable or resolver.kind(target.root) is not Kind.CLASS:
        return
    lowered = {name.lower(), re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name).lower()} - {name}
    ends = sorted([name, *(f"_{spelling}" for spelling in lowered)])
    longer = re.compile(rf"\b(\w+?_?)((?:(?<=_)(?:{'|'.join([name, *lowered])})|{name})) *[(=:]".encode())
    files = resolver.files_holding(ends, code_only=True)
    heads = [(file, head) for file in files for head in _heads(file, [name, *lowered], longer)]
    prefixes = {head[1].decode() for _, head in heads if head[1].strip(b"_")}
    builders = resolver.files_holding([text for prefix in prefixes for text in starting_with(prefix)], code_only=True)
    for file, head in heads:
        is_as_spelled = head[2].decode() == name
        # `get_user` and `getUser` are common enough without any such rule.
        needs_reader = not (is_as_spelled and head[1].endswith(b"_"))
        builder = next((other for other in builders if _builds(resolver, other, head[1], needs_reader)), None)
        if builder is None or not (node := file.at(*head.span(2))).type.endswith("identifier"):
            continue
        whole = resolver.occurrence_at(file, node)
        if (symbol := whole.binds or whole.variable) and symbol.is_local and len(symbol.path) == 1:
            continue  # no key reaches a local
        doubt = Doubt(Cause.CONVENTION, f"{builder.path} puts such names together, and may take the class's for that")
        # Nobody's word can rewrite a name that is spelled otherwise.
        key = None if is_as_spelled else Vague.UNKNOWN
        yield Occurrence(file, node, *head.span(2), Role.DERIVED, key=key, doubt=doubt)


def _heads(file: ParsedFile, spellings: list[str], longer: re.Pattern[bytes]) -> Iterator[re.Match[bytes]]:
    """The pattern is slow to search for, so it is tried only on the lines that have one of the spellings."""
    text = file.text
    offsets = (match.start() for word in spellings for match in re.finditer(re.escape(word.encode()), text))
    for start in sorted({text.rfind(b"\n", 0, at) + 1 for at in offsets}):
        yield from longer.finditer(text, start, text.find(b"\n", start) + 1 or len(text))


def _builds(resolver: Resolver, file: ParsedFile, prefix: bytes, needs_reader: bool) -> bool:
    if not needs_reader:
        return any(text.encode() in file.text for text in starting_with(prefix.decode()))
    return file in _reading_names(resolver) and prefix in _PREFIX.findall(file.text)


def starting_with(prefix: str) -> list[str]:
    """The ways in which a string that is put together may begin."""
    return [form.replace("NAME", prefix) for form in _PREFIXED]
