"""The two sides of a template as text, as far as they can be read without knowing the language."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from discover.errors import Refusal
from discover.regexes import regex

SELF = "$SELF"
MATCH = "MATCH"  # in `where`, all that the pattern matched
FILE, LOADED = "FILE", "LOADED"  # in `where`, the text of the file, and that or the text of any file which it loads
HEAD = "_migrate_head_"  # stands in for the API's name, which may be no code: `src/auth.ts:legacyAuth`

REPEAT = "__AGAIN_"
_PLACEHOLDER = regex(r"(?<![\w$])\$(?:\$\$)?[A-Z][A-Z0-9_]*(?![\w$])")
_STRING = regex(r"""(\b[fF][rR]?)?(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')""")
_PATH = r"(?!\$[A-Z$])[\w$]+(?:\.[\w$]+)*(?![\w$])"
_NAME = regex(rf"(?<![\w$.@/:])(?:[\w@./$-]+:)*{_PATH}")
_QUALIFIED = regex(rf"(?<![\w$.@/:])(?:[\w@.][\w@./-]*:)+(?!\d){_PATH}")
_KEYWORDS_FIRST = regex(r"(?:(?:await|new|not|typeof)\s+|[-+!~])*")


class Template(NamedTuple):
    pattern: str  # OLD, with HEAD in place of the API
    replacement: str | None  # NEW, with HEAD in place of what it calls, if it has such a name
    on_receiver: bool = False  # that name was written `$SELF.name`
    inferred: bool = False  # the user did not write it
    defaults: tuple[tuple[str, str], ...] = ()  # a wrapper's, by placeholder, for arguments that are left out


class Sort(StrEnum):
    """What a value is, as coarsely as `--where` asks."""

    STRING = auto()
    NUMBER = auto()
    LIST = auto()
    OBJECT = auto()
    FUNCTION = auto()
    OTHER = auto()  # a boolean, or nothing


class Trait(StrEnum):
    """What else `--where` can ask. Each language answers for those that it has."""

    ITERATED = "iterated"
    ON_ONE_VALUE = "on-one-value"
    CALLING_BACK = "calling-back"
    CLOSURE = "closure"
    REQUIRED = "required"
    DEFAULT_IMPORTED = "default-imported"
    ES_MODULE = "es-module"
    COMMONJS = "commonjs"
    STATEFUL = "stateful"
    NEEDING_GLOBALS = "needing-globals"
    WITH_DEFAULT = "with-default"
    GIVING_OBJECT = "giving-object"
    INCOMPLETE = "incomplete"
    CALLED = "called"
    DISCARDED = "discarded"
    NESTED = "nested"
    REPEATED = "repeated"


class Maybe(NamedTuple):
    """Holds where it cannot be told whether the value is of this sort."""

    sort: Sort

    def __str__(self) -> str:
        return f"maybe {self.sort}"


class Condition(NamedTuple):
    """One `--where`."""

    name: str  # of the placeholder, without its dollars
    test: Sort | Maybe | Trait | re.Pattern[str]
    is_negated: bool

    @property
    def wanted(self) -> str:
        test = f"/{self.test.pattern}/" if isinstance(self.test, re.Pattern) else str(self.test)
        return f"not {test}" if self.is_negated else test


def parse_where(options: Sequence[str]) -> dict[str, str]:
    """Each `--where KEY=list`, as a rule file has them."""
    where: dict[str, str] = {}
    for option in options:
        name, equals, wanted = option.partition("=")
        if not equals:
            raise Refusal(f"--where {option!r} has no `=`. Name a placeholder and a sort, as in --where KEY=list.")
        if name in where:
            raise Refusal(f"--where tests {name} twice. Keep one of them.")
        where[name] = wanted
    return where


def parse_conditions(where: Mapping[str, str | Sequence[str]]) -> tuple[Condition, ...]:
    tests = {name: [wanted] if isinstance(wanted, str) else wanted for name, wanted in where.items()}
    return tuple(_condition(name, wanted) for name, own in tests.items() for wanted in own)


def require_regular(condition: Condition) -> None:
    if not isinstance(condition.test, re.Pattern):
        raise Refusal(f"{condition.name} is text, so it cannot be {condition.wanted}. Write a /regular expression/.")


def _condition(name: str, wanted: str) -> Condition:
    word = re.sub(r"^not\s+", "", wanted.strip())
    return Condition(name.strip().lstrip("$"), _test(name, word), is_negated=word != wanted.strip())


def _test(name: str, word: str) -> Sort | Maybe | Trait | re.Pattern[str]:
    sorts = {sort.value: sort for sort in Sort if sort is not Sort.OTHER}
    if word.startswith("maybe ") and (sort := sorts.get(word.removeprefix("maybe "))):
        return Maybe(sort)
    options: dict[str, Sort | Trait] = {**sorts, **{trait.value: trait for trait in Trait}}
    if word in options:
        return options[word]
    if not re.fullmatch(r"/.+/", word):
        raise Refusal(
            f"{name} cannot be tested for {word!r}. Write one of {', '.join(options)}, a /regular expression/,"
            " or `not` and one of them, as in 'TARGET=not object'."
        )
    try:
        return re.compile(word[1:-1])
    except re.error as error:
        raise Refusal(f"{name} is tested for {word}, which is no regular expression: {error}. Correct it.") from None


def is_statement(text: str) -> bool:
    """`raise $ERROR from $CAUSE`, `assert $A == $B`, `$SELF.name = $NAME` or `class(metaclass=$META)`."""
    return re.match(r"raise(?:$|\s)|assert\s|class\(|[\w$.]+ = ", text) is not None


def is_rest(placeholder: str) -> bool:
    return placeholder.startswith("$$$")


def placeholders(text: str) -> list[str]:
    return [match[0] for match in find_placeholders(text)]


def with_repeats_numbered(pattern: str) -> str:
    """`$A - $A` is `$A - $A__AGAIN_2`, where the two have to be the same code."""
    seen: Counter[str] = Counter()
    numbered = {}
    for hole in (hole for hole in find_placeholders(pattern) if not hole[0].startswith("$$$")):
        seen[hole[0]] += 1
        if seen[hole[0]] > 1:
            numbered[hole.span()] = f"{hole[0]}{REPEAT}{seen[hole[0]]}"
    return substituted(pattern, numbered)


def find_placeholders(text: str) -> Iterator[re.Match[str]]:
    return _PLACEHOLDER.finditer(_without_strings(text))


def require_capitals(pattern: str) -> None:
    """`$user`, `$$ARGS` and `$$$` would be taken for names of the program."""
    for name in re.findall(r"(?<![\w$.])\$[\w$]+", _without_strings(pattern)):
        if not _PLACEHOLDER.fullmatch(name):
            dollars = "$$$" if name.startswith("$$") else "$"
            meant = dollars + (name.lstrip("$_").upper() or "ARG")
            raise Refusal(f"{name} is not $NAME or $$$NAME. Placeholders are in capitals: write {meant}.")


def leading_name(text: str) -> re.Match[str] | None:
    """`buffer:Buffer` in `new buffer:Buffer($SIZE)`."""
    keywords = _KEYWORDS_FIRST.match(text)
    return _NAME.match(text, keywords.end() if keywords else 0)


def find_names(text: str) -> Iterator[re.Match[str]]:
    return _NAME.finditer(_without_strings(text))


def find_qualified(text: str) -> Iterator[re.Match[str]]:
    """Each `module:name` whose colon is not the language's own."""
    code = _without_strings(text)
    return (name for name in _QUALIFIED.finditer(code) if not _expects_colon(code, name.start()))


def _expects_colon(code: str, at: int) -> bool:
    """As in `{key:value}`, `items[start:end]`, `lambda x:x` and `ready ? a:b`."""
    before, opening = code[:at].rstrip(), open_bracket(code, at)
    if before.endswith("lambda") or (before.endswith("?") and " : " not in code[at:]):
        return True
    if opening is None:
        return False
    if code[opening] == "{":
        return before.endswith(("{", ","))
    return code[opening] == "[" and re.search(r"[\w)\]]$", code[:opening]) is not None


def open_bracket(text: str, at: int) -> int | None:
    """Where the innermost bracket around the offset opens."""
    opened: list[int] = []
    for bracket in re.finditer(r"[][(){}]", _without_strings(text)[:at]):
        if bracket[0] in "([{":
            opened.append(bracket.start())
        elif opened:
            opened.pop()
    return opened[-1] if opened else None


def substituted(text: str, replacements: dict[tuple[int, int], str]) -> str:
    for start, end in sorted(replacements, reverse=True):
        text = text[:start] + replacements[start, end] + text[end:]
    return text


def _without_strings(text: str) -> str:
    """Of the same length. An f-string holds code, so it stays."""
    return _STRING.sub(lambda string: string[0] if string[1] else '"' * len(string[0]), text)
