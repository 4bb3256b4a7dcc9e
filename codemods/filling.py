"""Filling a template in at one call: its head, its free names and the defaults of a wrapper."""

from __future__ import annotations

from typing import TYPE_CHECKING

from codemods.call_text import CallText, Pieces
from codemods.calls import syntax_for
from codemods.editor import Importable
from codemods.importer import Fix, Unreachable, combined
from codemods.moves import Variant
from codemods.refactor import NAMED_CONSTANT, Matched
from codemods.rewrite import Rewriter
from discover.candidates import candidates, origins
from discover.language import Occurrence
from discover.search import Finding
from discover.values import GLOBALS, Symbol

if TYPE_CHECKING:
    from tree_sitter import Node


def template_fix(rewriter: Rewriter, use: Finding, matched: Matched) -> Fix:
    variant, call, filling = matched.variant, matched.call, dict(matched.filling)
    found, parsed, template = use.occurrence, variant.parsed, variant.rule.template
    assert parsed is not None and template is not None
    code, language, syntax = found.code, rewriter.resolver.language, syntax_for(rewriter.resolver.name)
    if use.reads and rewriter.offers.is_shared(use.reads):
        raise Unreachable("its name is also bound to something else, which the template may not fit")
    spelled: dict[Node, Pieces] = {}
    fixes: list[Fix] = []
    carries_callee = False
    if parsed.head is not None:
        spelled[parsed.head], fix, carries_callee = rewriter.callee(use, variant)
        fixes.append(fix)
    in_call = [code.spelling(node) for node in syntax.names_in(code, call.node)]
    for node in parsed.names:
        name = parsed.code.spelling(node)
        if not language.lookup(parsed.code, node, name).is_local:
            name, fix = _free_name(rewriter, found, variant, name)
            fixes.append(fix)
        elif name in in_call:
            raise Unreachable(f"the template binds `{name}`, which its arguments use too")
        spelled[node] = [language.occurrence(parsed.code, node.start_byte, node.end_byte).spell.format(name)]
    for hole, default in filling.items():
        named = NAMED_CONSTANT.fullmatch(default) if isinstance(default, str) else None
        if named and named[1] not in (*language.RESERVED, syntax.OMITTED):
            name, fix = _from_wrapper(rewriter, found, named[1])
            filling[hole] = name + named[2]
            fixes.append(fix)
    replaced = call.awaited if call.awaited and (template.awaited or syntax.is_await(parsed.top)) else call.node
    carried = [call.callee] if carries_callee else []
    edit = CallText(syntax, code, parsed, filling, call, spelled, carried).edit(replaced)
    if edit is None:
        raise Unreachable("its arguments do not make a valid call in the template's order")
    released = tuple((code.path, name) for name in in_call)
    return combined(*fixes, Fix((edit,), released=released))


def _free_name(rewriter: Rewriter, found: Occurrence, variant: Variant, name: str) -> tuple[str, Fix]:
    """A name in the template: from the rule's imports, from the wrapper's module, or as the site has it."""
    resolver, rule, reach = rewriter.resolver, variant.rule, rewriter.importer.reach
    for want in (want for statement in rule.imports for want in rewriter.editor.parse_import(resolver, statement)):
        if want.local.partition(".")[0] == name:
            local, fix = reach(found, want.what, want.local, beside_use=False)
            if "." in want.local and local != want.local:
                raise Unreachable(f"the name {name} is taken here")
            return local.partition(".")[0], fix
    if rule.template and rule.template.inferred:
        return _from_wrapper(rewriter, found, name)
    new = variant.new
    if rule.new and new and not new.in_repository and new.module == name and rule.new.path == (name, *new.path):
        # It begins the rule's own full path, like the first `datetime` of `datetime.datetime.now`.
        return reach(found, Importable(new._replace(path=()), None), name, beside_use=False)
    seen, is_builtin = resolver.language.lookup(found.code, found.node, name), name in resolver.language.BUILTINS
    if resolver.bindings(seen) and not (seen.is_local and is_builtin):
        return name, Fix()
    if is_builtin:
        return reach(found, Importable(GLOBALS, name))
    defined = [one for one in candidates(resolver, name).things if one.in_repository and resolver.bindings(one)]
    if len(defined) != 1:
        raise Unreachable(f"the template needs `{name}`, which is not defined here; pass --import")
    return _imported(rewriter, found, defined[0], name)


def _from_wrapper(rewriter: Rewriter, found: Occurrence, name: str) -> tuple[str, Fix]:
    """A name as the wrapper's own module has it."""
    resolver = rewriter.resolver
    code = resolver.bindings(rewriter.move.target.roots[0])[-1].code
    return _imported(rewriter, found, origins(resolver, resolver.language.lookup(code, code.root, name))[0], name)


def _imported(rewriter: Rewriter, found: Occurrence, symbol: Symbol, name: str) -> tuple[str, Fix]:
    what = rewriter.editor.importable(rewriter.resolver, symbol, None) if symbol.path else Importable(symbol, None)
    if what is None or what.members:
        raise Unreachable(f"the template needs `{name}`, which cannot be imported here")
    return rewriter.importer.reach(found, what, name, beside_use=False)
