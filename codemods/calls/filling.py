"""Filling a template in at one use: its head, its free names and the defaults of a wrapper."""

from __future__ import annotations

from tree_sitter import Node

from codemods.calls import names
from codemods.calls.compatibility import definitions
from codemods.calls.inlining import NAMED_CONSTANT
from codemods.calls.rendering import Renderer
from codemods.calls.rewrite import Rewrite
from codemods.calls.variables import declared
from codemods.fix import Fix, Importable, Piece, Span, Unfixable, combined
from codemods.imports.importer import Spelling, reach, through_module
from codemods.imports.load_order import is_ready
from codemods.imports.rewriter import Callee, Rewriter
from codemods.language import variables_in
from codemods.resolved import Variant
from discover.model.api_names import ApiName
from discover.model.findings import Finding
from discover.model.occurrences import Occurrence
from discover.resolve.candidates import candidates, origins
from discover.symbols import GLOBALS, Symbol


def template_fix(rewriter: Rewriter, use: Finding, rewrite: Rewrite) -> Fix:
    occurrence, variant, arrangement = use.occurrence, rewrite.variant, rewrite.arrangement
    file, template = occurrence.file, arrangement.template
    if use.reads and rewriter.plan.liveness.is_shared(use.reads):
        raise Unfixable("its name is also bound to something else, which the template may not fit")
    spelled, fix = _names(rewriter, occurrence, variant)
    carried = []
    if template.head is not None:
        callee = _head(rewriter, use._replace(occurrence=occurrence._replace(spell="{}")), variant)
        spelled[template.head], fix = callee.pieces, callee.fix + fix
        call = rewriter.resolver.call_of(occurrence)
        has_types = any(side and side.has_type_arguments for side in (variant.pattern, template))
        # It keeps `?.` and `<User>`.
        if call and call.unusual and call.brackets and call.node == rewrite.replaced and not has_types:
            start = call.callee if call.constructs else call.node
            spelled[template.head] = [Span(*file.file_span(start.start_byte, call.brackets.start_byte))]
        carried = [occurrence.whole] if callee.keeps_receiver and occurrence.whole else []
    defaults = {name: _default(rewriter, occurrence, text) for name, text in arrangement.captures.defaults.items()}
    captures = arrangement.captures._replace(defaults={name: default.text for name, default in defaults.items()})
    renderer = Renderer(
        rewriter.editor, file, rewrite.replaced, arrangement._replace(captures=captures), spelled, carried
    )
    edits = renderer.edits(occurrence.spell if rewrite.replaced == occurrence.node else "{}")
    released = tuple((file.path, path) for path in _paths_in(rewriter, occurrence, rewrite.replaced))
    return combined([fix, *(default.fix for default in defaults.values()), Fix(tuple(edits), released=released)])


def _paths_in(rewriter: Rewriter, use: Occurrence, replaced: Node) -> list[str]:
    """What the old code read, and so what may lose its import."""
    paths = [variable.word for variable in variables_in(rewriter.resolver, use.file, replaced)]
    return [*paths, use.file.spelling(use.receiver)] if use.receiver else paths


def _head(rewriter: Rewriter, use: Finding, variant: Variant) -> Callee:
    if variant.spelled_by is None:
        return rewriter.callee(use, variant)
    request, members = variant.spelled_by
    local, fix = reach(rewriter.resolver, use.occurrence, request.what, request.local)
    return Callee([".".join([local, *members])], fix, keeps_receiver=False)


def _names(rewriter: Rewriter, use: Occurrence, variant: Variant) -> tuple[dict[Node, list[Piece]], Fix]:
    """How the site has to spell each variable of the template."""
    resolver, template = rewriter.resolver, variant.parsed
    assert template is not None
    spelled: dict[Node, list[Piece]] = {}
    fixes = []
    for node in template.names:
        name = template.file.spelling(node)
        if resolver.language.lookup(template.file, node, name).is_local:
            continue
        if name in template.apis:
            text, fix = _qualified(rewriter, use, variant, template.apis[name])
        else:
            text, fix = _free_name(rewriter, use, variant, name)
        if text != name:
            spelled[node] = [resolver.occurrence_at(template.file, node).spell.format(text)]
        fixes.append(fix)
    return spelled, combined(fixes)


def _qualified(rewriter: Rewriter, use: Occurrence, variant: Variant, name: ApiName) -> Spelling:
    resolver = rewriter.resolver
    symbols = names.symbols_named(resolver, variant.rule, name)
    what = names.route_to(resolver, variant.rule, symbols[0], name) if len(symbols) == 1 else None
    if what is None:
        raise Unfixable(f"the template needs `{name}`, which cannot be imported here")
    if path := through_module(resolver, use, what):
        return Spelling(path)
    is_default = what.name == resolver.default
    local = rewriter.editor.module_local(use.file, what.module, None) if is_default else None
    text, fix = reach(resolver, use, what, local, beside_use=False)
    return Spelling(".".join([text, *what.members]), fix)


def _default(rewriter: Rewriter, use: Occurrence, text: str) -> Spelling:
    """A wrapper's default may name a constant of the wrapper's module."""
    named = NAMED_CONSTANT.fullmatch(text)
    is_variable = named and rewriter.resolver.language.is_name(named[1], as_member=False)
    if not named or not is_variable or text == rewriter.editor.GRAMMAR.omitted:
        return Spelling(text)
    name, fix = _from_wrapper(rewriter, use, named[1])
    return Spelling(name + named[2], fix)


def _free_name(rewriter: Rewriter, use: Occurrence, variant: Variant, name: str) -> Spelling:
    """A name in the template: from the rule's imports, from the wrapper's module, or as the site has it."""
    resolver, rule = rewriter.resolver, variant.rule
    for request in names.requests_of(resolver, rule):
        if request.local.partition(".")[0] == name:
            local, fix = reach(resolver, use, request.what, request.local, beside_use=False)
            if "." in request.local and local != request.local:
                raise Unfixable(f"the name {name} is taken here")
            return Spelling(local.partition(".")[0], fix)
    if rule.template and rule.template.inferred:
        return _from_wrapper(rewriter, use, name)
    what = variant.importable
    path = (what.module.module, *what.imported.path, *what.members) if what and what.module.is_outside else ()
    if what and rule.new and rule.new.path == path and path[0] == name:
        # It begins the rule's own full path, like the first `datetime` of `datetime.datetime.now`.
        return reach(resolver, use, Importable(what.module.whole_module, None), name, beside_use=False)
    return _as_the_site_has_it(rewriter, use, variant, name)


def _as_the_site_has_it(rewriter: Rewriter, use: Occurrence, variant: Variant, name: str) -> Spelling:
    resolver = rewriter.resolver
    seen = resolver.visible(use, name)
    if name in resolver.language.BUILTINS and (seen.is_nested or not resolver.bindings(seen)):
        return reach(resolver, use, Importable(GLOBALS, name))
    if not resolver.bindings(seen):
        things = candidates(resolver, name).things
        defined = [thing for thing in things if thing.is_editable and resolver.bindings(thing)]
        if len(defined) != 1:
            raise Unfixable(f"the template needs `{name}`, which is not defined here; pass --import")
        return _imported(rewriter, use, defined[0], name)
    # With `scale($X, UNIT)`, a parameter that happens to be called UNIT is hardly what was meant.
    rivals = [resolver.language.lookup(use.file, use.file.root, name)]
    rivals += [variant.new.whole_module.child(name)] if variant.new and variant.new.is_editable else []
    if seen.is_nested and any(resolver.bindings(rival) for rival in rivals):
        raise Unfixable(f"a local hides the `{name}` that the template may mean; name it as module:{name}")
    if not is_ready(resolver, seen, use):
        raise Unfixable(f"the template needs `{name}`, which is not set yet when this runs")
    return Spelling(name)


def _from_wrapper(rewriter: Rewriter, use: Occurrence, name: str) -> Spelling:
    """A name as the wrapper's own module has it."""
    resolver, old = rewriter.resolver, rewriter.rule.target.root
    if not old.is_editable:
        return _from_library(rewriter, use, old, name)
    file = resolver.bindings(old)[-1].file
    return _imported(rewriter, use, origins(resolver, resolver.language.lookup(file, file.root, name))[0], name)


def _from_library(rewriter: Rewriter, use: Occurrence, old: Symbol, name: str) -> Spelling:
    """By its public path. What a library keeps to itself has no place in the repository."""
    from discover.deprecations.marks import marking_of

    resolver, marking = rewriter.resolver, marking_of(rewriter.resolver)
    code = marking.code_of(resolver, declared(resolver, old))
    files = [binding.file for binding in definitions(resolver, code)] if code else []
    symbol = declared(resolver, resolver.language.lookup(files[-1], files[-1].root, name)) if files else None
    public = marking.public_path(resolver, symbol, old) if symbol and symbol.path else None
    if public is None:
        raise Unfixable(f"the template needs the library's `{name}`, which is not public")
    return _imported(rewriter, use, public, name)


def _imported(rewriter: Rewriter, use: Occurrence, symbol: Symbol, name: str) -> Spelling:
    what = rewriter.editor.importable(rewriter.resolver, symbol, None) if symbol.path else Importable(symbol, None)
    if what is None or what.members:
        raise Unfixable(f"the template needs `{name}`, which cannot be imported here")
    return reach(rewriter.resolver, use, what, name, beside_use=False)
