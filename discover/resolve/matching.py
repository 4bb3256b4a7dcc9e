"""What one occurrence is to the old API: a use, perhaps one, or provably none."""

from __future__ import annotations

from itertools import islice

from discover.memo import memoized
from discover.model.expressions import Expr
from discover.model.findings import Finding, Match, Target
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.regexes import regex
from discover.resolve import (
    bundle_globals,
    doctest_globals,
    fields,
    loose_declarations,
    loose_keys,
    models,
    name_lists,
    own_names,
    pages,
    receivers,
)
from discover.resolve.registration import registering_decorator
from discover.resolve.resolver import Resolver
from discover.symbols import DEFAULT, GLOBALS, Kind, Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.syntax.parser import is_broken

_TAG_BEFORE = regex(rb"\{[{%][^{}]*[\w)\]?]\.$")
_TEMPLATE_BEFORE = regex(rb"""\btemplate:\s*["'`]\Z""")
_IN_TEMPLATE = Doubt(Cause.STRING, "a template's tag may reach it")
_AS_KEY = Doubt(Cause.STRING, "it may stand for the member's name")
_AS_ELSEWHERE = Doubt(Cause.STRING, "a function of that name takes it as the member's key elsewhere")
_ADDS_NAMES = regex(
    rb"(?m)^def __getattr__|sys\.modules\[__name__\]"
    rb"|(?<! in )\bglobals\(\)(?!\.(?:get|items|keys|values)\(|\[[^\]]*\](?! *=[^=]))"
)
_WHY_UNRELATED = {
    Role.KEYWORD: "a keyword argument",
    Role.KEY: "an object's key",
    Role.MODULE: "the name of a module",
    Role.LABEL: "a label, or a tag of HTML",
}


def leading_to(resolver: Resolver, target: Target, expr: Expr | None) -> Symbol | None:
    """The symbol that the expression names, if OLD is behind it. Past `new = old`, a name is NEW's already."""
    symbol = resolver.reaches(expr, target.symbols)
    if target.successors and resolver.reaches(symbol, target.successors):
        return None
    return symbol


def matched(resolver: Resolver, target: Target, occurrence: Occurrence) -> Finding | None:
    """A finding if the occurrence is a use or may be one."""
    findings = (_matched(resolver, target, part) for part in occurrence.parts)
    first = next(filter(None, findings), None)
    is_shorthand = first is not None and target.is_member and first.occurrence.also and first.occurrence.variable
    key = next(findings, None) if is_shorthand else None
    if first is None or key is None:
        return first
    # After `const { old } = props`, both the variable and the key of `{ old }` may be OLD's.
    both = first._replace(with_key=key)
    return both.doubted(key.doubt) if key.doubt and not first.doubt else both


def _matched(resolver: Resolver, target: Target, occurrence: Occurrence) -> Finding | None:
    is_keyword = occurrence.role is Role.KEYWORD
    if is_keyword and target.is_member and (unsure := receivers.about_keyword(resolver, target, occurrence)):
        return Finding(occurrence, Match.UNSURE, unsure.reason, doubt=unsure)
    occurrence = fields.as_field(resolver, target, occurrence)
    if target.is_member:
        occurrence = receivers.as_key(resolver, occurrence)
    is_text = occurrence.role in (Role.TEXT, Role.STRING) and not leading_to(resolver, target, occurrence.reads)
    if is_text and occurrence.word == target.name:
        occurrence = _as_name(resolver, target, occurrence)
    reads = leading_to(resolver, target, occurrence.reads)
    binds = leading_to(resolver, target, occurrence.binds)
    doubt = receivers.doubt_about(resolver, target, occurrence, reads)
    if occurrence.word == target.name:
        doubt = doubt or _by_registered_name(resolver, target, occurrence)
        doubt = (
            why_illegible(occurrence)
            or doubt
            or (None if reads or binds else _leads_nowhere(resolver, target, occurrence))
        )
    elif reads is None:
        doubt = None  # an alias's name on some other object is no reason for review
    if not (reads or binds or doubt):
        return None
    if target.is_member and not (reads or binds):
        occurrence = as_plain_read(occurrence)
    if not (reads or binds) and target.heir and resolver.reaches(occurrence.reads, {target.heir}):
        return None  # `React.JSX.Element` is NEW, whatever else is unknown about it
    assigned_to = leading_to(resolver, target, occurrence.assigned_to) if reads else None
    finding = Finding(occurrence, Match.USE, "", reads, binds, assigned_to)
    if doubt := doubt or occurrence.doubt or _as_compared_path(resolver, occurrence, reads):
        return finding.doubted(doubt)
    return finding._replace(reason=_why_a_use(resolver, target, finding))


def _as_compared_path(resolver: Resolver, string: Occurrence, reads: Symbol | None) -> Doubt | None:
    """A tool that asks `name == "typing.Iterable"` talks about other code, and so may each such string."""
    if string.role is not Role.STRING or string.path_start is None or reads is None or reads.is_editable:
        return None
    module = string.file.text[string.path_start : string.start].decode(errors="replace")
    source = next(iter(resolver.snapshot.holding([f"== {quote}{module}" for quote in "\"'"])), None)
    return Doubt(Cause.STRING, f"{source.path} compares names with such a path, so it may be data") if source else None


def as_plain_read(use: Occurrence) -> Occurrence:
    """In `const { old } = make()` the resolver cannot follow the variable, so that keeps its name."""
    if not use.role.is_entry:
        return use
    spell = f"{{}}: {use.word}" if use.binds else use.spell
    return use._replace(role=Role.REFERENCE, binds=None, assigned_to=None, spell=spell)


def _as_name(resolver: Resolver, target: Target, text: Occurrence) -> Occurrence:
    """A string that no construct explains may still be shown by its company to name OLD."""
    if doubt := own_names.about_string(resolver, target, text):
        return text._replace(role=Role.DERIVED, reads=target.root, doubt=doubt)
    if target.is_member and text.role is Role.TEXT and _is_in_template_tag(text):
        return text._replace(role=Role.STRING, reads=target.root, doubt=_IN_TEMPLATE)
    if target.is_member and text.is_quoted and (doubt := loose_keys.about_string(resolver, target, text)):
        return text._replace(role=Role.STRING, reads=target.root, doubt=doubt)
    if target.is_member and loose_keys.is_compared_with_key(text) and _has_other_site(resolver, target, text.file):
        return text._replace(role=Role.STRING, reads=target.root, doubt=_AS_KEY)
    if target.is_member and loose_keys.callee_of(text) in _taking_key(resolver, target):
        return text._replace(role=Role.STRING, reads=target.root, doubt=_AS_ELSEWHERE)
    if doubt := models.about_string(resolver, target, text) or models.about_key(resolver, target, text):
        return text._replace(role=Role.STRING, reads=target.root, doubt=doubt)
    return name_lists.as_listed(resolver, target, text) if text.is_quoted else text


@memoized
def _taking_key(resolver: Resolver, target: Target) -> set[str]:
    """The names of the functions that are given the member's name as a `keyof` its type."""
    strings = (own for own in resolver.everywhere(target.name) if loose_keys.callee_of(own))
    keys = (receivers.as_key(resolver, string) for string in strings)
    return {loose_keys.callee_of(key) for key in keys if leading_to(resolver, target, key.reads)}


def _has_other_site(resolver: Resolver, target: Target, file: ParsedFile) -> bool:
    in_code = (own for own in resolver.occurrences(file, target.name) if own.role not in (Role.TEXT, Role.STRING))
    return any(matched(resolver, target, own) for own in in_code)


def _is_in_template_tag(text: Occurrence) -> bool:
    """`"{{ loop.depth }}"`, `"{% if user.is_staff %}"`, or the code in a component's `template: "..."`."""
    source, start = text.file.text, text.node.start_byte
    if _TEMPLATE_BEFORE.search(source, max(start - 40, 0), start):
        markup = text.file.bytes_of(text.node)
        return pages.is_inside(text.start - start, [*pages.scripts(markup), *pages.tags(markup)])
    return _TAG_BEFORE.search(text.file.text, max(text.node.start_byte, text.start - 200), text.start) is not None


def _by_registered_name(resolver: Resolver, target: Target, occurrence: Occurrence) -> Doubt | None:
    """`url_for("login")` finds a view by the name under which `@app.route` saw it."""
    is_whole = occurrence.is_quoted or own_names.is_label(occurrence)
    if (
        occurrence.role not in (Role.TEXT, Role.STRING)
        or not is_whole
        or leading_to(resolver, target, occurrence.reads)
    ):
        return None
    decorator = next(filter(None, (registering_decorator(resolver, root) for root in target.roots)), None)
    return Doubt(Cause.SPELLING, f"@{decorator} may have registered it under this name") if decorator else None


def _leads_nowhere(resolver: Resolver, target: Target, occurrence: Occurrence) -> Doubt | None:
    """A bundler's alias or a changed search path may lead the import to OLD after all."""
    if occurrence.role is Role.STRING:
        return None  # `getLogger("app.security.old")` imports nothing
    steps = (step for symbol in resolver.symbols(occurrence.reads) for step in resolver.chain(symbol))
    missing = next((step for step in steps if step.is_missing), None)
    # No alias makes `rules.check.call` the function `hasOwnProperty.call`.
    is_dotted = not target.is_member and len(target.root.path) > 1
    if missing and is_dotted and len(missing.path) > 1:
        missing = missing if missing.parent.name in (target.root.parent.name, resolver.default) else None
    if missing:
        is_built = resolver.project.has(missing.module.removeprefix("./"))
        fate = "which the next build changes" if is_built else "and that import leads to no file"
        is_of_class = not target.is_member and len(missing.path) > 1 and not _is_named_like_module(missing, target)
        is_remote = is_of_class or (missing.module.startswith(".") and target.root.is_outside)
        return Doubt(Cause.MODULE, f"it comes from {missing.module}, {fate}", is_remote=is_remote)
    doubt = _of_given_global(resolver, target, occurrence) or _undeclared(resolver, target, occurrence)
    return doubt or loose_declarations.doubt_about(resolver, target, occurrence)


def _of_given_global(resolver: Resolver, target: Target, occurrence: Occurrence) -> Doubt | None:
    reads = [read for read in resolver.symbols(occurrence.reads) if read.is_global and read.path]
    of_bundles = (bundle_globals.doubt_about(resolver, target, read) for read in reads if len(read.path) > 1)
    of_doctests = (doctest_globals.doubt_about(resolver, occurrence, read) for read in reads)
    return next(filter(None, (*of_bundles, *of_doctests)), None)


def _is_named_like_module(missing: Symbol, target: Target) -> bool:
    """`Util.extend` may well be the `extend` of util.js, and `Class.extend` hardly."""
    owner = missing.parent.name
    return owner == DEFAULT or owner.lower() in target.root.module.lower()


def _undeclared(resolver: Resolver, target: Target, occurrence: Occurrence) -> Doubt | None:
    """Where any code can add to a module, by `globals().update(...)` or a `__getattr__`, the name may be OLD's."""
    if resolver.registration.has_export_table or occurrence.role in (Role.LOOKUP, Role.ASSIGNMENT):
        return None
    symbols = [*resolver.symbols(occurrence.reads), *resolver.symbols(occurrence.base)]
    for end in (resolver.chain(symbol)[-1] for symbol in symbols):
        file = resolver.file(end.module) if end.is_export and len(end.path) == 1 else None
        if file and not resolver.bindings(end) and not _is_anyones(resolver, target, file, end.name):
            return Doubt(Cause.MODULE, f"{end.module} does not define {end.name}, so it may come from anywhere")
    return None


def _is_anyones(resolver: Resolver, target: Target, module: ParsedFile, name: str) -> bool:
    """An import that is simply broken says nothing about one of the many modules that define such a name."""
    others = (file.module.child(name) for file in resolver.files_holding([name], code_only=True))
    bound = (symbol for symbol in others if symbol not in target.symbols and resolver.bindings(symbol))
    defined = (symbol for symbol in bound if resolver.kind(symbol) is not Kind.IMPORT)
    return _ADDS_NAMES.search(module.text) is None and len(list(islice(defined, 2))) > 1


def _why_a_use(resolver: Resolver, target: Target, use: Finding) -> str:
    symbol, path = use.symbol, use.occurrence.file.path
    assert symbol is not None
    if use.role is Role.DEFINITION and symbol in target.symbols:
        is_override = target.is_member and symbol not in target.roots
        return "an override or a base of it" if is_override else "the definition"
    source = next((step for step in resolver.chain(symbol) if step.module != path), None)
    if target.is_member or source is None or source.parent == GLOBALS:
        return f"bound to {resolver.describe(symbol)}"
    return f"imported from {resolver.describe(source).rpartition(':')[0]}"


def non_match(resolver: Resolver, occurrence: Occurrence) -> Finding:
    """What to say of an occurrence of the name that does not lead to the old API."""
    if doubt := why_illegible(occurrence):
        return Finding(occurrence, Match.UNSURE, doubt.reason, doubt=doubt)
    if occurrence.role is Role.COMMENT:
        return Finding(occurrence, Match.MENTION, "in a comment")
    if occurrence.role in (Role.TEXT, Role.STRING):
        return Finding(occurrence, Match.MENTION, "in a string or text")
    return Finding(occurrence, Match.UNRELATED, _why_unrelated(resolver, occurrence))


def _why_unrelated(resolver: Resolver, occurrence: Occurrence) -> str:
    if occurrence.role in _WHY_UNRELATED:
        return _WHY_UNRELATED[occurrence.role]
    symbol = occurrence.binds or next(iter(resolver.symbols(occurrence.reads)), None)
    if symbol is None:
        return "a member of something else"
    if len(symbol.path) > 1:
        return "a member of something else" if symbol.is_anonymous else f"a member of {symbol.parent.name}"
    if symbol.is_local:
        return "a local or a parameter"
    if symbol.parent == GLOBALS:
        return "a global"
    return f"bound to {resolver.describe(resolver.chain(symbol)[-1])}"


def why_illegible(occurrence: Occurrence) -> Doubt | None:
    if occurrence.role.is_prose:
        return None
    file = occurrence.file
    is_hidden = any(start <= occurrence.start < end for start, end in file.parse.hidden)
    if is_hidden or is_broken(file, occurrence.node):
        return Doubt(Cause.SYNTAX, "the code around it does not parse")
    if occurrence.role is Role.UNKNOWN:
        return Doubt(Cause.SYNTAX, "it stands in syntax that is not understood")
    return None
