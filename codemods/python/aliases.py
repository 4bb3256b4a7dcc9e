"""A second name for a definition. `old = new` copies a value once, which serves only for what never changes."""

from __future__ import annotations

from tree_sitter import Node

from codemods.edits import layout
from codemods.fix import Demands, Edit, Unfixable
from codemods.python.syntax import GRAMMAR
from discover.model.bindings import Binding
from discover.python import classes, grammar, scopes
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile


def alias(binding: Binding, alias: Symbol, name: str, deprecated: bool, demands: Demands) -> Edit | None:
    file = binding.file
    cls = grammar.class_around(binding.node) if len(alias.path) > 1 else None
    if cls is None:
        if alias.is_export and binding.value is not None and (demands.is_rebound or _is_set_again(binding)):
            raise Unfixable("the variable is set again later, and a copy would keep its first value")
        return _copy(binding, alias.name, name)
    if "unique" in grammar.decorators(file, cls) and binding.kind is Kind.VARIABLE:
        raise Unfixable("the enum is `@unique`, which forbids a second name")
    members = classes.members(file, cls, alias.name)
    needs_a_body = demands.will_warn and not demands.through_class and _is_plain_property(members)
    if not (needs_a_body or any(_varies(member, cls, demands) for member in members)):
        return _copy(binding, alias.name, name)
    if demands.through_class:
        raise Unfixable("only a property could forward it, and that does not work on the class itself")
    return _property(cls, members, alias.name, name, demands) if binding.node == members[-1].node else None


def _is_plain_property(members: list[Binding]) -> bool:
    """A getter, and perhaps a setter."""
    decorators = [name for member in members for name in grammar.decorators(member.file, member.declaration)]
    return "property" in decorators and all(name in ("property", "setter") for name in decorators)


def _is_set_again(binding: Binding) -> bool:
    """By a function, or twice in one block. Each branch of an `if` can have a copy of its own."""
    file, block = binding.file, GRAMMAR.statement_of(binding.node).parent
    setters = (own for own in scopes.module_level(file, file.spelling(binding.node)) if own.gives_value)
    beside = [own for own in setters if GRAMMAR.statement_of(own.node).parent == block]
    is_wrapped = any(own.construct.type.endswith("definition") for own in beside)  # old = cache(old)
    return scopes.is_deferred(file, binding.node) or (len(beside) > 1 and not is_wrapped)


def _copy(binding: Binding, old: str, new: str) -> Edit:
    file, statement = binding.file, GRAMMAR.statement_of(binding.node)
    if binding.kind is Kind.OTHER and not statement.type.startswith("expression"):
        raise Unfixable("a loop or a `with` sets it")
    blank_lines = 0
    if statement.type.endswith("definition"):
        blank_lines = 2 if statement.parent == file.root else 1
    return layout.statement_after(file, statement, f"{old} = {new}", blank_lines=blank_lines)


def _varies(member: Binding, cls: Node, demands: Demands) -> bool:
    """Whether an instance may have another value for it than the class's body gives."""
    file, declaration = member.file, member.declaration
    if member.kind is Kind.FUNCTION:
        return "cached_property" in grammar.decorators(file, declaration)  # it keeps its value under one name
    if member.kind is not Kind.VARIABLE:
        return member.kind is not Kind.CLASS
    value = field(declaration, "right")
    if demands.is_written or value is None:
        return True
    declared = file.spelling(field(declaration, "type"))
    if file.spelling(member.node).isupper() or "ClassVar" in declared or _is_enum(file, cls):
        return False
    # A decorator or a base may make a field of it: `size: int = 0`, `size = Column(Integer)`.
    is_processed = bool(grammar.decorators(file, cls) or grammar.bases(cls))
    return value.type == "call" or (is_processed and bool(declared))


def _is_enum(file: ParsedFile, cls: Node) -> bool:
    return any(base.endswith(("Enum", "Flag", "Choices")) for base in grammar.base_names(file, cls))


def _property(cls: Node, members: list[Binding], old: str, new: str, demands: Demands) -> Edit:
    file = members[0].file
    last = items(field(cls, "body"))[-1]
    if not layout.starts_line(file, last):
        raise Unfixable("the class is written on one line, with no room for a property")
    if scopes.class_level(file, cls, "property") or scopes.module_level(file, "property"):
        raise Unfixable("the name `property` means something else in the class")
    indent = layout.indent_at(file, last.start_byte)
    step = indent.removeprefix(layout.indent_at(file, cls.start_byte))
    declared = next(filter(None, (file.spelling(field(member.declaration, "type")) for member in members)), "")
    returns, takes, gives_none = (f" -> {declared}", f": {declared}", " -> None") if declared else ("", "", "")
    reads, writes = ("...", "...") if file.path.endswith(".pyi") else (f"return self.{new}", f"self.{new} = value")
    getter = ["@property", f"def {old}(self){returns}:", step + reads]
    setter = [f"@{old}.setter", f"def {old}(self, value{takes}){gives_none}:", step + writes]
    accessors = [getter] if _is_frozen(file, cls) else [getter, setter]
    if demands.is_replaced and not file.path.endswith(".pyi"):  # `mock.patch` ends by deleting
        accessors.append([f"@{old}.deleter", f"def {old}(self){gives_none}:", f"{step}del self.{new}"])
    text = f"\n\n{indent}".join(f"\n{indent}".join(lines) for lines in accessors)
    return layout.statement_after(file, last, text, blank_lines=1)


def _is_frozen(file: ParsedFile, cls: Node) -> bool:
    decorators = map(file.spelling, grammar.decorator_expressions(cls))
    return "NamedTuple" in grammar.base_names(file, cls) or any("frozen=True" in text for text in decorators)
