"""What the shared code needs from a language, and which files are whose.

A language's code is imported only when one of its files has a hit.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from tree_sitter import Node

from discover.errors import blaming
from discover.memo import memoized
from discover.model.bindings import Binding, Import, Installed, Shape
from discover.model.destinations import Destination
from discover.model.expressions import Expr, Manner
from discover.model.occurrences import Occurrence
from discover.model.signatures import Call
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.generated import is_bundle, is_tool
from discover.workspace.project import Project
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source

if TYPE_CHECKING:
    from discover.model.bags import Bags


class Language(Protocol):
    """`discover/NAME/language.py` has these names. Every function is pure."""

    BUILTINS: frozenset[str]

    def is_name(self, text: str, as_member: bool) -> bool:
        """Whether a definition, or a member, can be called so."""

    def parse_file(self, source: Source, project: Project) -> ParsedFile: ...

    def defines_globals(self, file: ParsedFile, /) -> bool:
        """Whether other files may use what it defines without importing it."""

    def occurrence(self, file: ParsedFile, start: int, end: int) -> Occurrence:
        """The part that the name at these bytes plays."""

    def unnamed(self, file: ParsedFile) -> Iterator[Occurrence]:
        """Reads that a search for a name cannot find: computed keys and default imports."""

    def wholesale(self, file: ParsedFile, /) -> Iterable[Occurrence]:
        """Where all of an object's fields go by their names at once, as keywords or as the keys of a dictionary."""

    def derived(self, snapshot: Snapshot, binding: Binding, /) -> Iterable[Occurrence]:
        """Longer names that the language makes of the one that is bound here."""

    def lookup(self, file: ParsedFile, node: Node, name: str) -> Symbol:
        """The symbol that the name would mean at this node."""

    def call_at(self, file: ParsedFile, callee: Node) -> Call | None: ...

    def destinations(self, file: ParsedFile, value: Node) -> list[Destination]:
        """Where the value goes next: to a parameter, a variable, or the caller."""

    def subclass_at(self, occurrence: Occurrence) -> Symbol | None:
        """The class whose list of bases holds the occurrence."""

    def bindings(self, snapshot: Snapshot, symbol: Symbol) -> list[Binding]: ...

    def inherited(self, snapshot: Snapshot, symbol: Symbol) -> list[Symbol]:
        """Where a name that has no binding comes from: star imports, submodules, globals."""

    def installed(self, snapshot: Snapshot, outside: Symbol) -> Installed | None:
        """None if the name's module cannot be read, or if it is a module itself."""

    def is_core_member(self, member: Symbol, /) -> bool:
        """Whether a class of the language itself, which is never read, has it."""

    def implementation(self, project: Project, module: Symbol) -> Symbol | None:
        """The code of an installed module, where a stub or a declaration file may stand for it."""

    def shape(self, binding: Binding) -> Shape: ...

    def imports_of(self, file: ParsedFile, /) -> list[Import]:
        """From the text alone, so it may well report one in a comment. It must not miss any."""

    def imports_spelling(self, file: ParsedFile, word: str, /) -> list[Import]:
        """At least those of them that have the word in them, the stars, and those whose module is computed."""

    def load_call(self, file: ParsedFile, load: Import, /) -> Occurrence | None:
        """The import as a read of its module, if it is an expression."""

    def load(self, snapshot: Snapshot, specifier: str, importer: str, manner: Manner, /) -> Expr:
        """The module that a string in the importer's code names."""

    def modules_named(self, project: Project, typed: str) -> list[Symbol]:
        """The modules that a user may mean."""

    def global_named(self, name: str) -> Symbol:
        """Node's `Buffer` is the export of its module."""

    def package_names(self, project: Project) -> Collection[str]:
        """The language's own, and the project's dependencies."""

    def lacking_sibling(self, project: Project, importer: str, specifier: str) -> str | None:
        """The package of the repository that this names, if the importer's own package does not depend on it."""

    def is_undeclared(self, project: Project, module: Symbol) -> bool:
        """Whether the project lists its dependencies, and this outside module's package is not among them."""

    def module_words(self, project: Project, module: Symbol) -> set[str]:
        """Words of which a file must hold one to import the module."""

    def manual_mocks(self, project: Project, module: Symbol) -> list[Symbol]:
        """The repository's modules that a test runner loads in an outside module's place, without being asked."""

    def describe(self, project: Project, symbol: Symbol) -> str:
        """The form in which a user can name the symbol."""


class Registration(NamedTuple):
    title: str
    suffixes: tuple[str, ...]
    interpreters: str  # a pattern for the shebang of a script that has no suffix
    settings: tuple[str, ...]  # how the names begin of the files that decide where imports lead
    dialects: tuple[str, ...]  # the suffixes of languages that import its modules, and are not read
    name_readers: tuple[str, ...]  # how code gets at the name that a class has for itself
    doubling: tuple[bytes, ...]  # patterns without which a file puts no mock or spy in place
    line_comment: bytes
    hosts: tuple[tuple[tuple[str, ...], bytes], ...] = ()  # other files, and the bytes that show code in them
    private_member: str = "(?!)"  # a pattern for the names that each class has to itself
    own_namespace: tuple[bytes, ...] = ()  # patterns without which a file cannot look a key up among its own names
    loaders: tuple[str, ...] = ()  # words without which no module is loaded by a computed name
    settings_loaders: tuple[str, ...] = ()  # the name of a module of settings follows such a word
    loads_by_any_string: bool = False  # a string by itself may name a module's member, as `"app.auth.old"` does
    builtin_classes: tuple[str, ...] = ()  # those whose names have no capital to show it
    globals_module: str = ""  # from which a builtin can be imported, where its name is hidden
    has_export_table: bool = False  # exports are a namespace of their own, with a `default` in it
    hyphenating: tuple[str, ...] = ()  # the suffixes of markup that may spell `isOpen` as `is-open`


LANGUAGES = {
    "python": Registration(
        title="Python",
        suffixes=(".py", ".pyi", ".pyw", ".ipynb"),
        interpreters=r"python|pypy|uv run",
        settings=(
            *("__init__.", "pyproject.toml", "setup.", "manage.py", "requirements", "Pipfile"),
            *("conftest.py", "pytest.ini", "tox.ini", ".gitattributes"),
        ),
        dialects=(".pyx", ".pxd", ".pxi", ".xsh", ".sage", ".hy"),
        own_namespace=(
            b"globals",
            rb"locals\(",
            rb"vars\(",
            rb"dir\((?<!\wdir\()",
            rb"module\(",
            b"__import__",
            rb"sys\.modules",
        ),
        builtin_classes=("str", "bytes", "bytearray", "int", "float", "list", "tuple", "dict", "set", "frozenset"),
        loaders=("import_module(", "__import__(", "module_from_spec(", "sys.modules"),
        settings_loaders=("DJANGO_SETTINGS_MODULE", "from_object", "config_from_object", "from_pyfile"),
        loads_by_any_string=True,
        globals_module="builtins",
        name_readers=(".__name__", ".__qualname__"),
        doubling=(rb"patch(?<!ispatch)", rb"ock(?<=[mM]ock)", b"spy", b"stub", b"setattr", rb"sys\.modules"),
        line_comment=b"#",
        hosts=(
            (("pyproject.toml", "setup.cfg"), b""),
            ((".txt", ".rst", ".md", ".doctest"), b">>> "),
            ((".txt", ".rst"), b".. test"),
        ),
        private_member=r"__\w*(?<!__)",
    ),
    "javascript": Registration(
        title="JS/TS",
        suffixes=(".js", ".jsx", ".mjs", ".cjs", ".es6", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".js.flow"),
        interpreters=r"\b(node|nodejs|deno|bun|tsx|ts-node|zx)\b",
        settings=("index.", "package.json", "tsconfig", "jsconfig", ".gitattributes"),
        dialects=(".coffee", ".astro", ".res", ".marko", ".gjs", ".gts", ".cljs", ".civet", ".riot"),
        name_readers=("constructor.name", "new.target.name"),
        doubling=(b"mock", b"Mock", b"spy", b"Spy", b"stub", b"sinon", b"proxyquire", b"replaceProperty"),
        line_comment=b"//",
        loaders=("equire(", "equire (", "equire.context", "import(", "import (", "import.meta.glob"),
        own_namespace=(rb"exports\b", rb"require\b", rb"import\("),
        has_export_table=True,
        hyphenating=(".vue",),
    ),
}
CODE_SUFFIXES = tuple(suffix for language in LANGUAGES.values() for suffix in language.suffixes)


def language_named(name: str) -> Language:
    return cast("Language", import_module(f"discover.{name}.language"))


def bags_of(language: str) -> Bags:
    return cast("Bags", import_module(f"discover.{language}.bags"))


@memoized
def language_of(source: Source) -> str | None:
    path = source.path.lower()
    for name, language in LANGUAGES.items():
        if path.endswith(language.suffixes):
            return name
    for name, language in LANGUAGES.items():
        if re.search(language.interpreters, source.shebang):
            return name
        if any(path.endswith(endings) and sign in source.text for endings, sign in language.hosts):
            return name
    return None


def parsed_file(snapshot: Snapshot, path: str) -> ParsedFile | None:
    """None if the file is not there, is in no language, is past a limit, or is a bundle that nobody reads."""
    source = snapshot.source(path)
    return None if source is None else _parsed(snapshot.project, source)


@memoized
def _parsed(project: Project, source: Source) -> ParsedFile | None:
    language = language_of(source)
    # A file outside a sparse checkout cannot be edited, but git has given its text.
    is_illegible = source.problem and source.path not in project.repository.listing.absent
    if language is None or is_illegible or is_bundle(source) or is_tool(source):
        return None
    with blaming(source.path):
        return language_named(language).parse_file(source, project)


def files_holding(
    snapshot: Snapshot, language: str, words: Iterable[str], suffixes: tuple[str, ...] = ()
) -> list[ParsedFile]:
    return _files_holding(snapshot, language, frozenset(words), suffixes)


@memoized
def _files_holding(
    snapshot: Snapshot, language: str, words: frozenset[str], suffixes: tuple[str, ...]
) -> list[ParsedFile]:
    holding = list(snapshot.holding(words, suffixes))
    hyphenated = {kebab for word in words if "-" in (kebab := re.sub(r"(?<=.)(?=[A-Z])", "-", word).lower())}
    if hyphenated and (markup := _markup_present(snapshot.project, language)):
        holding += (source for source in snapshot.holding(sorted(hyphenated), markup) if source.path.endswith(markup))
    sources = {source.path: source for source in holding if language_of(source) == language}
    return [file for path in sorted(sources) if (file := _parsed(snapshot.project, sources[path]))]


@memoized
def _markup_present(project: Project, language: str) -> tuple[str, ...]:
    suffixes = LANGUAGES[language].hyphenating
    return suffixes if any(path.endswith(suffixes) for path in project.files) else ()
