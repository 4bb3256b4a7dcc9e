"""`import "./polyfill"` and `import "./Button.css"` name nothing, and the moved code may need them all the same."""

from __future__ import annotations

import re

from codemods.fix import Edit
from codemods.imports.cycles import loads_any
from codemods.javascript.imports import at_top
from codemods.javascript.moving.lifting import respelled
from codemods.moving import Passage
from discover.javascript import modules
from discover.javascript.imports import manner_at
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import descendants, items
from discover.syntax.parsed_file import ParsedFile

_BARE_IMPORT = regex(r"""(?:import\s*|require\()["'](?P<specifier>[^"']+)["']\)?;?""")
_STYLE_SHEET = regex(r"\.(?:css|s[ac]ss|less|styl)$")
_RUNNING = ("call_expression", "new_expression", "member_expression", "decorator")


def bare_import_edits(resolver: Resolver, file: ParsedFile, passage: Passage) -> list[Edit]:
    """A module runs once, so repeating its import only keeps it loaded for whoever uses the definition."""
    source, lines = passage.source, []
    present = {load.module for load in resolver.language.imports_of(file)}
    for statement in items(source.root):
        bare = _BARE_IMPORT.fullmatch(source.spelling(statement))
        if bare is None or not _may_need(passage, bare["specifier"]):
            continue
        start, end = bare.span("specifier")
        manner = manner_at(source, statement.start_byte + start)
        module = modules.locate(source.project, bare["specifier"], source.path, manner)
        if module not in present and not loads_any(resolver, module, (source.module, file.module)):
            lines.append(bare[0][:start] + respelled(source, file, bare["specifier"], manner) + bare[0][end:])
    return [at_top(file, "\n".join(lines))] if lines else []


def _may_need(passage: Passage, specifier: str) -> bool:
    if _STYLE_SHEET.search(specifier):
        return re.search(r"\bclass(?:Name|List|=)", passage.text) is not None
    return any(node.type in _RUNNING for statement in passage.statements for node in descendants(statement))
