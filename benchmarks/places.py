"""The places at which a rename changed a file, read from its text and not from what the tool says it did."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

_TOKEN = re.compile(r"[\w$]+|\S")


@dataclass(frozen=True, order=True)
class Place:
    path: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


@dataclass(frozen=True)
class _Token:
    text: str
    place: Place


def changed_places(path: str, before: str, after: str, old: str, new: str) -> set[Place]:
    """Places in `before`. A whole new line, such as a forwarding alias, has no place there."""
    old_lines, new_lines = before.split("\n"), after.split("\n")
    # With the rename taken back the two texts all but equal each other, so their alignment is not a guess.
    reverted = [line.replace(new, old) for line in new_lines]
    places: set[Place] = set()
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old_lines, reverted, autojunk=False).get_opcodes():
        if tag == "equal":
            blocks = [(start + i, start + i + 1, [new_lines[new_start + i]]) for i in range(end - start)]
        else:
            blocks = [] if tag == "insert" else [(start, end, new_lines[new_start:new_end])]
        for first, last, replacement in blocks:
            if old_lines[first:last] != replacement:
                tokens = _tokens(path, old_lines[first:last], first + 1)
                places.update(_changed_tokens(tokens, _TOKEN.findall("\n".join(replacement)), old, new))
    return places


def _tokens(path: str, lines: list[str], first_number: int) -> list[_Token]:
    return [
        _Token(found.group(), Place(path, number, found.start() + 1))
        for number, line in enumerate(lines, first_number)
        for found in _TOKEN.finditer(line)
    ]


def _changed_tokens(before: list[_Token], after: list[str], old: str, new: str) -> Iterator[Place]:
    reverted = [text.replace(new, old) for text in after]
    matcher = SequenceMatcher(None, [token.text for token in before], reverted, autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag == "equal":
            pairs = zip(before[start:end], after[new_start:new_end], strict=True)
            yield from (token.place for token, text in pairs if token.text != text)
        else:
            # `{ old }` to `{ old: new }` only adds text, and counts as a change of the name beside it.
            around = before[max(start - 1, 0) : end + 1]
            names = [token for token in around if token.text == old]
            yield from (token.place for token in names or before[start:end][:1] or around[-1:])
