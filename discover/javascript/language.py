"""JavaScript and TypeScript, as the `Language` protocol wants them."""

from __future__ import annotations

from discover.code import Code
from discover.javascript import grammar, modules
from discover.javascript.bindings import bindings, inherited, shape
from discover.javascript.expressions import own_module
from discover.javascript.interop import required
from discover.javascript.loads import importers, may_import, module_uses
from discover.javascript.modules import describe, modules_named
from discover.javascript.occurrences import occurrence, subclass_at, unnamed
from discover.javascript.scopes import lookup
from discover.repository import Repository
from discover.source import Source
from discover.values import DEFAULT, Expr

__all__ = [
    "bindings",
    "describe",
    "importers",
    "inherited",
    "lookup",
    "may_import",
    "module_uses",
    "modules_named",
    "occurrence",
    "shape",
    "subclass_at",
    "unnamed",
]

TITLE = "JS/TS"
KEYWORDS_NAME_MEMBERS = True
HIDDEN_FROM_STARS = ()
DEFAULT_EXPORT = DEFAULT
HAS_PRIVATE = True
_RESERVED = """
await break case catch class const continue debugger default delete do else enum export extends false finally for
function if implements import in instanceof interface let new null package private protected public return static super
switch this throw true try typeof var void while with yield arguments eval
"""
_BUILTINS = """
AbortController AbortSignal Array ArrayBuffer BigInt Blob Boolean Buffer DataView Date Error Event File FormData
Function Headers Infinity Intl JSON Map Math NaN Number Object Promise Proxy RangeError Reflect RegExp Request
Response Set String Symbol TextDecoder TextEncoder TypeError URL URLSearchParams Uint8Array WeakMap WeakRef WeakSet
atob btoa clearInterval clearTimeout console crypto decodeURI decodeURIComponent document encodeURI
encodeURIComponent exports fetch globalThis isFinite isNaN localStorage location module navigator parseFloat
parseInt performance process queueMicrotask require setImmediate setInterval setTimeout structuredClone undefined
window Awaited Omit Partial Pick Readonly Record ReturnType escape unescape
"""
RESERVED = frozenset(_RESERVED.split())
BUILTINS = frozenset(_BUILTINS.split())


module_of = own_module


def is_identifier(name: str) -> bool:
    return name.replace("$", "_").isidentifier()


def load(repository: Repository, specifier: str, importer: str) -> Expr:
    return required(repository, modules.resolve(repository, specifier, importer))


def code_of(source: Source, repository: Repository) -> Code:
    path = source.path.lower()
    if path.endswith((".vue", ".svelte")):
        from discover.javascript.components import component

        return Code(source, repository, grammar.parse, component(source.text, path.endswith(".vue")), role="component")
    return Code(source, repository, grammar.parse)
