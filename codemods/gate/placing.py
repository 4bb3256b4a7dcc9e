"""Putting a rewrite where its unit stood, and finding it again in the edited file."""

from __future__ import annotations

from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from codemods.edits.edit import splice
from codemods.fix import Edit
from codemods.gate.units import Unit, with_plain_line_ends
from discover.syntax.nodes import climb, items
from discover.syntax.parsed_file import ParsedFile

if TYPE_CHECKING:
    from tree_sitter import Node


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def indented_like(unit: Unit, text: str) -> str:
    """The text at the unit's depth, whether it came so, dedented, or with only its first line stripped."""
    lines = with_plain_line_ends(text).rstrip().split("\n")
    first, *rest = lines[next((i for i, line in enumerate(lines) if line.strip()), 0) :]
    indent, given = unit.indent, _margin(first)
    originals = [line for line in unit.text.split("\n")[1:] if line.strip()]
    in_strings = {line for line in originals if not line.startswith(indent)}

    def depth(of: list[str]) -> int:
        return min((len(_margin(line)) for line in of if line.strip() and line not in in_strings), default=-1)

    if not given and 0 <= depth(originals) <= depth(rest):
        given = indent
    moved = (
        indent + line[len(given) :] if line.strip() and line.startswith(given) and line not in in_strings else line
        for line in rest
    )
    return "\n".join([indent + first.lstrip(" \t"), *moved])


def edits_for(unit: Unit, text: str) -> tuple[Edit, ...]:
    """Only the lines that differ are replaced, so the others keep their bytes and their sites' identity."""
    old = unit.file.bytes_of(unit.node).splitlines(keepends=True)
    new = text.removeprefix(unit.indent).encode().splitlines(keepends=True)
    starts = [unit.node.start_byte]
    for line in old:
        starts.append(starts[-1] + len(line))
    plain = [with_plain_line_ends(line.decode()).encode() for line in old]
    return tuple(
        splice(unit.file, starts[low], starts[high], b"".join(new[first:last]))
        for change, low, high, first, last in SequenceMatcher(None, plain, new).get_opcodes()
        if change != "equal"
    )


def _code_end(node: Node) -> int:
    """Where the node ends, without the comments that a block takes in after its last statement."""
    while inner := [child for child in node.children if not child.is_extra]:
        node = inner[-1]
    return node.end_byte


def statements_in_place(unit: Unit, edited: ParsedFile, end: int) -> list[Node]:
    """What stands where the unit stood. Nothing, if the code around it is no longer read the same way."""
    *outer, (own, holder) = reversed(list(climb(unit.node)))
    here = edited.root
    for child, parent in outer:
        if len(items(here)) != len(items(parent)):
            return []
        here = items(here)[items(parent).index(child)]
    position, siblings = items(holder).index(own), items(here)
    stop = len(siblings) - (len(items(holder)) - position - 1)
    run = siblings[position : max(stop, 0)]
    last = edited.at(end - 1, end)
    is_contained = (
        run
        and run[0].start_byte >= unit.node.start_byte
        and _code_end(run[-1]) <= end
        and all(one.start_byte >= end for one in siblings[stop:])
        and not (last.is_extra and edited.text[end : last.end_byte].strip())  # a comment swallows what follows
    )
    return run if is_contained and here.type == holder.type else []
