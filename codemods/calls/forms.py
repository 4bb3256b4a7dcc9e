"""Telling the old form of a call from the new one, where a rule keeps the function or bans only some calls."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property

from tree_sitter import Node

from codemods.calls import sorts
from codemods.calls.captures import Captures, NoMatch, Result
from codemods.calls.lists import items_of
from codemods.calls.matching import Matcher
from codemods.calls.variables import holding
from codemods.language import editor_for
from codemods.resolved import ParsedTemplate, Variant
from codemods.templates import HEAD, SELF, find_placeholders, find_qualified, is_rest, substituted
from discover.errors import Refusal
from discover.model.occurrences import Doubt
from discover.model.signatures import Argument, Call, Signature
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import descendants
from discover.syntax.parsed_file import ParsedFile

_MEMBERS = regex(rb"(?:\.[\w$]+)+")


class Forms:
    def __init__(self, resolver: Resolver, variant: Variant, signature: Signature | None, keeps_old: bool) -> None:
        """`keeps_old`: the replacement's head is the pattern's."""
        assert variant.pattern is not None
        self.resolver, self.variant, self.rule, self.signature = resolver, variant, variant.rule, signature
        self.grammar = editor_for(resolver).GRAMMAR
        self.pattern, self.replacement = variant.pattern, variant.parsed
        self.keeps_old = keeps_old and self.replacement is not None
        self._old_keys = self._keys_of(self.pattern)
        self._new_keys = self._keys_of(self.replacement)

    def matcher(self, file: ParsedFile, head: Node) -> Matcher:
        return Matcher(self.resolver, self.rule, self.pattern, file, head, self.signature, self._keeps_callee)

    @property
    def _keeps_callee(self) -> bool:
        """Then `get?.(url)` and `get<User>(url)` can keep what stands before their arguments."""
        sides = (self.pattern, self.replacement)
        return self.keeps_old and all(
            side and side.call and side.call.node == side.top and not side.has_type_arguments for side in sides
        )

    # Keywords, and the keys of options

    def _keys_of(self, template: ParsedTemplate | None) -> dict[str, Argument]:
        return self._keys(template.file, template.call) if template and template.call else {}

    def _keys(self, file: ParsedFile, call: Call) -> dict[str, Argument]:
        """`key=` for a keyword, `key:` for an entry, and `*` for a spread that is written out."""
        keys = {f"{argument.keyword}=": argument for argument in call.arguments if argument.keyword}
        for argument in call.arguments:
            if argument.value.type == self.grammar.mapping:
                entries = items_of(self.grammar, file, argument.value)
                keys |= {f"{entry.keyword}:": entry for entry in entries if entry.keyword}
            elif argument.spread and not file.spelling(argument.value).startswith("_migrate_rest_"):
                keys["*"] = argument
        return keys

    def _passed(self, file: ParsedFile, call: Call) -> dict[str, Argument]:
        """With the keywords that it passes by position."""
        positional = [argument for argument in call.arguments if not argument.keyword and not argument.spread]
        bound = zip(self.signature.positional if self.signature else (), positional, strict=False)
        return {f"{taker.name}=": argument for taker, argument in bound if taker.by_keyword} | self._keys(file, call)

    @property
    def _added(self) -> set[str]:
        return self._new_keys.keys() - self._old_keys.keys()

    @property
    def _retired(self) -> set[str]:
        return self._old_keys.keys() - self._new_keys.keys() - {"*"}

    # A call that does not match

    def why_old(self, file: ParsedFile, head: Node, call: Call, failure: NoMatch) -> str | None:
        """Why it may be a use all the same."""
        passed, matcher = self._passed(file, call), self.matcher(file, head)
        for key in sorted(self._retired & passed.keys()):
            value = passed[key].value
            differs = isinstance(matcher.match(self._old_keys[key].value, value), NoMatch)
            if not (differs and self.grammar.is_constant(value) and self._takes_other_values(key)):
                return f"it passes `{key[:-1]}`, and {failure.reason}"
        is_migrated = bool(self._added) and self._added <= self._keys(file, call).keys()
        return failure.reason if failure.is_hidden and not is_migrated else self._continued_elsewhere(file, call)

    def _continued_elsewhere(self, file: ParsedFile, call: Call) -> str | None:
        """After `check = expect(value)`, `check.not.to` is the pattern in two parts."""
        pattern = self.pattern
        rest = pattern.file.text[pattern.call.node.end_byte : pattern.top.end_byte] if pattern.call else b""
        members = _MEMBERS.match(rest)
        if members is None:
            return None
        tail = re.compile(re.escape(members[0]).replace(rb"\.", rb"\s*\.") + rb"\b")
        places = [
            read.where
            for read, value in holding(self.resolver, file, call)
            if tail.match(read.file.text, value.end_byte)
        ]
        return f"its result goes on with `{members[0].decode()}` at {', '.join(places)}" if places else None

    def _takes_other_values(self, key: str) -> bool:
        """A rule for `verify=False` leaves `verify=True` alone, unless the function has no such keyword any more."""
        declared = {f"{parameter.name}=" for parameter in self.signature.parameters} if self.signature else set()
        return key.endswith(":") or self.replacement is None or key in declared

    def retired_beside(self, file: ParsedFile, call: Call) -> str | None:
        """For a call that is handed the function: `partial(connect, use_ssl=True)`."""
        return min((key[:-1] for key in self._retired & self._keys(file, call).keys()), default=None)

    # A call that matches

    def is_new(self, file: ParsedFile, head: Node, captures: Captures, doubt: Doubt | None = None) -> bool:
        """Whether the template would have made this very call."""
        if not self.keeps_old or self.replacement is None or not self.replacement.is_one_call:
            return False
        if not self.pattern.is_one_call:
            return False  # the template takes away what stands around the call
        call = self.resolver.language.call_at(file, head)
        if call and self._only_adds and self._added & self._passed(file, call).keys():
            return True
        as_new = Matcher(self.resolver, self.rule, self.replacement, file, head).result()
        if isinstance(as_new, NoMatch):
            return False
        if doubt:  # in `send(wrap(text))` it does not matter what `wrap` gives, if the template writes that
            return doubt.span not in {file.span_of(taken.value) for own in as_new.taken.values() for taken in own}
        return _values(as_new) == _values(captures)

    @cached_property
    def _only_adds(self) -> bool:
        """As `get($$$ARGS)` to `get($$$ARGS, timeout=5)` does, where only `timeout` shows that a call is done."""
        sample = self._rematch(self._samples(0)) if self._added and not self._retired else None
        if sample is None or isinstance(sample[2], NoMatch):
            return False
        keywords = (taken.keyword for name, own in sample[2].taken.items() if is_rest(name) for taken in own)
        return any(f"{keyword}{sign}" in self._added for keyword in keywords for sign in "=:")

    def may_have_added_key(self, captures: Captures) -> str | None:
        """What `$$$` took may hold the keyword without spelling it."""
        carried = [taken for name, own in captures.taken.items() if is_rest(name) for taken in own]
        is_unclear = any(taken.spread or (not taken.keyword and self.signature is None) for taken in carried)
        if self.keeps_old and is_unclear and self._only_adds:
            return f"it may pass `{min(self._added)[:-1]}` already, by position or in a spread"
        is_inferred = self.rule.template is not None and self.rule.template.inferred
        if is_inferred or self._retired or not any(taken.node.type == "dictionary_splat" for taken in carried):
            return None
        clashing = [key[:-1] for key in sorted(self._added) if key.endswith("=") and self._accepts(key[:-1])]
        return f"a spread may hold `{clashing[0]}`, and the template would add another" if clashing else None

    def _accepts(self, keyword: str) -> bool:
        if self.signature is None or self.signature.rest_keywords:
            return True
        return any(parameter.name == keyword for parameter in self.signature.parameters)

    # The result

    def would_match_again(self, texts: Mapping[str, str], certainly: bool = False) -> bool:
        """`texts` fills the placeholders."""
        rematch = self._rematch(texts) if self.keeps_old else None
        if rematch is None:
            return False
        file, head, result = rematch
        if isinstance(result, NoMatch):
            return False
        verdict = sorts.check(self.resolver, file, self.rule.where, result, {})
        if isinstance(verdict, NoMatch) or (verdict and certainly):
            return False
        return not self.is_new(file, head, result, verdict)

    def refuse_endless(self) -> None:
        """A template whose result matches its own pattern would be applied again by every pass."""
        counts = range(len(self.pattern.holes) + 1)
        # `signal(names=$N, $$$REST)` to `signal($$$REST)` is sound for calls that pass the rest by keyword.
        as_written = Forms(self.resolver, self.variant, None, self.keeps_old)
        forms = [(as_written if count else self, self._samples(count)) for count in counts]
        if any(form.would_match_again(samples, certainly=True) for form, samples in forms):
            raise Refusal(
                f"{self.rule.new_text!r} matches {self.rule.old_text!r} again, so a migrated call could not be told"
                " from an old one. Move the calls to a function with another name, then rename that."
            )

    def _samples(self, count: int) -> dict[str, str]:
        """A variable for each placeholder, and that many for each `$$$`."""
        samples = {}
        for hole, name in self.replacement.holes.items() if self.replacement else ():
            variable = f"_{name.lstrip('$')}"
            if not is_rest(name):
                samples[name] = variable
            else:
                is_entry = hole.parent is not None and hole.parent.type == self.grammar.mapping
                item = "'{0}{1}': 0" if is_entry else "{0}{1}"
                samples[name] = ", ".join(item.format(variable, number) for number in range(count))
        return samples

    def _rematch(self, texts: Mapping[str, str]) -> tuple[ParsedFile, Node, Result] | None:
        text = (self.rule.template and self.rule.template.replacement) or ""
        has_apis = self.replacement is not None and bool(self.replacement.apis)
        fillings = {name.span(): "_migrate_name_" for name in find_qualified(text) if has_apis}
        for placeholder in find_placeholders(text):
            filling = texts.get(placeholder[0], "")
            comma = None if filling else re.match(r"\s*,", text[placeholder.end() :])
            fillings[placeholder.start(), placeholder.end() + (comma.end() if comma else 0)] = filling
        parsed = editor_for(self.resolver).parse_expression(substituted(text, fillings), self.resolver.project)
        if parsed is None:
            return None
        file, top = parsed
        head = next(node for node in descendants(top) if not node.child_count and file.spelling(node) == HEAD)
        return file, head, self.matcher(file, head).result()


def _values(captures: Captures) -> dict[str, list[Node]]:
    return {name: [taken.value for taken in own] for name, own in captures.taken.items() if name != SELF}
