"""The text of new import statements, in the file's own style."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from codemods.fix import Importable, ImportRequest
from codemods.imports.names import unused_name
from codemods.javascript.entries import source_string
from codemods.javascript.forms import JSDOC, Form
from codemods.javascript.importables import module_local
from codemods.javascript.linking import is_hidden_here, is_linked_by_node
from codemods.javascript.specifiers import specifier_for
from discover.javascript import commonjs, grammar
from discover.javascript.interop import ExportStyle, export_style
from discover.model.expressions import Manner
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import DEFAULT
from discover.syntax.parsed_file import ParsedFile

_TIGHT_BRACES = regex(r"^(?:import|export|const|let|var)[\w\s,$]*\{[\w$]")


class Style(NamedTuple):
    quote: str
    end: str
    padding: str  # inside braces

    def braced(self, entries: Sequence[str]) -> str:
        return f"{{{self.padding}{', '.join(entries)}{self.padding}}}"


def style_of(file: ParsedFile, model: Node | None) -> Style:
    sample = file.spelling(model) if model else file.text[:4000].decode(errors="replace")
    has_semicolons = sample.endswith(";") if model else ";" in sample
    return Style(
        quote="'" if sample.count("'") > sample.count('"') else '"',
        end=";" if has_semicolons else "",
        padding="" if _TIGHT_BRACES.search(sample) else " ",
    )


def entry_for(request: ImportRequest, in_pattern: bool) -> str:
    name = request.what.name or ""
    link = ": " if in_pattern else " as "
    return name if name == request.local else name + link + request.local


def is_listed(resolver: Resolver, file: ParsedFile, form: Form, what: Importable) -> bool:
    """Whether it is an entry between braces, as any name is that the module's importers can take."""
    if what.name is None or _is_unpacked(resolver, file, form, what):
        return False
    if what.name != DEFAULT or form.keyword == "export" or form.manner is Manner.DYNAMIC:
        return True
    # `require` gives the whole exports, of which an ES module's default is one.
    has_default = export_style(resolver.snapshot, what.module) in (ExportStyle.DEFAULT, ExportStyle.COMPILED_DEFAULT)
    return form.manner is Manner.REQUIRE and has_default


def _is_unpacked(resolver: Resolver, file: ParsedFile, form: Form, what: Importable) -> bool:
    return not form.is_for_types and is_hidden_here(resolver, file, what, form.manner)


def specifier_of(resolver: Resolver, file: ParsedFile, form: Form, request: ImportRequest) -> str:
    like = grammar.literal(file, source_string(file, request.like)) if request.like else None
    specifier = specifier_for(resolver, file, request.what, form.manner, like or "")
    return specifier or request.what.module.module  # which leads nowhere, so the check of the result refuses it


def statements_for(
    resolver: Resolver, file: ParsedFile, form: Form, model: Node | None, requests: Sequence[ImportRequest]
) -> list[str]:
    """For requests of one module."""
    style = style_of(file, model)
    specifier = style.quote + specifier_of(resolver, file, form, requests[0]) + style.quote
    source = f"= {form.loader}({specifier})" if form.loader else f"from {specifier}"
    listed = [request for request in requests if is_listed(resolver, file, form, request.what)]
    unpacked = [request for request in requests if _is_unpacked(resolver, file, form, request.what)]
    lines = []
    if listed:
        entries = [entry_for(request, in_pattern=bool(form.loader)) for request in listed]
        lines.append(f"{form.head} {style.braced(entries)} {source}")
    for request in requests:
        if request not in listed and request not in unpacked:
            lines.append(_whole(resolver, file, form, request, specifier))
    if unpacked:
        pattern = style.braced([entry_for(request, in_pattern=True) for request in unpacked])
        lines += _unpacking(resolver, file, form, pattern, unpacked[0], specifier)
    return [f"/** {line} */" if form.keyword == JSDOC else line + style.end for line in lines]


def _whole(resolver: Resolver, file: ParsedFile, form: Form, request: ImportRequest, specifier: str) -> str:
    """The module itself, or its default export."""
    what = request.what
    # A namespace has only the names that Node finds in a CommonJS module, and its default has them all.
    by_default = is_linked_by_node(file, form.manner) and commonjs.replaces_exports(resolver.snapshot, what.module)
    if form.loader:
        target = f"{{ default: {request.local} }}" if by_default else request.local
        return f"{form.head} {target} = {form.loader}({specifier})"
    is_required = request.like is not None and request.like.type == "import_require_clause"
    if is_required and (what.name is None or export_style(resolver.snapshot, what.module) is ExportStyle.WHOLE):
        return f"{form.head} {request.local} = require({specifier})"
    target = request.local if what.name or by_default else f"* as {request.local}"
    return f"{form.head} {target} from {specifier}"


def _unpacking(
    resolver: Resolver, file: ParsedFile, form: Form, pattern: str, request: ImportRequest, specifier: str
) -> list[str]:
    """What Node's own error advises, for names that it does not find in a CommonJS module."""
    if form.loader:
        return [f"{form.head} {pattern} = ({form.loader}({specifier})).default"]
    whole = unused_name(resolver, file, module_local(file, request.what.module, None))
    if whole == request.local:
        whole += "Module"
    keyword = "export const" if form.keyword == "export" else "const"
    return [f"import {whole} from {specifier}", f"{keyword} {pattern} = {whole}"]
