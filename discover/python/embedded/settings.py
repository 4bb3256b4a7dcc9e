"""Full paths in pyproject.toml and setup.cfg, such as entry points."""

from __future__ import annotations

from discover.model.occurrences import Occurrence, Role
from discover.python import grammar, modules
from discover.regexes import regex
from discover.resolve.plain_text import names_a_rule
from discover.syntax.parsed_file import Parse, ParsedFile

# `cli = "app.main:run"`, `version = attr: app.VERSION`, or a line of a list.
_PATH_BEFORE = regex(rb"""(?:["'=]|attr:|^)[ \t]*(?P<path>(?:\w+[.:])+)$""")
# Members and extras may follow, as in `app.main:Cli.run [color]`. A quoted key is no value.
_REST_OF_VALUE = regex(rb"""(?m)(?:\.\w+)*(?: *\[[\w, -]*\])?(?:["'](?!\s*=)|[ \t]*(?:[#;]|\r?$))""")
_COMMENT_BEFORE = regex(rb"""(?:[^"'#]|"[^"]*"|'[^']*')*#""")


def parse(file: ParsedFile) -> Parse:
    """There is no code to parse."""
    return Parse(grammar.parser().parse(b""))


def occurrence(here: Occurrence) -> Occurrence:
    """A value that is exactly a full path is a use."""
    file = here.file
    line_start = file.text.rfind(b"\n", 0, here.start) + 1
    before = file.text[line_start : here.start]
    lead = _PATH_BEFORE.search(before)
    is_value = _REST_OF_VALUE.match(file.text, here.end) and not _COMMENT_BEFORE.match(before)
    if lead is None or not is_value or names_a_rule(file.source, here.start):
        return here._replace(role=Role.TEXT)
    reads = modules.full_path(file.project, lead["path"].decode() + here.word, file.path)
    return here._replace(role=Role.STRING, reads=reads, path_start=line_start + lead.start("path"))
