"""What the names in a template mean, whichever way a file spells them."""

from __future__ import annotations

import re

from tree_sitter import Node

from codemods.calls.variables import read_by
from codemods.fix import Importable, ImportRequest
from codemods.language import editor_for
from codemods.resolved import Imported, ParsedTemplate
from codemods.rules import Rule
from discover.model.api_names import ApiName
from discover.model.expressions import attribute_path
from discover.resolve.candidates import candidates, qualified
from discover.resolve.resolver import Resolver
from discover.symbols import GLOBALS, Symbol
from discover.syntax.parsed_file import ParsedFile


def imported_symbol(resolver: Resolver, name: Imported) -> Symbol:
    what = name.request.what
    path = (what.name, *name.members) if what.name else name.members
    defined = resolver.symbols(attribute_path(what.module, path))
    return defined[0] if defined else what.module.child(*path)


def requests_of(resolver: Resolver, rule: Rule) -> list[ImportRequest]:
    editor = editor_for(resolver)
    return [request for statement in rule.imports for request in editor.parse_import(resolver, statement)]


def imported(resolver: Resolver, rule: Rule, name: ApiName) -> Imported | None:
    for request in requests_of(resolver, rule) if name.module is None else ():
        local = tuple(request.local.split("."))
        if name.path[: len(local)] == local:
            return Imported(request, name.path[len(local) :])
    return None


def route_to(resolver: Resolver, rule: Rule, symbol: Symbol, typed: ApiName) -> Importable | None:
    """What to import to get at the symbol. For `settings:config.get` it is `config`, and not the class of that."""
    editor = editor_for(resolver)
    if (by_import := imported(resolver, rule, typed)) and by_import.request.what.name and symbol.is_outside:
        return by_import.request.what._replace(members=by_import.members)  # `timezone.utc` is in no module `timezone`
    if symbol.is_outside and typed.module and len(typed.path) > 1 and typed.path[0] == resolver.default:
        return Importable(symbol.whole_module, typed.path[0], typed.path[1:], typed.module)  # it may be no named export
    for split in range(1, len(typed.path)) if symbol.is_readable and len(symbol.path) > 1 else ():
        owner_name = typed._replace(path=typed.path[:split])
        for owner in symbols_named(resolver, rule, owner_name):
            members = typed.path[split:]
            if (len(owner.path) == 1 or owner.is_outside) and symbol in resolver.symbols(
                attribute_path(owner, members)
            ):
                what = editor.importable(resolver, owner, owner_name)
                return what and what._replace(members=(*what.members, *members))
    if symbol.is_library:  # a bare NEW beside OLD, whose class is imported as OLD's is
        return (
            route_to(resolver, rule, symbol, _beside_old(rule, typed))
            if typed.is_bare and len(rule.old.path) > 1
            else None
        )
    return editor.importable(resolver, symbol, typed)


def _beside_old(rule: Rule, new: ApiName) -> ApiName:
    return rule.old._replace(path=(*rule.old.path[:-1], new.name))


def symbols_named(resolver: Resolver, rule: Rule, name: ApiName) -> list[Symbol]:
    if by_import := imported(resolver, rule, name):
        return [imported_symbol(resolver, by_import)]
    if not name.is_bare:
        return qualified(resolver, name)
    if name.name in resolver.language.BUILTINS:
        return [GLOBALS.child(name.name)]
    return candidates(resolver, name.name).things


def means(resolver: Resolver, rule: Rule, pattern: ParsedTemplate, wanted: Node, file: ParsedFile, node: Node) -> bool:
    """Whether the code's expression is what a name in the pattern means: `pytz.utc` is also `UTC`, by its import."""
    first, *members = re.sub(r"\s", "", pattern.file.spelling(wanted)).split(".")
    is_spelled_so = re.sub(r"\s", "", file.spelling(node)) == ".".join([first, *members])
    if resolver.language.lookup(pattern.file, wanted, first).is_local:  # the pattern binds it: `lambda x: x`
        return is_spelled_so
    name = pattern.apis.get(first) or ApiName(None, (first,))
    name = name._replace(path=(*name.path, *members))
    reads = read_by(resolver, file, node)
    if reads is None:
        return False
    goals = {step for symbol in symbols_named(resolver, rule, name) for step in resolver.chain(symbol)[-1:]}
    if first in resolver.language.BUILTINS and not imported(resolver, rule, name):  # `window.Event` is `Event`
        goals.update(resolver.symbols(read_by(resolver, pattern.file, wanted)))
    if resolver.reaches(reads, goals):
        return True
    # Only the file can say what `np.inf` or `self.log` is. But a local called `str` is not the builtin.
    is_certain = first in resolver.language.BUILTINS or imported(resolver, rule, name) or (name.is_bare and goals)
    return is_spelled_so and not is_certain
