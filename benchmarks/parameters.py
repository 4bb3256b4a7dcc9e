"""The named arguments that a package defines: Python's parameters, and the keys that JS reads from an argument."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

_FUNCTIONS = ("function_definition", "function_declaration", "method_definition")
_CLASSES = ("class_definition", "class_declaration")
_OPTIONS = re.compile(r"(?i).*(?:opts|options|config|filters|params|props)")


class Parameter(NamedTuple):
    path: str
    callee: str
    name: str
    line: int
    column: int

    def api(self, name: str) -> str:
        return f"{self.path}:{self.callee}({name}=)"


def parameters(root: Path, source: str, is_python: bool) -> list[Parameter]:
    """In Python, those whose name some call of the package gives as a keyword. Others would test little."""
    grammar = tree_sitter_python.language() if is_python else tree_sitter_typescript.language_typescript()
    parser, suffixes = Parser(Language(grammar)), (".py",) if is_python else (".ts", ".js")
    found: dict[tuple[str, str, str], Parameter] = {}
    for file in sorted((root / source).rglob("*")):
        if file.suffix in suffixes and "__tests__" not in file.parts:
            for callee, function in _functions(parser.parse(file.read_bytes()).root_node, ""):
                for name in _keywords(function) if is_python else _keys(function):
                    row, column = name.start_point
                    parameter = Parameter(file.relative_to(root).as_posix(), callee, _text(name), row + 1, column + 1)
                    found.setdefault(parameter[:3], parameter)
    texts = (file.read_text("utf-8") for file in root.rglob("*.py"))
    given = {name for text in texts for name in re.findall(r"[(,]\s*(\w+)=", re.sub(r"def \w+\([^)]*\)", "", text))}
    return [parameter for parameter in found.values() if not is_python or parameter.name in given]


def _text(node: Node | None) -> str:
    return node.text.decode() if node else ""


def _functions(block: Node, owner: str) -> Iterator[tuple[str, Node]]:
    for statement in block.named_children:
        node = statement.child_by_field_name("definition") or statement.child_by_field_name("declaration") or statement
        if node.type == "variable_declaration":  # var encode = function encode() {}
            node = node.named_children[0]
        name, function = _text(node.child_by_field_name("name")), node.child_by_field_name("value") or node
        if node.type in _CLASSES and not owner:
            yield from _functions(node.child_by_field_name("body"), name)
        elif name in ("__init__", "constructor"):
            yield owner, function
        elif function.type in (*_FUNCTIONS, "function_expression") and name.isidentifier() and name[:2] != "__":
            yield f"{owner}.{name}".lstrip("."), function


def _keywords(function: Node) -> Iterator[Node]:
    for node in function.child_by_field_name("parameters").named_children:
        name = next(iter(node.named_children), node)
        is_plain = name.type == "identifier" and "splat" not in node.type
        if is_plain and _text(name) not in ("self", "cls"):
            yield name


def _keys(function: Node) -> Iterator[Node]:
    patterns = [node.child_by_field_name("pattern") for node in function.child_by_field_name("parameters").children]
    names = {_text(pattern) for pattern in patterns if _OPTIONS.fullmatch(_text(pattern))}
    pending = [function]
    for node in pending:
        pending += node.named_children
        if node.type == "member_expression" and _text(node.child_by_field_name("object")) in names:
            yield node.child_by_field_name("property")
        elif node.type == "object_pattern" and (node in patterns or _text(node.next_named_sibling) in names):
            keys = (next(iter(entry.named_children), entry) for entry in node.named_children)
            yield from (key for key in keys if "property" in key.type)
