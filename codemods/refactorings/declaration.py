"""What the subclasses of a Python class declare is rewritten: a setting, a field, or a nested class of settings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from codemods import skips
from codemods.calls import names
from codemods.declarations import Declaration, as_regex
from codemods.edits.edit import insert, replace
from codemods.fix import Fix, Piece, Span, Unfixable, combined, editing
from codemods.imports.importer import reach
from codemods.language import variables_in
from codemods.postconditions.claims import Claim
from codemods.python import settings
from codemods.refactorings.planning import Batch
from codemods.rules import Numbered, Rule
from codemods.sites import Outcome, Policy, needs_refactor, site_at
from codemods.templates import find_placeholders, find_qualified
from discover.model.api_names import ApiName, parse_name
from discover.model.findings import Finding, Match
from discover.model.occurrences import Cause, Doubt, Occurrence
from discover.regexes import regex
from discover.resolve.candidates import qualified
from discover.resolve.libraries import has_no_members, is_read
from discover.resolve.matching import why_illegible
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.source import word_offsets

Taken: TypeAlias = dict[str, tuple[int, int]]  # the bytes that each placeholder stands for

_HOLDERS = ("class_definition", "decorated_definition", "function_definition")
_CLASS_WORD = regex(rb"(?m)^[ \t]*(class)\s")


class _Member(NamedTuple):
    """One statement right in a class's body."""

    name: Occurrence
    statement: Node  # an assignment or a definition
    owner: Node  # the subclass


def plan(resolver: Resolver, group: Numbered, policy: Policy) -> list[Batch]:
    shape = group[0][1].declaration
    assert shape is not None
    matched = ((member, _first_match(member, group)) for member in _members(resolver, shape))
    found = [
        (member, *match, use)
        for member, match in matched
        if match and (use := _finding(resolver, member, match[1], shape))
    ]
    by_policy = skips.by_policy(resolver, policy, [use for *_, use in found])
    sites, fixes = [], []
    for member, number, rule, taken, use in found:
        outcome, fix = by_policy(use), Fix()
        if outcome is None:
            outcome, fix = _rewritten(resolver, member, rule, taken)
        elif outcome.action == "review" and rule.unsure_beside and rule.note:
            outcome = outcome._replace(advice=rule.note)
        sites.append(site_at(member.name.file.source, member.name.span[0], member.name.role.value, outcome, number))
        fixes.append(fix)
    return [
        Batch(
            resolver.name,
            sites,
            combined(fixes),
            Claim(resolver.name),
            mode="switch" if group[0][1].new_text else "ban",
        )
    ]


# Finding them


def _members(resolver: Resolver, shape: Declaration) -> Iterator[_Member]:
    for file in resolver.files_holding([shape.name or "class"], code_only=True):
        classes = (file.at(*word.span(1)).parent for word in _CLASS_WORD.finditer(file.text))
        for owner in (cls for cls in classes if cls and cls.type == "class_definition"):
            holders = [node for _, node in _declared(file, owner, shape.nested)] if shape.nested else [owner]
            for name, statement in (own for holder in holders for own in _declared(file, holder, shape.name)):
                yield _Member(resolver.occurrence_at(file, name), statement, owner)


def _declared(file: ParsedFile, cls: Node, wanted: str) -> Iterator[tuple[Node, Node]]:
    """One under an `if` is there for another version of the library."""
    for statement in items(field(cls, "body")):
        node = settings.assignment_in(statement) or field(statement, "definition") or statement
        name = field(node, "left") if node.type == "assignment" else field(node, "name")
        if name and node.type in ("assignment", *_HOLDERS) and wanted in ("", file.spelling(name)):
            yield name, node


def _first_match(member: _Member, group: Numbered) -> tuple[int, Rule, Taken | None] | None:
    """Without a match, it is still a use if the rules retire its name."""
    for number, rule in group:
        if (taken := _taken(member, rule)) is not None and _meets_conditions(member.name.file, rule, taken):
            return number, rule, taken
    number, rule = group[0]
    shape = rule.declaration
    assert shape is not None
    keeps_name = shape.is_class or not shape.name or (shape.new is not None and shape.new.name == shape.name)
    return None if keeps_name else (number, rule, None)


def _nodes(member: _Member) -> tuple[Node | None, ...]:
    statement = member.statement
    return member.name.node, field(statement, "type"), field(statement, "right") or field(statement, "body")


def _taken(member: _Member, rule: Rule) -> Taken | None:
    shape, taken = rule.declaration, Taken()
    assert shape is not None
    if member.statement.type != ("class_definition" if shape.is_class else "assignment"):
        return None
    if shape.old.value is None and _nodes(member)[-1]:
        return None
    for part, node in zip(shape.old, _nodes(member), strict=True):
        if part is None:
            continue
        match = as_regex(part).fullmatch(member.name.file.text, *node.byte_range) if node else None
        if match is None:
            return None
        taken |= {name: match.span(name) for name in match.groupdict()}
    return taken


def _meets_conditions(file: ParsedFile, rule: Rule, taken: Taken) -> bool:
    for name, test, is_negated in rule.where:
        assert isinstance(test, re.Pattern)
        if bool(test.search(file.text[slice(*taken[name])].decode(errors="replace"))) is is_negated:
            return False
    return True


def _finding(resolver: Resolver, member: _Member, rule: Rule, shape: Declaration) -> Finding | None:
    """None if its class is no subclass."""
    name = field(member.owner, "name")
    cls = resolver.occurrence_at(member.name.file, name).binds if name else None
    ancestors = resolver.ancestors(cls)[1:] if cls else []
    use = Finding(member.name, Match.USE, f"declared in a subclass of {shape.base}")
    unread = [base for base in ancestors if not is_read(resolver, base) and not has_no_members(base)]
    is_of_package = shape.name and any(_is_relative(base, shape.base) for base in unread)
    if _classes(resolver, shape.base).isdisjoint(ancestors) and not is_of_package:
        if not (unread and shape.name):
            return None
        return use.doubted(Doubt(Cause.CONVENTION, f"its base {resolver.describe(unread[0])} cannot be read"))
    doubt = why_illegible(member.name) or _by_company(resolver, rule) or _by_unknown_reader(resolver, rule)
    return use.doubted(doubt) if doubt else use


def _is_relative(unread: Symbol, base: ApiName) -> bool:
    """`django.test:TestCase` is taken for a `SimpleTestCase`. What is in `pydantic.v1` is another library's."""
    parts = [*unread.module.split("."), *unread.path]
    return parts[0] == (base.module or "").partition(".")[0] and not any(re.fullmatch(r"v\d+", own) for own in parts)


def _classes(resolver: Resolver, base: ApiName) -> set[Symbol]:
    named = qualified(resolver, base)
    values = (value for symbol in named for value in (*resolver.chain(symbol), *resolver.values(symbol)))
    return {value for value in values if isinstance(value, Symbol)}


def _by_company(resolver: Resolver, rule: Rule) -> Doubt | None:
    """It goes by the files on disk, since the run itself brings these words in."""
    repository = resolver.snapshot.repository
    for source in filter(None, map(repository.source, repository.holding(rule.unsure_beside, (".py",)))):
        spelled = [word for word in rule.unsure_beside if word_offsets(source.text, word.encode())]
        if spelled and source.path.endswith(".py"):
            return Doubt(Cause.CONVENTION, f"it may be meant as it is, since {source.path} has {spelled[0]} already")
    return None


def _by_unknown_reader(resolver: Resolver, rule: Rule) -> Doubt | None:
    shape = rule.declaration
    if shape is None or shape.new is None or shape.new.name == shape.old.name:
        return None
    reads = (read for read in resolver.everywhere(shape.name) if read.base and not read.role.is_prose)
    unknown = next((read for read in reads if not resolver.symbols(read.reads)), None)
    return unknown and Doubt(Cause.CONVENTION, f"{unknown.where} may read it under this name")


# Rewriting one


def _rewritten(resolver: Resolver, member: _Member, rule: Rule, taken: Taken | None) -> tuple[Outcome, Fix]:
    shape = rule.declaration
    assert shape is not None
    if shape.new is None or rule.new_text is None:
        return Outcome("remaining", None, f"it declares {shape.api}", "it is banned; remove it"), Fix()
    try:
        if taken is None:
            raise Unfixable(f"it does not have the form {rule.old_text}")
        if shape.new.name != shape.old.name:
            _require_free(resolver, member, shape.new.name)
        fix = (_class_fix if shape.is_class else _assignment_fix)(resolver, member, rule, taken)
    except Unfixable as reason:
        return needs_refactor(str(reason)), Fix()
    return Outcome("migrated", "refactor", f"declared in a subclass of {shape.base}; rewritten by the template"), fix


def _require_free(resolver: Resolver, member: _Member, new: str) -> None:
    """Nothing has the new name in its class, and nothing reads the old one."""
    symbol = member.name.binds
    if symbol is None or resolver.bindings(symbol.renamed(new)) or len(resolver.bindings(symbol)) > 1:
        raise Unfixable(f"its class has {new} already, or sets {member.name.word} twice")
    for read in resolver.everywhere(symbol.name):
        if not read.role.is_prose and resolver.reaches(read.reads, {symbol}):
            raise Unfixable(f"{read.where} reads it under this name")


def _assignment_fix(resolver: Resolver, member: _Member, rule: Rule, taken: Taken) -> Fix:
    shape, file, fixes = rule.declaration, member.name.file, []
    assert shape is not None and shape.new is not None
    for old, new, node in zip(shape.old, shape.new, _nodes(member), strict=True):
        if new is None or new == old:
            continue
        pieces, imports = _filled(resolver, member, rule, new, taken)
        if node is None and new is not shape.new.value:
            raise Unfixable("it has no annotation for the template to change")
        edit = replace(file, node, *pieces) if node else insert(file, member.statement.end_byte, " = ", *pieces)
        fixes += [editing(edit), imports]
    return combined(fixes)


def _class_fix(resolver: Resolver, member: _Member, rule: Rule, taken: Taken) -> Fix:
    shape, file = rule.declaration, member.name.file
    assert shape is not None and shape.new is not None and shape.new.value is not None
    # A nested class sees its own names and not those of the class around it. The call would see just those.
    own = {file.spelling(name) for cls in (member.owner, member.statement) for name, _ in _declared(file, cls, "")}
    for _, value in settings.settings_of(file, member.statement):
        if hidden := own.intersection(variable.word for variable in variables_in(resolver, file, value)):
            raise Unfixable(f"a setting reads {min(hidden)}, which would mean something else")
    callee, imports = _filled(resolver, member, rule, shape.new.value.partition("(")[0], taken)
    opening = f"{shape.new.name} = {''.join(map(str, callee))}("
    return editing(*settings.as_call(file, member.statement, opening)) + imports


def _filled(resolver: Resolver, member: _Member, rule: Rule, text: str, taken: Taken) -> tuple[list[Piece], Fix]:
    pieces: list[Piece] = []
    fixes, at = [], 0
    for found in sorted([*find_placeholders(text), *find_qualified(text)], key=re.Match.start):
        before, at = text[at : found.start()], found.end()
        if found[0].startswith("$"):
            start, end = member.name.file.file_span(*taken[found[0].lstrip("$")])
            pieces += [before, Span(start, end)] if start < end else [before.removesuffix(", ")]
            continue
        pieces.append(before)
        name = parse_name(found[0])
        symbols = qualified(resolver, name)
        what = names.route_to(resolver, rule, symbols[0], name) if len(symbols) == 1 else None
        if what is None:
            raise Unfixable(f"the template needs `{name}`, which cannot be imported here")
        local, fix = reach(resolver, member.name, what, beside_use=False)
        pieces.append(".".join([local, *what.members]))
        fixes.append(fix)
    return [*pieces, text[at:]], combined(fixes)
