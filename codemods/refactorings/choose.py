"""Which refactoring a rule asks for. A new one gets a file beside this, and a line in `_refactoring`."""

from __future__ import annotations

from collections.abc import Sequence

from codemods.calls import inlining
from codemods.calls.compatibility import other_default
from codemods.refactorings import ban, rename, switch
from codemods.refactorings.moving.destination import is_move, require_files
from codemods.refactorings.planning import Refactoring
from codemods.refactorings.variants import parsed, require_new, variant_of
from codemods.resolved import Mode, ResolvedRule, Variant
from codemods.rules import Rule
from discover.errors import Refusal
from discover.graphs import grouped
from discover.model.expressions import attribute_path
from discover.model.findings import Target
from discover.resolve.libraries import is_absent, is_read, is_unseen_member, near_names
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_beside, with_barrel_stubs, with_heir
from discover.symbols import GLOBALS, Kind, Symbol


def choose(resolver: Resolver, rules: Sequence[tuple[int, Rule]], targets: Sequence[Target]) -> list[Refactoring]:
    """For rules that share an API. With `--all`, renames are planned as one, however many definitions there are."""
    may_move = len(rules) == len(targets) == 1
    if may_move:
        require_files(resolver, rules[0][1], targets[0])
    resolved = [_resolved(resolver, rules, target, may_move) for target in targets]
    groups = grouped((_group_of(rule), rule) for rule in resolved)
    return [_refactoring(resolver, _merged(group)) for group in groups.values()]


def _refactoring(resolver: Resolver, rule: ResolvedRule) -> Refactoring:
    if rule.mode == "ban":
        return Refactoring(rule, ban.plan)
    if rule.mode == "move":
        from codemods.refactorings import move

        return move.resolve(resolver, rule)
    takes_name = _takes_name(resolver, rule.target, rule.variants)
    if rule.target.is_member:
        from codemods.refactorings import member_rename, member_switch

        return member_rename.resolve(resolver, rule) if takes_name else member_switch.resolve(resolver, rule)
    return rename.resolve(resolver, rule) if takes_name else Refactoring(rule, switch.plan)


def _takes_name(resolver: Resolver, target: Target, variants: Sequence[Variant]) -> bool:
    """Whether NEW is only another name in OLD's module or class: it is not there yet, or that cannot be read."""
    new = variants[0].new
    if new is None or len(variants) > 1 or variants[0].rule.template:
        return False
    is_inherited = target.root.is_library and new.is_library and new.parent in resolver.ancestors(target.root.parent)
    if not (is_inherited or is_beside(new, target.root)):
        return False
    if target.is_member and resolver.default:
        _refuse_other_side(resolver, target.root, new)
    return target.root.is_outside or target.root.is_library or not resolver.exists(new)


def _refuse_other_side(resolver: Resolver, old: Symbol, new: Symbol) -> None:
    """In JS a class and its instances have members of their own, and a function has a fixed `name` and `length`."""
    olds, news = ({binding.is_static for binding in resolver.bindings(own)} for own in (old, new))
    is_fixed = olds == {True} and new.name in ("name", "length") and resolver.kind(old.parent) is Kind.FUNCTION
    if old.is_editable and (is_fixed or (olds and news and olds.isdisjoint(news))):
        side = "on the class itself" if True in news or is_fixed else "on its instances"
        raise Refusal(f"{resolver.describe(new)} is taken {side}. Choose another name, or write a template.")


def _group_of(rule: ResolvedRule) -> object:
    return id(rule) if rule.mode == "switch" else (rule.mode, rule.target.is_member)


def _merged(rules: list[ResolvedRule]) -> ResolvedRule:
    roots = tuple(root for rule in rules for root in rule.target.roots)
    symbols = frozenset(symbol for rule in rules for symbol in rule.target.symbols)
    homes = frozenset(home for rule in rules for home in rule.homes)
    proved = frozenset(symbol for rule in rules for symbol in rule.target.proved)
    ruled_out = frozenset.intersection(*(rule.target.ruled_out for rule in rules))
    target = rules[0].target._replace(roots=roots, symbols=symbols, proved=proved, ruled_out=ruled_out)
    return rules[0]._replace(target=target, homes=homes)


def _is_own_alias(resolver: Resolver, new: Symbol, target: Target) -> bool:
    """After `export const assign = Object.assign`, a call of `assign` has arrived."""
    is_variable = any(resolver.kind(step) is Kind.VARIABLE for step in resolver.chain(new))
    return new.is_editable and new not in target.symbols and is_variable and bool(resolver.reaches(new, target.symbols))


def _resolved(resolver: Resolver, rules: Sequence[tuple[int, Rule]], target: Target, may_move: bool) -> ResolvedRule:
    if all(rule.new_text is None for _, rule in rules):
        return _rule(resolver, target, [parsed(resolver, Variant(number, rule, None)) for number, rule in rules], "ban")
    variants = [variant_of(resolver, number, rule, target) for number, rule in rules]
    first = variants[0]
    if first.new is None or len(variants) > 1 or first.rule.template:
        if len(variants) == 1 and first.new and _is_own_alias(resolver, first.new, target):
            target = target._replace(successors=frozenset({first.new, first.new.as_export()}))
        return _rule(resolver, target, variants, "switch")._replace(warning=_hides_builtin(resolver, first))
    if first.new in target.symbols:
        same = resolver.describe(first.new)
        raise Refusal(f"{first.rule.old} and {first.rule.new} are the same thing, {same}. Name a different NEW.")
    target = with_heir(resolver, target, first.new)
    if may_move and is_move(resolver, target, first.new):
        return _rule(resolver, target, variants, "move")
    inferred = inlining.inferred(resolver, first.rule, target.root, first.new)
    if _takes_name(resolver, target, variants) and not inferred:
        _refuse_default(resolver, target, first.new)
        if first.new.is_outside or first.new.is_library:
            require_new(resolver, first.new, first.rule)
        is_named_outside = not target.root.is_editable and first.rule.new is not None and not first.rule.new.is_bare
        rule = _rule(
            resolver, with_barrel_stubs(resolver, target), variants, "switch" if is_named_outside else "rename"
        )
        return rule._replace(warning=_unproved(resolver, first) or other_default(resolver, first, target))
    require_new(resolver, first.new, first.rule)
    if resolver.reaches(first.new, target.symbols):
        target = target._replace(successors=frozenset({first.new, first.new.as_export()}))
    if inferred:
        return _rule(resolver, target, [parsed(resolver, first._replace(rule=inferred))], "switch")
    rule = _rule(resolver, target, variants, "switch")
    warnings = (inlining.warning(resolver, target.root, first.new), other_default(resolver, first, target))
    return rule._replace(warning="; ".join(filter(None, warnings)))


def _unproved(resolver: Resolver, variant: Variant) -> str:
    """A warning for a NEW that is only taken to be in OLD's module, as in `six:text_type str` with no six installed."""
    new, typed = variant.new, variant.rule.new
    assert new is not None and typed is not None
    if is_absent(resolver, new) or is_unseen_member(resolver, new):  # it may be made at run time, or it was refused
        meant = "".join(f". Did you mean {name}?" for name in near_names(resolver, new)[:1])
        return f"the installed version does not show {resolver.describe(new)}{meant}"
    is_guess = typed.is_bare and new.is_outside and not resolver.is_member(new) and not is_read(resolver, new)
    if not is_guess or new.name not in resolver.language.BUILTINS:
        return ""
    builtin = resolver.describe(GLOBALS.child(new.name))
    return f"its module cannot be read, and {new.name} is taken from there. For the builtin, name it {builtin}"


def _hides_builtin(resolver: Resolver, variant: Variant) -> str:
    """A warning for the `open` in `os:mknod($P)` to `open($P, "a")`, which is `os.open`."""
    new, typed = variant.new, variant.rule.new
    if new is None or typed is None or not typed.is_bare or not new.is_outside or resolver.is_member(new):
        return ""
    if new.name not in resolver.language.BUILTINS or new.name == variant.rule.old.name or variant.rule.imports:
        return ""
    return (
        f"{new.name} is taken from OLD's module. For the builtin, name it {resolver.describe(GLOBALS.child(new.name))}"
    )


def _refuse_default(resolver: Resolver, target: Target, new: Symbol) -> None:
    """A default export has no name to change."""
    root = target.root
    if root.is_editable and target.is_default:
        named = [step for step in resolver.chain(root) if step.module == root.module and step != root]
        other = f", or rename {resolver.describe(named[-1])} instead" if named else ""
        raise Refusal(f"{resolver.describe(new)} does not exist. Export it first{other}.")


def _rule(resolver: Resolver, target: Target, variants: list[Variant], mode: Mode) -> ResolvedRule:
    rule = ResolvedRule(target, tuple(variants), mode, _homes(resolver, target))
    if rule.new is None:
        return rule
    first = next(variant for variant in variants if variant.new)
    what = first.importable
    is_a_name = first.spelled_by is None and (not what.members if what else len(rule.new.path) == 1)
    news = {variant.new for variant in variants if variant.new}
    # `axios:default.delete` is `axios:delete` to the resolver.
    news.update(*(resolver.symbols(attribute_path(new.whole_module, new.path)) for new in list(news) if new.is_outside))
    arrivals = news | {new.as_private() for new in news if new.is_export}
    return rule._replace(arrivals=frozenset(arrivals), importable=what, new_name=rule.new.name if is_a_name else None)


def _homes(resolver: Resolver, target: Target) -> frozenset[Symbol]:
    if resolver.default is None or target.is_member:
        return target.symbols
    return target.symbols | {root.whole_module.child(resolver.default) for root in target.roots if root.is_editable}
