"""Getting at a symbol from one spot in a file: by a name that is there, or by a new import."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from tree_sitter import Node

from codemods.fix import Demands, Fix, Importable, ImportRequest, Unfixable, editing
from codemods.imports.load_order import has_value_at, is_ready
from codemods.imports.names import fresh_name, names_another
from codemods.language import editor_for
from discover.graphs import unique
from discover.model.bindings import Binding
from discover.model.expressions import attribute_path
from discover.model.occurrences import Occurrence, Role
from discover.resolve.resolver import Resolver
from discover.symbols import GLOBALS, Symbol
from discover.syntax.parsed_file import ParsedFile

_COME_WITH_PACKAGE = ("os.path",)  # other submodules need an import of their own


class Spelling(NamedTuple):
    """How to write something at a use, and what has to be added to the file for that."""

    text: str
    fix: Fix = Fix()


def reach(
    resolver: Resolver,
    use: Occurrence,
    what: Importable,
    local: str | None = None,
    beside_use: bool = True,
    vacated: Collection[Symbol] = (),
) -> Spelling:
    """`beside_use`: a new import goes next to the one that the use came by, and in its style.

    `vacated`: definitions that go in the same pass, and so leave their names free.
    """
    editor, file = editor_for(resolver), use.file
    model = import_behind(resolver, use) if beside_use else None
    like = editor.import_entry(model) if model else None
    host = model.file if model else file.outermost
    local = local or what.name or editor.module_local(host, what.module, like)
    if existing := _existing_name(resolver, use, what, local):
        return Spelling(existing)
    if what.module == GLOBALS and not resolver.registration.globals_module:
        raise Unfixable(f"the name {local} is taken here")
    if what.name and what.module == file.module:
        return second_name(resolver, use, resolver.language.lookup(file, file.root, what.name), what.name)
    require_importable(resolver, host, what.module, like)
    is_taken = resolver.visible(use, local) not in vacated and not _is_free(resolver, use, host, local)
    if is_taken or what.module == GLOBALS:
        local = fresh_name(file, local.rpartition(".")[2])
    return Spelling(local, Fix(requests=((host, ImportRequest(what, local, like)),)))


def through_module(resolver: Resolver, use: Occurrence, what: Importable) -> str | None:
    """`models.CASCADE` or `np.ptp`, in a file that has the module and not the name."""
    if not what.module.is_outside or what.name is None or what.name == resolver.default:
        return None
    if _existing_name(resolver, use, what, what.name):
        return None
    imported = (load.namespace or load.exported_as for load in resolver.language.imports_of(use.file))
    receiver, own = use.file.spelling(use.receiver), ".".join([what.module.module, *what.module.path])
    names = [receiver.partition(".")[0], receiver, what.module.module.rpartition(".")[2], *imported]
    for name in unique([*names, *([own] if own in _COME_WITH_PACKAGE else ())]):
        head, *submodules = name.split(".")
        if not all(map(str.isidentifier, (head, *submodules))):
            continue
        if re.search(rb"\bdel [\w, ]*\b%b\b(?![.[])" % head.encode(), use.file.text):
            continue
        module = resolver.visible(use, head)
        # One of the repository's modules has it only for as long as it needs it.
        if any(step.is_editable and not step.path for step in resolver.chain(module)):
            continue
        # Another package only imports it for itself, and perhaps only in its stub, as `sys` does `TextIO`.
        if all(_package(step) != _package(what.module) for step in resolver.chain(module) if step.is_outside):
            continue
        member = attribute_path(module, (*submodules, what.name))
        if resolver.reaches(member, {what.imported}) and is_ready(resolver, module, use):
            return ".".join([name, what.name, *what.members])
    return None


def _package(outside: Symbol) -> str:
    return outside.module.removeprefix("node:").partition(".")[0]


def import_behind(resolver: Resolver, use: Occurrence) -> Binding | None:
    """The import that the use's first name comes from."""
    head = use.receiver or use.whole or use.node
    while head.named_child_count:
        head = head.named_children[0]
    name = use.file.spelling(head)
    if not resolver.language.is_name(name, as_member=False):
        return None
    bindings = resolver.bindings(resolver.language.lookup(use.file, head, name))
    editor = editor_for(resolver)
    own = [binding for binding in bindings if binding.file.path == use.file.path and editor.import_entry(binding)]
    # Of the imports in a `try` and in its handler, only one runs.
    blocks = {editor.GRAMMAR.statement_of(binding.node).parent for binding in own}
    return own[0] if len(blocks) == 1 or use.file.root in blocks else None


def require_importable(resolver: Resolver, file: ParsedFile, module: Symbol, like: Node | None) -> None:
    if problem := editor_for(resolver).import_problem(resolver, file, module, like):
        raise Unfixable(f"{resolver.describe(module).rstrip(':')} cannot be imported here: {problem}")


def second_name(resolver: Resolver, use: Occurrence, symbol: Symbol, name: str) -> Spelling:
    """Reach a definition in the same file, whose name is hidden at the use."""
    editor = editor_for(resolver)
    bindings = [binding for binding in resolver.bindings(symbol) if binding.file.path == use.file.path]
    if not bindings or (use.file is bindings[-1].file and not has_value_at(resolver, bindings[-1], use)):
        raise Unfixable(f"{name} is defined further down, so it does not exist yet when this runs")
    alias = fresh_name(use.file, name)
    edit = editor.alias(bindings[-1], symbol.renamed(alias).as_private(), name, deprecated=False, demands=Demands())
    if edit is None:
        raise Unfixable(f"the name {name} is taken here")
    return Spelling(alias, editing(edit))


def _is_free(resolver: Resolver, use: Occurrence, host: ParsedFile, local: str) -> bool:
    head = local.partition(".")[0]
    seen = resolver.visible(use, head)
    is_imported = (
        seen.is_readable and not seen.is_local and all(map(editor_for(resolver).import_entry, resolver.bindings(seen)))
    )
    if head != local and is_imported:
        # `import app.auth` beside `import app.db` binds the same package again.
        return any(isinstance(value, Symbol) and not value.path for value in resolver.values(seen))
    return not seen.is_nested and not names_another(resolver, host, head)


def _existing_name(resolver: Resolver, use: Occurrence, what: Importable, local: str) -> str | None:
    symbol = what.imported
    if what.module == GLOBALS:
        seen = resolver.visible(use, local)
        return local if symbol in resolver.chain(seen) or seen in resolver.chain(symbol) else None
    word = local.rpartition(".")[2]
    imports = (entry for entry in resolver.occurrences(use.file.outermost, word) if entry.role is Role.IMPORT)
    goals = {symbol, resolver.chain(symbol)[-1]}
    namespaces = (load.namespace for load in resolver.language.imports_of(use.file) if load.module == symbol)
    aliases = (entry.assigned_to.name for entry in imports if entry.assigned_to)
    for name in unique([word, *aliases, *filter(None, namespaces)]):
        seen = resolver.visible(use, name)
        if name != resolver.default and resolver.reaches(seen, goals) and is_ready(resolver, seen, use):
            return name
    return None
