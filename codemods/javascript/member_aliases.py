"""The old name of a renamed member. It forwards later reads and writes too, or else it is not written."""

from __future__ import annotations

from tree_sitter import Node

from codemods.edits import layout
from codemods.fix import Demands, Edit, Unfixable
from codemods.javascript.entries import statement_of
from codemods.javascript.notes import noted_after, terminator
from discover.javascript import grammar
from discover.javascript.declarations import PARAMETERS, is_ambient
from discover.javascript.members import METHODS, name_of
from discover.model.bindings import Binding
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_KEPT_MODIFIERS = ("accessibility_modifier", "static", "override_modifier")


def member_alias(binding: Binding, member: Symbol, new: str, demands: Demands) -> Edit | None:
    if demands.through_super:
        raise Unfixable("through `super`, an alias would lead back to the override")
    entry = statement_of(binding.node)
    if binding.node.parent is not None and binding.node.parent.type == "jsx_attribute":
        raise Unfixable("an attribute of a tag cannot forward to another")
    match entry.parent and entry.parent.type:
        case "object":
            return _in_literal(binding, member, new, entry, demands)
        case "class_body" if not is_ambient(binding.file, entry):
            return _in_class(binding, member.name, new, entry, demands)
        case "class_body" | "interface_body" | "object_type":
            return _in_type(binding, member.name, new, entry)
    return _assigned(binding, member.name, new, entry)


def _is_method(binding: Binding) -> bool:
    is_setter = grammar.has_token(statement_of(binding.node), "set")
    return binding.kind is Kind.FUNCTION and binding.value is None and not is_setter


def _forwarders(binding: Binding, old: str, new: str, demands: Demands, is_writable: bool) -> list[str]:
    """A getter has the member's own type, overloads included, and its function can be passed on without a `this`."""
    file, end = binding.file, terminator(binding.file)
    if _is_method(binding) and demands.is_patched:  # sinon and node:test refuse to stub an accessor
        if grammar.is_typed(file):
            raise Unfixable("a test stubs it, and only an accessor would keep its type")
        return [f"{old}(...args) {{ return this.{new}(...args){end} }}"]
    return _accessors(file, old, new)[: 2 if is_writable else 1]


def _accessors(file: ParsedFile, old: str, new: str) -> list[str]:
    end = terminator(file)
    return [f"get {old}() {{ return this.{new}{end} }}", f"set {old}(value) {{ this.{new} = value{end} }}"]


def _namesakes(file: ParsedFile, body: Node | None, name: str) -> list[Node]:
    return [entry for entry in items(body) if name_of(file, entry) == name]


def _is_writable(file: ParsedFile, entry: Node, name: str) -> bool:
    if grammar.has_token(entry, "get"):
        return any(grammar.has_token(namesake, "set") for namesake in _namesakes(file, entry.parent, name))
    casts = (parent for _, parent in climb(entry) if parent.type == "as_expression")
    return not grammar.has_token(entry, "readonly") and not any(grammar.has_token(cast, "const") for cast in casts)


def _in_literal(binding: Binding, member: Symbol, new: str, entry: Node, demands: Demands) -> Edit:
    file, old = binding.file, member.name
    is_copied = grammar.callee(file, grammar.call_taking(entry.parent or entry)) == "Object.assign"
    if (member.is_anonymous or is_copied) and not _is_method(binding):
        raise Unfixable("a second key would be more data, and a copy of the object would part the two")
    forwarders = _forwarders(binding, old, new, demands, _is_writable(file, entry, old))
    return layout.item_after(file, entry, ", ".join(forwarders))


def _in_class(binding: Binding, old: str, new: str, entry: Node, demands: Demands) -> Edit:
    file = binding.file
    declared = binding.declaration if binding.declaration.type in PARAMETERS else entry  # constructor(private old) {}
    modifiers = "".join(f"{file.spelling(part)} " for part in declared.children if part.type in _KEPT_MODIFIERS)
    forwarders = _forwarders(binding, old, new, demands, _is_writable(file, declared, old))
    return noted_after(file, entry, new, [modifiers + forwarder for forwarder in forwarders], blank_lines=1)


def _in_type(binding: Binding, old: str, new: str, entry: Node) -> Edit:
    """A type only says that the alias is there. Each class that implements it gets the real one."""
    file = binding.file
    is_function = entry.type in METHODS or any(part.type == "function_type" for part in items(field(entry, "type")))
    if not is_function and not (entry.parent and entry.parent.type == "class_body"):
        raise Unfixable("a type cannot make one of its fields forward to another")
    overloads = _namesakes(file, entry.parent, old)
    return noted_after(file, entry, new, [file.spelling(overload).rstrip(";") + ";" for overload in overloads])


def _assigned(binding: Binding, old: str, new: str, statement: Node) -> Edit | None:
    """`this.old = ...` or `Client.prototype.old = ...`"""
    file = binding.file
    access = enclosing(binding.node, ("member_expression", "subscript_expression"))
    owner, body = file.spelling(field(access, "object")), enclosing(statement, ("class_body",))
    if owner == "this" and body is not None:
        if _namesakes(file, body, old):
            return None  # its declaration has the alias
        accessors = ["static " * binding.is_static + accessor for accessor in _accessors(file, old, new)]
        return noted_after(file, items(body)[-1], new, accessors, blank_lines=1)
    if not _is_method(binding):
        raise Unfixable("a copy of its value would miss later writes")
    return noted_after(file, statement, new, [f"{owner}.{old} = {owner}.{new}{terminator(file)}"])
