"""Calls that give a module: `require`, `import()`, and their twins in test frameworks."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript import grammar, modules, scopes
from discover.model.expressions import Expr, Joined, Loaded, Manner, Text, Vague
from discover.regexes import regex
from discover.symbols import Symbol
from discover.syntax.nodes import enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

REQUIRERS = regex(
    r"(?:module\.)?require|jest\.(?:require(?:Actual|Mock)|(?:createMock|genMock)FromModule)|rewire"
    r"|process\.getBuiltinModule"
)
IMPORTERS = ("import", "vi.importActual", "vi.importMock")
MOCKERS = regex(r"(?:jest|vi)\.(?:mock|doMock|setMock|unstable_mockModule)|(?:t\.)?mock\.module")

_STUBBING_LOADER = regex(r"proxyquire(?:(?:\s*\.\w+\(\))*\s*\.load)?")
_CREATES_REQUIRE = regex(r"(?:[\w$]+\.)?createRequire")
_PATHS_BESIDE = (
    re.compile(r'(?:path\.)?(?:join|resolve)\((?:__dirname|import\.meta\.dirname),"([\w@./-]+(?:","[\w@./-]+)*)"\)'),
    re.compile(r'(?:__dirname\+"|"\$\{__dirname\})(/[\w@./-]+)"'),
    re.compile(r'newURL\("([\w@./-]+)",import\.meta\.url\)(?:\.href)?'),
)


def is_require(file: ParsedFile, call: Node | None) -> bool:
    name = grammar.callee(file, call)
    if REQUIRERS.fullmatch(name):
        return True
    if call is None or not name or not file.spells(b"createRequire"):
        return False
    # `createRequire(url)("./auth")`, or `const load = createRequire(url)` and then `load("./auth")`.
    values = [field(call, "function"), *(field(own.construct, "value") for own in scopes.visible(file, call, name))]
    return any(_CREATES_REQUIRE.fullmatch(grammar.callee(file, grammar.unwrapped(value))) for value in values)


def specifier_in(file: ParsedFile, call: Node | None) -> Node | None:
    """The argument that names the module, if the call loads one."""
    arguments = grammar.arguments(call)
    loads = arguments and (grammar.callee(file, call) in IMPORTERS or is_require(file, call))
    return arguments[0] if loads else None


def gathered(file: ParsedFile, call: Node) -> Expr | None:
    """One of the modules that a bundler collects: `import.meta.glob("./plugins/*.js")`, `require.context("./a")`."""
    if grammar.callee(file, call) not in ("import.meta.glob", "require.context"):
        return None
    pattern = next((grammar.literal(file, argument) for argument in grammar.arguments(call)), None) or ""
    return Loaded(Joined((Text(re.split(r"[*{]", pattern)[0]), Vague.UNKNOWN)), file.path)


def loaded_by(file: ParsedFile, call: Node) -> Expr | None:
    """What the call gives, if it loads a module whose name is written out."""
    if call.type != "call_expression":
        return None
    if file.spells(b"proxyquire") and _STUBBING_LOADER.fullmatch(file.spelling(field(call, "function"))):
        named = grammar.literal(file, next(iter(grammar.arguments(call)), None))
        return Loaded(Text(named), file.path, Manner.REQUIRE) if named else None
    argument = specifier_in(file, call)
    specifier = grammar.literal(file, argument) or _path_beside(file, argument)
    if specifier is None:
        return _mocked_original(file, call)
    return Loaded(Text(specifier), file.path, manner_of(file, call))


def _path_beside(file: ParsedFile, argument: Node | None) -> str | None:
    """`./lib/auth` for `path.join(__dirname, "lib", "auth")`, and for the other ways to say so."""
    text = re.sub(r"""["'`]""", '"', re.sub(r",?\s+(?=\))|\s+", "", file.spelling(argument)))
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _PATHS_BESIDE)), None)
    return "./" + match[1].replace('","', "/").removeprefix("/") if match else None


def amd_dependency(file: ParsedFile, function: Node, parameter: Node) -> Expr | None:
    """In `define(["./auth"], function (auth) {})`, each parameter gets the module at its place in the list."""
    call = grammar.call_taking(function)
    if grammar.callee(file, call) not in ("define", "require", "requirejs"):
        return None
    listed = next((items(argument) for argument in grammar.arguments(call) if argument.type == "array"), [])
    specifier = grammar.literal(file, dict(zip(grammar.parameters(function), listed, strict=False)).get(parameter))
    if specifier in (None, "require", "exports", "module"):
        return None
    return Loaded(Text(specifier or ""), file.path, Manner.REQUIRE)


def manner_of(file: ParsedFile, call: Node) -> Manner:
    return Manner.REQUIRE if is_require(file, call) else Manner.DYNAMIC


def _mocked_original(file: ParsedFile, call: Node) -> Symbol | None:
    """In `vi.mock("./auth", (original) => original())`, the parameter loads the real module."""
    if grammar.arguments(call) or not (file.spells(b".mock(") or file.spells(b".doMock(")):
        return None
    factory = enclosing(call, grammar.FUNCTIONS)
    mock = grammar.call_taking(factory)
    parameter = file.spelling(field(factory, "parameters") or field(factory, "parameter")).strip("() ")
    if not parameter or parameter != grammar.callee(file, call) or not MOCKERS.fullmatch(grammar.callee(file, mock)):
        return None
    named = grammar.arguments(mock)[0]  # a string, or `import("./auth")`
    specifier = grammar.literal(file, next(iter(grammar.arguments(named)), named))
    return modules.resolve(file.project, specifier, file.path) if specifier else None
