"""Which kind of statement a new import takes, and after which one it goes."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from codemods.javascript.entries import VARIABLES, declarator_of, source_string, statement_of
from discover.javascript import grammar
from discover.javascript.imports import manner_at
from discover.javascript.module_systems import has_module_syntax, is_script
from discover.javascript.resolution.formats import is_native_esm
from discover.model.expressions import Manner
from discover.symbols import Symbol
from discover.syntax.nodes import field, items
from discover.syntax.parsed_file import ParsedFile

JSDOC = "@import"
# It throws when it is required. It also runs the files that use it, and lets them have both `import` and `require`.
NEVER_REQUIRED = ("vitest",)


class Form(NamedTuple):
    """How a statement brings names in."""

    keyword: str  # import, export, const, let or var; or JSDOC
    manner: Manner = Manner.STATEMENT
    loader: str = ""  # what stands before the specifier's bracket in a declaration: require, await import
    is_for_types: bool = False

    @property
    def head(self) -> str:
        return f"{self.keyword} type" if self.is_for_types and self.keyword != JSDOC else self.keyword

    def can_join(self, other: Form) -> bool:
        """Whether an entry of this form may stand in a list of the other's. `const` or `var` makes no odds."""
        return self.loader == other.loader if self.loader else self == other


class Placement(NamedTuple):
    form: Form
    anchor: Node | None  # the statement that it goes after


def uses_es_modules(file: ParsedFile) -> bool:
    if has_module_syntax(file) or grammar.is_typed(file):
        return True
    return is_script(file) and (b"import(" in file.text or is_native_esm(file.project, file.path))


def placement_for(file: ParsedFile, like: Node | None, module: Symbol | None = None) -> Placement:
    """Beside the entry that it stands in for, or else after the imports at the top."""
    if module is not None and module.module in NEVER_REQUIRED and placement_for(file, like).form.loader == "require":
        return Placement(Form("import"), next(reversed(top_imports(file)), None))
    string = source_string(file, like) if like else None
    if like is None or string is None:
        return _at_top(file)
    statement = statement_of(like)
    keyword = statement.children[0].type
    value = field(declarator_of(like), "value")
    if value is None:
        is_for_types = grammar.has_token(statement, "type") or grammar.has_token(like, "type")
        return Placement(Form("export" if keyword == "export" else "import", is_for_types=is_for_types), statement)
    loader = file.text[value.start_byte : string.start_byte].decode().strip("( \t\r\n")
    form = Form(keyword if keyword in ("var", "let") else "const", manner_at(file, string.start_byte + 1), loader)
    return Placement(form, statement)


def _at_top(file: ParsedFile) -> Placement:
    last = next(reversed(top_imports(file)), None)
    if uses_es_modules(file):
        return Placement(Form("import"), last)
    keyword = "var" if last and last.type == "variable_declaration" else "const"
    return Placement(Form(keyword, Manner.REQUIRE, "require"), last)


def top_imports(file: ParsedFile) -> list[Node]:
    """The first run of imports and requires."""
    run: list[Node] = []
    for statement in items(file.root):
        is_require = statement.type in VARIABLES and source_string(file, items(statement)[0]) is not None
        if is_require or statement.type == "import_statement":
            run.append(statement)
        elif run:
            break
    return run
