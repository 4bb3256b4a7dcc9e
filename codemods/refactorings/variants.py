"""What a rule's NEW means in one language, and the refusals of one that can mean nothing."""

from __future__ import annotations

from codemods.calls import names, natures
from codemods.calls.compatibility import signatures
from codemods.calls.forms import Forms
from codemods.calls.parsing import parse_pattern, parse_replacement
from codemods.calls.sorts import sorts_of
from codemods.calls.variables import declared
from codemods.resolved import Imported, Variant
from codemods.rules import CONSTANTS, Rule, has_parentheses
from codemods.templates import HEAD, SELF, Sort, Template, is_statement, placeholders
from discover.errors import Refusal
from discover.model.api_names import ApiName
from discover.model.expressions import Attr, Instance
from discover.model.findings import Target
from discover.model.occurrences import Role
from discover.regexes import regex
from discover.resolve import libraries, packages
from discover.resolve.candidates import qualified
from discover.resolve.new_symbols import in_own_subclass, new_symbol
from discover.resolve.registration import decorators_of
from discover.resolve.resolver import Resolver
from discover.resolve.targets import is_beside
from discover.symbols import GLOBALS, Kind, Symbol

_ASSIGNED_MEMBER = regex(r"\$SELF\.(\w+) = ")
_OWN_FILE = regex(r"[\w-]+\.(?:[cm]js|[cm]?ts|[jt]sx)")  # a package may be called chart.js
_NAME_AS_VALUE = regex(r"\A\(([\w.:/@-]+)\)\Z")


def variant_of(resolver: Resolver, number: int, rule: Rule, target: Target) -> Variant:
    if _is_constant(resolver, rule, target):
        rule = _with_template(rule, rule.new_text or "")._replace(new=None)
    if _starts_with_variable(resolver, rule):
        written = rule.template or _with_template(rule, "").template
        assert written is not None
        rule = rule._replace(new=None, template=Template(written.pattern, rule.new_text))
    _require_receiver(resolver, rule, target)
    if rule.new is None:
        return _checked(resolver, parsed(resolver, Variant(number, rule, None)), target)
    _require_name(resolver, rule.new, target)
    new = _new_symbol(resolver, rule, rule.new, target)
    if rule.later and not resolver.exists(new):  # another rule has already moved it on
        return variant_of(resolver, number, rule._replace(new=rule.later[0], later=rule.later[1:]), target)
    variant = Variant(number, rule, new, names.route_to(resolver, rule, new, rule.new))
    if rule.template is None and _parentheses_matter(resolver, variant, target):
        rule = _with_template(rule, f"{HEAD}()" if has_parentheses(rule.new_text or "") else HEAD)
    if rule.template is None:
        return variant
    _refuse_other_receiver(resolver, variant)
    require_new(resolver, new, rule)
    variant = variant._replace(rule=rule, spelled_by=_own_spelling(resolver, rule, new, target))
    return _checked(resolver, parsed(resolver, variant), target)


def parsed(resolver: Resolver, variant: Variant) -> Variant:
    template = variant.rule.template
    if template is None:
        return variant
    pattern = parse_pattern(resolver, template.pattern)
    written = _NAME_AS_VALUE.sub(r"\1", template.replacement or "")
    replacement = parse_replacement(resolver, written, pattern) if written else None
    return variant._replace(pattern=pattern, parsed=replacement)


# Rules that look like two names, and are more


def _is_constant(resolver: Resolver, rule: Rule, target: Target) -> bool:
    """`True` is a name in JavaScript, and `true` is one in Python."""
    is_reserved = rule.new is not None and not resolver.language.is_name(rule.new.name, target.is_member)
    return rule.new_text in CONSTANTS and (is_reserved or (rule.new_text == "undefined" and rule.new is not None))


def _starts_with_variable(resolver: Resolver, rule: Rule) -> bool:
    """`self.size` and `np.sum($X)` mean what they do at each site, unless a package of that name is at hand."""
    new = rule.new
    if new is None or new.module is not None or len(new.path) < 2 or names.imported(resolver, rule, new):
        return False
    head, symbols = new.path[0], names.symbols_named(resolver, rule, new)
    if not all(one.is_outside and one.module == head and not libraries.is_read(resolver, one) for one in symbols):
        return False
    if packages.is_package(resolver, head):
        return False
    # Once a pass has rewritten a file, it spells NEW in the place of OLD.
    files = resolver.files_holding([rule.old.name, ".".join(new.path)], code_only=True)
    bound = (found.binds for file in files for found in resolver.occurrences(file, head))
    return any(name and len(name.path) == 1 for name in bound)


def _parentheses_matter(resolver: Resolver, variant: Variant, target: Target) -> bool:
    """`old()` is as a rule just a function's name. In `get_settings()` to `settings`, and back, it is a call."""
    rule, old, new = variant.rule, target.root, variant.new
    assert new is not None
    if has_parentheses(rule.old_text) == has_parentheses(rule.new_text or "") or not resolver.exists(new):
        return False
    if not has_parentheses(rule.old_text):
        return _is_value(resolver, old) or (not old.is_readable and old.name.isupper())
    is_attribute = variant.importable is not None and bool(variant.importable.members) and not is_beside(new, old)
    takes_nothing = not any(signature.parameters or signature.rest for signature in signatures(resolver, old))
    may_be_value = not new.is_editable and not signatures(resolver, new)
    is_named_so = old.name.lower().replace("_", "") == f"get{new.name}".lower().replace("_", "")
    is_its_getter = is_named_so and len(old.path) > 1 and old.parent == new.parent
    is_constant = may_be_value and takes_nothing and (is_attribute or is_its_getter)  # `timezone.utc`, `app.name`
    return _is_value(resolver, new) or is_constant or _is_instance(resolver, rule, new, old)


def _is_instance(resolver: Resolver, rule: Rule, new: Symbol, old: Symbol) -> bool:
    """In `Parser()` to `parser`, that variable may hold an instance, or something that makes one."""
    is_variable = resolver.kind(declared(resolver, new)) is Kind.VARIABLE
    is_named_so = old.name[:1].isupper() and (new.name.islower() or new.name.isupper())
    if not (is_variable and is_named_so) or natures.is_callable(resolver, new):
        return False
    if all(isinstance(value, Instance) and old in resolver.ancestors(value.cls) for value in resolver.values(new)):
        return True
    raise Refusal(
        f"It cannot be told whether {rule.new_text} is to be called. If so, write NEW as '{rule.new_text}()'."
        f" If it is the instance, write '({rule.new_text})'."
    )


def _is_value(resolver: Resolver, symbol: Symbol) -> bool:
    return natures.is_property(resolver, symbol) or natures.is_callable(resolver, symbol) is False


def _with_template(rule: Rule, replacement: str) -> Rule:
    return rule._replace(template=Template(f"{HEAD}()" if has_parentheses(rule.old_text) else HEAD, replacement))


# NEW's symbol


def _new_symbol(resolver: Resolver, rule: Rule, name: ApiName, target: Target) -> Symbol:
    template = rule.template
    by_import = None if template and template.on_receiver else names.imported(resolver, rule, name)
    if by_import and (by_import.request.what.name or by_import.members):
        return names.imported_symbol(resolver, by_import)
    if template and name.is_bare and target.is_default:  # `expect`, as the files call the default export
        imported = (found.binds for found in resolver.everywhere(name.name) if found.role.is_entry)
        if any(resolver.reaches(bound, target.symbols) for bound in imported):
            return target.root
    # In `render($SELF)` the receiver goes elsewhere, so `render` is no method.
    may_be_member = template is None or template.on_receiver or SELF not in placeholders(template.replacement or "")
    new = new_symbol(resolver, name, rule.old, target, may_be_member)
    if template and template.on_receiver and libraries.surely_lacks(resolver, new):
        return in_own_subclass(resolver, new) or new
    if new in target.symbols and _means_builtin(resolver, rule, name, target):
        return GLOBALS.child(name.name)
    if template is None or template.on_receiver or not name.is_bare or _is_defined(resolver, new):
        return new
    function = new_symbol(resolver, name, rule.old, target, on_receiver=False)
    if _is_defined(resolver, function):
        return function
    # A class that cannot be read may have a method `filter`, but has no member `Date`.
    builtin = GLOBALS.child(name.name)
    may_be_method = target.is_member and may_be_member and resolver.kind(builtin) is not Kind.CLASS
    return builtin if name.name in resolver.language.BUILTINS and not may_be_method else new


def _means_builtin(resolver: Resolver, rule: Rule, name: ApiName, target: Target) -> bool:
    """`Number.isNaN($X)` to `isNaN($X)` would change nothing if both were one function."""
    is_alike = rule.template is None or (_only_respells(rule.template) and not rule.template.on_receiver)
    is_method = target.is_member and not target.root.is_global
    return is_alike and name.is_bare and not is_method and name.name in resolver.language.BUILTINS


def _only_respells(template: Template) -> bool:
    return template.pattern.replace(" ", "") == (template.replacement or "").replace(" ", "")


def _is_defined(resolver: Resolver, symbol: Symbol) -> bool:
    return libraries.is_read(resolver, symbol) or (symbol.is_editable and resolver.exists(symbol))


def _own_spelling(resolver: Resolver, rule: Rule, new: Symbol, target: Target) -> Imported | None:
    """With `--import 'import numpy as np'`, the template's `np.sum(...)` is written just so."""
    by_import = names.imported(resolver, rule, rule.new) if rule.new else None
    if by_import is None or any(new.is_within(old) for old in target.symbols):
        return None
    return by_import if by_import.request.local != by_import.request.what.name else None


# Refusals


def _refuse_other_receiver(resolver: Resolver, variant: Variant) -> None:
    """In `ndarray.flat.copy()`, $SELF is what `flat` gives. The user may have meant the array."""
    rule, new = variant.rule, variant.new
    if not (rule.template and rule.template.on_receiver and new and len(rule.old.path) > 2) or resolver.bindings(new):
        return
    owner = rule.old._replace(path=rule.old.path[:-1])
    if any(map(resolver.bindings, qualified(resolver, owner._replace(path=(*owner.path[:-1], new.name))))):
        meant = rule.old_text.replace(str(owner), f"({owner})", 1)
        raise Refusal(
            f"$SELF would be a {new.parent.name}, which has no {new.name}. For the {owner.path[-2]}, write {meant!r}."
        )


def require_new(resolver: Resolver, new: Symbol, rule: Rule) -> None:
    is_lacking = len(new.path) == 1 and (new.is_missing or (new.is_editable and not resolver.exists(new)))
    if is_lacking and len(rule.old.path) > 1 and rule.old.path[-2][:1].isupper():
        raise Refusal(
            f"{resolver.describe(new)} does not exist, and a member does not move out of its class."
            " Write it as a function there, and run this again to repoint the uses."
        )
    if new.is_missing and new.name == resolver.default:
        raise Refusal(f"A move makes no default export. Move it under a name, as in {new.module}:{rule.old.name}.")
    if new.is_missing or (new.is_outside and _OWN_FILE.fullmatch(new.module)):
        raise Refusal(
            f"The module {new.module} is not there. Create it with {new.name} in it, or check its spelling."
            " If it is a package, add that to the dependencies first."
        )
    packages.refuse_slip(resolver, new)
    if libraries.surely_lacks(resolver, new) or libraries.is_misspelled(resolver, new):
        meant = "".join(f" Did you mean {name}?" for name in libraries.near_names(resolver, new)[:1])
        raise Refusal(
            f"The installed version has no {resolver.describe(new)}.{meant}"
            " If a later version has it, install that first, or pass --types off."
        )
    if not new.is_editable or resolver.exists(new):
        return
    may_be_inherited = any(not cls.is_editable for cls in resolver.ancestors(new.parent))
    if may_be_inherited and rule.template:
        return
    if not rule.template and len(new.path) == 1 and rule.new and not rule.new.is_bare:
        defined = (found for found in resolver.everywhere(rule.old.name) if found.role is Role.DEFINITION)
        homes = resolver.language.modules_named(resolver.project, rule.old.module) if rule.old.module else None
        inner = (found for found in defined if found.binds and found.binds.is_local)
        if found := next((found for found in inner if homes is None or found.file.module in homes), None):
            raise Refusal(
                f"{resolver.describe(new)} does not exist, and the {rule.old.name} at {found.where} is inside a"
                " function. Lift it to the top of its module, and run this again."
            )
        raise Refusal(
            f"{resolver.describe(new)} does not exist, and {rule.old} is no definition that could move there."
            f" Define or re-export it in {new.module}, and run this again to repoint the uses."
        )
    hint = "a template cannot change a definition" if rule.template else "a rename stays in its module"
    elsewhere = "" if rule.new and rule.new.module else ", or name NEW as module:name"
    raise Refusal(f"{resolver.describe(new)} does not exist, and {hint}. Define it first{elsewhere}.")


def _require_name(resolver: Resolver, new: ApiName, target: Target) -> None:
    as_member = len(new.path) > 1 or target.is_member or (new.name == resolver.default and not new.is_bare)
    if not resolver.language.is_name(new.name, as_member):
        fault = "a reserved word" if new.name.isidentifier() else "not an identifier"
        raise Refusal(f"{new.name!r} is {fault} in {resolver.registration.title}. Choose another name for NEW.")


def _require_receiver(resolver: Resolver, rule: Rule, target: Target) -> None:
    takes_receiver = SELF in placeholders(rule.new_text or "") or any(test.name == "SELF" for test in rule.where)
    if rule.template and takes_receiver and not target.is_member:
        raise Refusal(
            f"$SELF stands for a method's receiver, and {resolver.describe(target.root)} is not a method."
            " Name OLD as Class.method."
        )


def _require_setter(resolver: Resolver, rule: Rule, target: Target) -> None:
    assigned = _ASSIGNED_MEMBER.match(rule.new_text or "")
    for member in resolver.symbols(Attr(Instance(target.root.parent), assigned[1])) if assigned else ():
        decorators = {own.file.spelling(node) for own in resolver.bindings(member) for node in decorators_of(own)}
        has_setter = any(f"{member.name}.setter".encode() in own.file.text for own in resolver.bindings(member))
        if "@property" in decorators and not has_setter:
            raise Refusal(f"{resolver.describe(member)} is a property without a setter. Give it one first.")


def _checked(resolver: Resolver, variant: Variant, target: Target) -> Variant:
    _require_setter(resolver, variant.rule, target)
    pattern, replacement = variant.pattern, variant.parsed
    if pattern is None or replacement is None or is_statement(variant.rule.new_text or ""):
        return variant
    if pattern.top == pattern.head and natures.is_function(resolver, target.root):
        is_call = replacement.is_one_call and not (variant.new and variant.new.name in ("partial", "bind"))
        if is_call or Sort.FUNCTION not in sorts_of(resolver, replacement.file, replacement.top):
            example = f"{variant.rule.old_text}($A, $B)"
            raise Refusal(f"NEW is a template, so OLD has to name its arguments too, as in '{example}'.")
    if variant.new in target.symbols:
        if variant.rule.template and _only_respells(variant.rule.template):
            same = resolver.describe(target.root)
            raise Refusal(f"OLD and NEW are the same call of {same}. To switch to a namesake, name it as module:name.")
        signature = next(reversed(signatures(resolver, target.root)), None)
        Forms(resolver, variant, signature, keeps_old=True).refuse_endless()
    return variant
