"""Taking a definition out of its module: which comments are its own, and what in it depends on where it stands."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from tree_sitter import Node

from codemods.edits import layout
from codemods.edits.edit import replace
from codemods.fix import Edit, Unfixable
from codemods.moving import Passage
from codemods.python.definitions import defines_nothing_else
from codemods.python.moving.choices import branches
from codemods.python.specifiers import spelled_like
from codemods.sites import is_ignored
from discover.model.occurrences import Occurrence
from discover.python import folders, modules
from discover.python.imports import imported_module, imports_of, written_module
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import contains, descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

# Each of these means the module that it is written in.
_OF_THE_MODULE = ("__name__", "__file__", "__package__", "__spec__", "__path__", "__loader__", "__doc__", "globals")
_DEFINITIONS = ("definition", "type_alias_statement")
_DEPENDS_ON_NAMESPACE = regex(rb"\bimport \*|\bexcept\b[^:]*\bNameError\b")
_EVALUATES = regex(r"(?<![\w.])(?:eval|exec)\([^,\n]*\)$", re.MULTILINE)
_READS_ANNOTATIONS = regex(rb"__annotations__|\bsignature\(|\bfields\(")
_LAZY_ANNOTATIONS = regex(rb"(?m)^from __future__ import[\s\w,(]*\bannotations\b")


def lifted(file: ParsedFile, statements: Sequence[Node]) -> list[tuple[int, int]]:
    for statement in statements:
        is_assignment = statement.type == "expression_statement"
        sets_part = is_assignment and items(items(statement)[0])[0].type in ("attribute", "subscript")
        is_definition = statement.type.endswith(_DEFINITIONS) or only_chooses(statement)
        is_alone = layout.starts_line(file, statement) and not (
            statement.next_sibling and statement.next_sibling.type == ";"
        )
        if not is_alone or not (is_definition or sets_part or (is_assignment and defines_nothing_else(statement))):
            raise Unfixable(f"the statement at {file.source.where(statement.start_byte)} does more than define it")
    extents = _extents(file)
    spans = []
    for statement in statements:
        starts = (statement.start_byte, (_docstring_below(statement) or statement).start_byte)
        own = [(start, end) for start, end in extents if any(start <= at < end for at in starts)]
        spans.append((own[0][0], own[-1][1]))
    return spans


def only_chooses(statement: Node) -> bool:
    if statement.type not in ("if_statement", "try_statement"):
        return False
    # A star brings other names, and after a `NameError` the choice depends on what else the module has.
    if _DEPENDS_ON_NAMESPACE.search(statement.text or b""):
        return False
    return all(_only_defines(inner) for branch in branches(statement) for inner in items(branch))


def always_runs_one(statement: Node, definitions: Sequence[Node]) -> bool:
    if statement.type not in ("if_statement", "try_statement"):
        return any(contains(statement, definition) for definition in definitions)
    kinds = ((block.parent.type, block) for block in branches(statement) if block.parent)
    ways = [(kind, any(always_runs_one(inner, definitions) for inner in items(block))) for kind, block in kinds]
    if statement.type == "if_statement":
        return ways[-1][0] == "else_clause" and all(defines for _, defines in ways)
    on_failure = [defines for kind, defines in ways if kind == "except_clause"]
    return all(on_failure) and any(defines for kind, defines in ways if kind != "except_clause")


def _only_defines(statement: Node) -> bool:
    if statement.type == "expression_statement":
        return items(statement)[0].type == "assignment" and items(items(statement)[0])[0].type == "identifier"
    return statement.type.endswith((*_DEFINITIONS, "import_from_statement", "import_statement")) or only_chooses(
        statement
    )


def _docstring_below(statement: Node) -> Node | None:
    """The string that documents a variable."""
    below = statement.next_named_sibling if statement.type == "expression_statement" else None
    return below if below and below.type == "expression_statement" and items(below)[0].type == "string" else None


def _extents(file: ParsedFile) -> list[tuple[int, int]]:
    """Of each statement, with the comments right above it and those that end its body."""
    import libcst

    try:
        module = libcst.parse_module(file.text.decode())
    except (libcst.ParserSyntaxError, UnicodeError) as error:
        raise Unfixable(f"{file.path} does not parse") from error
    lines = file.text.splitlines(keepends=True)
    extents, line = [], len(module.header)
    for statement in module.body:
        above = module.header if statement is module.body[0] else statement.leading_lines
        first = line + len(statement.leading_lines)
        line += len(module.code_for_node(statement).encode().splitlines())
        comments = len(above) - max((index for index, own in enumerate(above, 1) if own.comment is None), default=0)
        is_header = statement is module.body[0] and any(map(layout.is_about_the_file, lines[first - comments : first]))
        start = sum(map(len, lines[: first if is_header else first - comments]))
        extents.append((start, len(b"".join(lines[:line]).rstrip())))
    return extents


def preamble(source: ParsedFile) -> str:
    return ""  # `from __future__` comes with the imports


def implied(passage: Passage) -> list[str]:
    return []


def _stays_below_its_logger(passage: Passage, name: Occurrence) -> bool:
    """A class's logger gets its settings from the package's. Any other may be there to make those settings."""
    owner = enclosing(name.node, ("class_definition", "function_definition"))
    is_of_class = owner is not None and owner.type == "class_definition"
    is_for_logger = is_of_class and name.file.text.endswith(b"getLogger(", 0, name.start)
    package = passage.source.path.removesuffix("__init__.py")
    return is_for_logger and passage.destination.path.startswith(package) and package != passage.source.path


def _require_no_test_of_module(resolver: Resolver, passage: Passage) -> None:
    """`cls.__module__ == "shop.base"`, beside the name of what moves."""
    module = re.escape(resolver.describe(passage.source.module).rstrip(":").encode())
    test = re.compile(rb"""__module__ *[=!]= *["']%b["']""" % module)
    names = [passage.source.spelling(field(field(own, "definition") or own, "name")) for own in passage.statements]
    for file in resolver.files_holding(["__module__"], code_only=True):
        found = test.search(file.text) if any(map(file.offsets, filter(None, names))) else None
        if found and not is_ignored(file.source, found.start()):
            raise Unfixable(f"{file.source.where(found.start())} may know it by its module's name")


def adapted(resolver: Resolver, passage: Passage) -> list[Edit]:
    source, destination = passage.source, passage.destination
    for name in _OF_THE_MODULE:
        for found in resolver.occurrences(source, name):
            is_moved = found.file is source and passage.has(found.node) and not _stays_below_its_logger(passage, found)
            if found.variable and not found.variable.is_nested and is_moved:
                raise Unfixable(f"`{name}` at {found.where} would mean another module")
    _require_no_test_of_module(resolver, passage)
    if _EVALUATES.search(passage.text):
        raise Unfixable("it evaluates a string, which may name anything in its module")
    nodes = [node for statement in passage.statements for node in descendants(statement)]
    if has_lazy_annotations(source) != has_lazy_annotations(destination) and any(node.type == "type" for node in nodes):
        eager = destination if has_lazy_annotations(source) else source
        if _READS_ANNOTATIONS.search(eager.text):
            raise Unfixable(f"only one of the two modules keeps annotations as strings, and {eager.path} may read them")
    if posixpath.dirname(source.path) == posixpath.dirname(destination.path):
        return []
    _require_no_script(passage)
    imports = (node for node in nodes if node.type == "import_from_statement")
    return [_from_there(passage, node) for node in imports if written_module(source, node).startswith(".")]


def _require_no_script(passage: Passage) -> None:
    """A script that imports its neighbours is run from its own folder, and has no name for that."""
    source, folder = passage.source, posixpath.dirname(passage.source.path)
    if not passage.destination.path.startswith(f"{folder}/") or folders.is_project_root(source.project, folder):
        return
    for load in (load for load in imports_of(source) if load.specifier and not load.specifier.startswith(".")):
        if modules.import_root(source.project, load.specifier, source.path) == folder:
            raise Unfixable(f"{source.path} finds {load.specifier} beside it, so it may have no name for its folder")


def _from_there(passage: Passage, statement: Node) -> Edit:
    source, written = passage.source, field(statement, "module_name")
    assert written is not None
    return replace(source, written, spelled_like(passage.destination, imported_module(source, statement), "."))


def has_lazy_annotations(file: ParsedFile) -> bool:
    return _LAZY_ANNOTATIONS.search(file.text) is not None
