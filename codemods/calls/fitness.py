"""Whether NEW can do what a use asks of OLD. Each check gives the reason why not, or None."""

from __future__ import annotations

import re
from functools import cached_property

from tree_sitter import Node

from codemods.calls import natures, option_keys, reliance
from codemods.calls.compatibility import call_taking, lost_keywords, signatures, why_not_enough, why_wider
from codemods.calls.inlining import wrapper_of
from codemods.calls.natures import Yield
from codemods.calls.rewrite import Rewrite
from codemods.calls.sorts import ANY, PLAIN_DATA, sorts_held, sorts_of
from codemods.language import editor_for
from codemods.resolved import Variant
from codemods.templates import Sort
from discover.model.expressions import Called, Expr, Typed
from discover.model.findings import Target
from discover.model.occurrences import Occurrence, Role
from discover.model.signatures import Call, Parameter, Signature, misfit
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import contains, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

_LOOPS = ("for_statement", "for_in_clause", "for_in_statement")
# JavaScript's functions that make something of a further argument, where a library's namesake guards against that.
_GREEDY = ("parseInt", "Number.parseInt", "Object.assign", "Math.max", "Math.min", "Array.from")
_ITERATES = regex(r"(?:\b(?:flatM|m)ap|\b(?:forE|e)ach|\breduce(?:Right)?)$")
_CONSUMERS = regex(r"(?:list|tuple|set|frozenset|dict|sorted|sum|min|max|Array\.from|Set|Map|.*\.(?:join|extend))")


class Fitness:
    def __init__(self, resolver: Resolver, target: Target, variant: Variant) -> None:
        self.resolver, self.target, self.variant = resolver, target, variant
        self.grammar = editor_for(resolver).GRAMMAR
        self.old, self.new = target.root, variant.new
        self.name = variant.new.name if variant.new else "NEW"
        self.olds = signatures(resolver, self.old)
        self.news = signatures(resolver, self.new) if self.new else []

    @property
    def is_class(self) -> bool:
        return any(new.is_class for new in self.news)

    # A use that only gets the new name

    def of_name(self, use: Occurrence) -> str | None:
        why_unfit = why_wider if self.variant.rule.deprecation else why_not_enough
        if use.role is Role.ANNOTATION and self._is_no_longer_a_type and not enclosing(use.node, ("type_query",)):
            return f"{self.name} is a function, so it cannot stand for the type {self.old.name}"
        if use.whole is None and use.role is not Role.LOOKUP:
            return why_unfit(self.resolver, use, self.olds, self.news, self.name)
        call = self.resolver.call_of(use)
        member = self.grammar.member_of(use.file, use.whole) if use.whole else None
        if member and not (self.grammar.is_loose and member in ("call", "apply", "bind")):
            return self._missing_member(self.old, self.new, member) or self._other_sort(use) or self._as_value(use)
        is_called = use.role is Role.CALL  # or it tags a template string
        news = self.news if self.target.is_member else self._off_receiver
        return (
            (self._not_callable(on_receiver=self.target.is_member) if is_called or call else self._as_value(use))
            or why_unfit(self.resolver, use, self.olds, news, self.name)
            or self._other_construction(use, call)
            or self._other_sort(use)
            or (self._other_result(use.file, call) if call else None)
            or (self._other_keys(use.file, call) if call else None)
            or self._relied_on(use)
        )

    @cached_property
    def _is_no_longer_a_type(self) -> bool:
        is_function = self.new is not None and natures.is_function(self.resolver, self.new)
        return is_function and not natures.is_function(self.resolver, self.old)

    def _other_construction(self, use: Occurrence, call: Call | None) -> str | None:
        resolver, new = self.resolver, self.new
        if new is None or not self.grammar.is_loose:
            return None
        if (call and call.constructs) or use.role in (Role.BASE, Role.CLASS_TEST):
            return f"{self.name} is not a class" if natures.is_no_constructor(resolver, new) else None
        was_plain = natures.is_function(resolver, self.old) and not natures.reads_this(resolver, self.old)
        is_called = use.role is Role.CALL or (use.role.is_value and was_plain)
        return f"{self.name} is a class, so it needs `new`" if is_called and natures.is_class(resolver, new) else None

    def _other_keys(self, file: ParsedFile, call: Call) -> str | None:
        return self.new and option_keys.why_ignored(self.resolver, file, call, self.old, self.new)

    def _other_sort(self, use: Occurrence) -> str | None:
        """`LIMITS["read"]` and `LIMITS.get("read")` are for a dict, and not for a number."""
        holder = self.grammar.holder_of(use.whole) if use.whole else None
        if self.new is None or holder is None or not contains(items(holder)[0], use.node):
            return None
        if holder.type != self.grammar.attribute and not holder.type.startswith("subscript"):
            return None
        old, new = sorts_held(self.resolver, self.old), sorts_held(self.resolver, self.new)
        return f"{self.name} is another sort of value" if new <= PLAIN_DATA and old.isdisjoint(new) else None

    def _relied_on(self, use: Occurrence) -> str | None:
        if use.role is Role.BASE:
            return self._lost_member or self._lost_keyword_of_base or self._unfit_subclass(use)
        if use.role.is_value:
            return self._lost_member or self._lost_keyword_of_value
        return self._lost_member or self._new_duty if use.role is Role.CALL else None

    @cached_property
    def _new_duty(self) -> str | None:
        if self.new is None or not natures.is_class(self.resolver, self.new):
            return None
        return reliance.on_new_duty(self.resolver, self.old, self.new, self.old)

    @cached_property
    def _lost_member(self) -> str | None:
        resolver, new = self.resolver, self.new
        if new is None or not (natures.is_class(resolver, self.old) and natures.is_class(resolver, new)):
            return None
        return reliance.on_lost_member(resolver, self.old, new) or reliance.on_lost_base(resolver, self.old, new)

    def _unfit_subclass(self, use: Occurrence) -> str | None:
        subclass = self.resolver.language.subclass_at(use)
        if subclass is None or self.new is None:
            return None
        classes = (self.resolver, self.old, self.new, subclass)
        return reliance.on_lost_hook(*classes) or reliance.on_new_duty(*classes)

    @cached_property
    def _lost_keyword_of_base(self) -> str | None:
        return self._lost_keyword(is_base=True)

    @cached_property
    def _lost_keyword_of_value(self) -> str | None:
        return self._lost_keyword(is_base=False)

    def _lost_keyword(self, is_base: bool) -> str | None:
        keywords = lost_keywords(self.olds[-1], self.news[-1]) if self.olds and self.news else []
        return reliance.on_lost_keyword(self.resolver, self.old, self.name, keywords, is_base)

    def _not_callable(self, on_receiver: bool) -> str | None:
        if self.new is None:
            return None
        if natures.is_property(self.resolver, self.new) and not natures.is_property(self.resolver, self.old):
            return f"{self.name} is a property, and this is a call"
        if natures.is_callable(self.resolver, self.new) is False:
            return f"{self.name} cannot be called"
        if not on_receiver and self._is_through_class and natures.is_instance_method(self.resolver, self.new):
            return f"{self.name} is a method of the instances of {self.new.parent.name}, and there is none here"
        return None

    def _as_value(self, use: Occurrence) -> str | None:
        resolver, new = self.resolver, self.new
        if new is None or not (use.role.is_value or use.role in (Role.BASE, Role.CLASS_TEST, Role.LOOKUP)):
            return None
        if self._would_take_the_index(use, new):
            return f"it is used as a callback, and {'.'.join(new.path)} would take the index too"
        was_function = natures.is_function(resolver, self.old)
        if not natures.is_function(resolver, new):
            is_called_later = was_function or use.role in (Role.DECORATOR, Role.BASE)
            return self._not_callable(on_receiver=self.target.is_member) if is_called_later else None
        if natures.is_property(resolver, self.old) or natures.is_callable(resolver, self.old) is False:
            return f"{self.name} has to be called to give its value"
        if use.role in (Role.BASE, Role.CLASS_TEST) and not self.grammar.is_loose:
            return f"{self.name} is not a class"
        # `keys.map(config.get)` calls it on nothing.
        if not self.target.is_member and len(new.path) > 1 and natures.reads_this(resolver, new):
            return f"it is used as a value, and {self.name} would lose its `this`"
        return self._other_yield() and f"it is used as a value, and {self._other_yield()}"

    def _would_take_the_index(self, use: Occurrence, new: Symbol) -> bool:
        taker = call_taking(self.resolver, use) if new.is_global and ".".join(new.path) in _GREEDY else None
        took_it = self.old.is_editable and any(old.rest or len(old.parameters) > 1 for old in self.olds)
        return taker is not None and not took_it and _ITERATES.search(use.file.spelling(taker.callee)) is not None

    def _missing_member(self, old: Expr, new: Expr | None, member: str) -> str | None:
        # If OLD seems to lack it too, something that cannot be seen provides it.
        has = natures.has_member
        if new and has(self.resolver, new, member) is False and has(self.resolver, old, member) is not False:
            return f"{self.name} has no `{member}`"
        return None

    @cached_property
    def _is_through_class(self) -> bool:
        """`Config.get`, and not `config.get`."""
        what = self.variant.importable
        return bool(self.new and what and what.members and (what.name, *what.members) == self.new.path)

    @cached_property
    def _off_receiver(self) -> list[Signature]:
        """NEW's signatures for a call that does not stay on a receiver."""
        bound = [new._replace(takes_receiver=False) for new in self.news]
        if not self._is_through_class or not any(new.takes_receiver for new in self.news):
            return bound
        return [new._replace(parameters=(Parameter("self"), *new.parameters)) for new in bound]

    # What the call gives

    def _other_result(self, file: ParsedFile, call: Call) -> str | None:
        member = self.grammar.member_of(file, call.node)
        if member and self.is_class and self.new:
            old = Typed(self.old) if call.constructs else Called(self.old)
            return self._missing_member(old, Typed(self.new), member)
        is_async = self.new is not None and Yield.ASYNC_GENERATOR in self._yields
        return None if not is_async and self._is_consumed_at_once(file, call.node) else self._other_yield()

    @cached_property
    def _yields(self) -> tuple[Yield | None, Yield | None]:
        if self.new is None or wrapper_of(self.resolver, self.old, self.new):
            return None, None
        return natures.yields(self.resolver, self.old), natures.yields(self.resolver, self.new)

    def _other_yield(self) -> str | None:
        old, new = self._yields
        return (
            f"{self.name} is {new.value}, where {self.old.name} is {old.value}" if old and new and old != new else None
        )

    def _is_consumed_at_once(self, file: ParsedFile, node: Node) -> bool:
        """`for row in rows()` and `list(rows())` take a list and a generator alike, and `len(rows())` does not."""
        holder = self.grammar.holder_of(node)
        if holder is None:
            return False
        if holder.type in (*_LOOPS, *self.grammar.spreads) or re.match(r"yield\s*(?:from|\*)", file.spelling(holder)):
            return True
        consumer = field(holder.parent, "function") or field(holder.parent, "constructor")
        return _CONSUMERS.fullmatch(file.spelling(consumer)) is not None

    # A use that a template rewrites

    def of_template(self, rewrite: Rewrite, use: Occurrence) -> str | None:
        template, call = rewrite.arrangement.template, self.resolver.call_of(use)
        reason = self._called_value(rewrite) or (self._timing(rewrite, call) if call else None)
        if reason or template.call is None or self.new in self.target.symbols:
            return reason or self._misfit(rewrite)
        is_same_place = call and template.top == template.call.node and rewrite.replaced == call.node
        return (
            self._not_callable(rewrite.arrangement.keeps_receiver)
            or self._misfit(rewrite)
            or (self._other_result(use.file, call) if call and is_same_place else None)
            or (self._lost_member if is_same_place else None)
        )

    def _called_value(self, rewrite: Rewrite) -> str | None:
        """`old(x)` under a rule that turns `old` into `"text"`."""
        template = rewrite.arrangement.template
        is_called = self.resolver.language.call_at(rewrite.file, rewrite.replaced) is not None
        if is_called and Sort.FUNCTION not in sorts_of(self.resolver, template.file, template.top):
            return "it is called, and NEW cannot be"
        return None

    def _misfit(self, rewrite: Rewrite) -> str | None:
        arrangement, call = rewrite.arrangement, rewrite.arrangement.template.call
        news = self.news if arrangement.keeps_receiver else self._off_receiver
        if call is None or call.brackets is None or not news:
            return None
        if self.grammar.is_loose and self.is_class and not call.constructs:
            return f"{self.name} is a class, so the template needs `new`"
        if not all(new.strict for new in news):
            return None
        arguments = list(call.arguments)
        if call.brackets.type in self.grammar.lists:
            arguments = [item.carried or item.written for item in arrangement.items(call.brackets)]
        reasons = [misfit(arguments, new, self.name) for new in news]
        return f"the template does not fit: {reasons[-1]}" if all(reasons) else None

    def _timing(self, rewrite: Rewrite, call: Call) -> str | None:
        template, rule = rewrite.arrangement.template, self.variant.rule
        if not self.olds or rule.template is None:
            return None
        is_async = bool(self.news) and all(new.is_async for new in self.news)
        is_bare_call = template.call is not None and template.call.node == template.top
        if not self.olds[-1].is_async:
            is_unawaited = is_async and is_bare_call and not call.awaited and not rule.template.inferred
            return "NEW is async, and the template does not await it" if is_unawaited else self._used_early(rewrite)
        if rewrite.replaced != call.node or (call.awaited and self.grammar.is_loose):
            return self._used_early(rewrite)
        # The code around goes on waiting for the result, as `old().then(...)` and `gather(old())` do.
        if is_bare_call and (self.news or rule.template.inferred):
            gives_promise = is_async or (rule.template.inferred and not self.grammar.is_loose)
        else:
            is_plain = sorts_of(self.resolver, template.file, template.top) != ANY
            gives_promise = not is_plain and template.top.type not in self.grammar.operations
        return None if gives_promise else f"{self.old.name} is async, and what the template gives may not be"

    def _used_early(self, rewrite: Rewrite) -> str | None:
        """`fetch($URL).text`, where `fetch` is async."""
        template = rewrite.arrangement.template
        if template.call is None or template.call.awaited or not self.news:
            return None
        member = self.grammar.member_of(template.file, template.call.node)
        holder = self.grammar.holder_of(template.call.node)
        is_used = member not in (None, "then", "catch", "finally") or (
            holder and holder.type in self.grammar.operations
        )
        if is_used and all(new.is_async for new in self.news):
            return "NEW is async, and the template uses its result without awaiting it"
        return None
