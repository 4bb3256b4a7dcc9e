"""Python's checker. Much is read from its hover text, which is no stable interface, so its version is bounded."""

from __future__ import annotations

import os
import posixpath
import re
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from discover.model.bindings import Binding
from discover.model.expressions import Attr, Manner, Typed, attribute_path
from discover.model.occurrences import Occurrence
from discover.python import folders, grammar, scopes
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import field
from discover.syntax.parsed_file import ParsedFile
from discover.types.checkers import Declared, hover_text, locations_in
from discover.types.documents import Insertion, Inside, Probe, asking
from discover.types.lsp import Json, Launch
from discover.workspace.environment import VirtualEnv
from discover.workspace.project import Project

TITLE = "ty"
HOW_TO_GET = "ty is missing, so no Python types were asked. Install cst-migrate again, with its dependencies"
FINDS_MODULES_BY_NAME = True
UNTYPED = ()

_FATAL = (
    *("missing-attribute", "not-callable", "not-subscriptable", "not-iterable", "unsupported-operator"),
    *("missing-argument", "too-many-positional-arguments", "unknown-argument", "parameter-already-assigned"),
    *("positional-only-parameter-as-kwarg", "index-out-of-bounds", "invalid-context-manager", "invalid-await"),
    *("invalid-raise", "invalid-assignment", "unused-coroutine"),
)
# One half of an Optional, a union, or a type that says nothing: the value may well be fit.
_MAY_BE_FIT = regex(r"`(?:None|object)`|`[^`\[]* \| |may not|\bunion\b")
_INNERMOST_BRACKETS = regex(r"\[[^][]*\]|(?<=\w)\([^()]*\)|\"[^\"]*\"")
_DYNAMIC = regex(r"Unknown|Any|Divergent|@Todo|.*\bomitted\b.*")
_IS_CLASS = regex(r"<class |type\b|class ")
_MODULE_PATH = regex(r".*/(?:site-packages|vendored/typeshed/\w+/stdlib)/(.*)")
_LITERALS = {
    r'Literal\[(?:b?"[^"]*"(?:, )?)+\]|LiteralString': "str",
    r"Literal\[(?:-?\d+(?:, )?)+\]": "int",
    r"Literal\[(?:True|False)\]": "bool",
}
_OLDEST_PYTHON = (3, 8)


def launch(project: Project, scratch: str) -> Launch | None:
    """It is found through its package, since pre-commit and pipx do not put it on the PATH."""
    try:
        from ty import find_ty_bin

        program = find_ty_bin()
    except (ImportError, FileNotFoundError):
        return None
    assert project.repository.environment is not None
    virtualenv = project.repository.environment.virtualenv
    version = max(virtualenv.version if virtualenv else sys.version_info[:2], _OLDEST_PYTHON)
    prefix = _stand_in(Path(scratch, "env"), virtualenv, version)
    environment = {
        "python": prefix,
        "python-version": "{}.{}".format(*version),
        "python-platform": "all",  # or else it is silent under `if sys.platform == "win32"`
        "root": [project.repository.absolute(folder) for folder in folders.import_roots(project)],
    }
    configuration = {"environment": environment, "rules": dict.fromkeys(_FATAL, "error")}
    # Nothing else is handed on: the user's own settings and PYTHONPATH would change the answers.
    variables = {"VIRTUAL_ENV": prefix, "XDG_CACHE_HOME": scratch, "XDG_CONFIG_HOME": scratch, "HOME": scratch}
    return Launch([program, "server"], variables, {"configuration": configuration})


def _stand_in(prefix: Path, virtualenv: VirtualEnv | None, version: tuple[int, int]) -> str:
    """An environment of the project's packages alone. Without one, ty would read the packages that it came with."""
    site = prefix / "lib/python{}.{}/site-packages".format(*version)
    site.parent.mkdir(parents=True)
    if virtualenv:
        site.symlink_to(virtualenv.site.absolute())
    else:
        site.mkdir()
    (prefix / "pyvenv.cfg").write_text("home = {}\nversion = {}.{}\n".format(prefix, *version))
    return str(prefix)


def language_id(path: str) -> str:
    return "python" if os.path.splitext(path)[1] in (".py", ".pyi", ".pyw", "") else ""


def configs_for(root: Path, paths: Collection[str]) -> dict[str, str]:
    return {}


def about_member(use: Occurrence, name: str) -> Probe | None:
    """A receiver that has no name to hover gets one: `(_r := make()).old`."""
    receiver = use.receiver
    if receiver is None:
        return None
    is_spelled = name == use.word and use.node.type == "identifier"
    last_name = receiver if receiver.type == "identifier" else field(receiver, "attribute")
    opening = Insertion(receiver.start_byte, b"(_r := ", -receiver.end_byte)
    closing = Insertion(receiver.end_byte, b")" if is_spelled else f").{name}".encode())
    member = use.start if is_spelled else Inside(closing, 2)
    requests = (("declaration", member), ("hover", member))
    if is_spelled and last_name:
        return Probe((), (*requests, ("hover", last_name.start_byte)))
    return Probe((opening, closing), (*requests, ("hover", Inside(opening, 1))))


def about_declaration(binding: Binding) -> Probe | None:
    """It knows no base class that the resolver does not."""
    return None


def about_symbol(file: ParsedFile, member: Symbol) -> list[Probe]:
    """A file's path tells its module, so there is nothing to ask."""
    return []


def declared(results: Sequence[Json]) -> Declared | None:
    locations = locations_in(results[0])
    members, receivers = (_alternatives(hover_text(result)) for result in results[1:])
    receivers = [parts for parts in receivers if parts[:1] != ["None"]]
    if not locations or not receivers:
        return None
    # Of `Cache | Unknown`, only Cache's member is named. `Unknown & Cache` has passed an isinstance().
    if any(all(_DYNAMIC.fullmatch(part) or part.startswith("~") for part in parts) for parts in receivers):
        return None
    # In `class Audit(Missing, Journal)`, Journal's member is named, and its type is `... & Unknown`.
    is_narrowed = any(map(_is_partly_dynamic, receivers))
    if not is_narrowed and any(map(_is_partly_dynamic, members)):
        return None
    # Of `Cache | Proxy` too only Cache's member is named, if Proxy has a `__getattr__`.
    methods = [parts[0].startswith(("bound method", "Overload")) for parts in members]
    fewest = 1 if all(methods) else len(receivers)
    on_class = {_IS_CLASS.match(parts[0]) is not None for parts in receivers}
    if len(on_class) > 1 or any(methods) != all(methods):
        return None
    return Declared(locations, on_class.pop(), has_aliases=True, fewest=fewest)


def _is_partly_dynamic(parts: list[str]) -> bool:
    return len(parts) > 1 and any(map(_DYNAMIC.fullmatch, parts))


def _alternatives(text: str) -> list[list[str]]:
    """The parts of a union, each as the parts of an intersection. `list[Any] | (A & B)` is [[list], [A, B]]."""
    while _INNERMOST_BRACKETS.search(text):
        text = _INNERMOST_BRACKETS.sub("", text)
    return [[_bare(part) for part in _split(_bare(option), "&")] for option in _split(text, "|") if option]


def _split(text: str, operator: str) -> list[str]:
    """Outside parentheses, and up to an arrow: what follows that is a function's result."""
    parts, depth, start = [], 0, 0
    for token in re.finditer(rf"[()]|->|\{operator}", text):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0 and token[0] == "->":
            break
        if depth == 0 and token[0] == operator:
            parts.append(text[start : token.start()])
            start = token.end()
    return [*parts, text[start:]]


def _bare(text: str) -> str:
    """Without the parentheses around all of it."""
    text = text.strip()
    is_enclosed = text.startswith("(") and text.endswith(")") and len(_split(text, "&")) == 1
    return text[1:-1] if is_enclosed else text


def foreign_members(resolver: Resolver, declaration: Occurrence) -> list[Symbol]:
    """By its dotted name, since ty has a copy of its own of the standard library's stubs."""
    below_root = _MODULE_PATH.fullmatch(declaration.file.path)
    cls = grammar.class_around(declaration.node)
    if below_root is None or cls is None:
        return []
    dotted = folders.stem_of(below_root[1]).replace("-stubs", "").replace(posixpath.sep, ".")
    module = resolver.language.load(resolver.snapshot, dotted, "", Manner.STATEMENT)
    owner = scopes.defined(declaration.file, cls)
    return resolver.symbols(Attr(Typed(attribute_path(module, owner.path)), declaration.word))


def about_value(file: ParsedFile, start: int, end: int) -> Probe | None:
    opening = Insertion(start, b"(_r := (", -end)
    return asking("hover", Inside(opening, 1), opening, Insertion(end, b"))"))


def type_named(results: Sequence[Json]) -> str:
    text = hover_text(results[0])
    for literal, name in _LITERALS.items():
        text = re.sub(literal, name, text)
    return text


def for_questions(file: ParsedFile) -> list[Insertion]:
    return []


def knows_result(resolver: Resolver, new: Symbol) -> bool:
    """It infers nothing from a function's body."""
    steps = resolver.chain(new)
    bindings = [binding for step in steps for binding in resolver.bindings(step) if binding.kind is not Kind.IMPORT]
    is_unshown = not bindings and (new.is_library or resolver.installed(new) is not None)  # it may be no name at all
    return is_unshown or any(step.is_global for step in steps) or not all(map(_is_untyped_function, bindings))


def _is_untyped_function(binding: Binding) -> bool:
    function = binding.declaration
    is_plain = binding.kind is Kind.FUNCTION and not grammar.is_async(function)
    return is_plain and field(function, "return_type") is None and not grammar.decorators(binding.file, function)


def for_errors(file: ParsedFile) -> list[Insertion]:
    return []


def stops_a_build(file: ParsedFile) -> bool:
    return False


def is_in_project(file: ParsedFile) -> bool:
    return False


def fails_at_run_time(code: str, message: str) -> bool:
    if code == "invalid-assignment":
        return "values to unpack" in message  # and not a value that differs from its annotation
    if code == "missing-attribute":
        return "`object`" not in message
    return code in _FATAL and (code == "unused-coroutine" or not _MAY_BE_FIT.search(message))
