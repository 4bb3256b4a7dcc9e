"""A rule: what to retire and what replaces it, read from the text that a user wrote."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from discover.errors import Refusal
from discover.model.api_names import ApiName, parse_name

PLACEHOLDER = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|(?<![\w$])(\$(?:\$\$)?[A-Z][A-Z0-9_]*)(?![\w$])""")
SELF = "$SELF"
_CALL = re.compile(r"((?:await\s+)?(?:new\s+)?)((?:[\w@./$-]+:)*(?!\$[A-Z$])[\w$]+(?:\.[\w$]+)*)\s*(\(.*)", re.DOTALL)


class Slot(NamedTuple):
    """One argument of OLD's pattern."""

    text: str  # `$NAME`, `$$$NAME`, or a literal that the argument has to equal
    keyword: str = ""

    @property
    def is_rest(self) -> bool:
        return self.text.startswith("$$$")

    @property
    def is_literal(self) -> bool:
        return not re.fullmatch(r"\$(?:\$\$)?[A-Z][A-Z0-9_]*", self.text)


class Template(NamedTuple):
    slots: tuple[Slot, ...]
    constructs: bool  # OLD is called with `new`
    before: str  # NEW's text up to its head
    after: str  # and from there on. With no head, all of it is here
    inferred: bool = False  # from the wrapper, whose defaults fill in for arguments left out
    awaited: bool = False  # OLD's pattern takes in an `await`
    on_receiver: bool = False  # NEW was written `$SELF.name(...)`


class Rule(NamedTuple):
    old_text: str
    new_text: str | None  # None bans OLD and offers nothing
    old: ApiName
    new: ApiName | None  # the head of a template; None where it has none
    template: Template | None = None
    imports: tuple[str, ...] = ()
    note: str = ""
    codemod: str = ""
    later: tuple[ApiName, ...] = ()  # what other rules turn NEW into, one after the other


def placeholders(text: str) -> list[str]:
    return [match[1] for match in PLACEHOLDER.finditer(text) if match[1]]


def parse_rule(old: str, new: str | None, imports: tuple[str, ...] = (), note: str = "", codemod: str = "") -> Rule:
    old, new = old.strip(), new if new is None else new.strip()
    if new is not None and re.sub(r"\s|\(\)$", "", old) == re.sub(r"\s|\(\)$", "", new):
        raise Refusal(f"OLD and NEW are both {old!r}, so there is nothing to migrate. Name a different NEW.")
    call = _CALL.fullmatch(old)
    is_plain = new is None or not re.search(r"[($\s]", re.sub(r"\(\s*\)$|\$(?![A-Z$])", "", new))
    if call is None or (is_plain and not call[1] and re.fullmatch(r"\(\s*\)", call[3])):
        if not is_plain and new is not None and "(" in new:
            raise Refusal(f"NEW is a template, so OLD has to name its arguments too, as in '{old}($A, $B)'.")
        names = [parse_name(re.sub(r"\(\s*\)$", "", text)) for text in (old, new) if text is not None]
        if len({bool(name.path) for name in names}) > 1:
            raise Refusal(f"{old!r} and {new!r} must both be whole modules, ending in a colon, or both be names.")
        return Rule(old, new, names[0], names[1] if new is not None else None, None, imports, note, codemod)
    slots = _slots(old, call[3])
    on_receiver = re.fullmatch(r"((?:await\s+)?)\$SELF\.(\w+)(\(.*)", new or "", re.DOTALL)
    on_receiver = on_receiver if on_receiver and SELF not in placeholders(on_receiver[3]) else None
    head = on_receiver or _CALL.fullmatch(new or "")
    if new is not None and is_plain and not head and not new.startswith("$"):
        raise Refusal(f"OLD is a template, so NEW has to be one too, as in '{new}{call[3]}'.")
    template = Template(
        slots,
        "new" in call[1],
        head[1] if head else "",
        head[3] if head else new or "",
        awaited="await" in call[1],
        on_receiver=bool(on_receiver),
    )
    known = {slot.text for slot in slots} | {SELF}
    if unknown := [name for name in placeholders(template.after) if name not in known]:
        raise Refusal(f"{unknown[0]} in {new!r} is not one of OLD's placeholders.{nearest(unknown[0], sorted(known))}")
    return Rule(old, new, parse_name(call[2]), parse_name(head[2]) if head else None, template, imports, note, codemod)


def _slots(pattern: str, arguments: str) -> tuple[Slot, ...]:
    if not arguments.endswith(")"):
        raise Refusal(f"The template {pattern!r} does not end with ')'. Write one call, as in 'name($A, $$$REST)'.")
    slots = []
    for text in re.findall(r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,])+""", arguments[1:-1].strip()):
        named = re.fullmatch(r"\s*(?:(\w+)\s*=(?!=))?\s*(.*?)\s*", text, re.DOTALL)
        assert named is not None
        slot = Slot(named[2], named[1] or "")
        if slot.is_literal and not re.fullmatch(r"""".*"|'.*'|-?[\w.]+|\[\]|\{\}""", slot.text):
            raise Refusal(
                f"{slot.text!r} in {pattern!r} is not $NAME, $$$NAME or a literal. Placeholders are in capitals."
            )
        slots.append(slot)
    names = [slot.text for slot in slots if not slot.is_literal]
    if len(set(names)) < len(names) or SELF in names:
        raise Refusal(f"Each placeholder may stand once in {pattern!r}, and $SELF only in NEW. Rename one of them.")
    if any(slot.is_rest for slot in slots[:-1]):
        raise Refusal(f"$$$NAME takes the rest of the arguments, so it has to come last in {pattern!r}.")
    return tuple(slots)


def words_of(rules: Iterable[Rule]) -> set[str]:
    """Every word that the rules will search for, so that one grep can serve them all."""
    names = [name for rule in rules for name in (rule.old, rule.new) if name is not None]
    words = {name.name for name in names} | {name.path[0] for name in names if len(name.path) == 2}
    # As the name of an export, `default` is in most files and finds nothing.
    return (words | {rule.old.module_word for rule in rules}) - {"", "default"}


def nearest(word: str, options: list[str]) -> str:
    """A sentence that suggests the closest option, or nothing."""
    from difflib import get_close_matches

    close = get_close_matches(word, options, n=1)
    return f" Did you mean {close[0]}?" if close else ""


def in_order(rules: list[Rule]) -> list[Rule]:
    """The rules with the end of each chain first, so that what a rule moves to exists. A cycle is refused."""
    from graphlib import CycleError, TopologicalSorter

    def leads_to(rule: Rule, other: Rule) -> bool:
        if rule.new is None or rule.old == other.old:
            return False
        typed, old = ([*(name.module or "").split("."), *name.path] for name in (rule.new, other.old))
        short, long = sorted(([part for part in parts if part] for parts in (typed, old)), key=len)
        return bool(rule.new.path) == bool(other.old.path) and long[-len(short) :] == short

    graph = {index: [i for i, other in enumerate(rules) if leads_to(rule, other)] for index, rule in enumerate(rules)}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = " -> ".join(str(rules[index].old) for index in reversed(error.args[1]))
        raise Refusal(f"The rules form a cycle, so no run could finish: {cycle}. Remove one of them.") from None
    rank = {rules[index].old: position for position, index in enumerate(order)}
    chained = dict(enumerate(rules))
    for index in order:
        renames = (chained[other] for other in graph[index] if rules[other].template is None)
        if (following := next(renames, None)) and following.new:
            chained[index] = rules[index]._replace(later=(following.new, *following.later))
    return sorted(chained.values(), key=lambda rule: rank[rule.old])
