"""The imports that the two modules need after a move, and `__all__`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import insert
from codemods.fix import Edit, Fix, ImportRequest
from codemods.moving import Need
from codemods.python.entries import import_entry
from codemods.python.guards import is_guard, without_gaps
from codemods.python.imports import Entry, entry_for, lines_of, top_imports
from codemods.python.moving import choices
from codemods.python.moving.lifting import has_lazy_annotations
from codemods.python.moving.paragraphs import own_paragraphs
from codemods.python.specifiers import spelled_like
from discover.graphs import grouped
from discover.model.bindings import Binding, Import
from discover.model.occurrences import Occurrence, Role
from discover.python import folders, grammar, modules, scopes
from discover.python.imports import imported_module, written_module
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_OWN_LOGGER = regex(rb"\w+(?:: [\w.]+)? = (?:\w+\.)?get_?[Ll]ogger\(__name__\)")
_READS_HINTS = regex(rb"get_type_hints|get_annotations|eval_str")
_PLAIN_DECORATORS = frozenset(
    ("staticmethod", "classmethod", "property", "cached_property", "setter", "abstractmethod", "overload", "override")
)
_RELATIVE = regex(rb"(?m)^from \.")


def can_copy(bindings: Sequence[Binding]) -> bool:
    """Not so an import with a fallback. `import a.b` and `import a.c` bind one name, and are both plain."""
    statements = [binding.declaration for binding in bindings]
    is_plain = all(own.declaration.parent == own.file.root or is_for_types(own) for own in bindings)
    is_one = len(statements) == 1 or all(statement.type == "import_statement" for statement in statements)
    return is_plain and is_one and all(map(import_entry, bindings))


def is_for_types(binding: Binding) -> bool:
    guard = enclosing(binding.declaration, ("if_statement", "else_clause", "elif_clause", "try_statement"))
    return is_guard(binding.file, guard)


def is_unevaluated(reader: Occurrence) -> bool:
    """A decorator may read a function's annotations, and a base or a decorator those of a class's fields."""
    file = reader.file.outermost
    node = file.at(*reader.span)
    function = enclosing(node, ("function_definition",))
    is_lazy = has_lazy_annotations(file) or reader.file is not file
    if reader.file is not file and scopes.scope_of(file, node) == file.root and function is None:
        return reader.role is Role.ANNOTATION and not _READS_HINTS.search(file.text)  # `Link = Union["URL", str]`
    if function is None or not is_lazy or not grammar.is_in_annotation(node) or _READS_HINTS.search(file.text):
        return False
    is_field = scopes.scope_of(file, node).type == "class_definition" and enclosing(node, ("assignment",)) is not None
    return not is_field and _PLAIN_DECORATORS.issuperset(grammar.decorators(file, function))


def may_be_unset(bindings: Sequence[Binding]) -> bool:
    """`try: import yaml`, with only `HAS_YAML = False` for a fallback."""
    blocks = {enclosing(binding.declaration, ("block",)) for binding in bindings}
    return len(blocks) == 1 and None not in blocks and not any(map(is_for_types, bindings))


def is_own_logger(binding: Binding) -> bool:
    file, statement = binding.file, binding.declaration.parent
    is_on_top = statement is not None and statement.parent == file.root
    return is_on_top and _OWN_LOGGER.fullmatch(file.bytes_of(binding.declaration)) is not None


def runs(resolver: Resolver, file: ParsedFile, load: Import) -> bool:
    return load.at_load


def binds_late(file: ParsedFile) -> bool:
    return False


def star_entry(file: ParsedFile, star: Import) -> Node | None:
    statement = enclosing(file.at(*star.span), ("import_from_statement",))
    return items(statement)[-1] if statement and folders.is_package(file.module.module) else None


def import_edits(resolver: Resolver, file: ParsedFile, needs: Sequence[Need], source: ParsedFile) -> list[Edit]:
    chosen = grouped((choice, need) for need in needs if need.is_copy and (choice := choices.choice_of(need.bindings)))
    loggers = [need for need in needs if need.is_copy and is_own_logger(need.bindings[0])]
    needs = [need for need in needs if not any(need in own for own in (loggers, *chosen.values()))]
    blocks = [choices.repeated(source, choice, partial(_in_branch, file, own)) for choice, own in chosen.items()]
    guarded = [need for need in needs if need.is_for_types]
    entries = [entry for need in needs if need not in guarded for entry in _entries(file, need, source)]
    if any(block.startswith("if") for block in blocks) and not choices.has_sys(file):
        entries.insert(0, (modules.outside("sys"), Entry("", "sys")))
    lines = lines_of([entry for need in guarded for _, entry in _entries(file, need, source)], file, source)
    has_annotations = file.path != source.path and any(node.type == "type" for node in descendants(file.root))
    if has_annotations and has_lazy_annotations(source) and not has_lazy_annotations(file):
        entries.insert(0, (modules.outside("__future__"), Entry("__future__", "annotations")))
    made = [f"{need.local} = {source.spelling(field(need.bindings[0].declaration, 'right'))}" for need in loggers]
    if not lines:
        return own_paragraphs(file, source, entries, [*blocks, *made])
    if guard := next((statement for statement in items(file.root) if is_guard(file, statement)), None):
        last = items(field(guard, "consequence"))[-1]
        joined = (layout.statement_after(file, last, line) for line in lines)
        return [*own_paragraphs(file, source, entries, [*blocks, *made]), *joined]
    flag = (modules.outside("typing"), Entry("typing", "TYPE_CHECKING"))
    has_flag = (
        any(own.construct in top_imports(file) for own in scopes.module_level(file, "TYPE_CHECKING")) or flag in entries
    )
    block = "\n    ".join(["if TYPE_CHECKING:", *lines])
    return own_paragraphs(file, source, entries if has_flag else [*entries, flag], [*blocks, block, *made])


def _in_branch(file: ParsedFile, needs: Sequence[Need], block: Node) -> list[str]:
    bound = ((need, binding) for need in needs for binding in need.bindings if binding.declaration.parent == block)
    return lines_of([_copied(file, need, binding)[1] for need, binding in bound], file, needs[0].bindings[0].file)


def _entries(file: ParsedFile, need: Need, source: ParsedFile) -> Iterator[tuple[Symbol, Entry]]:
    if need.is_copy:
        yield from (_copied(file, need, binding) for binding in need.bindings if _is_needed(file, need, binding))
        return
    is_relative = any(_RELATIVE.search(own.text) for own in (file, source))
    what = need.what._replace(spelled="." if is_relative else "")
    entry = entry_for(file, ImportRequest(what, need.local))
    # `login as login` tells linters and type checkers that it is there for others.
    is_explicit = need.is_forward and need.local == what.name
    yield what.module, entry._replace(text=f"{what.name} as {need.local}") if is_explicit else entry


def _is_needed(file: ParsedFile, need: Need, binding: Binding) -> bool:
    """Of `import a.b` and `import a.c`, those whose paths the file spells and does not import."""
    paths = {own: own.file.spelling(import_entry(own)) for own in need.bindings}
    spelled = [own for own, path in paths.items() if path.encode() in file.text]
    has_it = f"import {paths[binding]}" in map(file.spelling, top_imports(file))
    return (binding in spelled or not spelled) and not (has_it and need.local == need.what.name)


def _copied(file: ParsedFile, need: Need, binding: Binding) -> tuple[Symbol, Entry]:
    source, statement, entry = binding.file, binding.declaration, import_entry(binding)
    name = source.spelling(field(entry, "name") or entry)
    if statement.type == "import_statement":
        is_bare = field(entry, "alias") is None and need.local == name.partition(".")[0]
        return modules.resolve(source.project, name, source.path), Entry(
            "", name if is_bare else f"{name} as {need.local}"
        )
    module, written = imported_module(source, statement), written_module(source, statement)
    is_same = modules.resolve(file.project, written, file.path) == module
    text = name if name == need.local else f"{name} as {need.local}"
    return module, Entry(written if is_same else spelled_like(file, module, written), text)


def export_edits(resolver: Resolver, file: ParsedFile, names: Sequence[str], source: ParsedFile) -> list[Edit]:
    """A module without `__all__` offers every public name."""
    values = (field(own.construct, "right") for own in scopes.module_level(file, "__all__"))
    listed = next((value for value in values if value and value.type in ("list", "tuple")), None)
    if listed is None:
        return []
    entries = items(listed)
    quote = "'" if entries and file.spelling(entries[0]).startswith("'") else '"'
    texts = [f"{quote}{name}{quote}" for name in names]
    texts = [text for text in texts if text not in map(file.spelling, entries)]
    if entries:
        return [layout.item_after(file, entries[-1], text) for text in texts]
    return [insert(file, listed.end_byte - 1, text + ("," if listed.type == "tuple" else "")) for text in texts]


def unexported(export: Binding) -> Fix:
    return Fix()  # every name of a module can be imported


def tidied(file: ParsedFile, earlier: ParsedFile) -> Fix:
    return without_gaps(file, earlier)
