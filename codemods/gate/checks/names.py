"""`names`, `imports` and `reach`: each name means something, comes from where it may, and is harmless."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from codemods.gate.change import Change
from codemods.gate.outline import Outline, Statement
from codemods.gate.reasons import Reason
from codemods.gate.rewrites import named_by_rule
from codemods.postconditions.meanings import meaning
from discover.model.occurrences import Occurrence, Role
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import climb, enclosing
from discover.syntax.parsed_file import ParsedFile


def names_are_defined(change: Change) -> Iterator[Reason]:
    for sides in change.sides:
        old, new = sides.old, sides.new
        for fault, test in (("is not defined", _is_undefined), ("is read before it has a value", _is_early)):
            known = {name.word for one in sides.gone for name in old.names(one) if test(old, name)}
            for name in (name for one in sides.came for name in new.names(one) if name.word not in known):
                if test(new, name):
                    yield sides.reason("names", f"`{name.word}` {fault}", new, name.node)


def _is_undefined(side: Outline, found: Occurrence) -> bool:
    now = meaning(side.resolver, found.variable)
    return bool(now.missing) and not now.is_known and found.role is not Role.PROBE


def _is_early(side: Outline, found: Occurrence) -> bool:
    """A local that is read before, or in, the first thing that binds it."""
    bindings = side.resolver.bindings(found.variable) if found.variable and found.variable.is_local else []
    around = (*side.grammar.functions, *side.grammar.loops)
    return bool(bindings) and all(
        one.kind is Kind.VARIABLE
        and one.declaration.end_byte > found.start
        and enclosing(one.node, around) == enclosing(found.node, around)
        and not any(parent.type == "conditional_expression" for _, parent in climb(one.node))
        for one in bindings
    )


def imports_are_allowed(change: Change) -> Iterator[Reason]:
    """From NEW's package, the standard library, what the file imports already, or what the rule names."""
    code = change.code
    for old, new in change.files:
        earlier, later = code.before.language.imports_of(old), code.after.language.imports_of(new)
        known = {load.specifier for load in earlier}
        near = change.packages(code.before, filter(None, (load.module for load in earlier)))
        for load in (load for load in later if load.specifier not in known and load.module):
            assert load.module is not None
            if new.at(*load.span).is_extra or change.packages(code.after, [load.module]) & near:
                continue
            if not _is_allowed(change, load.module, load.specifier):
                rule = "is not NEW's package, in the standard library, imported by the file, or named by the rule"
                yield Reason("imports", f"it imports {load.specifier}, which {rule}", old.path)
        remaining = {load.specifier for load in later}
        for load in (load for load in earlier if load.specifier not in remaining):
            is_for_effect = not (load.names or load.holds_module or load.is_star)
            if is_for_effect and not change.packages(code.before, filter(None, [load.module])) & change.old_packages:
                yield Reason("imports", f"the import of {load.specifier} is cut", old.path)


def _is_allowed(change: Change, module: Symbol, specifier: str) -> bool:
    resolver = change.code.after
    named = (request.what.module for move in change.moves for request in named_by_rule(resolver, move))
    allowed = change.new_packages | change.packages(resolver, named)
    if change.reading.is_standard(specifier) or change.packages(resolver, [module]) & allowed:
        return True
    path = PurePosixPath(module.module)
    if change.names(specifier) or (module.is_editable and change.names(path.stem)):
        return True
    # In the repository, NEW's package is its folder, and what its module takes from elsewhere there.
    homes = [file for home in change.new_packages if home in resolver.project.files and (file := resolver.file(home))]
    return module.is_editable and any(_is_beside(resolver, home, module) for home in homes)


def _is_beside(resolver: Resolver, home: ParsedFile, module: Symbol) -> bool:
    folder = PurePosixPath(home.path).parent
    is_inside = folder.name != "" and PurePosixPath(module.module).is_relative_to(folder)
    return is_inside or any(load.module == module for load in resolver.language.imports_of(home))


def nothing_dangerous_is_added(change: Change) -> Iterator[Reason]:
    """Unless it is in NEW's own package, or OLD was such a call."""
    olds = (".".join((move.target.root.module, *move.target.root.path)).lstrip(".") for move in change.moves)
    was_dangerous = any(map(change.reading.DANGEROUS.match, olds))
    for sides in change.sides:
        earlier = Counter(name for _, name in _dangerous(sides.old, sides.gone))
        for found, name in _dangerous(sides.new, sides.came):
            earlier[name] -= 1
            is_own = change.comes_from(change.code.after, found, {one for one in change.new_packages if "/" not in one})
            is_own = (is_own and name.partition(".")[0] in change.new_packages) or any(
                found.node == one.node for _, one in change.news
            )
            if earlier[name] < 0 and not is_own:
                message = f"it adds `{name}`, which runs code, starts a process or reaches the network"
                is_alike = was_dangerous and found.word not in ("eval", "exec", "Function")
                yield sides.reason("reach", message, sides.new, found.node, is_warning=is_alike)


def _dangerous(side: Outline, statements: Sequence[Statement]) -> Iterator[tuple[Occurrence, str]]:
    for found in (name for statement in statements for name in side.names(statement)):
        is_whole = side.grammar.member_of(side.file, found.whole or found.node) is None
        if is_whole and found.role not in (Role.CLASS_TEST, Role.ANNOTATION):
            name = _full_name(side.resolver, found)
            if side.reading.DANGEROUS.match(name) and not name.rpartition(".")[2].isupper():
                yield found, name


def _full_name(resolver: Resolver, found: Occurrence) -> str:
    if found.reads is None:
        return found.word if found.role in (Role.UNKNOWN, Role.LABEL) else ""
    steps = [step for symbol in resolver.symbols(found.reads) for step in resolver.chain(symbol)]
    outside = [".".join(filter(None, (step.module, *step.path))) for step in steps if not step.is_readable]
    spelled = found.file.spelling(found.whole or found.node).rpartition(")")[2]  # not what a call before it gave
    return next(iter(outside), "") if steps else spelled
