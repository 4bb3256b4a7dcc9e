"""The edit for one occurrence of a named argument. A parameter takes its reads along, and must capture nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from codemods.edits.edit import splice
from codemods.fix import Edit, Unfixable
from codemods.imports.names import fresh_name
from discover.graphs import grouped, unique
from discover.model.occurrences import Occurrence, Role
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, contains, field
from discover.syntax.parsed_file import Form

Respelling = tuple[Occurrence, str]  # one part of a token, and its new name


def respellings(resolver: Resolver, key: Occurrence, old: str, new: str) -> list[Respelling]:
    """The key's own comes first. Raises `Unfixable`."""
    if key.word != old:
        raise Unfixable("it does not spell the name")
    if "-" in new and key.file.form is Form.COMPONENT:
        raise Unfixable("a name with a hyphen is not written into a Vue or Svelte file")
    variable = _bound_by(key)
    if variable is None:
        return [(key, new)]
    reads = [(read, new) for read in reads_of(resolver, key)]
    rivals = [part for part in _parts(resolver, key, new) if _is_inside(part, variable) and _symbol(part)]
    if key.role is Role.PARAMETER:
        return [(key, new), *reads, *_making_way(resolver, key, variable, rivals, new)]
    would_be_html = new[:1].islower() and any(read.role is Role.TAG for read, _ in reads)  # `<icon />`
    if variable.is_local and not rivals and not would_be_html and resolver.language.is_name(new, False):
        return [(key, new), *reads]
    return [(key._replace(spell=f"{{}}: {old}"), new)]  # `{ ttl }` becomes `{ maxAge: ttl }`


def _bound_by(key: Occurrence) -> Symbol | None:
    return key.binds if key.role in (Role.PARAMETER, Role.IMPORT) else None


def reads_of(resolver: Resolver, key: Occurrence) -> list[Occurrence]:
    """Of the variable that a parameter or a destructured key is."""
    variable = _bound_by(key)
    return [read for read in _naming(resolver, key, variable) if read.position != key.position] if variable else []


def _parts(resolver: Resolver, near: Occurrence, name: str) -> list[Occurrence]:
    return [part for occurrence in resolver.occurrences(near.file.outermost, name) for part in occurrence.parts]


def _symbol(part: Occurrence) -> Symbol | None:
    """The variable that it binds or reads."""
    symbol = part.binds or part.variable
    return symbol if symbol and len(symbol.path) == 1 else None


def _naming(resolver: Resolver, near: Occurrence, variable: Symbol) -> list[Occurrence]:
    return [part for part in _parts(resolver, near, variable.name) if _symbol(part) == variable]


def _is_inside(part: Occurrence, variable: Symbol) -> bool:
    return variable.region[0] <= part.span[0] < variable.region[1]


def _making_way(
    resolver: Resolver, key: Occurrence, parameter: Symbol, rivals: list[Occurrence], new: str
) -> Iterator[Respelling]:
    """A local that has the new name gets another."""
    body = next(filter(None, (field(parent, "body") for _, parent in climb(key.node))), None)
    captured = {resolver.visible(read, new) for read in _naming(resolver, key, parameter) if contains(body, read.node)}
    for rival in unique(filter(None, (_symbol(part) for part in rivals if contains(body, part.node)))):
        is_own = rival.is_local and parameter.region[0] <= rival.region[0] and rival.region[1] <= parameter.region[1]
        if is_own and rival.region != parameter.region and rival not in captured:
            continue
        kinds = {binding.kind for binding in resolver.bindings(rival)}
        if not is_own or not kinds <= {Kind.VARIABLE, Kind.OTHER}:
            raise Unfixable(f"the function uses {new} for something else, which the parameter would hide")
        yield from ((part, fresh_name(key.file, new)) for part in _naming(resolver, key, rival))


def edits_for(changes: Iterable[Respelling]) -> list[Edit]:
    """In `{ ttl }` the key and the variable are one token, of which either or both may change."""
    edits = []
    for parts in grouped((part.position, (part, name)) for part, name in changes).values():
        part, name = parts[0]
        is_whole = len({other.spell for other, _ in parts}) > 1
        entry = part.node.parent
        is_key = part.node.type == "property_identifier" and entry is not None and entry.type.startswith("pair")
        long_form = f"{part.word}: {name}"  # `{ ttl: maxAge }` becomes `{ maxAge }`, also with a default
        written = part.file.spelling(entry)
        has_default = entry is not None and entry.type == "pair_pattern" and written.startswith(f"{long_form} = ")
        if is_key and (written == long_form or has_default):
            edits.append(splice(part.file, part.start, part.start + len(long_form.encode()), name))
        elif "-" in name and part.node.type != "string_fragment":
            edits.append(_with_hyphen(part, name))
        else:
            edits.append(splice(part.file, part.start, part.end, name if is_whole else part.spell.format(name)))
    return edits


def _with_hyphen(key: Occurrence, name: str) -> Edit:
    """Only an attribute of a tag can be written so. Elsewhere it takes quotes, of the kind that the file has most."""
    file, entry = key.file, key.node.parent
    quote = file.usual_quote
    if entry is not None and entry.type == "member_expression":
        is_optional = field(entry, "optional_chain") is not None
        start = key.start if is_optional else file.text.rindex(b".", 0, key.start)
        return splice(file, start, key.end, f"[{quote}{name}{quote}]")
    is_bare = key.node.type == "comment" or (entry is not None and entry.type == "jsx_attribute")
    return splice(file, key.start, key.end, name if is_bare else key.spell.format(f"{quote}{name}{quote}"))
