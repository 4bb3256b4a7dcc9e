"""`for (const key in options) this[key] = options[key]` is right under any name, if both objects take the new one."""

from __future__ import annotations

from discover.languages import bags_of
from discover.model.expressions import Expr, Instance, KeyOf, Value
from discover.model.findings import Target
from discover.model.occurrences import Occurrence
from discover.regexes import regex
from discover.resolve import flows
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import enclosing, field

_PLAIN_KEY = regex(rb"\[([A-Za-z_$][\w$]*)(?: as [\w$. ]+)?\]$")
_TESTED = regex(rb"\s+in\s")
_COMPARED = regex(rb"""\s*[!=]==?\s*(["'])([\w$]+)\1""")


def follows_keys(resolver: Resolver, target: Target, lookup: Occurrence) -> bool:
    """Whether its key runs over those of an object with OLD, and serves only to look into such objects."""
    key = _plain_key(resolver, lookup) if target.is_member and target.root.is_editable else None
    if key is None or key.variable is None:
        return False
    match resolver.bindings(key.variable):
        case [loop] if loop.declaration.type == "for_in_statement" and isinstance(loop.value, KeyOf):
            lookups = (other for other in resolver.unnamed(lookup.file) if _has_old(resolver, target, other.reads))
            starts = {own.start for other in lookups if (own := _plain_key(resolver, other))}
            others = (read for read in flows.reads_of(resolver, key.variable) if read.start not in starts)
            is_only_key = all(_is_harmless(resolver, target, read) for read in others)
            return is_only_key and _has_old(resolver, target, loop.value.owner)
    return False


def _plain_key(resolver: Resolver, lookup: Occurrence) -> Occurrence | None:
    """The variable in `it[key]`, or in `it[key as keyof It]`."""
    plain = _PLAIN_KEY.search(lookup.file.text, *lookup.whole.byte_range) if lookup.whole else None
    return resolver.language.occurrence(lookup.file, *plain.span(1)) if plain else None


def _has_old(resolver: Resolver, target: Target, holder: Expr | None) -> bool:
    """Whatever it may be. It goes by the class, which is still there when OLD has been renamed."""
    owners = {symbol.parent for symbol in target.symbols}

    def is_owner(value: Value) -> bool:
        return isinstance(value, Symbol | Instance) and not owners.isdisjoint(resolver.lineage(value))

    return holder is not None and all(map(is_owner, resolver.values(holder)))


def _is_harmless(resolver: Resolver, target: Target, read: Occurrence) -> bool:
    """It is compared with another name, tested on such an object, or told in an error."""
    if compared := _COMPARED.match(read.file.text, read.end):
        return compared[2].decode() != target.name
    if _TESTED.match(read.file.text, read.end):
        holder = field(read.node.parent, "right")
        return _has_old(resolver, target, bags_of(resolver.name).expression(read.file, holder))
    is_in_text = read.node.parent is not None and read.node.parent.type == "template_substitution"
    return is_in_text and enclosing(read.node, ("throw_statement",)) is not None
