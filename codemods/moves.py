"""A rule, resolved in one language: which symbol moves where, and by a rename or a switch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from codemods.rules import SELF, Rule, placeholders
from discover import target as targets
from discover.errors import Refusal
from discover.names import ApiName
from discover.resolver import Resolver
from discover.target import Target
from discover.values import GLOBAL, GLOBALS, OUTSIDE, PRIVATE, PUBLIC, Symbol, attribute_path

if TYPE_CHECKING:
    from codemods.templates import Parsed


class Variant(NamedTuple):
    """One of the rules that share an API."""

    number: int  # its index among the run's rules
    rule: Rule
    new: Symbol | None  # None in a ban, and in a template with no head
    parsed: Parsed | None = None


class Move(NamedTuple):
    language: str
    target: Target
    mode: str  # rename, switch or ban
    variants: tuple[Variant, ...]
    renames_definitions: bool = False
    warning: str = ""

    @property
    def new(self) -> Symbol | None:
        """Where imports are pointed."""
        return next((variant.new for variant in self.variants if variant.new), None)

    @property
    def keeps_head(self) -> bool:
        """Whether NEW is OLD itself or a member of it, so that only certain calls are retired."""
        return all(one.new is not None and is_within(one.new, self.target) for one in self.variants)


def is_within(new: Symbol, target: Target) -> bool:
    return any(Symbol(new.module, new.path[: len(old.path)], new.scope) == old for old in target.symbols)


def moves_for(resolver: Resolver, rules: Sequence[tuple[int, Rule]], olds: Sequence[Target]) -> list[Move]:
    """The moves for rules that share an API. Renames are planned as one, however many definitions there are."""
    moves = [_move(resolver, rules, old) for old in olds]
    merged: list[Move] = []
    for move in moves:
        twin = next((i for i, other in enumerate(merged) if _same_kind(move, other)), None)
        if twin is None:
            merged.append(move)
        else:
            first = merged[twin].target
            both = first._replace(roots=first.roots + move.target.roots, symbols=first.symbols | move.target.symbols)
            merged[twin] = merged[twin]._replace(target=both)
    return merged


def _same_kind(move: Move, other: Move) -> bool:
    if move.target.is_member != other.target.is_member or move.mode != other.mode:
        return False
    in_place = (
        move.renames_definitions
        and other.renames_definitions
        and not (move.variants[0].parsed or other.variants[0].parsed)
    )
    return in_place or move.mode == "ban"


def _move(resolver: Resolver, rules: Sequence[tuple[int, Rule]], target: Target) -> Move:
    root = target.roots[0]
    if all(rule.new_text is None for _, rule in rules):
        return Move(resolver.name, target, "ban", tuple(Variant(index, rule, None) for index, rule in rules))
    variants = [_variant(resolver, index, rule, target) for index, rule in rules]
    first = variants[0]
    new = first.new
    is_plain = len(variants) == 1 and first.rule.template is None and new is not None
    if new is None or not is_plain:
        return Move(resolver.name, target, "switch", tuple(variants))
    beside = (new.module, new.path[:-1]) == (root.module, root.path[:-1])
    if new in target.symbols:
        raise Refusal(
            f"{first.rule.old} and {first.rule.new} are the same thing, {resolver.describe(new)}. Name a different NEW."
        )
    if beside and (root.scope == OUTSIDE or not targets.exists(resolver, new)):
        if root.in_repository and target.is_default:
            named = [step for step in resolver.chain(root) if step.module == root.module and step != root]
            other = f", or rename {resolver.describe(named[-1])} instead" if named else ""
            raise Refusal(f"{resolver.describe(new)} does not exist. Export it first{other}.")
        is_switch = not root.in_repository and first.rule.new is not None and not first.rule.new.is_bare
        return Move(
            resolver.name,
            target,
            "switch" if is_switch else "rename",
            (first,),
            True,
            _unseen_callers(resolver, target),
        )
    _require(resolver, new, first.rule)
    if resolver.reaches(new, target.symbols):
        target = target._replace(successors=frozenset({new, new._replace(scope=PUBLIC)}))
    return _with_wrapper(resolver, Move(resolver.name, target, "switch", (first,)), new)


def _unseen_callers(resolver: Resolver, target: Target) -> str:
    owners = [root.parent for root in target.roots if target.is_member and root.in_repository]
    bases = [cls for owner in owners for cls in resolver.ancestors(owner) if cls.scope == OUTSIDE]
    if not bases:
        return ""
    return f"the base {resolver.describe(bases[0])} cannot be read. If it calls {target.name}, it will miss your method"


def _with_wrapper(resolver: Resolver, move: Move, new: Symbol) -> Move:
    from codemods import wrappers

    first = move.variants[0]
    rule = wrappers.inferred(resolver, first.rule, move.target.roots[0], new)
    if rule is None:
        return move._replace(warning=wrappers.warning(resolver, move.target.roots[0], new))
    return move._replace(variants=(_parsed(resolver, first._replace(rule=rule)),))


def _require(resolver: Resolver, new: Symbol, rule: Rule) -> None:
    inherits = len(new.path) > 1 and any(not cls.in_repository for cls in resolver.ancestors(new.parent))
    if new.in_repository and not targets.exists(resolver, new) and not (inherits and rule.template):
        hint = "a template cannot change a definition" if rule.template else "a rename stays in its module"
        raise Refusal(
            f"{resolver.describe(new)} does not exist, and {hint}. Define it first, or name NEW as module:name."
        )


def _variant(resolver: Resolver, index: int, rule: Rule, target: Target) -> Variant:
    root, template = target.roots[0], rule.template
    if rule.new is None:
        return (
            _parsed(resolver, Variant(index, rule, None)) if rule.new_text and template else Variant(index, rule, None)
        )
    _check_name(resolver, rule.new, target)
    on_receiver = template is None or SELF not in placeholders(template.after)
    if template and not target.is_member and not (on_receiver and not template.on_receiver):
        raise Refusal(
            f"$SELF stands for a method's receiver, and {resolver.describe(root)} is not a method."
            " Name OLD as Class.method."
        )
    new = _imported(resolver, rule, rule.new) or targets.new_symbol(resolver, rule.new, rule.old, root, on_receiver)
    if rule.later and not targets.exists(resolver, new):  # another rule has already moved it on
        return _variant(resolver, index, rule._replace(new=rule.later[0], later=rule.later[1:]), target)
    if template is None:
        return Variant(index, rule, new)
    if rule.new.is_bare and not template.on_receiver and not (new.in_repository and targets.exists(resolver, new)):
        elsewhere = targets.new_symbol(resolver, rule.new, rule.old, root, on_receiver=False)
        if elsewhere.in_repository and targets.exists(resolver, elsewhere):
            new = elsewhere
        elif rule.new.name in resolver.language.BUILTINS and not (target.is_member and on_receiver):
            new = GLOBALS.child(rule.new.name)
    _require(resolver, new, rule)
    variant = _parsed(resolver, Variant(index, rule, new))
    if new in target.symbols:
        _refuse_endless(resolver, variant, root)
    return variant


def _imported(resolver: Resolver, rule: Rule, new: ApiName) -> Symbol | None:
    """NEW, where one of the rule's imports brings it in."""
    from codemods.editor import editor_for

    for statement in rule.imports if new.module is None else ():
        for want in editor_for(resolver.name).parse_import(resolver, statement):
            local = tuple(want.local.split("."))
            if new.path[: len(local)] == local and (want.what.name or len(new.path) > len(local)):
                path = (*filter(None, [want.what.name]), *new.path[len(local) :])
                found = (
                    resolver.symbols(attribute_path(want.what.module, path)) if want.what.module.in_repository else []
                )
                return found[0] if found else want.what.module.child(*path)
    return None


def _check_name(resolver: Resolver, new: ApiName, target: Target) -> None:
    language = resolver.language
    names_member = (len(new.path) > 1 or target.is_member) and language.KEYWORDS_NAME_MEMBERS
    names_default = new.name == resolver.default and not new.is_bare
    if new.name in language.RESERVED and not (names_member or names_default):
        raise Refusal(f"{new.name!r} is a reserved word in {language.TITLE}. Choose another name for NEW.")
    if not language.is_identifier(new.name):
        raise Refusal(f"{new.name!r} is not an identifier in {language.TITLE}. Choose another name for NEW.")


def _parsed(resolver: Resolver, variant: Variant) -> Variant:
    from codemods.calls import syntax_for
    from codemods.templates import parse_template

    assert variant.rule.template is not None
    syntax = syntax_for(resolver.name)
    return variant._replace(
        parsed=parse_template(syntax, variant.rule.template, variant.new is not None, resolver.snapshot.repository)
    )


def _refuse_endless(resolver: Resolver, variant: Variant, root: Symbol) -> None:
    """A template whose result matches its own pattern would be applied again by every pass."""
    from codemods.calls import signatures, syntax_for
    from codemods.templates import match_call

    syntax, parsed, template = syntax_for(resolver.name), variant.parsed, variant.rule.template
    call = syntax.call_at(parsed.code, parsed.head) if parsed and parsed.head else None
    if parsed is None or call is None or template is None:
        return
    filling = match_call(syntax, parsed.code, template, call, next(iter(signatures(resolver, root)[-1:]), None))
    holes = dict(parsed.holes)
    if isinstance(filling, str):
        return
    settles = all(
        not isinstance(given, str) and [holes.get(one.value) for one in given] == [name]
        for name, given in filling.items()
    )
    if not settles or (call.node != parsed.top and not call.awaited):
        raise Refusal(
            f"{variant.rule.new_text!r} matches {variant.rule.old_text!r} again, so a migrated call could not be told"
            " from an old one. Move the calls to a function with another name, then rename that."
        )


def home_places(resolver: Resolver, move: Move) -> frozenset[Symbol]:
    """OLD's own places: its definitions, and its module's exports of it."""
    target, default = move.target, resolver.default
    if default is None or target.is_member:
        return target.symbols
    return target.symbols | {
        Symbol(root.module, (default,)) for root in target.roots if root.scope in (PRIVATE, PUBLIC)
    }


def new_places(move: Move) -> frozenset[Symbol]:
    places = {variant.new for variant in move.variants if variant.new}
    if move.new is not None and (move.renames_definitions or move.target.is_member):
        places |= {symbol.renamed(move.new.name) for symbol in move.target.symbols}
    return frozenset(
        places | {place._replace(scope=PRIVATE) for place in places if place.scope not in (OUTSIDE, GLOBAL)}
    )
