"""JavaScript and TypeScript, as the `Language` protocol wants them."""

from __future__ import annotations

from discover.javascript import grammar, modules
from discover.javascript.bindings import bindings, inherited, shape
from discover.javascript.calls import call_at
from discover.javascript.components import component
from discover.javascript.imports import imports_of, module_words
from discover.javascript.interop import load
from discover.javascript.modules import describe, modules_named
from discover.javascript.occurrences import occurrence, subclass_at, unnamed
from discover.javascript.scopes import lookup
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.project import Project
from discover.workspace.source import Source

__all__ = [
    "BUILTINS",
    "bindings",
    "call_at",
    "describe",
    "imports_of",
    "inherited",
    "is_name",
    "load",
    "lookup",
    "module_words",
    "modules_named",
    "occurrence",
    "parse_file",
    "shape",
    "subclass_at",
    "unnamed",
]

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
window Awaited Omit Partial Pick Readonly Record ReturnType escape unescape AggregateError DOMException EvalError
ReferenceError SyntaxError URIError arguments ArrayLike AsyncIterable Exclude Extract Iterable NonNullable Parameters
PromiseLike ReadonlyArray Required Float32Array Float64Array Int32Array
"""
BUILTINS = frozenset(_BUILTINS.split())


def is_name(text: str, as_member: bool) -> bool:
    return text.replace("$", "_").isidentifier() and (as_member or text not in _RESERVED.split())


def parse_file(source: Source, project: Project) -> ParsedFile:
    path = source.path.lower()
    module = modules.module_of(project, source.path)
    if path.endswith((".vue", ".svelte")):
        script = component(source.text, path.endswith(".vue"))
        return ParsedFile(source, project, module, grammar.parse, Form.COMPONENT, script)
    return ParsedFile(source, project, module, grammar.parse)
