"""What a rule's NEW means in one language, and the refusals of one that can mean nothing."""

from __future__ import annotations

from codemods.calls.selection import refuse_endless
from codemods.calls.templates import parse_template
from codemods.language import editor_for
from codemods.resolved import Variant
from codemods.rules import SELF, Rule, Template, placeholders
from discover.errors import Refusal
from discover.model.api_names import ApiName
from discover.model.expressions import attribute_path
from discover.model.findings import Target
from discover.resolve.resolver import Resolver
from discover.resolve.targets import new_symbol
from discover.symbols import GLOBALS, Symbol


def variant_of(resolver: Resolver, number: int, rule: Rule, target: Target) -> Variant:
    template = rule.template
    if rule.new is None:
        headless = Variant(number, rule, None)
        return parsed(resolver, headless) if rule.new_text and template else headless
    _require_name(resolver, rule.new, target)
    if template and _takes_receiver(template) and not target.is_member:
        raise Refusal(
            f"$SELF stands for a method's receiver, and {resolver.describe(target.root)} is not a method."
            " Name OLD as Class.method."
        )
    on_receiver = template is None or SELF not in placeholders(template.after)
    new = _imported(resolver, rule, rule.new) or new_symbol(resolver, rule.new, rule.old, target, on_receiver)
    if rule.later and not resolver.exists(new):  # another rule has already moved it on
        return variant_of(resolver, number, rule._replace(new=rule.later[0], later=rule.later[1:]), target)
    if template is None:
        return Variant(number, rule, new)
    if rule.new.is_bare and not template.on_receiver and not _is_defined(resolver, new):
        new = _function_or_builtin(resolver, rule, target, on_receiver) or new
    require_new(resolver, new, rule)
    variant = parsed(resolver, Variant(number, rule, new))
    if new in target.symbols:
        refuse_endless(resolver, variant, target.root)
    return variant


def _takes_receiver(template: Template) -> bool:
    return template.on_receiver or SELF in placeholders(template.after)


def _is_defined(resolver: Resolver, symbol: Symbol) -> bool:
    return symbol.is_readable and resolver.exists(symbol)


def _function_or_builtin(resolver: Resolver, rule: Rule, target: Target, on_receiver: bool) -> Symbol | None:
    """A template's bare head that is nowhere beside OLD."""
    assert rule.new is not None
    function = new_symbol(resolver, rule.new, rule.old, target, on_receiver=False)
    if _is_defined(resolver, function):
        return function
    may_be_method = target.is_member and on_receiver
    return GLOBALS.child(rule.new.name) if rule.new.name in resolver.language.BUILTINS and not may_be_method else None


def require_new(resolver: Resolver, new: Symbol, rule: Rule) -> None:
    if not new.is_readable or resolver.exists(new):
        return
    may_be_inherited = any(not cls.is_readable for cls in resolver.ancestors(new.parent))
    if may_be_inherited and rule.template:
        return
    hint = "a template cannot change a definition" if rule.template else "a rename stays in its module"
    raise Refusal(f"{resolver.describe(new)} does not exist, and {hint}. Define it first, or name NEW as module:name.")


def _imported(resolver: Resolver, rule: Rule, new: ApiName) -> Symbol | None:
    """NEW, where one of the rule's imports brings it in."""
    editor = editor_for(resolver)
    statements = rule.imports if new.module is None else ()
    for what, local, _ in (request for statement in statements for request in editor.parse_import(resolver, statement)):
        head = tuple(local.split("."))
        members = new.path[len(head) :]
        if new.path[: len(head)] != head or not (what.name or members):
            continue
        path = (what.name, *members) if what.name else members
        defined = resolver.symbols(attribute_path(what.module, path)) if what.module.is_readable else []
        return defined[0] if defined else what.module.child(*path)
    return None


def _require_name(resolver: Resolver, new: ApiName, target: Target) -> None:
    as_member = len(new.path) > 1 or target.is_member or (new.name == resolver.default and not new.is_bare)
    if not resolver.language.is_name(new.name, as_member):
        fault = "a reserved word" if new.name.isidentifier() else "not an identifier"
        raise Refusal(f"{new.name!r} is {fault} in {resolver.registration.title}. Choose another name for NEW.")


def parsed(resolver: Resolver, variant: Variant) -> Variant:
    assert variant.rule.template is not None
    return variant._replace(parsed=parse_template(resolver, variant.rule.template, has_head=variant.new is not None))
