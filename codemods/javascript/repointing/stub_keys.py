"""In `proxyquire("../src/views", { "./auth": fake })` the key is a specifier as views.js has it."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from codemods.fix import Unfixable
from codemods.javascript.repointing.written import Repointing, Written
from codemods.javascript.specifiers import specifier_of_file
from discover.javascript import grammar, modules
from discover.javascript.imports import Load, loads_of
from discover.javascript.moves import Move
from discover.javascript.resolution.paths import is_relative, join, relative_specifier
from discover.resolve.resolver import Resolver
from discover.symbols import Origin, Symbol
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile


def _keys(file: ParsedFile) -> Iterator[tuple[Load, Load, str]]:
    """The load of the subject, the same at each of its relative keys, and that key."""
    for load in loads_of(file) if b"proxyquire" in file.text else ():
        call = enclosing(file.at(*load.written.span), ("call_expression",))
        given = grammar.arguments(call) if grammar.callee(file, call).startswith("proxyquire") else []
        stubs = given[1:2] if given and given[0].start_byte + 1 == load.written.span[0] else []
        for key in filter(None, (field(pair, "key") for table in stubs for pair in items(table))):
            if is_relative(text := grammar.literal(file, key) or ""):
                span = (key.start_byte + 1, key.end_byte - 1)
                yield load, load._replace(written=load.written._replace(span=span)), text


def as_own_paths(file: ParsedFile) -> Iterator[Written]:
    """The key above comes to `../src/auth`."""
    for load, stub, key in _keys(file):
        subject = modules.locate(file.project, load.written.specifier, file.path, load.manner)
        if subject.is_readable:
            text = relative_specifier(file.path, join(posixpath.dirname(subject.module), key))
            yield Written(file, stub, text, modules.locate(file.project, text, file.path, load.manner), True)


def after_move(resolver: Resolver, file: ParsedFile, move: Move) -> Iterator[Repointing]:
    """The key follows the subject's own import, whichever of the two files has moved."""
    for load, stub, key in _keys(file):
        specifier, manner = load.written.specifier, load.manner
        was = modules.locate(move.earlier, specifier, move.origins.get(file.path, file.path), manner)
        now = modules.locate(file.project, specifier, file.path, manner).module
        subject = resolver.file(move.destinations.get(was.module) or was.module if was.is_readable else now)
        if subject is None or modules.locate(file.project, key, subject.path, manner).is_readable:
            continue
        meant = modules.locate(move.earlier, key, move.origins.get(subject.path, subject.path), manner)
        if meant.is_readable:
            target = move.destinations.get(meant.module) or meant.module
            use = Written(file, stub, key, meant).use(Symbol(key, origin=Origin.MISSING))
            mended = specifier_of_file(subject, target, manner, key)
            yield Repointing(use, mended or Unfixable(f"{subject.path} has no path to {target}"))
