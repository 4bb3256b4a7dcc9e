"""What loading a module does to the definition, or by it. After a move, its users may load only one of the two."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from codemods import decorators
from codemods.fix import Unfixable
from codemods.imports.cycles import loaded_by
from codemods.language import editor_for, variables_in
from codemods.moving import Need, Passage
from codemods.postconditions.loading import is_deferred, reads_at_load
from codemods.refactorings.moving.uses import Ends
from discover.graphs import reachable
from discover.model.bindings import Binding
from discover.model.findings import Finding
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve import import_graph
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import field, items

_SETS_ATTRIBUTE = regex(rb"([\w$]+)\.(?!__doc__|__module__)([\w$]+)\s*=(?!=)")
_FIRST_NAME = regex(rb"[\w$]+")
_CHANGES_ARGUMENT = regex(r"\b(?:assign|inherits|define\w+|set\w+|freeze|extend|mixin)\(")
_AS_A_WHOLE = rb"(?:\b(?:Object\.\w+|combine\w+|bind\w+)\(|\.\.\.)%b\s*[,)}]"
_FILLS = regex(rb"\[[^\]\n]*\]\s*=(?!=)|\.(?:append|add|extend|insert|update|setdefault|push|set|register)\(")
_METACLASS = regex(rb"\bmetaclass\s*=\s*(?:\w+\.)*(\w+)")
_FILLS_MEMBER = regex(
    rb"\.\w+(?:\[|\.\w+[(\[]| *[+|]=)|\bsetattr\(|\bglobals\(|\n\s*(?:global|import|from \S+ import) |\.\w*regist\w*\("
)
# A class that is noted as it is made: as an ORM's model, or by a static block.
_IS_NOTED = regex(rb"\(models\.Model\)|\b__tablename__\b|\bstatic\s*\{")


def registers_itself(ends: Ends) -> bool:
    """`@route("/login")` has to run, even if nobody imports the function. The old module then loads the new one."""
    resolver, root = ends.resolver, ends.rule.target.root
    is_loaded = ends.new in loaded_by(resolver, ends.old)
    is_noted = not is_loaded and (_is_counted(resolver, root) or _fills_as_it_is_made(resolver, root))
    return is_noted or decorators.may_register(resolver, root)


def _fills_as_it_is_made(resolver: Resolver, root: Symbol) -> bool:
    """`JSON = register("json")` puts something into another module's table."""
    statement_of = editor_for(resolver).GRAMMAR.statement_of
    variables = (own for own in resolver.bindings(root) if own.kind is Kind.VARIABLE)
    reads = (read for own in variables for read in reads_at_load(resolver, own.file, statement_of(own.node)))
    tables = (read for read in reads if read.variable and not read.variable.is_local and read.variable != root)
    return any(_FILLS.match(table.file.text, table.end) for table in tables)


def _is_counted(resolver: Resolver, root: Symbol) -> bool:
    """Whether making the class is enough for other code to find it."""
    bases = [cls for cls in resolver.ancestors(root)[1:] if cls.is_editable]
    classes = (own for cls in (root, *bases) for own in resolver.bindings(cls) if own.kind is Kind.CLASS)
    if any(
        _IS_NOTED.search(own.file.bytes_of(own.declaration)) or _has_noting_metaclass(resolver, own) for own in classes
    ):
        return True
    if any(resolver.bindings(cls.child("__init_subclass__")) for cls in bases):
        return True
    walkers = resolver.files_holding(["__subclasses__"], code_only=True) if bases else []
    return any(file.offsets(cls.name) for file in walkers for cls in bases)


def _has_noting_metaclass(resolver: Resolver, cls: Binding) -> bool:
    """One that can be read has to get at more than the class that it makes."""
    written = _METACLASS.search(cls.file.text, *cls.declaration.byte_range)
    named = resolver.symbols(resolver.language.occurrence(cls.file, *written.span(1)).reads) if written else []
    lineage = [own for symbol in named for own in resolver.ancestors(resolver.chain(symbol)[-1])]
    if any(not own.is_editable and own.name not in ("type", "ABCMeta", "object") for own in lineage):
        return True
    metaclasses = (own for meta in lineage if meta.is_editable for own in resolver.bindings(meta))
    return any(_reaches_out(resolver, own) for own in metaclasses) or (bool(written) and not named)


def _reaches_out(resolver: Resolver, cls: Binding) -> bool:
    """Whether its methods name anything of their module's, or fill anything but a local."""
    body = field(cls.declaration, "body") or cls.declaration
    variables = (name.variable for name in variables_in(resolver, cls.file, body) if name.variable)
    if any(not (variable.is_local or variable.is_global) for variable in variables):
        return True
    return _FILLS_MEMBER.search(cls.file.text, *body.byte_range) is not None


def is_taken_as_a_whole(ends: Ends) -> bool:
    """`combineReducers(reducers)` and `Object.values(entities)` get each export, and name none."""
    resolver = ends.resolver
    if not resolver.registration.has_export_table:
        return False
    for file in import_graph.importers(resolver, [ends.old]):
        names = [load.namespace for load in resolver.language.imports_of(file) if load.module == ends.old]
        if any(re.search(_AS_A_WHOLE % re.escape(name.encode()), file.text) for name in names if name):
            return True
    return False


def is_cut_off(ends: Ends, uses: Sequence[Finding], needs: Sequence[Need]) -> bool:
    """Whether a file that uses the definition may from now on do without the old module."""
    return not loads_old(needs) and any(use.occurrence.file.module not in (ends.old, ends.new) for use in uses)


def loads_old(needs: Sequence[Need]) -> bool:
    return any(not need.is_copy and not need.is_for_types for need in needs)


def loaded_earlier(resolver: Resolver, module: Symbol) -> str:
    """A warning. A module may be imported only inside functions because it is slow to load, or cannot always be."""
    files = import_graph.importers(resolver, [module])
    loads = [load for file in files for load in resolver.language.imports_of(file) if load.module == module]
    if any(load.at_load for load in loads) or not any(load.is_eager or load.holds_module for load in loads):
        return ""
    return f"{module.module} is so far imported only on demand, and will load with whatever imports NEW"


def require_no_setup(ends: Ends, uses: Sequence[Finding]) -> None:
    """After `HANDLERS.append(on_save)` in the old module, whoever imports only the new one would find it empty."""
    if all(use.occurrence.file.module == ends.old for use in uses):
        return
    resolver = ends.resolver
    is_function = resolver.kind(ends.rule.target.root) is Kind.FUNCTION
    # After `app = Flask()`, the module imports its views, which import `app` from it and add their routes.
    loaded = set(loaded_by(resolver, ends.old)) - {ends.new}
    for use in uses:
        reader = use.occurrence
        runs_with_old = ends.reads_at_home(use) or (reader.file.module in loaded and reader.variable is not None)
        if runs_with_old and (_may_change(resolver, reader, is_function) or _fills_at_load(resolver, reader)):
            raise Unfixable(f"{reader.where} may change it as its module loads, which the new one would not see to")


def _fills_at_load(resolver: Resolver, reader: Occurrence) -> bool:
    """`TABLE[name] = handler`, in a decorator that the module applies."""
    file = reader.file
    if not _FILLS.match(file.text, reader.end):
        return False
    reads = (read for statement in items(file.root) for read in reads_at_load(resolver, file, statement))
    return any(read.position == reader.position for read in reads)


def require_same_ground(ends: Ends) -> None:
    """In another module it runs after all of the old one: also after `Config.size = 2`, or `Meta.__new__ = refuse`."""
    for passage in ends.passages:
        source, first = passage.source, passage.statements[0]
        later = (node for node in items(source.root) if node.start_byte > first.start_byte and not passage.has(node))
        for statement in later:
            if changed := _ground_changed_by(ends.resolver, passage, statement):
                where = source.source.where(statement.start_byte)
                raise Unfixable(f"it is built on {changed} as that is before {where} changes it")


def _ground_changed_by(resolver: Resolver, passage: Passage, statement: Node) -> str | None:
    text = passage.source.text
    setting, table = (pattern.match(text, statement.start_byte) for pattern in (_SETS_ATTRIBUTE, _FIRST_NAME))
    if setting and _is_built_on(resolver, passage, setting[1].decode(), setting[2].decode()):
        return setting[1].decode()
    if table and _FILLS.match(text, table.end()) and _copies(resolver, passage, table[0].decode()):
        return table[0].decode()
    return None


def _copies(resolver: Resolver, passage: Passage, table: str) -> bool:
    reads = (read for statement in passage.statements for read in reads_at_load(resolver, passage.source, statement))
    own = (read for read in reads if read.word == table and read.variable and read.file is passage.source)
    return any(not _FILLS.match(read.file.text, read.end) for read in own)


def _is_built_on(resolver: Resolver, passage: Passage, owner: str, attribute: str) -> bool:
    source = passage.source

    def reads(statement: Node) -> list[Occurrence]:
        return [read for read in reads_at_load(resolver, source, statement) if read.variable and read.file is source]

    def classes(statement: Node) -> list[Node]:
        bindings = (own for read in reads(statement) if read.variable for own in resolver.bindings(read.variable))
        return [own.declaration for own in bindings if own.file is source and own.kind is Kind.CLASS]

    # A hook of a base or of a metaclass runs without being named.
    if attribute.startswith("__"):
        return any(read.word == owner for node in reachable(passage.statements, classes) for read in reads(node))
    path = re.compile(re.escape(f"{owner}.{attribute}".encode()) + rb"\b")
    return any(path.match(source.text, read.start) for node in passage.statements for read in reads(node))


def _may_change(resolver: Resolver, reader: Occurrence, is_function: bool) -> bool:
    file, grammar = reader.file, editor_for(resolver).GRAMMAR
    if file.anchor or is_deferred(resolver, reader.node):
        return False
    statement = grammar.statement_of(reader.node)
    lead, rest = file.text[statement.start_byte : reader.start], file.text[reader.end : reader.end + 1]
    if rest in (b".", b"[") and (not lead or lead.endswith(b"@")):
        return True
    is_argument = reader.role is Role.ARGUMENT or file.text.startswith(b".prototype,", reader.end)
    is_handed_over = is_argument and b"=" not in lead and statement.parent == file.root
    if not is_handed_over or statement.type != "expression_statement":
        return False
    return _CHANGES_ARGUMENT.search(lead.decode()) is not None or not (
        is_function or re.search(rb"print|console", lead)
    )
