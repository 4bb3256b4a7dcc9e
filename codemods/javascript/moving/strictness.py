"""Whether code may mean something else with `"use strict"` than without."""

from __future__ import annotations

from tree_sitter import Node

from codemods.moving import Passage
from discover.javascript import grammar
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import descendants, field
from discover.syntax.parsed_file import ParsedFile

_WORDS = regex(r"this|arguments|eval|calle[er]|implements|interface|let|package|private|protected|public|static|yield")
_OCTAL = regex(r"\A0\d|\A\\(?:[1-9]|0\d)")
_TARGETS = {
    "assignment_expression": "left",
    "augmented_assignment_expression": "left",
    "update_expression": "argument",
    "for_in_statement": "left",
}


def minds_strictness(resolver: Resolver, passage: Passage) -> bool:
    nodes = (node for statement in passage.statements for node in descendants(statement))
    return any(_differs(resolver, passage.source, node) for node in nodes)


def _differs(resolver: Resolver, file: ParsedFile, node: Node) -> bool:
    if node.type in _TARGETS:  # a write that fails is silent in one mode, and throws in the other
        return field(node, "kind") is None and not _is_declared(resolver, file, field(node, _TARGETS[node.type]))
    if node.type.endswith("function_declaration"):  # in a block, it is hoisted out of it in only one mode
        holder = node.parent
        return holder is not None and holder.parent is not None and holder.parent.type not in grammar.FUNCTIONS
    if node.type == "formal_parameters":
        names = [file.spelling(parameter) for parameter in node.named_children]
        return len(set(names)) < len(names)
    if node.type in ("number", "escape_sequence"):
        return _OCTAL.match(file.spelling(node)) is not None
    if node.type == "unary_expression":
        return grammar.has_token(node, "delete")
    if node.type == "with_statement":
        return True
    return node.child_count == 0 and _WORDS.fullmatch(file.spelling(node)) is not None


def _is_declared(resolver: Resolver, file: ParsedFile, target: Node | None) -> bool:
    if target is None or target.type != "identifier":
        return False
    return not resolver.language.lookup(file, target, file.spelling(target)).is_global
