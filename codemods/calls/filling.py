"""Filling a template in at one call: its head, its free names and the defaults of a wrapper."""

from __future__ import annotations

from tree_sitter import Node

from codemods.calls.matching import Filling
from codemods.calls.rendering import CallText
from codemods.calls.safety import NAMED_CONSTANT
from codemods.calls.selection import Matched
from codemods.fix import Fix, Importable, Piece, Unfixable, combined
from codemods.imports.importer import Spelling, reach
from codemods.imports.rewriter import Rewriter
from codemods.language import variables_in
from codemods.resolved import Variant
from discover.model.findings import Finding
from discover.model.occurrences import Occurrence
from discover.resolve.candidates import candidates, origins
from discover.symbols import GLOBALS, Symbol


def template_fix(rewriter: Rewriter, use: Finding, matched: Matched) -> Fix:
    variant, call = matched.variant, matched.call
    resolver, editor, file = rewriter.resolver, rewriter.editor, use.occurrence.file
    parsed, template = variant.parsed, variant.rule.template
    assert parsed is not None and template is not None
    if use.reads and rewriter.plan.liveness.is_shared(use.reads):
        raise Unfixable("its name is also bound to something else, which the template may not fit")
    in_call = [variable.word for variable in variables_in(resolver, file, call.node)]
    spelled, names_fix = _names(rewriter, use.occurrence, variant, in_call)
    filling, defaults_fix = _with_defaults(rewriter, use.occurrence, matched.filling)
    fix, carried = names_fix + defaults_fix, []
    if parsed.head is not None:
        callee = rewriter.callee(use, variant)
        spelled[parsed.head], fix = callee.pieces, callee.fix + fix
        carried = [call.callee] if callee.keeps_receiver else []
    takes_await = template.awaited or parsed.top.type == editor.GRAMMAR.awaiting
    replaced = call.awaited if call.awaited and takes_await else call.node
    edit = CallText(editor, file, parsed, filling, call, spelled, carried).edit(replaced)
    if edit is None:
        raise Unfixable("its arguments do not make a valid call in the template's order")
    return fix + Fix((edit,), released=tuple((file.path, name) for name in in_call))


def _names(
    rewriter: Rewriter, use: Occurrence, variant: Variant, in_call: list[str]
) -> tuple[dict[Node, list[Piece]], Fix]:
    """How the site has to spell each variable of the template."""
    resolver, parsed = rewriter.resolver, variant.parsed
    assert parsed is not None
    spelled: dict[Node, list[Piece]] = {}
    fixes = []
    for node in parsed.names:
        name = parsed.file.spelling(node)
        if not resolver.language.lookup(parsed.file, node, name).is_local:
            name, fix = _free_name(rewriter, use, variant, name)
            fixes.append(fix)
        elif name in in_call:
            raise Unfixable(f"the template binds `{name}`, which its arguments use too")
        spelled[node] = [resolver.occurrence_at(parsed.file, node).spell.format(name)]
    return spelled, combined(fixes)


def _with_defaults(rewriter: Rewriter, use: Occurrence, filling: Filling) -> tuple[Filling, Fix]:
    """A wrapper's default may name a constant of the wrapper's module."""
    filled, fixes = dict(filling), []
    for hole, default in filling.items():
        named = NAMED_CONSTANT.fullmatch(default) if isinstance(default, str) else None
        is_variable = named and rewriter.resolver.language.is_name(named[1], as_member=False)
        if named and is_variable and named[1] != rewriter.editor.GRAMMAR.omitted:
            name, fix = _from_wrapper(rewriter, use, named[1])
            filled[hole] = name + named[2]
            fixes.append(fix)
    return filled, combined(fixes)


def _free_name(rewriter: Rewriter, use: Occurrence, variant: Variant, name: str) -> Spelling:
    """A name in the template: from the rule's imports, from the wrapper's module, or as the site has it."""
    resolver, rule, new = rewriter.resolver, variant.rule, variant.new
    requests = (request for statement in rule.imports for request in rewriter.editor.parse_import(resolver, statement))
    if request := next((request for request in requests if request.local.partition(".")[0] == name), None):
        local, fix = reach(resolver, use, request.what, request.local, beside_use=False)
        if "." in request.local and local != request.local:
            raise Unfixable(f"the name {name} is taken here")
        return Spelling(local.partition(".")[0], fix)
    if rule.template and rule.template.inferred:
        return _from_wrapper(rewriter, use, name)
    if rule.new and new and not new.is_editable and new.module == name and rule.new.path == (name, *new.path):
        # It begins the rule's own full path, like the first `datetime` of `datetime.datetime.now`.
        return reach(resolver, use, Importable(new.whole_module, None), name, beside_use=False)
    seen, is_builtin = resolver.visible(use, name), name in resolver.language.BUILTINS
    if resolver.bindings(seen) and not (seen.is_local and is_builtin):
        return Spelling(name)
    if is_builtin:
        return reach(resolver, use, Importable(GLOBALS, name))
    defined = [thing for thing in candidates(resolver, name).things if thing.is_editable and resolver.bindings(thing)]
    if len(defined) != 1:
        raise Unfixable(f"the template needs `{name}`, which is not defined here; pass --import")
    return _imported(rewriter, use, defined[0], name)


def _from_wrapper(rewriter: Rewriter, use: Occurrence, name: str) -> Spelling:
    """A name as the wrapper's own module has it."""
    resolver = rewriter.resolver
    file = resolver.bindings(rewriter.rule.target.root)[-1].file
    return _imported(rewriter, use, origins(resolver, resolver.language.lookup(file, file.root, name))[0], name)


def _imported(rewriter: Rewriter, use: Occurrence, symbol: Symbol, name: str) -> Spelling:
    what = rewriter.editor.importable(rewriter.resolver, symbol, None) if symbol.path else Importable(symbol, None)
    if what is None or what.members:
        raise Unfixable(f"the template needs `{name}`, which cannot be imported here")
    return reach(rewriter.resolver, use, what, name, beside_use=False)
