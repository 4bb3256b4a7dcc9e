"""An import that is chosen by Python's version or by what is installed. Another module can repeat the choice."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tree_sitter import Node

from codemods.python.entries import entries_of, import_entry
from codemods.python.imports import top_imports
from discover.model.bindings import Binding
from discover.regexes import regex
from discover.syntax.nodes import descendants, items
from discover.syntax.parsed_file import ParsedFile

_HEAD = regex(
    r"(?:el)?if sys\.version_info[^A-Za-z]*:|else:|try:|except \(?(?:(?:Import|ModuleNotFound)Error(?:, )?)+\)?:"
)


def choice_of(bindings: Sequence[Binding]) -> Node | None:
    """The `if` or the `try` at the top of the module, if the name is bound by one import in each branch."""
    blocks = [binding.declaration.parent for binding in bindings if import_entry(binding)]
    choice = blocks[0].parent if len(blocks) == len(bindings) > 1 and blocks[0] else None
    file = bindings[0].file
    if choice is None or choice.parent != file.root or blocks != branches(choice):
        return None
    heads = [_head(file, block) for block in branches(choice)]
    is_whole = (heads[-1] == "else:") is (choice.type == "if_statement")
    return choice if is_whole and all(map(_HEAD.fullmatch, heads)) else None


def can_repeat_choice(bindings: Sequence[Binding], destination: ParsedFile) -> bool:
    """Nothing but the imports may bear on which branch is taken, or on what it gives."""
    choice, file = choice_of(bindings), bindings[0].file
    if choice is None:
        return False
    only_imports = all(own.type.startswith("import_") for block in branches(choice) for own in items(block))
    earlier = (node for top in items(file.root) if top.start_byte < choice.start_byte for node in descendants(top))
    if not only_imports or any(node.type == "call" or _is_of_sys(file, node) for node in earlier):
        return False
    if choice.type == "if_statement":
        return not destination.offsets("sys") or has_sys(destination)
    tried = items(branches(choice)[0])
    return len(tried) == len(entries_of(tried[0])) == 1


def _is_of_sys(file: ParsedFile, node: Node) -> bool:
    return node.type.endswith("assignment") and file.text.startswith((b"sys.", b"os."), node.start_byte)


def has_sys(file: ParsedFile) -> bool:
    return "import sys" in map(file.spelling, top_imports(file))


def repeated(file: ParsedFile, choice: Node, lines_for: Callable[[Node], list[str]]) -> str:
    """`lines_for` gives the imports of each branch."""
    return "\n".join("\n    ".join([_head(file, block), *lines_for(block)]) for block in branches(choice))


def branches(choice: Node) -> list[Node]:
    return [node for node in descendants(choice, stop=("block",)) if node.type == "block"]


def _head(file: ParsedFile, block: Node) -> str:
    assert block.parent is not None
    colon = next(token for token in block.parent.children if token.type == ":")
    return file.text[block.parent.start_byte : colon.end_byte].decode(errors="replace")
