"""What binds a JavaScript symbol, and what each binding gives it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from discover.graphs import grouped
from discover.javascript import exports, grammar, members, modules, scopes
from discover.javascript.clauses import imported
from discover.javascript.declarations import IMPORTS, Declaration, Space, assignment_to, declared_by
from discover.javascript.embedded import jsdoc
from discover.javascript.module_systems import is_script
from discover.javascript.owners import TAGS, owner_of
from discover.javascript.patterns import annotated, received
from discover.javascript.resolution.installed import module_named
from discover.javascript.stars import star_exports
from discover.javascript.typings import has_own_members, is_built_on, type_of
from discover.languages import files_holding, parsed_file
from discover.memo import memoized
from discover.model.bindings import Binding, Installed
from discover.model.expressions import Vague
from discover.regexes import regex
from discover.symbols import ANONYMOUS, DEFAULT, GLOBALS, Kind, Origin, Symbol
from discover.syntax.nodes import descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.generated import is_built_bundle
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import word_offsets

_TYPES = ("interface_declaration", "type_alias_declaration")
_EXPORTS = regex(rb"(?m)^export\b")
_EXPORTS_OTHERWISE = regex(rb"(?m)^export\s*=|^declare module\b|\bexports\b\s*[.=\[]")


def bindings(snapshot: Snapshot, symbol: Symbol) -> list[Binding]:
    return [binding for file in _files_of(snapshot, symbol) for binding in bindings_in(file, symbol)]


def _files_of(snapshot: Snapshot, symbol: Symbol) -> list[ParsedFile]:
    if symbol.is_global:
        # Only names that the run is about are looked for: `console` is not worth a search.
        return files_holding(snapshot, "javascript", [symbol.name]) if symbol.name in snapshot.words else []
    if not symbol.is_readable:
        return []
    paths = [symbol.module] if symbol.is_local else modules.files_of(snapshot.project, symbol.module)
    return [file for path in paths if (file := parsed_file(snapshot, path))]


def bindings_in(file: ParsedFile, symbol: Symbol) -> list[Binding]:
    if symbol.path == (ANONYMOUS,):
        container = file.at(*symbol.region)
        if container.type in grammar.FUNCTIONS:
            return [Binding(file, container, Kind.FUNCTION, container)]
        is_object = container.type in ("object", *TAGS)
        return [Binding(file, container, Kind.OBJECT if is_object else Kind.CLASS, container)]
    spelled = _spelled(file, symbol.name).get(symbol, [])
    if symbol.is_export and symbol.path == (DEFAULT,):
        return [*exports.default_bindings(file), *spelled]
    return spelled


@memoized
def _spelled(file: ParsedFile, name: str) -> dict[Symbol, list[Binding]]:
    """Every binding in the file that is spelled with this name, by the symbol that it binds."""
    return grouped(bound for token in scopes.binding_tokens(file, name) for bound in _bound_by(file, token, name))


def _bound_by(file: ParsedFile, token: Node, name: str) -> Iterator[tuple[Symbol, Binding]]:
    if token.type == "comment" and jsdoc.defines_type(file, file.bytes_of(token), name):
        yield file.module.child(name), Binding(file, token, Kind.TYPE, token, Vague.UNKNOWN)
    key = token.parent if token.type == "string_fragment" else token
    if key is None or key.parent is None or grammar.key_name(file, key) != name:
        return
    if declaration := declared_by(file, key):
        yield from _bound_by_declaration(declaration)
    elif value := exports.listed_value(file, key):
        yield file.module.child(name), Binding(file, key, Kind.IMPORT, key.parent, value)
    elif member := members.declared_member(file, key):
        yield member.owner.child(name), members.member_binding(file, key, member)
    elif key.type == "identifier" and key.parent.type == "assignment_expression" and key == field(key.parent, "left"):
        variable = scopes.lookup(file, key, name, Space.VALUE)
        yield variable, members.initialised(file, key, key.parent, field(key.parent, "right"))
    elif (write := assignment_to(key)) and not (variable := scopes.lookup(file, key, name, Space.VALUE)).is_global:
        yield variable, Binding(file, key, Kind.OTHER, write, Vague.UNKNOWN)


def _bound_by_declaration(declaration: Declaration) -> Iterator[tuple[Symbol, Binding]]:
    file, construct = declaration.file, declaration.construct
    symbol, binding = scopes.symbol_of(declaration), _declared(declaration)
    if annotated(file, construct) is not Vague.UNKNOWN and binding.value not in (None, Vague.UNKNOWN):
        binding = binding._replace(is_annotated=True)
    if member := members.parameter_property(declaration):
        yield member, binding._replace(kind=Kind.ATTRIBUTE)
    if symbol != member:
        yield symbol, binding._replace(is_static=len(symbol.path) > 1)  # a namespace adds to the class of its name
    if symbol.is_private and not symbol.is_nested and exports.is_exported(declaration):
        yield symbol.as_export(), Binding(file, declaration.node, Kind.IMPORT, construct, symbol)


def _declared(declaration: Declaration) -> Binding:
    file, name, construct = declaration.file, declaration.node, declaration.construct
    binding = Binding(file, name, Kind.OTHER, construct)
    match construct.type:
        case kind if kind in IMPORTS:
            return binding._replace(kind=Kind.IMPORT, value=imported(file, construct))
        case kind if kind in grammar.NAMESPACES or kind == "enum_declaration":
            return binding._replace(kind=Kind.OBJECT)
        case _ if name.parent != construct:
            # `const { old } = auth` takes a name from an object, as an import does.
            is_keyed = enclosing(name, ("object_pattern", construct.type)) != construct
            return binding._replace(kind=Kind.IMPORT if is_keyed else Kind.OTHER, value=received(file, name))
        case "variable_declarator":
            return _variable(file, name, construct)
        case "function_expression" | "generator_function" | "class" if holder := _namesake_holding(file, construct):
            return binding._replace(kind=Kind.IMPORT, value=holder)
        case kind if kind in grammar.CLASSES or kind == "interface_declaration":
            return binding._replace(kind=Kind.CLASS)
        case "type_alias_declaration":
            return _type_alias(binding, field(construct, "value"))
        case "type_parameter" | "mapped_type_clause" | "infer_type" | "index_signature":
            return binding._replace(value=type_of(file, field(construct, "constraint")))
        case "for_in_statement":
            return binding._replace(value=received(file, name))
        case _ if name == field(construct, "name"):
            return binding._replace(kind=Kind.FUNCTION)
    return binding._replace(kind=Kind.PARAMETER, value=received(file, name))


def _variable(file: ParsedFile, name: Node, declarator: Node) -> Binding:
    value = last = field(declarator, "value")
    while last is not None and last.type == "assignment_expression":
        last = field(last, "right")
    is_function = last is not None and last.type == "function_expression"
    binding = members.initialised(file, name, declarator, last if is_function else value)
    if binding.kind is Kind.FUNCTION:
        return binding
    declared = next(iter(items(field(declarator, "type"))), None)
    if declared and declared.type == "function_type" and enclosing(declarator, ("ambient_declaration",)):
        return Binding(file, name, Kind.FUNCTION, declared)  # declare const useClient: () => Client
    if binding.value is not None or annotated(file, declarator) is not Vague.UNKNOWN:
        return Binding(file, name, Kind.VARIABLE, declarator, received(file, name))
    if binding.kind is Kind.OBJECT and owner_of(file, binding.declaration) == file.module:
        return Binding(file, name, Kind.VARIABLE, declarator, file.module)
    return binding


def _type_alias(binding: Binding, value: Node | None) -> Binding:
    names = enumerate(field(own, "name") for own in items(field(binding.declaration, "type_parameters")))
    binding = binding._replace(
        wraps=tuple(at for at, name in names if value and is_built_on(binding.file, value, name))
    )
    if value is not None and (value.type == "intersection_type" or has_own_members(value)):
        return binding._replace(kind=Kind.CLASS)
    return binding._replace(kind=Kind.TYPE, value=type_of(binding.file, value))


def _namesake_holding(file: ParsedFile, function: Node) -> Symbol | None:
    """In `exports.old = function old() {}`, the two names are one thing."""
    name, outer = file.spelling(field(function, "name")), grammar.wrapped(function).parent
    holder = grammar.holder_past_assignments(function)
    if holder and holder.type == "variable_declarator" and file.spelling(field(holder, "name")) == name:
        outer = holder  # var old = module.exports = function old() {}
    target = field(outer, "left")
    key = field(outer, "name") or field(outer, "key") or field(target, "property") or target
    if key is None or grammar.key_name(file, key) != name:
        return None
    if key.type == "identifier":
        return scopes.lookup(file, key, name)
    member = members.declared_member(file, key)
    return member and member.owner.child(name)


def inherited(snapshot: Snapshot, symbol: Symbol) -> list[Symbol]:
    if symbol.parent == GLOBALS:
        scripts = filter(is_script, _files_of(snapshot, symbol))
        declared = (scopes.lookup(script, script.root, symbol.name) for script in scripts)
        return [variable for variable in declared if variable.is_private and not _adds_types(snapshot, variable)]
    if symbol.is_editable and symbol.is_export and _is_own_build(snapshot, symbol.module):
        return [symbol._replace(module=f"./{symbol.module}", origin=Origin.MISSING)]  # as if it were yet to be built
    if not symbol.is_export or symbol.name == DEFAULT:
        return []
    return _starred(snapshot, symbol.whole_module, symbol.name)


def _is_own_build(snapshot: Snapshot, path: str) -> bool:
    source = snapshot.source(path)
    return source is not None and is_built_bundle(source)


def _adds_types(snapshot: Snapshot, variable: Symbol) -> bool:
    """`declare namespace jest { interface Matchers {} }`, where `jest.fn()` shows that the value is a library's."""
    declarations = [binding.declaration for binding in bindings(snapshot, variable)]
    parts = (part for declaration in declarations for part in descendants(declaration, stop=_TYPES))
    if any(own.type not in grammar.NAMESPACES for own in declarations) or any(map(_declares_value, parts)):
        return False
    call = re.compile(re.escape(variable.name.encode()) + rb"\.[\w$]+\(")
    return any(call.search(file.text) for file in _files_of(snapshot, GLOBALS.child(variable.name)))


def _declares_value(node: Node) -> bool:
    return node.type.endswith(("_declaration", "_signature")) and node.type not in _TYPES


def installed(snapshot: Snapshot, outside: Symbol) -> Installed | None:
    module = module_named(snapshot.project, outside.module) if len(outside.path) == 1 else None
    source = module and snapshot.source(module.module)
    if not module or not source:
        return None
    # `export = axios` and `declare module "axios"` put the names elsewhere, and CommonJS may compute them.
    is_listed = _EXPORTS.search(source.text) is not None and _EXPORTS_OTHERWISE.search(source.text) is None
    symbol = module.child(outside.name)
    is_spelled = bool(word_offsets(source.text, outside.name.encode())) or outside.name == DEFAULT
    return Installed(symbol, is_closed=is_listed and not is_spelled and not inherited(snapshot, symbol))


def _starred(snapshot: Snapshot, module: Symbol, name: str) -> list[Symbol]:
    """The first step towards the module that provides the name by a star; failing that, to outside ones that may."""
    first_steps: dict[Symbol, Symbol] = {}
    possible = []
    queue = [module]
    for current in queue:
        file = parsed_file(snapshot, current.module)
        for source in star_exports(file) if file else []:
            if source in first_steps or source == module:
                continue
            first_steps[source] = first_steps.get(current, source)
            if not source.is_readable:
                possible.append(first_steps[source].child(name))
            elif bindings(snapshot, source.child(name)):
                return [first_steps[source].child(name)]
            else:
                queue.append(source)
    return possible
