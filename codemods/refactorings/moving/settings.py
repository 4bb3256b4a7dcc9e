"""Statements of the old module that set up what the definition uses. Whoever loads only the new one goes without."""

from __future__ import annotations

import re

from codemods.fix import Unfixable
from codemods.moving import Passage
from codemods.sites import IGNORED, Policy
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Kind
from discover.syntax.nodes import items

_PATH = r"(?P<owner>(?:(?:os|sys|process|globalThis|global|window)\.)?[\w$]+)(?:\(\))?"
_STEPS = r"(?:\.[\w$]+|\(\)|\[[^\]\n]*\])"
_VERBS = r"(?:basicConfig|config|set|init|use|extend|locale|plugin|update)(?:[A-Z_]\w*|ure|default|locale|ialize)?"
_SETS_UP = regex(rf"(?!module\b|exports\b){_PATH}{_STEPS}*?(?:\s*=(?![=>])|\.{_VERBS}\()")
_LOADS_ENVIRONMENT = regex(r"""(?:require\(["']dotenv|dotenv\.|load_dotenv\(|os\.environ\b)""")
_READS_ENVIRONMENT = regex(r"\b(?:environ|getenv|process\.env)\b")


def require_none_left_behind(resolver: Resolver, policy: Policy, passage: Passage) -> None:
    """As `dayjs.extend(utc)` or `load_dotenv()` would be."""
    source = passage.source
    for statement in items(source.root):
        text = source.spelling(statement)
        if statement.type != "expression_statement" or passage.has(statement):
            continue
        is_repeated = text.rstrip(";").encode() in passage.destination.text
        is_waived = policy.unsure == "ignore" or policy.skip_reason(source.source, statement.start_byte) is IGNORED
        if not is_repeated and not is_waived and (what := _set_up_by(resolver, passage, text)):
            raise Unfixable(
                f"{source.source.where(statement.start_byte)} sets up {what} for it, and would not run with "
                f"{passage.destination.path}; repeat that line there, or pass --unsure ignore"
            )


def _set_up_by(resolver: Resolver, passage: Passage, statement: str) -> str | None:
    if _LOADS_ENVIRONMENT.match(statement) and _READS_ENVIRONMENT.search(passage.text):
        return "the environment"
    setting = _SETS_UP.match(statement)
    if setting is None or not re.search(rf"(?<![\w$.]){re.escape(setting['owner'])}[.(\[]", passage.text):
        return None
    head = resolver.language.lookup(passage.source, passage.source.root, setting["owner"].partition(".")[0])
    return setting["owner"] if head.is_global or resolver.kind(head) is Kind.IMPORT else None
