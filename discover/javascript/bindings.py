"""What binds a JavaScript place, and what each binding gives it."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.code import Code, descendants, enclosing, field, items, per_code
from discover.javascript import grammar, jsdoc, members, modules, scopes
from discover.javascript.expressions import expression, is_exports, own_module, owner_of, type_of
from discover.javascript.interop import default_of, required
from discover.javascript.patterns import matched
from discover.javascript.scopes import Declared
from discover.language import Binding, Shape
from discover.snapshot import Snapshot
from discover.values import DEFAULT, GLOBAL, GLOBALS, PRIVATE, PUBLIC, Attr, Either, Expr, Symbol, Typed, Vague


def bindings(snapshot: Snapshot, symbol: Symbol) -> list[Binding]:
    if symbol.scope == GLOBAL:
        codes = _declaring_globals(snapshot, symbol.name)
    elif symbol.in_repository:
        paths = [symbol.module] if symbol.is_local else modules.files_of(snapshot.repository, symbol.module)
        codes = [code for path in paths if (code := snapshot.code(path))]
    else:
        return []
    if symbol.path == (DEFAULT,) and symbol.scope == PUBLIC:
        return [binding for code in codes for binding in (*_default(code), *_named(code, DEFAULT).get(symbol, []))]
    return [binding for code in codes for binding in _named(code, symbol.name).get(symbol, [])]


def _declaring_globals(snapshot: Snapshot, name: str) -> list[Code]:
    # Only names that the run is about are looked for: `console` is not worth a search.
    return snapshot.codes_holding("javascript", [name]) if snapshot.repository.searched(name) else []


@per_code
def _named(code: Code, name: str) -> dict[Symbol, list[Binding]]:
    """Every binding in the file that is spelled with this name, by the place that it binds."""
    found: dict[Symbol, list[Binding]] = {}

    def add(place: Symbol | None, binding: Binding) -> None:
        if place is not None:
            found.setdefault(place, []).append(binding)

    for at in code.offsets(name):
        node = code.at(at, at + len(name.encode()))
        key = node.parent if node.type == "string_fragment" and node.parent else node
        parent = key.parent
        if node.type == "comment" and jsdoc.defines_type(code, code.bytes_of(node), name):
            found[own_module(code).child(name)] = [Binding(code, node, "type", node, Vague.UNKNOWN)]
        if parent is None or grammar.key_name(code, key) != name:
            continue
        if declared := scopes.declared_by(code, node):
            place, binding = scopes.place_in(code, declared.scope, name), _declaration(declared)
            if field(declared.construct, "type") and binding.value not in (None, Vague.UNKNOWN):
                binding = binding._replace(is_annotated=True)
            add(place, binding)
            add(members.parameter_property(code, declared), binding._replace(kind="attribute"))
            if place.scope == PRIVATE and len(place.path) == 1 and is_exported(declared):
                add(own_module(code).child(name), Binding(code, node, "import", declared.construct, place))
        elif exported := export_of(code, key):
            add(exported[0], Binding(code, key, "import", parent, exported[1]))
        elif (member := members.declared_member(code, key)) and member.owner:
            add(member.owner.child(name), members.member_binding(code, key, member))
        elif node.type == "identifier" and parent.type == "assignment_expression" and node == field(parent, "left"):
            place = scopes.lookup(code, node, name, "value")
            add(place, members.initialised(code, node, parent, field(parent, "right")))
    return found


def is_exported(declared: Declared) -> bool:
    """Whether the declaration itself says `export`, as everything in a declaration file does."""
    statement = enclosing(declared.construct, ("export_statement",))
    if statement is not None:
        return not grammar.has_token(statement, "default")
    code = declared.code
    implicit = code.path.endswith(".d.ts") and not re.search(rb"export\s*(?:\{|=|default)", code.text)
    return implicit and scopes.has_module_syntax(code) and declared.construct.type not in scopes.IMPORTS


def source_of(code: Code, node: Node) -> Symbol | None:
    """The module after `from`, for a part of an import or export statement."""
    statement = node if field(node, "source") else enclosing(node, ("import_statement", "export_statement"))
    specifier = grammar.literal(code, field(statement, "source"))
    return None if specifier is None else modules.resolve(code.repository, specifier, code.path)


def specified(code: Code, specifier: Node) -> Expr:
    """What an import or export specifier reads."""
    name_node, source = field(specifier, "name") or specifier, source_of(code, specifier)
    name = grammar.key_name(code, name_node)
    if source is None:
        return scopes.lookup(code, name_node, name)
    return default_of(code.repository, source) if name == DEFAULT else Attr(source, name)


def export_of(code: Code, key: Node) -> tuple[Symbol, Expr] | None:
    """The export that this token names in an `export` list, and its value."""
    parent = key.parent
    if parent is None:
        return None
    place = own_module(code).child(grammar.key_name(code, key))
    if parent.type == "namespace_export":
        return place, source_of(code, parent) or Vague.UNKNOWN
    if parent.type == "export_specifier" and key == (field(parent, "alias") or field(parent, "name")):
        return place, specified(code, parent)
    return None


def _declaration(declared: Declared) -> Binding:
    code, node, construct = declared[:3]
    kind = construct.type
    if kind in scopes.IMPORTS:
        return Binding(code, node, "import", construct, _imported(code, construct))
    if node.parent != construct:
        in_object = enclosing(node, ("object_pattern", kind)) != construct
        return Binding(code, node, "import" if in_object else "other", construct, matched(code, node))
    if kind == "variable_declarator":
        value = field(construct, "value")
        binding = members.initialised(code, node, construct, value)
        if binding.kind == "function" or (binding.value is None and field(construct, "type") is None):
            is_module = binding.kind == "object" and owner_of(code, binding.declaration) == own_module(code)
            return Binding(code, node, "variable", construct, own_module(code)) if is_module else binding
        return Binding(code, node, "variable", construct, matched(code, node))
    if declared.scope == construct and node == field(construct, "name") and (holder := _holder(code, construct)):
        return Binding(code, node, "import", construct, holder)
    if kind in grammar.CLASSES or kind == "interface_declaration":
        return Binding(code, node, "class", construct)
    if kind == "type_alias_declaration":
        value = field(construct, "value")
        if value is not None and value.type in ("object_type", "intersection_type"):
            return Binding(code, node, "class", construct)
        return Binding(code, node, "type", construct, type_of(code, value))
    if kind == "type_parameter":
        return Binding(code, node, "other", construct, type_of(code, field(construct, "constraint")))
    if node == field(construct, "name"):
        return Binding(code, node, "function" if "function" in kind else "object", construct)
    return Binding(code, node, "other" if kind == "for_in_statement" else "parameter", construct, matched(code, node))


def _holder(code: Code, function: Node) -> Symbol | None:
    """The place of the same name that a named function or class expression is put in: they are one thing."""
    outer, name = grammar.wrapped(function).parent, code.spelling(field(function, "name"))
    left = field(outer, "left")
    key = field(outer, "name") or field(outer, "key") or field(left, "property") or left
    if key is None or grammar.key_name(code, key) != name:
        return None
    if key.type == "identifier":
        return scopes.lookup(code, key, name)
    member = members.declared_member(code, key)
    return member.owner.child(name) if member and member.owner else None


def _imported(code: Code, construct: Node) -> Expr:
    if construct.type == "import_alias":
        return expression(code, items(construct)[-1])
    if construct.type == "import_specifier":
        return specified(code, construct)
    source = source_of(code, construct)
    if source is None:
        return Vague.UNKNOWN
    if construct.type == "namespace_import":
        return source
    return (default_of if construct.type == "import_clause" else required)(code.repository, source)


def default_entry(code: Code, value: Node) -> Node | None:
    """The statement that makes this expression the module's default or whole export."""
    outer = grammar.wrapped(value).parent
    if outer is None:
        return None
    if outer.type == "export_statement":
        return outer
    is_whole = outer.type == "assignment_expression" and code.spelling(field(outer, "left")) == "module.exports"
    return outer if is_whole and value != field(outer, "left") else None


@per_code
def _default(code: Code) -> list[Binding]:
    found = []
    for match in re.finditer(rb"\bexport\s*(?:default\b|=)|\bmodule\.exports\s*=(?!=)", code.text):
        statement = enclosing(code.at(match.start(), match.start() + 6), ("export_statement", "assignment_expression"))
        if statement is None or statement.start_byte != match.start():
            continue
        value = items(statement)[-1]
        while value.type == "assignment_expression":
            value = items(value)[-1]
        name = field(value, "name") if value == field(statement, "declaration") else None
        if name is not None:
            found.append(Binding(code, name, "import", statement, scopes.lookup(code, name, code.spelling(name))))
        elif value.type == "class" and (own := owner_of(code, value)) and own.name != DEFAULT:
            found.append(Binding(code, value, "import", statement, own))
        elif value.type == "identifier":
            found.append(Binding(code, value, "import", statement, scopes.lookup(code, value, code.spelling(value))))
        elif value.type != "object" or grammar.has_token(statement, "default"):
            found.append(members.initialised(code, value, statement, value))
    return found


def shape(binding: Binding) -> Shape:
    return _shape(binding.code, binding.declaration)


@per_code
def _shape(code: Code, node: Node) -> Shape:
    if node.type in grammar.FUNCTIONS or node.type in grammar.SIGNATURES:
        parameters = tuple(type_of(code, field(part, "type")) for part in items(field(node, "parameters")))
        return Shape(returns=_returns(code, node), parameters=parameters)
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
            bases += [expression(code, given) for given in grammar.arguments(part)]
        elif part.type not in ("type_arguments", "object_type"):
            bases.append(type_of(code, part) if "type" in part.type else Typed(expression(code, part)))
    return Shape(tuple(bases), implicit=node.type in ("interface_declaration", "type_alias_declaration"))


def _returns(code: Code, function: Node) -> Expr:
    body = field(function, "body")
    if body is None or field(function, "return_type"):
        return type_of(code, field(function, "return_type"))
    if body.type != "statement_block":
        return expression(code, body)
    returned = [items(part) for part in descendants(body, stop=grammar.FUNCTIONS) if part.type == "return_statement"]
    return Either(tuple(expression(code, value[0]) for value in returned if value))


def inherited(snapshot: Snapshot, symbol: Symbol) -> list[Symbol]:
    if symbol.parent == GLOBALS:
        scripts = [code for code in _declaring_globals(snapshot, symbol.name) if scopes.is_script(code)]
        places = [scopes.lookup(code, code.root, symbol.name) for code in scripts]
        return [place for place in places if place.scope == PRIVATE]
    if symbol.scope != PUBLIC or symbol.name == DEFAULT:
        return []
    return _starred(snapshot, symbol.module, symbol.name)


def _starred(snapshot: Snapshot, module: str, name: str) -> list[Symbol]:
    """The module that provides the name through `export *`; failing that, the outside ones that may."""
    first_step: dict[Symbol, Symbol] = {}
    possible = []
    queue = [Symbol(module)]
    for current in queue:
        code = snapshot.code(current.module)
        for source in star_exports(code) if code else []:
            if source not in first_step and source.module != module:
                first_step[source] = first_step.get(current, source)
                if not source.in_repository:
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


@per_code
def star_exports(code: Code) -> list[Symbol]:
    specifiers = []
    for match in _STARS.finditer(code.text):
        node = code.at(match.start(), match.start() + 3)
        literal = enclosing(node, ("object",)) if match[0].startswith(b"...") else None
        if node.type != "comment" and (literal is None or owner_of(code, literal) == own_module(code)):
            specifiers.append(match[1].decode(errors="replace"))
    found = [modules.resolve(code.repository, specifier, code.path) for specifier in specifiers]
    for match in re.finditer(
        rb"(?:\.\.\.|\bmodule\.exports\s*=\s*|assign\([\w.]*exports,\s*)([\w$]+)\s*[,});\r\n]",
        code.text if b"exports" in code.text else b"",
    ):
        found += _required_as(code, code.at(*match.span(1)))
    return found


def _required_as(code: Code, name: Node) -> list[Symbol]:
    """The module behind `module.exports = { ...name }` or `module.exports = name`."""
    outer = name.parent
    literal = outer.parent if outer is not None and outer.type == "spread_element" else None
    target = items(outer)[0] if outer is not None and outer.type == "arguments" else field(outer, "left")
    if not (literal and owner_of(code, literal) == own_module(code)) and not is_exports(code, target):
        return []
    declared = scopes.table(code, code.spelling(name)).get(code.root.id, [])
    calls = [field(one.construct, "value") for one in declared]
    specifiers = [
        grammar.literal(code, grammar.arguments(call)[0]) for call in calls if grammar.callee(code, call) == "require"
    ]
    return [modules.resolve(code.repository, specifier, code.path) for specifier in specifiers if specifier]
