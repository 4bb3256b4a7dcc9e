"""What NEW is, in one language."""

from __future__ import annotations

from discover.errors import Refusal
from discover.model.api_names import ApiName
from discover.model.findings import Target
from discover.resolve import import_graph, libraries
from discover.resolve.candidates import candidates, qualified
from discover.resolve.overrides import in_subclasses
from discover.resolve.resolver import Resolver
from discover.resolve.targets import full_names, is_beside, is_test, meanings_of
from discover.symbols import DEFAULT, GLOBALS, Kind, Symbol
from discover.syntax.nodes import items
from discover.syntax.parsed_file import Form, ParsedFile


def new_symbol(resolver: Resolver, api: ApiName, old_api: ApiName, target: Target, on_receiver: bool) -> Symbol:
    """NEW's symbol, which has no binding yet in a rename. `on_receiver`: a bare NEW is a member where OLD is one."""
    old = target.root
    same_module = api.module == old_api.module
    if same_module and not api.is_bare and not old_api.is_bare and api.path[:-1] == old_api.path[:-1]:
        return _beside(resolver, old, api.name, old_api)
    if same_module and api.path[: len(old_api.path)] == old_api.path:
        return old.child(*api.path[len(old_api.path) :])  # Buffer to Buffer.from
    if not api.is_bare:
        return _qualified_new(resolver, api, old)
    if target.is_member and on_receiver:
        return _beside(resolver, old, api.name)
    return _bare_new(resolver, api, target)


def _qualified_new(resolver: Resolver, api: ApiName, old: Symbol) -> Symbol:
    symbols = meanings_of(resolver, api)
    if len(symbols) != 1:
        raise Refusal(
            f"{api} fits {len(symbols)} things in {resolver.registration.title}. Write it as module:name."
            + full_names(resolver, symbols)
        )
    return _beside(resolver, old, api.name) if is_beside(symbols[0], old) else symbols[0]


def _bare_new(resolver: Resolver, api: ApiName, target: Target) -> Symbol:
    old = target.root
    defined = [symbol for symbol in candidates(resolver, api.name).things if _is_available(resolver, symbol, old)]
    nearest = [symbol for symbol in defined if symbol.module == old.module] or defined
    if len(nearest) > 1:
        own = f"\nTo rename {old.name} instead, name NEW as {resolver.describe(old.renamed(api.name))}."
        listed = full_names(resolver, nearest) + (own if old.is_editable else "")
        raise Refusal(f"{api} fits {len(nearest)} different things. Name one:{listed}")
    if nearest:
        return nearest[0]
    if script := _script_with(resolver, api.name, old):
        raise Refusal(
            f"The only {api} is in {script}, a script that the program does not import, so it is not switched to."
            f" To rename {old.name} all the same, name NEW as {resolver.describe(old.renamed(api.name))}."
        )
    beside = old.with_path((api.name,)) if target.is_member else old.renamed(api.name)
    is_builtin = api.name in resolver.language.BUILTINS and libraries.is_absent(resolver, beside)
    return GLOBALS.child(api.name) if is_builtin else beside


def _script_with(resolver: Resolver, name: str, old: Symbol) -> str | None:
    """Where a script that has nothing to do with OLD defines the name, the user may well have meant that one."""
    things = (thing for thing in candidates(resolver, name).things if thing.is_editable and thing.is_export)
    files = (binding.file for thing in things for binding in resolver.bindings(thing))
    strangers = (file for file in files if not is_test(file.path) and not file.offsets(old.name))
    is_rename = old.is_editable and bool(resolver.bindings(old))
    return next((file.path for file in strangers if is_rename and _is_apart(resolver, file, old)), None)


def _beside(resolver: Resolver, old: Symbol, name: str, typed: ApiName | None = None) -> Symbol:
    options = [old.renamed(name)]
    options += [cls.child(name) for cls in resolver.ancestors(old.parent)[1:] if cls.origin is old.origin]
    if old.is_private:
        options.append(old.renamed(name).as_export())
    if typed is not None and old.is_editable:
        # OLD may have been named through a package that exports NEW from elsewhere.
        options += qualified(resolver, typed._replace(path=(*typed.path[:-1], name)))[:1]
    return next(filter(resolver.exists, options), options[0])


def in_own_subclass(resolver: Resolver, lacking: Symbol) -> Symbol | None:
    """`assertAllClose`, which the repository's own base class adds to a library's `TestCase`."""

    def overrides_another(member: Symbol) -> bool:
        return any(resolver.bindings(base.child(member.name)) for base in resolver.ancestors(member.parent)[1:])

    tops = [member for member in in_subclasses(resolver, lacking) if not overrides_another(member)]
    return tops[0] if len(tops) == 1 else None


def _is_available(resolver: Resolver, symbol: Symbol, old: Symbol) -> bool:
    """Whether it is defined in the repository, where others could import it."""
    bindings = resolver.bindings(symbol)
    if not symbol.is_editable or not bindings:
        return False
    if all(binding.kind is Kind.IMPORT for binding in bindings) and old in resolver.chain(symbol):
        return False  # `import old as new` becomes redundant in a rename
    if symbol.module == old.module:
        return True
    are_tests = is_test(old.module) and is_test(symbol.module)
    is_global = symbol in resolver.chain(GLOBALS.child(symbol.name))
    if not (are_tests or is_global) and _is_apart(resolver, bindings[0].file, old):
        return False
    exports = (symbol.as_export(), symbol.whole_module.child(DEFAULT), GLOBALS.child(symbol.name))
    return bindings[0].file.form is not Form.NOTEBOOK and any(symbol in resolver.chain(export) for export in exports)


def _is_apart(resolver: Resolver, file: ParsedFile, old: Symbol) -> bool:
    """Whether it is a test or a script that the program does not import. Importing it would run it."""
    statements = (items(statement)[:1] for statement in items(file.root) if statement.type == "expression_statement")
    has_calls = any("call" in first[0].type or "await" in first[0].type for first in statements if first)
    is_script = has_calls or bool(file.source.shebang)
    if not (is_script or is_test(file.path)):
        return False
    uses = (
        use for use in resolver.everywhere(old.name) if not use.role.passes_on and resolver.reaches(use.reads, {old})
    )
    if is_script and all(use.file is file for use in uses):
        return False  # it is the whole program, as far as OLD goes
    return all(is_test(importer.path) for importer in import_graph.importers(resolver, [file.module]))
