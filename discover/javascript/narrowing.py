"""What a test of `typeof` says about a variable below it."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript import grammar
from discover.regexes import regex
from discover.syntax.nodes import climb, field
from discover.syntax.parsed_file import ParsedFile

_IS_PLAIN = regex(r"""\(?typeof ([\w$]+) ===? ["'](?:string|number|boolean|function)["']\)?""")


def is_no_object(file: ParsedFile, read: Node) -> bool:
    """In `if (typeof options === "function") done = options`, what is handed on is no options object."""
    name = file.spelling(read) if read.type == "identifier" else ""
    for child, parent in climb(read) if name else ():
        if parent.type in grammar.FUNCTIONS:
            break
        test = _IS_PLAIN.fullmatch(file.spelling(field(parent, "condition")))
        if test and test[1] == name and child == field(parent, "consequence"):
            earlier = file.text[child.start_byte : read.start_byte].decode(errors="replace")
            return re.search(rf"(?<![\w$.]){re.escape(name)}\s*=(?!=)", earlier) is None
    return False
