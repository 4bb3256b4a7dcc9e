"""When a new import would change what a JavaScript file loads, or cannot be written at all."""

from __future__ import annotations

import re

from tree_sitter import Node

from codemods.javascript.entries import DECLARATIONS, source_module, statement_of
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
    if like is not None and statement_of(like).type not in DECLARATIONS and source_module(code, like):
        return "the old import is not a statement of its own"
    if like is not None and like.parent and any(entry.type == "rest_pattern" for entry in items(like.parent)):
        return "the rest element beside the old import would gain the old name"
    if like is not None and enclosing(like, grammar.FUNCTIONS):
        return ""
    # ES modules bind late, and long circles of them are common and harmless. A direct one may be met half-built.
    other = resolver.snapshot.code(module.module) if module.in_repository else None
    is_mutual = other is not None and scopes.has_module_syntax(other) and _imports(other, own_module(code))
    is_cycle = would_cycle(own_module(code), module, lambda one: _required_by(resolver, one))
    return CYCLE if is_cycle or (is_mutual and not _imports(code, module)) else ""


def _imports(code: Code, module: Symbol) -> bool:
    """Whether the code loads the module for more than its types."""
    statements = (
        code.text[code.text.rfind(b"import", 0, load.start) : load.start]
        for load in loaded(code)
        if load.module == module
    )
    return any(not re.match(rb"import\s*(?:type\b|\()", statement) for statement in statements)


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
