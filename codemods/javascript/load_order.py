"""When a new import would change what a JavaScript file loads, or cannot be written at all."""

from __future__ import annotations

import re

from tree_sitter import Node

from codemods.javascript.entries import source_module
from codemods.javascript.imports import uses_es_modules
from codemods.load_order import CYCLE, would_cycle
from discover.code import Code, descendants, enclosing, items
from discover.javascript import grammar, modules, scopes
from discover.javascript.expressions import MOCKERS, own_module
from discover.javascript.loads import loaded
from discover.resolver import Resolver
from discover.values import Symbol


def _required_by(resolver: Resolver, module: Symbol) -> list[Symbol]:
    source = resolver.snapshot.source(module.module) if module.in_repository else None
    texts = re.findall(
        rb"""(?m)^(?:var|let|const|\}|module\.exports)[^\n(]*=\s*require\(\s*["']([^"']+)""",
        source.text if source else b"",
    )
    return [
        modules.resolve(resolver.snapshot.repository, text.decode(errors="replace"), module.module) for text in texts
    ]


def import_problem(resolver: Resolver, code: Code, module: Symbol, like: Node | None) -> str:
    if like is None and scopes.is_script(code) and not uses_es_modules(code) and module.in_repository:
        return "the file is a classic script, which has no imports"
    mocked = _mocked(code) if b"ock" in code.text else set()
    if like is not None and source_module(code, like) in mocked and module not in mocked:
        return "the file mocks the old module, and that one would not be mocked"
    # ES modules bind late, so only `require` at load time can see a half-built module.
    is_late = like is not None and enclosing(like, grammar.FUNCTIONS)
    return (
        CYCLE if not is_late and would_cycle(own_module(code), module, lambda one: _required_by(resolver, one)) else ""
    )


def _mocked(code: Code) -> set[Symbol]:
    """The modules that the file mocks wholesale. A factory with one key moves along with that key."""
    found = set()
    for load in loaded(code):
        call = enclosing(code.at(load.start, load.end), ("call_expression",))
        if call is not None and MOCKERS.fullmatch(grammar.callee(code, call)):
            literal = next((node for node in descendants(call) if node.type == "object"), None)
            keys = [entry for entry in items(literal) if not code.spelling(entry).startswith("__esModule")]
            found |= set() if len(keys) == 1 else {load.module}
    return found
