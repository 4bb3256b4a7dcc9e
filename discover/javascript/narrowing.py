"""What a test of `typeof` says about a variable below it."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript import grammar
from discover.regexes import regex
from discover.syntax.nodes import climb, contains, enclosing, field
from discover.syntax.parsed_file import ParsedFile

_IS_PLAIN = regex(r"""\(?typeof ([\w$]+) ===? ["'](string|number|boolean|function)["']\)?""")


def narrowed_to(file: ParsedFile, read: Node) -> str | None:
    """In `if (typeof options === "function") done = options`, what is handed on is a function, and no object."""
    name = file.spelling(read) if read.type == "identifier" else ""
    for child, parent in climb(read) if name else ():
        if parent.type in grammar.FUNCTIONS:
            break
        test = _IS_PLAIN.fullmatch(file.spelling(field(parent, "condition")))
        if test and test[1] == name and child == field(parent, "consequence"):
            # In `options = { size: options }` the read comes first.
            assignment = enclosing(read, ("assignment_expression",))
            start = assignment.start_byte if assignment and contains(child, assignment) else read.start_byte
            earlier = file.text[child.start_byte : start].decode(errors="replace")
            return None if re.search(rf"(?<![\w$.]){re.escape(name)}\s*=(?!=)", earlier) else test[2]
    return None
