"""`kept`: what the program itself does to a value on its way to the API or from it, such as `.strip()`, stays."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from codemods.gate.change import Change
from codemods.gate.checks.keeping import excuse
from codemods.gate.outline import Statement
from codemods.gate.reasons import Reason

# Each kind of step as it is written, and the words with which a note says that NEW takes that step itself.
# A mere change of type, such as `str(x)`, is none: NEW may well need another.
_STEPS = {
    r"\. ([lr]?strip|trim\w*) \(": r"strip|trim|space|newline|line end|blank",
    r"\. (lower|upper|title|casefold|capitalize|to\w+Case) \(": r"case|lower|upper|title|capital|normali",
    r"\b(sort|sorted|toSorted) \(": r"sort|order",
    r"\b(reversed?|toReversed) \(": r"revers|order|descend|first|last",
    r"\b(round|floor|ceil|trunc|toFixed) \(|//": r"round|floor|ceil|trunc|whole|\bint|decimal|digit|second|cent",
    r"\b(abs|min|max) \(": r"\b(abs|min|max|clamp|limit|negative)",
    r"^(?!\w+ \w+ = ).*\[ (\S+ )?: (- )?(\S+ )?\]|\b(i?slice|substring) \(": (
        r"slice|limit|first|last|length|prefix|offset|trunc|:\w*\]|max|iter"
    ),
    r"(\?\?|\|\||\bor) (\{ \}|\[ \])": r"default|optional|missing|empty|never|always|null|None|undefined",
    r"^(\S+ \. )?\S+ = (null|undefined)$|^self \. \S+ = None$": r"reset|null|None|undefined",
}


def steps_stay(change: Change) -> Iterator[Reason]:
    for sides in change.sides:
        for scope in sides.scopes:
            gone = [one for one in sides.gone_from(scope) if one.why and not excuse(change, sides, one)]
            for written, said in _STEPS.items():
                earlier = _taking(gone, written)
                if earlier and not _taking(sides.came_for(scope), written) and not re.search(said, change.note, re.I):
                    message = f"{sides.old.quoted(earlier[0].node)} loses a step that the note gives no reason to drop"
                    yield sides.reason("kept", message, sides.old, earlier[0].node)


def _taking(statements: Sequence[Statement], step: str) -> list[Statement]:
    return [one for one in statements if re.search(step, " ".join(one.tokens))]
