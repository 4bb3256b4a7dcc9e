"""A rule: what to retire and what replaces it, read from the text that a user wrote."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from codemods.declarations import Declaration, parse_declaration
from codemods.templates import (
    FILE,
    HEAD,
    LOADED,
    MATCH,
    SELF,
    Condition,
    Template,
    find_names,
    find_qualified,
    is_statement,
    leading_name,
    parse_conditions,
    placeholders,
    require_capitals,
    require_regular,
    substituted,
    with_repeats_numbered,
)
from discover.errors import Refusal
from discover.languages import LANGUAGES
from discover.model.api_names import ApiName, parse_name
from discover.model.deprecations import Deprecation
from discover.regexes import regex

_EMPTY_CALL = regex(r"\s*\(\s*\)$")
# `log.apply(null, $ARGS)` is about `log`, where `frame.apply($F)` is about `apply`.
_APPLIED = regex(r"\.(?:call|apply|bind)\(\s*(?:null|undefined|this)\b")
_ARGUMENT = regex(r"(?P<callee>[^=]+?)\s*\(\s*(?P<name>[^\s()=,]+)\s*=\s*\)")
_ON_PLACEHOLDER = regex(r"\$[A-Z_]\w*(?:\.\w+)*?(\.\w+(?:\(.*)?)")
CONSTANTS = ("True", "False", "None", "true", "false", "null", "undefined")
# `$SELF.__class__` is no member that the class would have to define.
_ON_RECEIVER = regex(r"\$SELF\.(?!__\w+__\b(?!\()|constructor\b)(\w+)")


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
    where: tuple[Condition, ...] = ()
    allow_reorder: bool = False
    language: str = ""  # the only one that it is for
    receivers: tuple[str, ...] = ()  # unsure sites with these receivers are uses
    not_receivers: tuple[str, ...] = ()  # and with these, unrelated
    pack: str = ""  # the name of the one that it comes from
    files: tuple[str, ...] = ()  # the only ones that it is for, as in .gitignore
    text: str = ""  # a regular expression that stands for OLD in those files
    deprecation: Deprecation | None = None  # what `--deprecated` has made it of. It knows OLD's symbol already
    only_matches: bool = False  # a use that the pattern does not match is none
    library: str = ""  # the Python package that `since` is a version of
    since: str = ""  # the first version that has NEW; without a NEW, the first that retires OLD
    declaration: Declaration | None = None
    unsure_beside: tuple[str, ...] = ()  # words that, anywhere in the code, make a declaration unsure

    @property
    def as_ban(self) -> Rule:
        if self.deprecation:
            return self._replace(old_text=self.deprecation.name, new_text=None, new=None, template=None)
        if self.new_text is None:
            return self._replace(codemod="")
        if self.declaration:  # its NEW tells which forms are retired
            return self._replace(new_text=None, since="")
        ban = self._replace(new_text=None, new=None, later=(), since="", codemod="")
        keeps_api = self.only_matches or (self.new is not None and self.old.name in self.new.path)
        if self.pack and not keeps_api:  # a run would list the uses of another shape too
            return ban._replace(template=None, where=())
        return ban._replace(template=parse_rule(self.old_text, None).template)

    def for_matches_only(self) -> Rule:
        """OLD stays in use then, and so does its import. Another function that NEW calls is imported beside it."""
        if self.template is None:
            raise Refusal("`only_matches` goes with a pattern, as in 'connect($$$ARGS, debug=True)'.")
        if self.new is None or self.new == self.old or self.template.on_receiver:
            return self._replace(only_matches=True)
        return self._replace(only_matches=True, new=None, template=Template(self.template.pattern, self.new_text))

    def narrowed(self, language: str, receivers: Sequence[str], not_receivers: Sequence[str]) -> Rule:
        """What is said here of a receiver overrides what the rule said."""
        if language not in ("", *LANGUAGES):
            raise Refusal(f"The language {language!r} is not known. Write {' or '.join(LANGUAGES)}.")
        if both := sorted(set(receivers) & set(not_receivers)):
            raise Refusal(f"The receiver {both[0]} is both taken and ruled out. Leave one of the two out.")
        return self._replace(
            language=self.language or language,
            receivers=(*(text for text in self.receivers if text not in not_receivers), *receivers),
            not_receivers=(*(text for text in self.not_receivers if text not in receivers), *not_receivers),
        )


Numbered: TypeAlias = list[tuple[int, Rule]]  # rules that share an API, each with its index among the run's


def parse_rule(
    old: str,
    new: str | None,
    imports: tuple[str, ...] = (),
    note: str = "",
    codemod: str = "",
    where: Mapping[str, str | Sequence[str]] | None = None,
    allow_reorder: bool = False,
) -> Rule:
    old, new = old.strip(), new and new.strip()
    if new is not None and _squashed(old) == _squashed(new):
        raise Refusal(f"OLD and NEW are both {old!r}, so there is nothing to migrate. Name a different NEW.")
    is_plain = _is_old_name(old) and (new is None or _is_new_name(new))
    conditions = parse_conditions(where or {})
    if declaration := parse_declaration(old, new):
        _require_text_tests(old, conditions)
        return Rule(old, new, declaration.api, None, note=note, where=conditions, declaration=declaration)
    rule = _argument_rule(old, new) or (_plain_rule if is_plain else _template_rule)(old, new)
    _require_placeholders(rule, conditions)
    return rule._replace(imports=imports, note=note, codemod=codemod, where=conditions, allow_reorder=allow_reorder)


def _squashed(text: str) -> str:
    return "".join(_bare(text).split())


def _bare(text: str) -> str:
    """`legacyAuth()` is how many people write a function's name."""
    return _EMPTY_CALL.sub("", text)


def has_parentheses(name: str) -> bool:
    return _bare(name) != name


def _is_old_name(text: str) -> bool:
    """Or a mistyped one. A module's path may hold anything: `app/(shop)/my cart.ts:total`."""
    name = _bare(text).rpartition(":")[2]
    is_code = re.search(r"[][(){}]|^(?:await|new|not|typeof)\s", name) or re.match(
        r"[-+!~]*(?:await|new|not|typeof)\s", text
    )
    return not is_code and not (placeholders(text) and re.search(r"\s", text))


def _is_new_name(text: str) -> bool:
    """Or a mistyped one, such as `new-name`."""
    is_literal = text == "..." or re.fullmatch(r"-?\.?\d[\d_]*\.?\d*(?:[eE][-+]?\d+)?|0[xob][\da-fA-F]+", text)
    is_name_like = re.fullmatch(r"(?:[^\s('\"`]*:)?[^][\s(){}'\"`+<>=!~%&|^,]*", _bare(text))
    is_code = is_literal or text.startswith(("-", "import.meta", "new.target", "this.", "super."))
    return bool(is_name_like) and not (is_code or placeholders(text) or is_statement(text))


def _argument_rule(old: str, new: str | None) -> Rule | None:
    """`send_file(attachment_filename=)`. NEW is the new name, which may be written in the same way."""
    named, renamed = _ARGUMENT.fullmatch(old), _ARGUMENT.fullmatch(new or "")
    if named is None:
        if renamed:
            raise Refusal(f"NEW is a named argument, so OLD has to be one too, as in '{renamed['callee']}(NAME=)'.")
        return None
    callee = parse_name(named["callee"])
    if not callee.path:
        raise Refusal(f"{old!r} names no function before its parenthesis. Write module:function({named['name']}=).")
    if callee.name in ("__init__", "__new__", "constructor") and len(callee.path) > 1:
        callee = callee._replace(path=callee.path[:-1])
    if renamed and renamed["callee"] != named["callee"]:
        raise Refusal(f"{new!r} names another function than {old!r}. Rename the two in a rule each.")
    names = [named["name"], *([renamed["name"] if renamed else new.removesuffix("=")] if new is not None else [])]
    for name in (names[0], *(name.replace("-", "_") for name in names[1:] if not name.startswith("-"))):
        if not name.replace("$", "_").isidentifier():
            raise Refusal(f"{name!r} is not an identifier. Write it as in: migrate 'send_file(filename=)' path")
    if names[1:] == names[:1]:
        raise Refusal(f"OLD and NEW are both {names[0]!r}, so there is nothing to migrate. Name a different NEW.")
    old_name, *new_name = (callee._replace(argument=name) for name in names)
    return Rule(old, new, old_name, next(iter(new_name), None))


def _plain_rule(old: str, new: str | None) -> Rule:
    if ":" not in old and "/" in old:
        meant = " ".join(f"{path.rstrip(':')}:" for path in (old, new) if path)
        raise Refusal(f"{old} is a path. To migrate a whole file or folder, end it in a colon: {meant}")
    old_name = parse_name(_bare(old))
    if new is None:
        return Rule(old, None, old_name, None)
    new_name = parse_name(_bare(new))
    if bool(old_name.path) != bool(new_name.path):
        raise Refusal(f"{old!r} and {new!r} must both be whole modules, ending in a colon, or both be names.")
    return Rule(old, new, old_name, new_name)


def _template_rule(old: str, new: str | None) -> Rule:
    api, pattern = _anchored(old)
    require_capitals(pattern)
    pattern = with_repeats_numbered(pattern)
    if new is None:
        return Rule(old, None, api, None, Template(pattern, None))
    if _is_new_name(new) and new not in CONSTANTS and not has_parentheses(new):
        if placeholders(old):
            arguments = pattern.partition(HEAD)[2]
            raise Refusal(f"OLD is a template, so NEW has to be one too, as in '{new}{arguments}'.")
        return Rule(old, new, api, parse_name(new), Template(pattern, HEAD))  # `zone("utc")` to `timezone.utc`
    head = _head_of(new, api)
    # `isinstance($X, six:string_types)` to `isinstance($X, str)` is not about isinstance.
    if head is None or is_statement(new) or head[0] in (name[0] for name in find_names(pattern)):
        return Rule(old, new, api, None, Template(pattern, new))
    on_receiver = head[0].startswith(SELF)
    name = parse_name(head[0].removeprefix(f"{SELF}."))
    return Rule(old, new, api, name, Template(pattern, substituted(new, {head.span(): HEAD}), on_receiver))


def _anchored(old: str) -> tuple[ApiName, str]:
    """The API is the first name that has its module, or else the name that the pattern begins with."""
    if _is_old_name(old):
        api = parse_name(_bare(old))
        if not api.path:
            raise Refusal(f"{old!r} is a whole module, so NEW has to be one too, ending in a colon.")
        return api, f"{HEAD}()" if has_parentheses(old) else HEAD
    leading = leading_name(old)
    anchor = leading if leading and ":" in leading[0] else next(find_qualified(old), leading or _only_name(old))
    if anchor is None and (call := _ON_PLACEHOLDER.fullmatch(old)):
        raise Refusal(
            f"The pattern {old!r} begins with a receiver. Name the method's class there, as in 'Class{call[1]}',"
            " and write $SELF for the receiver in NEW."
        )
    if anchor is None:
        raise Refusal(
            f"The pattern {old!r} names no API to search for. Begin it with one, as in 'Class.method($A)',"
            " or write one in it as module:name."
        )
    start, end = anchor.span()
    if _APPLIED.match(old, old.rfind(".", start, end)) and "." in anchor[0].rpartition(":")[2]:
        end = old.rfind(".", start, end)
    return parse_name(old[start:end]), substituted(old, {(start, end): HEAD})


def _only_name(pattern: str) -> re.Match[str] | None:
    """`Array` in `$X instanceof Array`."""
    names = [name for name in find_names(pattern) if name[0] not in ("instanceof", "in", "is", "not", *CONSTANTS)]
    return names[0] if len(names) == 1 and not pattern.startswith("=", names[0].end()) else None


def _head_of(new: str, old: ApiName) -> re.Match[str] | None:
    """The name that NEW is about: OLD's own if NEW keeps it, or else the one that NEW begins by calling."""
    members = list(_ON_RECEIVER.finditer(new))
    called = [name for name in find_names(new) if new[name.end() :].lstrip().startswith("(")]
    kept = [
        *(member for member in members if member[1] == old.name),
        *(name for name in called if name[0] in (old.name, str(old))),
    ]
    if kept:
        return kept[0]
    if members and new[: members[0].start()].strip() in ("", "await"):
        return members[0]
    leading = leading_name(new)
    keywords = r"(?:await\s+)?(?:self|cls|this|super|not|typeof|import|function|async|class)\b(?!:)"
    if leading is None or re.match(keywords, new):
        return None
    return next((name for name in called if name.span() == leading.span()), None)


def _require_placeholders(rule: Rule, conditions: Iterable[Condition]) -> None:
    known = placeholders(rule.template.pattern) if rule.template else []
    if len({name.lstrip("$") for name in known}) < len(known) or SELF in known:
        raise Refusal(
            f"A $$$ placeholder may stand once in {rule.old_text!r}, and $SELF only in NEW. Rename one of them."
        )
    for name in placeholders(rule.new_text or "") if rule.template else ():
        if name == SELF or name in known:
            continue
        if _is_old_name(rule.old_text):
            example = f"{_bare(rule.old_text)}($A, $B)"
            raise Refusal(f"NEW is a template, so OLD has to name its arguments too, as in '{example}'.")
        raise Refusal(f"{name} in {rule.new_text!r} is not one of OLD's placeholders.{nearest(name, known)}")
    names = [name.lstrip("$") for name in known]
    for condition in conditions:
        if condition.name in (FILE, LOADED) and condition.name not in names:
            require_regular(condition)
        if condition.name not in (*names, "SELF", MATCH, FILE, LOADED) or not rule.template:
            hint = nearest(condition.name, names)
            raise Refusal(f"`where` tests {condition.name}, which is no placeholder of {rule.old_text!r}.{hint}")


def _require_text_tests(old: str, conditions: Iterable[Condition]) -> None:
    known = [name.lstrip("$") for name in placeholders(old)]
    if any(test.name not in known or not isinstance(test.test, re.Pattern) for test in conditions):
        raise Refusal(f"In a declaration, `where` holds a placeholder of {old!r} to a /regular expression/.")


def nearest(word: str, options: list[str]) -> str:
    """A sentence that suggests the closest option, or nothing."""
    from difflib import get_close_matches

    close = get_close_matches(word, options, n=1)
    return f" Did you mean {close[0]}?" if close else ""
