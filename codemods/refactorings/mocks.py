"""Why a test double cannot follow its calls to NEW in a switch, or a call cannot leave one behind."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from codemods.language import editor_for, variables_in
from codemods.resolved import ResolvedRule
from codemods.sites import Outcome, needs_refactor, review
from codemods.skips import SkipReason
from discover.model.findings import Finding
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve import import_graph
from discover.resolve.doubles import catches, module_doubles
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb, contains, descendants, field, items

_READS_ARGUMENTS = regex(
    r"_with\b|assert_any_|assert_has_|(?:call|await)_args|mock_calls|[cC]alled(?:Once)?With|\.(?:calls|lastCall|args)\b|wraps"
)


def under_mocked_module(resolver: Resolver, rule: ResolvedRule, findings: Sequence[Finding]) -> SkipReason:
    """After `jest.mock("./mail")` or `patch("views.mail")`, a call that left for another module would be real."""
    if rule.new is None or rule.new.whole_module == rule.target.root.whole_module:
        return lambda use: None
    uses = [use for use in findings if use.reads]
    modules = {use.reads.whole_module for use in uses if use.reads and use.reads.module != use.occurrence.file.path}
    keys = [use.occurrence for use in uses if _takes_its_factory_along(use.occurrence)]
    doubles = module_doubles(resolver, modules, [use.occurrence for use in uses])
    staying = [
        double
        for double in doubles
        if not any(key.file is double.file and contains(double.whole, key.node) for key in keys)
    ]

    def reason(use: Finding) -> Outcome | None:
        if use.role.passes_on or use.role is Role.ANNOTATION:
            return None
        double = next((double for double in staying if _is_left_behind(resolver, rule, double, use.occurrence)), None)
        return double and review(
            f"the test double at {double.where} stands in for its whole module, and would not catch NEW",
            "mock NEW's module there instead, and change this by hand",
        )

    return reason


def _is_left_behind(resolver: Resolver, rule: ResolvedRule, double: Occurrence, use: Occurrence) -> bool:
    """A mocked barrel goes on standing between its consumers and NEW."""
    is_barrel = any(
        not module.path and module != rule.target.root.whole_module for module in resolver.symbols(double.reads)
    )
    return not is_barrel and catches(resolver, double, use)


def _takes_its_factory_along(key: Occurrence) -> bool:
    """The only key of `jest.mock("./mail", () => ({ send }))` has the specifier as its receiver."""
    return key.role is Role.PATCH and key.receiver is not None and key.entry is not None


def with_manual_mocks(resolver: Resolver, rule: ResolvedRule, name: str) -> ResolvedRule:
    """A package's manual mock has to offer the new name too, so its own definition is renamed."""
    fakes = [fake for root in rule.target.roots for fake in _manual_fakes(resolver, root)]
    lacking = [fake for fake in fakes if not resolver.bindings(fake.renamed(name))]
    symbols = {step for fake in lacking for step in resolver.chain(fake) if step in (fake, fake.as_private())}
    target = rule.target._replace(symbols=rule.target.symbols | symbols)
    return rule._replace(target=target, homes=rule.homes | symbols)


def _manual_fakes(resolver: Resolver, symbol: Symbol) -> list[Symbol]:
    modules = resolver.language.manual_mocks(resolver.project, symbol.whole_module)
    return [fake for module in modules if resolver.bindings(fake := module.child(*symbol.path))]


def under_manual_mock(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    news = [rule.new.whole_module] if rule.new else []
    outcome = leaving_manual_mocks(resolver, [rule.target.root.whole_module], news)
    return lambda use: outcome


def leaving_manual_mocks(resolver: Resolver, olds: Sequence[Symbol], news: Sequence[Symbol]) -> Outcome | None:
    """Tests get a package's manual mock without asking for it, and would get the real NEW."""

    def mocks_of(modules: Sequence[Symbol]) -> list[Symbol]:
        return [mock for module in modules for mock in resolver.language.manual_mocks(resolver.project, module)]

    mocks = mocks_of(olds)
    if not mocks or not news or mocks_of(news) or any(new.is_editable for new in news):
        return None
    return review(
        f"tests get {mocks[0].module} in the place of its module, and that would not catch NEW",
        f"put a manual mock of {news[0].module} beside it, and run again",
    )


def hiding_other_exports(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    """A factory replaces every export, so on NEW's module it would take away the others."""

    def reason(use: Finding) -> Outcome | None:
        new = rule.new
        if (
            new is None
            or not _takes_its_factory_along(use.occurrence)
            or not use.reads
            or use.reads.module == new.module
        ):
            return None
        for file in import_graph.importers(resolver, [new.whole_module]):
            imports = (load for load in resolver.language.imports_of(file) if load.module == new.whole_module)
            if any(load.holds_module or load.is_star or set(load.names) - {new.name} for load in imports):
                return needs_refactor(f"its factory would hide the other exports of NEW's module from {file.path}")
        return None

    return reason


def expecting_old_arguments(resolver: Resolver, rule: ResolvedRule) -> SkipReason:
    """Under a template the calls get other arguments, which a fake or an assertion would not expect."""
    has_template = any(variant.rule.template for variant in rule.variants) and not rule.keeps_head

    def reason(use: Finding) -> Outcome | None:
        if has_template and use.role is Role.PATCH and _looks_at_arguments(resolver, use.occurrence):
            return needs_refactor("the test looks at the arguments of the calls, which the template changes")
        return None

    return reason


def replacing_builtin(rule: ResolvedRule) -> SkipReason:
    """`patch("builtins.str")` would catch far more than the calls that OLD had."""
    is_widened = (
        rule.target.root.is_editable and rule.new is not None and (rule.new.is_global or rule.new.module == "builtins")
    )
    outcome = needs_refactor("it would replace a builtin for the whole program")
    return lambda use: outcome if is_widened and use.role is Role.PATCH else None


def _looks_at_arguments(resolver: Resolver, patch: Occurrence) -> bool:
    grammar, file = editor_for(resolver).GRAMMAR, patch.file
    if _READS_ARGUMENTS.search(file.text.decode(errors="replace")):
        return True
    heads = (parent.named_children[0] for _, parent in climb(patch.node) if parent.type not in grammar.blocks)
    calls = [call.node for head in heads if (call := resolver.language.call_at(file, head))]
    statement = grammar.statement_of(patch.node)
    setup = patch.entry or next((call for call in reversed(calls) if contains(statement, call)), statement)
    if any(_has_parameters(node) for node in descendants(setup) if node.type in grammar.functions):
        return True
    named = (
        value for name in variables_in(resolver, file, setup) if name.reads for value in resolver.values(name.reads)
    )
    shapes = (
        shape for value in named if isinstance(value, Symbol) and value.is_editable for shape in resolver.shapes(value)
    )
    return any(shape.signature and shape.signature.parameters for shape in shapes) or _sets_fake_later(file.text)


def _has_parameters(function: Node) -> bool:
    """`*args` and `...args` take anything."""
    parameters = items(field(function, "parameters")) or filter(None, [field(function, "parameter")])
    return any(not (parameter.text or b"").startswith((b"*", b"...")) for parameter in parameters)


def _sets_fake_later(text: bytes) -> bool:
    return (
        re.search(
            rb"\.side_effect\s*=\s*(?:lambda\s+\w|[a-z_]\w*\s*$)|mockImplementation\w*\(\s*(?:async\s*)?\(?\w",
            text,
            re.MULTILINE,
        )
        is not None
    )
