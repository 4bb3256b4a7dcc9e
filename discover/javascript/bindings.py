"""What binds a JavaScript place, and what each binding gives it."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript import grammar, jsdoc, members, modules, scopes
from discover.javascript.calls import signature
from discover.javascript.expressions import expression, is_exports, owner_of, type_of
from discover.javascript.interop import default_of, required
from discover.javascript.patterns import matched
from discover.javascript.scopes import Declared
from discover.languages import files_holding, parsed_file
from discover.memo import memoized
from discover.model.bindings import Binding, Shape
from discover.model.expressions import Attr, Expr, Typed, Vague
from discover.symbols import DEFAULT, GLOBALS, Kind, Symbol
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.snapshot import Snapshot


def bindings(snapshot: Snapshot, symbol: Symbol) -> list[Binding]:
    if symbol.is_global:
        files = _declaring_globals(snapshot, symbol.name)
    elif symbol.is_readable:
        paths = [symbol.module] if symbol.is_local else modules.files_of(snapshot.project, symbol.module)
        files = [file for path in paths if (file := parsed_file(snapshot, path))]
    else:
        return []
    if symbol.path == (DEFAULT,) and symbol.is_export:
        return [binding for file in files for binding in (*_default(file), *_named(file, DEFAULT).get(symbol, []))]
    return [binding for file in files for binding in _named(file, symbol.name).get(symbol, [])]


def _declaring_globals(snapshot: Snapshot, name: str) -> list[ParsedFile]:
    # Only names that the run is about are looked for: `console` is not worth a search.
    return files_holding(snapshot, "javascript", [name]) if name in snapshot.words else []


@memoized
def _named(file: ParsedFile, name: str) -> dict[Symbol, list[Binding]]:
    """Every binding in the file that is spelled with this name, by the place that it binds."""
    found: dict[Symbol, list[Binding]] = {}

    def add(place: Symbol | None, binding: Binding) -> None:
        if place is not None:
            found.setdefault(place, []).append(binding)

    for at in file.offsets(name):
        node = file.at(at, at + len(name.encode()))
        key = node.parent if node.type == "string_fragment" and node.parent else node
        parent = key.parent
        if node.type == "comment" and jsdoc.defines_type(file, file.bytes_of(node), name):
            found[file.module.child(name)] = [Binding(file, node, Kind.TYPE, node, Vague.UNKNOWN)]
        if parent is None or grammar.key_name(file, key) != name:
            continue
        if declared := scopes.declared_by(file, node):
            place, binding = scopes.place_in(file, declared.scope, name), _declaration(declared)
            if field(declared.construct, "type") and binding.value not in (None, Vague.UNKNOWN):
                binding = binding._replace(is_annotated=True)
            add(place, binding)
            add(members.parameter_property(file, declared), binding._replace(kind=Kind.ATTRIBUTE))
            if place.is_private and len(place.path) == 1 and is_exported(declared):
                add(file.module.child(name), Binding(file, node, Kind.IMPORT, declared.construct, place))
        elif exported := export_of(file, key):
            add(exported[0], Binding(file, key, Kind.IMPORT, parent, exported[1]))
        elif (member := members.declared_member(file, key)) and member.owner:
            add(member.owner.child(name), members.member_binding(file, key, member))
        elif node.type == "identifier" and parent.type == "assignment_expression" and node == field(parent, "left"):
            place = scopes.lookup(file, node, name, "value")
            add(place, members.initialised(file, node, parent, field(parent, "right")))
    return found


def is_exported(declared: Declared) -> bool:
    """Whether the declaration itself says `export`, as everything in a declaration file does."""
    statement = enclosing(declared.construct, ("export_statement",))
    if statement is not None:
        return not grammar.has_token(statement, "default")
    file = declared.file
    implicit = file.path.endswith(".d.ts") and not re.search(rb"export\s*(?:\{|=|default)", file.text)
    return implicit and scopes.has_module_syntax(file) and declared.construct.type not in scopes.IMPORTS


def specifier_of(file: ParsedFile, node: Node) -> str | None:
    """The string after `from`, for a part of an import or export statement."""
    statement = node if field(node, "source") else enclosing(node, ("import_statement", "export_statement"))
    return grammar.literal(file, field(statement, "source"))


def source_of(file: ParsedFile, node: Node) -> Symbol | None:
    specifier = specifier_of(file, node)
    return None if specifier is None else modules.resolve(file.project, specifier, file.path)


def specified(file: ParsedFile, specifier: Node) -> Expr:
    """What an import or export specifier reads."""
    name_node, source = field(specifier, "name") or specifier, source_of(file, specifier)
    name = grammar.key_name(file, name_node)
    if source is None:
        return scopes.lookup(file, name_node, name)
    return default_of(file, specifier_of(file, specifier) or "") if name == DEFAULT else Attr(source, name)


def export_of(file: ParsedFile, key: Node) -> tuple[Symbol, Expr] | None:
    """The export that this token names in an `export` list, and its value."""
    parent = key.parent
    if parent is None:
        return None
    place = file.module.child(grammar.key_name(file, key))
    if parent.type == "namespace_export":
        return place, source_of(file, parent) or Vague.UNKNOWN
    if parent.type == "export_specifier" and key == (field(parent, "alias") or field(parent, "name")):
        return place, specified(file, parent)
    return None


def _declaration(declared: Declared) -> Binding:
    file, node, construct = declared[:3]
    kind = construct.type
    if kind in scopes.IMPORTS:
        return Binding(file, node, Kind.IMPORT, construct, _imported(file, construct))
    if node.parent != construct:
        in_object = enclosing(node, ("object_pattern", kind)) != construct
        return Binding(file, node, Kind.IMPORT if in_object else Kind.OTHER, construct, matched(file, node))
    if kind == "variable_declarator":
        value = field(construct, "value")
        binding = members.initialised(file, node, construct, value)
        if binding.kind is Kind.FUNCTION or (binding.value is None and field(construct, "type") is None):
            is_module = binding.kind is Kind.OBJECT and owner_of(file, binding.declaration) == file.module
            return Binding(file, node, Kind.VARIABLE, construct, file.module) if is_module else binding
        return Binding(file, node, Kind.VARIABLE, construct, matched(file, node))
    if declared.scope == construct and node == field(construct, "name") and (holder := _holder(file, construct)):
        return Binding(file, node, Kind.IMPORT, construct, holder)
    if kind in grammar.CLASSES or kind == "interface_declaration":
        return Binding(file, node, Kind.CLASS, construct)
    if kind == "type_alias_declaration":
        value = field(construct, "value")
        if value is not None and value.type in ("object_type", "intersection_type"):
            return Binding(file, node, Kind.CLASS, construct)
        return Binding(file, node, Kind.TYPE, construct, type_of(file, value))
    if kind == "type_parameter":
        return Binding(file, node, Kind.OTHER, construct, type_of(file, field(construct, "constraint")))
    if node == field(construct, "name"):
        return Binding(file, node, Kind.FUNCTION if "function" in kind else Kind.OBJECT, construct)
    return Binding(
        file, node, Kind.OTHER if kind == "for_in_statement" else Kind.PARAMETER, construct, matched(file, node)
    )


def _holder(file: ParsedFile, function: Node) -> Symbol | None:
    """The place of the same name that a named function or class expression is put in: they are one thing."""
    outer, name = grammar.wrapped(function).parent, file.spelling(field(function, "name"))
    left = field(outer, "left")
    key = field(outer, "name") or field(outer, "key") or field(left, "property") or left
    if key is None or grammar.key_name(file, key) != name:
        return None
    if key.type == "identifier":
        return scopes.lookup(file, key, name)
    member = members.declared_member(file, key)
    return member.owner.child(name) if member and member.owner else None


def _imported(file: ParsedFile, construct: Node) -> Expr:
    if construct.type == "import_alias":
        return expression(file, items(construct)[-1])
    if construct.type == "import_specifier":
        return specified(file, construct)
    source = source_of(file, construct)
    if source is None:
        return Vague.UNKNOWN
    if construct.type == "namespace_import":
        return source
    return (default_of if construct.type == "import_clause" else required)(file, specifier_of(file, construct) or "")


def default_entry(file: ParsedFile, value: Node) -> Node | None:
    """The statement that makes this expression the module's default or whole export."""
    outer = grammar.wrapped(value).parent
    if outer is None:
        return None
    if outer.type == "export_statement":
        return outer
    is_whole = outer.type == "assignment_expression" and file.spelling(field(outer, "left")) == "module.exports"
    return outer if is_whole and value != field(outer, "left") else None


@memoized
def _default(file: ParsedFile) -> list[Binding]:
    found = []
    for match in re.finditer(rb"\bexport\s*(?:default\b|=)|\bmodule\.exports\s*=(?!=)", file.text):
        statement = enclosing(file.at(match.start(), match.start() + 6), ("export_statement", "assignment_expression"))
        if statement is None or statement.start_byte != match.start():
            continue
        value = items(statement)[-1]
        while value.type == "assignment_expression":
            value = items(value)[-1]
        name = field(value, "name") if value == field(statement, "declaration") else None
        if name is not None:
            found.append(Binding(file, name, Kind.IMPORT, statement, scopes.lookup(file, name, file.spelling(name))))
        elif value.type == "class" and (own := owner_of(file, value)) and own.name != DEFAULT:
            found.append(Binding(file, value, Kind.IMPORT, statement, own))
        elif value.type == "identifier":
            found.append(Binding(file, value, Kind.IMPORT, statement, scopes.lookup(file, value, file.spelling(value))))
        elif value.type != "object" or grammar.has_token(statement, "default"):
            found.append(members.initialised(file, value, statement, value))
    return found


def shape(binding: Binding) -> Shape:
    return _shape(binding.file, binding.declaration)


@memoized
def _shape(file: ParsedFile, node: Node) -> Shape:
    if node.type in grammar.FUNCTIONS or node.type in grammar.SIGNATURES:
        return Shape(signature(file, node))
    heritage = [part for part in items(node) if part.type in ("class_heritage", "extends_type_clause")]
    if node.type == "type_alias_declaration":
        heritage = items(node)[-1:]
    groups = ("class_heritage", "extends_type_clause", "extends_clause", "implements_clause", "intersection_type")
    bases: list[Expr] = []
    while heritage:
        part = heritage.pop(0)
        if part.type in groups:
            heritage[:0] = items(part)
        elif part.type == "call_expression":  # a mixin keeps the class that it is given
            bases += [expression(file, given) for given in grammar.arguments(part)]
        elif part.type not in ("type_arguments", "object_type"):
            bases.append(type_of(file, part) if "type" in part.type else Typed(expression(file, part)))
    return Shape(
        None,
        tuple(bases),
        "constructor",
        is_structural=node.type in ("interface_declaration", "type_alias_declaration"),
    )


def inherited(snapshot: Snapshot, symbol: Symbol) -> list[Symbol]:
    if symbol.parent == GLOBALS:
        scripts = [file for file in _declaring_globals(snapshot, symbol.name) if scopes.is_script(file)]
        places = [scopes.lookup(file, file.root, symbol.name) for file in scripts]
        return [place for place in places if place.is_private]
    if not symbol.is_export or symbol.name == DEFAULT:
        return []
    return _starred(snapshot, symbol.module, symbol.name)


def _starred(snapshot: Snapshot, module: str, name: str) -> list[Symbol]:
    """The module that provides the name through `export *`; failing that, the outside ones that may."""
    first_step: dict[Symbol, Symbol] = {}
    possible = []
    queue = [Symbol(module)]
    for current in queue:
        file = parsed_file(snapshot, current.module)
        for source in star_exports(file) if file else []:
            if source not in first_step and source.module != module:
                first_step[source] = first_step.get(current, source)
                if not source.is_readable:
                    possible.append(first_step[source].child(name))
                elif bindings(snapshot, source.child(name)):
                    return [first_step[source].child(name)]
                else:
                    queue.append(source)
    return possible


_STARS = re.compile(
    rb"""(?:\bexport\s*(?:type\s*)?\*\s*from\s*|(?:\bmodule\.exports\s*=\s*|\.\.\.|__exportStar\(|assign\([\w.]*exports,\s*)"""
    rb"""require\(\s*)["']([^"']+)["'](?!\s*\)\s*[.(])"""
)


@memoized
def star_exports(file: ParsedFile) -> list[Symbol]:
    specifiers = []
    for match in _STARS.finditer(file.text):
        node = file.at(match.start(), match.start() + 3)
        literal = enclosing(node, ("object",)) if match[0].startswith(b"...") else None
        if node.type != "comment" and (literal is None or owner_of(file, literal) == file.module):
            specifiers.append(match[1].decode(errors="replace"))
    found = [modules.resolve(file.project, specifier, file.path) for specifier in specifiers]
    for match in re.finditer(
        rb"(?:\.\.\.|\bmodule\.exports\s*=\s*|assign\([\w.]*exports,\s*)([\w$]+)\s*[,});\r\n]",
        file.text if b"exports" in file.text else b"",
    ):
        found += _required_as(file, file.at(*match.span(1)))
    return found


def _required_as(file: ParsedFile, name: Node) -> list[Symbol]:
    """The module behind `module.exports = { ...name }` or `module.exports = name`."""
    outer = name.parent
    literal = outer.parent if outer is not None and outer.type == "spread_element" else None
    target = items(outer)[0] if outer is not None and outer.type == "arguments" else field(outer, "left")
    if not (literal and owner_of(file, literal) == file.module) and not is_exports(file, target):
        return []
    declared = scopes.table(file, file.spelling(name)).get(file.root.id, [])
    calls = [field(one.construct, "value") for one in declared]
    specifiers = [
        grammar.literal(file, grammar.arguments(call)[0]) for call in calls if grammar.callee(file, call) == "require"
    ]
    return [modules.resolve(file.project, specifier, file.path) for specifier in specifiers if specifier]
