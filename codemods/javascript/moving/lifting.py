"""Taking a definition out of its module: which comments are its own, and what in it depends on where it stands."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import splice
from codemods.fix import Edit, Unfixable
from codemods.javascript.entries import VARIABLES
from codemods.javascript.forms import uses_es_modules
from codemods.javascript.moving.files import export_heads, replacing_exports
from codemods.javascript.moving.strictness import minds_strictness
from codemods.javascript.specifiers import specifier_of_file
from codemods.moving import Passage
from discover.graphs import reachable
from discover.javascript import grammar, modules
from discover.javascript.imports import manner_at
from discover.javascript.loads import real_loads
from discover.javascript.module_systems import is_script
from discover.javascript.resolution.formats import is_native_esm
from discover.javascript.resolution.paths import is_relative, join, relative_specifier
from discover.model.expressions import Manner
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import descendants, field, items
from discover.syntax.parsed_file import ParsedFile

_TRAILING_COMMENT = regex(rb"[ \t]*(?://[^\r\n]*|/\*[^\n]*?\*/)?[ \t]*(?=\r|\n|\Z)")
_DIRECTIVE = regex(r"""["']use \w+["'];?""")
_INTERFACE = regex(r"\binterface ([\w$]+)")
_AUGMENTATION = regex(rb"""declare module ["']([^"']+)""")
_FLOW_PRAGMA = regex(rb"(?m)^(?://|/\*+| \*) *(@flow(?: strict(?:-local)?)?) *(?:\*/|\r?$)")
_EXPORT_DEFAULT = regex(rb"export\s+(default\s+)")


def lifted(file: ParsedFile, statements: Sequence[Node]) -> list[tuple[int, int]]:
    spans = []
    for statement in statements:
        rest = _TRAILING_COMMENT.match(file.text, statement.end_byte)
        if rest is None or not layout.starts_line(file, statement) or not _defines_one(statement):
            raise Unfixable(f"the statement at {file.source.where(statement.start_byte)} does more than define it")
        spans.append((layout.own_start(file, statement), rest.end()))
    return spans


def only_chooses(statement: Node) -> bool:
    return False  # a branch is a scope of its own


def always_runs_one(statement: Node, definitions: Sequence[Node]) -> bool:
    return statement in definitions


def _defines_one(statement: Node) -> bool:
    declaration = field(statement, "declaration") or statement
    if declaration.type == "ambient_declaration":
        declaration = items(declaration)[0]
    if declaration.type in VARIABLES:
        first, *others = items(declaration)
        is_chained = (value := field(first, "value")) is not None and value.type == "assignment_expression"
        return not others and not is_chained and items(first)[0].type == "identifier"
    if declaration.type == "expression_statement":
        # `slug.table = slug.defaults.table = {}` sets two parts of one thing.
        links = takewhile(lambda link: link.type == "assignment_expression", _chain(items(declaration)[0]))
        heads = [(items(link)[0].text or b"").partition(b".")[0] for link in links]
        return len(heads) < 2 or (len(set(heads)) == 1 and heads[0] not in (b"exports", b"module"))
    return declaration.type.endswith(("declaration", "signature", "module"))


def _chain(assignment: Node) -> Iterable[Node]:
    return reachable([assignment], lambda link: filter(None, [field(link, "right")]))


def directives(file: ParsedFile) -> list[str]:
    """An ES module is strict anyway."""
    written = (text for node in items(file.root)[:3] if _DIRECTIVE.fullmatch(text := file.spelling(node)))
    return [text for text in written if "strict" not in text or not uses_es_modules(file)]


def preamble(source: ParsedFile) -> str:
    pragma = _FLOW_PRAGMA.search(source.text)
    lines = [f"// {pragma[1].decode()}"] if pragma else []
    return "".join(f"{line}\n\n" for line in (*lines, *directives(source)))


def implied(passage: Passage) -> list[str]:
    """JSX is compiled to calls of a factory."""
    nodes = (node for statement in passage.statements for node in descendants(statement))
    if not any(node.type.startswith("jsx_") for node in nodes):
        return []
    return ["h", "Fragment"] if b"preact" in passage.source.text else ["React"]


def adapted(resolver: Resolver, passage: Passage) -> list[Edit]:
    _require_same_kind(resolver, passage)
    _require_no_own_module(resolver, passage)
    _require_no_augmentation(resolver, passage)
    source = passage.source
    defaults = (_EXPORT_DEFAULT.match(source.text, statement.start_byte) for statement in passage.statements)
    named = (splice(source, *default.span(1)) for default in defaults if default)
    return [*named, *_onto_exports(passage), *_specifiers(passage)]


def _require_no_augmentation(resolver: Resolver, passage: Passage) -> None:
    """`declare module "./old" { interface Options {...} }` adds to it only as long as it is there."""
    source = passage.source
    for name in _INTERFACE.findall(passage.text):
        for file in resolver.files_holding(["declare module"], code_only=True):
            for block in _AUGMENTATION.finditer(file.text):
                module = modules.locate(file.project, block[1].decode(), file.path, manner_at(file, block.start(1)))
                statement = next(node for node in items(file.root) if node.end_byte > block.start())
                if module == source.module and name in _INTERFACE.findall(file.spelling(statement)):
                    raise Unfixable(f"{file.source.where(block.start())} adds to it in its old module")


def is_es_module(file: ParsedFile, source: ParsedFile) -> bool:
    """A file that shows neither imports nor exports goes by its name, or else by the module that the code came from."""
    if not is_script(file):
        return uses_es_modules(file)
    return grammar.is_typed(file) or is_native_esm(file.project, file.path) or uses_es_modules(source)


def _require_same_kind(resolver: Resolver, passage: Passage) -> None:
    source, destination = passage.source, passage.destination
    has_code = bool(items(destination.root))
    if is_script(source) or (has_code and is_script(destination)):
        raise Unfixable(
            f"{(source if is_script(source) else destination).path} is a classic script, which has no imports"
        )
    if is_es_module(destination, source) != uses_es_modules(source):
        raise Unfixable("one of the two files is an ES module, and the other is CommonJS")
    if grammar.is_typed(source) != grammar.is_typed(destination):
        raise Unfixable("one of the two files is TypeScript, and the other is not")
    has_tags = any(node.type.startswith("jsx_") for statement in passage.statements for node in descendants(statement))
    if has_tags and grammar.is_typed(destination) and not destination.path.endswith("x"):
        raise Unfixable(f"it has JSX, which {destination.path} cannot hold")
    says, other = ({text.strip("\"';") for text in directives(file)} for file in (source, destination))
    differing = says ^ other if minds_strictness(resolver, passage) else (says ^ other) - {"use strict"}
    if destination.text.strip() and differing:
        raise Unfixable(f'only one of the two files says "{min(differing)}"')


def _onto_exports(passage: Passage) -> list[Edit]:
    """After `module.exports = ...`, a bare `exports` is another object."""
    if replacing_exports(passage.destination) is None:
        return []
    if b"module.exports = Object.freeze(" in passage.destination.text:
        raise Unfixable(f"the exports of {passage.destination.path} are frozen")
    bare = (head.start() for head in export_heads(passage) if head[0].startswith(b"exports"))
    return [splice(passage.source, start, start + len("exports"), "module.exports") for start in bare]


def _require_no_own_module(resolver: Resolver, passage: Passage) -> None:
    source = passage.source
    is_same_folder = posixpath.dirname(source.path) == posixpath.dirname(passage.destination.path)
    names = ("__filename", "module", "exports", *(() if is_same_folder else ("__dirname",)))
    heads = [head.span() for head in export_heads(passage)]
    for node in (node for statement in passage.statements for node in descendants(statement)):
        text = source.spelling(node) if node.type in ("identifier", "meta_property") else ""
        is_global = text in names and resolver.language.lookup(source, node, text).is_global
        is_place = text == "import.meta" and not re.match(
            rb"\??\.env\b", source.text[node.end_byte : node.end_byte + 6]
        )
        if (is_global or is_place) and not any(start <= node.start_byte < end for start, end in heads):
            raise Unfixable(f"`{text}` at {source.source.where(node.start_byte)} would mean another module")


def _specifiers(passage: Passage) -> Iterator[Edit]:
    """`import("./heavy")` and `require("./data.json")` in the moved code."""
    source, destination = passage.source, passage.destination
    if posixpath.dirname(source.path) == posixpath.dirname(destination.path):
        return
    for load in real_loads(source):
        written = load.written
        if not passage.holds(source.path, written.span[0]):
            continue
        if load.manner is Manner.REQUIRE and is_relative(written.specifier) and b"createRequire(" in source.text:
            raise Unfixable("the `require` that it calls is made for the old module's folder")
        if load.is_computed:
            raise Unfixable(
                f"the path that {source.source.where(written.span[0])} loads is computed, and may be relative"
            )
        yield splice(source, *written.span, respelled(source, destination, written.specifier, load.manner))


def respelled(source: ParsedFile, file: ParsedFile, specifier: str, manner: Manner) -> str:
    """The specifier by which the other file gets at the same module."""
    project = source.project
    start, end = modules.path_span(specifier)
    if is_relative(specifier[start:end]):
        target = join(posixpath.dirname(source.path), specifier[start:end]) or "."
        moved = specifier[:start] + relative_specifier(file.path, target) + specifier[end:]
    else:
        moved = specifier
    located = modules.locate(project, specifier, source.path, manner)
    if not located.is_editable or modules.locate(project, moved, file.path, manner) == located:
        return moved
    return specifier_of_file(file, located.module, manner, specifier) or moved
