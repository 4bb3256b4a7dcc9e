"""Whether a receiver of unknown type is worth a look. Every `.get` cannot be listed for one library's `Query.get`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from discover.deprecations.marks import marking_of
from discover.memo import memoized
from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile


def is_suspect(resolver: Resolver, member: Symbol, use: Occurrence) -> bool:
    """With a name that other classes have too, something at the site has to point to the member's class."""
    return points_to(resolver, member, use) or not is_common(resolver, member)


def points_to(resolver: Resolver, member: Symbol, use: Occurrence) -> bool:
    """The receiver is named after the class, or the file names the class."""
    words = re.findall(r"[a-z0-9]+|[A-Z][a-z0-9]*", member.parent.name)
    receiver = re.sub(r"\(.*\)$", "", use.file.spelling(use.receiver), flags=re.S).rpartition(".")[2]
    is_named_so = bool(words) and receiver.lower().endswith(words[-1].lower())
    return is_named_so or (not _is_builtin(resolver, member.name) and _names(resolver, use.file, member.parent.name))


@memoized
def _names(resolver: Resolver, file: ParsedFile, name: str) -> bool:
    return any(not occurrence.role.is_prose for occurrence in resolver.occurrences(file, name))


def _is_builtin(resolver: Resolver, name: str) -> bool:
    return name in marking_of(resolver).CORE_MEMBERS


@memoized
def is_common(resolver: Resolver, member: Symbol) -> bool:
    """The language's own containers have such a member, or the repository does in a class of another family."""
    if _is_builtin(resolver, member.name):
        return True
    for file in resolver.files_holding([member.name], code_only=True):
        for span in _declarations(file, member.name):
            occurrence = resolver.language.occurrence(file, *span)
            others = [occurrence.binds, *resolver.symbols(occurrence.reads)]
            owners = (other.parent for other in others if other and other.is_editable and len(other.path) > 1)
            if any(member.parent not in resolver.ancestors(owner) for owner in owners):
                return True
    return False


def _declarations(file: ParsedFile, name: str) -> Iterator[tuple[int, int]]:
    """Where the text looks as if it declared such a member."""
    for start in file.offsets(name):
        end = start + len(name.encode())
        if file.text.startswith((b"(", b" = ", b": ", b"?: "), end):
            before = file.text[file.text.rfind(b"\n", 0, start) + 1 : start]
            yield from [(start, end)] if before.isspace() or before.endswith((b"def ", b"self.", b"this.")) else []
