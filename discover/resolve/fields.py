"""A field is also named by the keywords and keys that fill it: `User(name="ada")`, `User.objects.get(name="ada")`."""

from __future__ import annotations

from collections.abc import Iterator

from discover.model.expressions import Attr, Called, Expr, Instance, Super, Vague, Value
from discover.model.findings import Target
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.model.signatures import Signature
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb

_MAY_NAME_IT = Doubt(Cause.CONVENTION, "the function has the object or its class, and may take this for a field's name")
_MAY_BE_CLASS = Doubt(Cause.RECEIVER, "what is called is not known, and may be the class that has this field")
_KEY_OF_MAPPING = Doubt(Cause.STRING, "the class describes a dictionary, and this may be a key of one")


def as_field(resolver: Resolver, target: Target, occurrence: Occurrence) -> Occurrence:
    """A keyword or a key, reading OLD only if it does or may name that field. Anything else is as it was."""
    if occurrence.role is Role.TEXT and occurrence.is_quoted and _is_of_mapping(resolver, target):
        return occurrence._replace(role=Role.FIELD, reads=target.root, doubt=_KEY_OF_MAPPING)
    if occurrence.role not in (Role.KEYWORD, Role.FIELD):
        return occurrence
    if not is_field(resolver, target):
        return occurrence._replace(reads=None)
    if occurrence.role is Role.FIELD or occurrence.base is None:
        return occurrence
    return _keyword(resolver, target, occurrence, occurrence.base)


def is_field(resolver: Resolver, target: Target) -> bool:
    is_data = target.is_member and resolver.kind(target.root) in (Kind.VARIABLE, Kind.ATTRIBUTE)
    return is_data and not is_method(resolver, target)


def is_method(resolver: Resolver, target: Target) -> bool:
    """It still is one after a rename has left only `old = new` in its class."""
    held = (value for value in resolver.values(target.root) if isinstance(value, Symbol))
    return any(value.parent == target.root.parent and resolver.kind(value) is Kind.FUNCTION for value in held)


def _is_of_mapping(resolver: Resolver, target: Target) -> bool:
    classes = resolver.ancestors(target.root.parent) if is_field(resolver, target) else []
    return any(shape.is_mapping for cls in classes for shape in resolver.shapes(cls))


def _keyword(resolver: Resolver, target: Target, keyword: Occurrence, callee: Expr) -> Occurrence:
    name = target.name
    callees = resolver.values(callee)
    if not all(_passes_on(resolver, function, name) for function in callees):
        return keyword._replace(reads=None)
    if _is_declared_field(resolver, keyword):
        return keyword
    if _may_be_class(resolver, target, keyword, callee):
        return keyword._replace(reads=target.root, doubt=_MAY_BE_CLASS)
    fields = (Attr(subject, name) for subject in (callee, *_subjects(resolver, keyword, callee)))
    field = next((field for field in fields if resolver.reaches(field, target.symbols)), None)
    # Of a spread nothing is known, and a guess at the function on top of that is one too many.
    is_guess = keyword.key is not None and (
        field != keyword.reads or not _passes_on(resolver, target.root.parent, name)
    )
    return keyword._replace(reads=None if is_guess else field, doubt=_MAY_NAME_IT)


def _may_be_class(resolver: Resolver, target: Target, keyword: Occurrence, callee: Expr) -> bool:
    """`def build(kind): return kind(name="ada")`, in a file that has the class."""
    is_unknown_variable = isinstance(callee, Symbol) and Vague.UNKNOWN in resolver.values(callee)
    if not is_unknown_variable or keyword.key is not None or not keyword.file.offsets(target.root.parent.name):
        return False
    return _is_declared_field(resolver, keyword._replace(reads=target.root))


def _passes_on(resolver: Resolver, callee: Value, name: str) -> bool:
    """Whether it may take the keyword other than as a parameter of its own."""
    return all(
        signature.rest_keywords and all(parameter.name != name for parameter in signature.parameters)
        for signature in signatures_of(resolver, callee)
    )


def signatures_of(resolver: Resolver, callee: Value) -> list[Signature]:
    """A function's own, or those of the constructor that is written for a class."""
    if not isinstance(callee, Symbol | Instance | Super):
        return []
    for cls in resolver.lineage(callee):
        shapes = resolver.shapes(cls)
        if any(shape.makes_constructor for shape in shapes):
            break
        shapes += [written for shape in shapes for written in resolver.shapes(cls.child(shape.constructor))]
        if signatures := [shape.signature for shape in shapes if shape.signature]:
            return signatures
    return []


def _is_declared_field(resolver: Resolver, keyword: Occurrence) -> bool:
    """Whether the class that is called declares it, and leaves its constructor to a decorator or a base."""
    members = resolver.symbols(keyword.reads)
    is_declared = any(resolver.kind(member) is Kind.VARIABLE for member in members)
    return is_declared and all(shape.takes_fields for member in members for shape in resolver.shapes(member.parent))


def _subjects(resolver: Resolver, keyword: Occurrence, callee: Expr) -> Iterator[Expr]:
    """`user` in `user.update(...)` and in `update(user, ...)`; and `User` in `User.objects.all().filter(...)`."""
    if isinstance(callee, Attr):
        yield callee.base
    while isinstance(callee, Attr | Called):
        callee = callee.base if isinstance(callee, Attr) else callee.callee
        if all(isinstance(value, Symbol) for value in resolver.values(callee)):
            yield callee
    heads = (parent.named_children[0] for _, parent in climb(keyword.node))
    call = next(filter(None, (resolver.language.call_at(keyword.file, head) for head in heads)), None)
    if call and not call.arguments[0].keyword:
        first = resolver.occurrence_at(keyword.file, call.arguments[0].value).reads
        yield from filter(None, [first])
