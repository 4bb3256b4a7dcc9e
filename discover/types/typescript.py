"""The checker for JS/TS: the language server of TypeScript 7."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from discover.javascript.owners import TAGS, is_static
from discover.javascript.resolution.tsconfig import config_of
from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import descendants, field
from discover.syntax.parsed_file import ParsedFile
from discover.types.checkers import Declared, hover_text, locations_in
from discover.types.documents import Insertion, Inside, Probe, asking
from discover.types.expected import about_expected
from discover.types.lsp import Json, Launch
from discover.types.programs import outside_folders, typescript_7
from discover.workspace.project import Project

TITLE = "TypeScript"
HOW_TO_GET = "TypeScript 7 could have told more about the types: npm install --global typescript@7"
FINDS_MODULES_BY_NAME = False
UNTYPED = (".js", ".jsx", ".mjs", ".cjs")
_COMPILED = (".ts", ".tsx", ".mts", ".cts")

_LANGUAGE_IDS = {
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    **dict.fromkeys((".js", ".mjs", ".cjs"), "javascript"),
    ".tsx": "typescriptreact",
    ".jsx": "javascriptreact",
}
# Without these it runs `npm install` for a project in JavaScript.
_SETTINGS = {"disableAutomaticTypeAcquisition": True, "tsserver": {"automaticTypeAcquisition": {"enabled": False}}}
# The options that it takes for a file with no config.
_WITHOUT_CONFIG = {
    **dict.fromkeys(("allowJs", "allowImportingTsExtensions", "noEmit", "resolveJsonModule", "strictNullChecks"), True),
    "jsx": "react-jsx",
    "module": "esnext",
    "moduleResolution": "bundler",
}
_TAKES_A_DOT = ("identifier", "this", "member_expression", "call_expression", "parenthesized_expression")
_WITH_DEFAULT = ("assignment_pattern", "object_assignment_pattern", "required_parameter")
_MOST_TYPE_ARGUMENTS = 5
_FATAL = {
    "2339": "no such property",
    "2551": "no such property, but a near one",
    "2576": "the property is static",
    "2348": "a class is called",
    "2349": "not callable",
    "2351": "not constructable",
    "2461": "not an array",
    "2488": "not iterable",
    "2554": "another number of arguments",
    "2555": "too few arguments",
}
# A union, or a type that says nothing: the value may well be fit.
_MAY_BE_FIT = regex(r"type '(?:\{\}|object|never|unknown|[^'<{(]* \| [^']*)'|Not all constituents", re.IGNORECASE)


def launch(project: Project, scratch: str) -> Launch | None:
    program = typescript_7(project)
    if program is None:
        return None
    variables = {"PATH": os.pathsep.join(outside_folders(project)), "HOME": os.path.expanduser("~")}
    return Launch([program, "--lsp", "--stdio"], variables | {"XDG_CACHE_HOME": scratch}, _SETTINGS)


def language_id(path: str) -> str:
    return _LANGUAGE_IDS.get(os.path.splitext(path)[1].lower(), "")


def configs_for(root: Path, paths: Collection[str]) -> dict[str, str]:
    """It builds its program anew for each file that is opened with no config, and once if a config lists them."""

    @cache
    def is_configured(folder: Path) -> bool:
        has_own = any(os.path.exists(folder / name) for name in ("tsconfig.json", "jsconfig.json"))
        return has_own or (folder != folder.parent and is_configured(folder.parent))

    loose = sorted(path for path in paths if not is_configured((root / path).parent))
    return {"tsconfig.json": json.dumps({"compilerOptions": _WITHOUT_CONFIG, "files": loose})} if loose else {}


def about_member(use: Occurrence, name: str) -> Probe | None:
    """On `A | B`, `x.old()` names only A's member, and `x.old!()` names both."""
    receiver, whole = use.receiver, use.whole
    is_access = whole is not None and whole.type in ("member_expression", "subscript_expression")
    if whole and whole.parent and whole.parent.type in TAGS and receiver:
        # At a tag it names the component's function too, which may be called anything.
        head = b" _p={" + use.file.bytes_of(receiver) + b"."
        attribute = Insertion((field(whole.parent, "type_arguments") or whole).end_byte, head + name.encode() + b"}")
        return asking("definition", Inside(attribute, len(head)), attribute)
    if name == use.word and (is_access or receiver is None or not use.is_quoted):
        marks = [Insertion(whole.end_byte, b"!", -1)] if whole and is_access and use.role is Role.CALL else []
        return asking("definition", use.start, *marks)
    if receiver is None or receiver.type not in _TAKES_A_DOT:
        return None
    member = Insertion(receiver.end_byte, f".{name}".encode())  # spyOn(client.old, "old")
    return asking("definition", Inside(member, 1), member)


def about_declaration(binding: Binding) -> Probe | None:
    body = binding.declaration.parent
    if body is None or body.type != "class_body":
        return about_expected(binding) or asking("definition", binding.node.start_byte)
    head = b";static _p(){super." if is_static(binding.declaration) else b";_p(){super."
    method = Insertion(body.end_byte - 1, head + binding.file.bytes_of(binding.node) + b"}")
    return asking("definition", Inside(method, len(head)), method)


def about_symbol(file: ParsedFile, member: Symbol) -> list[Probe]:
    """A generic type is `any` unless it gets the right number of arguments, so each number is tried."""
    specifier = re.sub(r"(?:\.d)?\.([cm]?)ts$", r".\1js", member.module)
    owner = ".".join([f"import({json.dumps(specifier)})" if specifier else "globalThis", *member.path[:-1]])
    generics = (f"{owner}<{', '.join(['any'] * (count + 1))}>" for count in range(_MOST_TYPE_ARGUMENTS))
    heads = (f"\n;(null! as {written}).".encode() for written in (owner, f"typeof {owner}", *generics))
    lines = ((Insertion(len(file.text), head + member.name.encode()), len(head)) for head in heads)
    return [asking("definition", Inside(line, at), line) for line, at in lines]


def declared(results: Sequence[Json]) -> Declared | None:
    locations = locations_in(results[0])
    return Declared(locations) if locations else None


def foreign_members(resolver: Resolver, declaration: Occurrence) -> list[Symbol]:
    """What git ignores outside node_modules may be a build of the repository's own code."""
    path = declaration.file.path
    if path.startswith(os.path.join(resolver.snapshot.repository.root, "")) and "/node_modules/" not in path:
        return []
    return [part.binds for part in declaration.parts if part.binds]


def about_value(file: ParsedFile, start: int, end: int) -> Probe | None:
    """The parameter of a function that is called at once has the argument's type."""
    if file.path.endswith(UNTYPED):
        return None
    opening = Insertion(start, b"((_r) => _r)(", -end)
    return asking("hover", Inside(opening, 2), opening, Insertion(end, b")"))


def type_named(results: Sequence[Json]) -> str:
    text = hover_text(results[0]).partition("_r: ")[2]
    return "Record" if re.fullmatch(r"\{\s+\w+\??: [^{}]*\}", text) else text


def for_questions(file: ParsedFile) -> list[Insertion]:
    """In JavaScript it takes `function report(out = console)` to get a Console, whatever the callers pass."""
    lists = (node for node in descendants(file.root) if node.type == "formal_parameters")
    parts = (part for node in lists for part in descendants(node)) if file.path.endswith(UNTYPED) else ()
    defaults = (field(part, "right") or field(part, "value") for part in parts if part.type in _WITH_DEFAULT)
    return [Insertion(default.end_byte, b" as any", 1) for default in defaults if default]


def knows_result(resolver: Resolver, new: Symbol) -> bool:
    """`node:fs` is declared by a package of another name, so whatever is installed may declare NEW."""
    environment = resolver.snapshot.repository.environment
    assert environment is not None
    is_installed = any((folder / "node_modules").is_dir() for folder in environment.folders)
    return is_installed or not new.is_outside or bool(resolver.aliased(new))


def for_errors(file: ParsedFile) -> list[Insertion]:
    after_shebang = len(file.source.line(1)) if file.source.shebang else 0
    # Up to version 5, TypeScript read Node's types without being told to.
    node = b'/// <reference types="node" />\n'
    return [Insertion(after_shebang, b"// @ts-check\n" + node if file.path.endswith(UNTYPED) else node)]


def stops_a_build(file: ParsedFile) -> bool:
    return file.path.endswith(_COMPILED) or file.spells(b"@ts-check") or is_in_project(file)


def is_in_project(file: ParsedFile) -> bool:
    config = config_of(file.project, file.path)
    if config is None or config.is_broken or not config.includes(file.path):
        return False
    return file.path.endswith(_COMPILED) or config.value("checkJs") is True


def fails_at_run_time(code: str, message: str) -> bool:
    return code in _FATAL and not _MAY_BE_FIT.search(message)
