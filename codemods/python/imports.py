"""Adding, removing and repointing Python imports, in the file's own style."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Collection, Sequence
from itertools import takewhile

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import insert, replace
from codemods.fix import Edit, Importable, ImportRequest, Piece
from discover.languages import files_holding
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence
from discover.python import grammar, modules
from discover.python.expressions import imported_module
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb, field, items
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.project import Project

ByModule = dict[str, list[str]]  # the entries of new imports; those of a plain `import` are under the empty name


def entries(statement: Node) -> list[Node]:
    return statement.children_by_field_name("name")


def import_entry(binding: Binding) -> Node | None:
    if binding.declaration.type not in grammar.IMPORTS:
        return None
    return next(child for child, parent in climb(binding.node) if parent == binding.declaration)


def _is_redundant(file: ParsedFile, entry: Node | None) -> bool:
    alias = field(entry, "alias")
    return alias is not None and file.spelling(alias) == file.spelling(field(entry, "name"))


def entry_text(occurrence: Occurrence, source: str, local: str) -> list[Piece]:
    alias = field(occurrence.entry, "alias")
    if local == source and not _is_redundant(occurrence.file, occurrence.entry):
        return [source]
    return [source, occurrence.file.text[occurrence.end : alias.start_byte] if alias else " as ", local]


def _written_module(file: ParsedFile, like: Node | None) -> str:
    if like is None or like.parent is None:
        return ""
    return file.spelling(field(like.parent, "module_name") or field(like, "name") or like)


def dotted(project: Project, module: Symbol, importer: str = "", like: str = "") -> str:
    """The module's absolute name. `like`, another import of the same file, shows where the root is."""
    if not module.is_readable:
        return ".".join([module.module or "builtins", *module.path])
    roots = (modules.import_root(project, like, importer) if like else None, None, posixpath.dirname(importer))
    names = [modules.dotted_name(project, module.module, root) for root in roots]
    return next((name for name in names if modules.resolve(project, name, importer) == module), names[0])


def spelled(file: ParsedFile, module: Symbol, like: Node | None) -> str:
    """The module's name for a `from` import: relative, if the import that it stands in for was."""
    written = _written_module(file, like)
    absolute = dotted(file.project, module, file.path, written)
    here = posixpath.dirname(file.path).split("/")
    there = modules.stem_of(module.module).split("/")
    shared = len(posixpath.commonprefix([here, there]))
    if not written.startswith(".") or not module.is_readable or shared <= len(there) - len(absolute.split(".")):
        return absolute
    return "." * (len(here) - shared + 1) + ".".join(there[shared:])


def module_local(file: ParsedFile, module: Symbol, like: Node | None) -> str:
    name = spelled(file, module, like)
    is_plain = like is None or (
        like.parent is not None and like.parent.type == "import_statement" and not field(like, "alias")
    )
    return name if is_plain else name.rpartition(".")[2] or dotted(file.project, module).rpartition(".")[2]


def _parts(file: ParsedFile, request: ImportRequest) -> tuple[str, str]:
    """The statement's `from` module, empty for a plain import, and its entry."""
    module, name = spelled(file, request.what.module, request.like), request.what.name
    if name is None:
        parent, dot, name = module.rpartition(".")
        if not name:
            parent, dot, name = dotted(file.project, request.what.module).rpartition(".")
        was_aliased = (
            request.like is not None
            and request.like.parent is not None
            and request.like.parent.type == "import_statement"
        )
        if not dot or request.local == module or (was_aliased and request.local != name):
            return "", module if request.local == module else f"{module} as {request.local}"
        module = parent if parent.strip(".") else parent + dot
    keeps_alias = request.local != name or _is_redundant(file, request.like)
    return module, f"{name} as {request.local}" if keeps_alias else name


def _top_imports(file: ParsedFile) -> list[Node]:
    """The imports that a module begins with."""
    found: list[Node] = []
    for statement in items(file.root):
        if statement.type in grammar.IMPORTS:
            found.append(statement)
        elif found or statement.type not in ("expression_statement", "comment"):
            break
    return found


def _joinable(file: ParsedFile, request: ImportRequest, module: str, drops: Collection[Node]) -> Node | None:
    """The last entry that stays, of a `from` import of the same module that runs early enough."""
    anchor = request.like.parent if request.like else None
    early = _top_imports(file)
    if anchor is not None:
        siblings = items(anchor.parent)
        early = list(
            takewhile(lambda one: one.start_byte <= anchor.start_byte or one.type in grammar.IMPORTS, siblings)
        )
    wanted = modules.resolve(file.project, module, file.path)
    for statement in (one for one in early if one.type == "import_from_statement"):
        staying = [entry for entry in entries(statement) if entry not in drops]
        if staying and imported_module(file, statement) == wanted:
            return staying[-1]
    return None


def import_edits(
    resolver: Resolver, file: ParsedFile, requests: Sequence[ImportRequest], drops: Collection[Node]
) -> list[Edit]:
    edits, added = _placed(file, requests, drops)
    emptied = []
    for holder in dict.fromkeys(entry.parent for entry in drops if entry.parent):
        listed = entries(holder) if holder.type in grammar.IMPORTS else items(holder)
        if holder.type in ("module", "block"):
            emptied += [entry for entry in drops if entry.parent == holder]
        elif holder.type not in grammar.IMPORTS or any(entry not in drops for entry in listed):
            edits += layout.remove_items(file, listed, drops)
        elif holder in added:
            edits += _replace_statement(file, holder, added.pop(holder))
        else:
            emptied.append(holder)
    edits += remove_statements(file, emptied)
    return edits + [edit for anchor, new in added.items() for edit in _add(file, anchor, _lines(new), emptied)]


def _placed(
    file: ParsedFile, requests: Sequence[ImportRequest], drops: Collection[Node]
) -> tuple[list[Edit], dict[Node | None, ByModule]]:
    """Edits for the wants that join a statement; and the others, by the statement that they go after."""
    edits = []
    added: dict[Node | None, ByModule] = {}
    anchors: dict[tuple[str, Node | None], Node | None] = {}  # one new `from` statement a module and block
    seen = set()
    for request in sorted(requests, key=ImportRequest.position):
        module, entry = _parts(file, request)
        anchor = request.like.parent if request.like else None
        block = anchor.parent if anchor else file.root
        if (module, entry, block) in seen:
            continue
        seen.add((module, entry, block))
        if module and (last := _joinable(file, request, module, drops)):
            edits.append(_join(file, last, entry))
        else:
            anchor = anchors.setdefault((module, block), anchor) if module else anchor
            added.setdefault(anchor, {}).setdefault(module, []).append(entry)
    return edits, added


def _lines(new: ByModule) -> list[str]:
    plain = [f"import {name}" for name in new.get("", ())]
    return plain + [f"from {module} import {', '.join(names)}" for module, names in new.items() if module]


def _join(file: ParsedFile, last: Node, entry: str) -> Edit:
    is_bracketed = last.parent is not None and last.parent.children[-1].type == ")"
    return layout.item_after(file, last, entry) if is_bracketed else insert(file, last.end_byte, ", ", entry)


def _replace_statement(file: ParsedFile, statement: Node, new: ByModule) -> list[Edit]:
    (module, names), *others = new.items()
    source = field(statement, "module_name")
    if module and source and not others and len(entries(statement)) == 1:
        return [replace(file, source, module), replace(file, entries(statement)[0], ", ".join(names))]
    gap = "\n" + layout.indent_at(file, statement.start_byte) if layout.starts_line(file, statement) else "; "
    comments = [file.spelling(node).rstrip() for node in statement.children if node.type == "comment"]
    return [replace(file, statement, gap.join([*comments, *_lines(new)]))]


def remove_statements(file: ParsedFile, statements: Sequence[Node]) -> list[Edit]:
    def leaves_empty_block(statement: Node) -> bool:
        block = statement.parent
        return (
            block is not None
            and block.type == "block"
            and statement == items(block)[0]
            and set(items(block)) <= set(statements)
        )

    return [layout.remove_statement(file, one, "pass" if leaves_empty_block(one) else "") for one in statements]


def _add(file: ParsedFile, statement: Node | None, lines: list[str], removed: Collection[Node]) -> list[Edit]:
    statement = statement or next((one for one in reversed(_top_imports(file)) if one not in removed), None)
    if statement is not None:
        return [layout.statement_after(file, statement, line) for line in lines]
    first, *rest = items(file.root)
    if items(first)[:1] and first.type == "expression_statement" and items(first)[0].type == "string" and rest:
        return [layout.statement_after(file, first, "\n".join(lines), blank_lines=1)]
    start = first
    while (
        (above := start.prev_sibling) and above.end_point.row == start.start_point.row - 1 and above.start_point.row > 1
    ):
        start = above  # a comment right above the first statement belongs to it
    gap = "" if first.type in grammar.IMPORTS else "\n\n" if first.type.endswith("definition") else "\n"
    return [insert(file, start.start_byte, "\n".join(lines) + "\n" + gap)]


def unused_imports(resolver: Resolver, file: ParsedFile, paths: Collection[str]) -> list[tuple[ParsedFile, Node]]:
    unused: list[tuple[ParsedFile, Node]] = []
    for head in sorted({path.partition(".")[0] for path in paths}):
        found = resolver.occurrences(file, head) if head.isidentifier() else []
        for place in dict.fromkeys(one.binds for one in found if one.binds):
            bindings = [one for one in resolver.bindings(place) if one.file.path == file.path]
            readers = [one for one in found if place in resolver.symbols(one.reads)]
            listed = [
                (one.file, entry)
                for one in bindings
                if (entry := import_entry(one)) and not _is_deliberate(one.file, entry)
            ]
            if len(listed) < len(bindings) or (listed and not readers and _is_read_from_afar(resolver, file, place)):
                continue
            written = {entry: owner.spelling(entry) for owner, entry in listed}
            for owner, entry in listed:
                others = [text for other, text in written.items() if other != entry and "." in text]
                is_released = "." not in written[entry] or any(
                    f"{path}.".startswith(f"{written[entry]}.") for path in paths
                )
                if is_released and all(_goes_through(one, others, written[entry]) for one in readers):
                    unused.append((owner, entry))
    return unused


def _is_read_from_afar(resolver: Resolver, file: ParsedFile, place: Symbol) -> bool:
    """Whether another module imports or patches the name here."""
    stem = modules.stem_of(file.path).rpartition("/")[2].encode()
    holding = [] if place.is_local else files_holding(resolver.snapshot, "python", [place.name], (".py",))
    others = (one for one in holding if one is not file and (stem in one.text or modules.is_package(file.path)))
    return any(
        resolver.reaches(found.reads, {place}) for one in others for found in resolver.occurrences(one, place.name)
    )


def _is_deliberate(file: ParsedFile, entry: Node) -> bool:
    """An import that is there for other modules, or for its side effects."""
    line = file.text[entry.start_byte : layout.next_line(file, entry.end_byte)]
    return _is_redundant(file, entry) or re.search(rb"#.*(?:noqa(?!:)|F401|unused-import)", line) is not None


def _goes_through(reader: Occurrence, modules_imported: list[str], own: str) -> bool:
    """Whether the reader is served by another `import a.b` than this one."""
    path = re.compile(rb"[\w.]+").match(reader.file.text, reader.start)
    text = f"{path[0].decode()}." if path else ""
    return not text.startswith(f"{own}.") and any(text.startswith(f"{other}.") for other in modules_imported)


def parse_import(resolver: Resolver, statement: str, importer: str = "") -> list[ImportRequest]:
    try:
        (node,) = ast.parse(statement.strip()).body
    except (SyntaxError, ValueError):
        return []
    project = resolver.project

    def module(name: str) -> Symbol:
        if name.startswith("."):
            return modules.resolve(project, name, importer)
        return next(iter(modules.modules_named(project, name)), modules.outside(name))

    if isinstance(node, ast.Import):
        return [ImportRequest(Importable(module(one.name), None), one.asname or one.name) for one in node.names]
    if isinstance(node, ast.ImportFrom) and (importer or not node.level) and node.names[0].name != "*":
        source = module("." * node.level + (node.module or ""))
        return [ImportRequest(Importable(source, one.name), one.asname or one.name) for one in node.names]
    return []
