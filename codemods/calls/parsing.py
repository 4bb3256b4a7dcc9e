"""Either side of a template, parsed with a language's grammar. A name stands in for whatever is not code."""

from __future__ import annotations

from tree_sitter import Node

from codemods.language import Grammar, editor_for, variables_in
from codemods.resolved import ParsedTemplate
from codemods.rules import Rule
from codemods.templates import HEAD, find_placeholders, find_qualified, is_rest, open_bracket, placeholders, substituted
from discover.errors import Refusal
from discover.languages import LANGUAGES
from discover.model.api_names import ApiName, parse_name
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.syntax.nodes import descendants
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.snapshot import Snapshot

_STAND_IN = regex(r"_migrate_(one|rest)_(\w+)")
_ONE = "_migrate_one_"


def require_valid(snapshot: Snapshot, rule: Rule) -> None:
    """A rule's code may be meant for one language, but it has to be valid in at least one."""
    resolvers = [Resolver(snapshot, language) for language in LANGUAGES]
    for statement in rule.imports:
        if not any(editor_for(resolver).parse_import(resolver, statement) for resolver in resolvers):
            raise Refusal(
                f"{statement!r} is not an import that migrate can add. Write one absolute import, such as"
                " 'from datetime import timezone' or 'import { retry } from \"./src/retry.js\"'."
            )
    if rule.template is None:
        return
    pattern, replacement = rule.template.pattern, rule.template.replacement
    if not any(parse_pattern(resolver, pattern) for resolver in resolvers):
        raise Refusal(f"{rule.old_text!r} is not a valid expression in Python or JS/TS. Correct the pattern.")
    if replacement and not any(parse_replacement(resolver, replacement) for resolver in resolvers):
        raise Refusal(
            f"{rule.new_text!r} is not an identifier, and is not a valid expression in Python or JS/TS."
            " Correct the template, or the name."
        )


def parse_pattern(resolver: Resolver, text: str) -> ParsedTemplate | None:
    """None if it is no expression of this language."""
    pattern = _parse(resolver, text)
    for hole, name in pattern.holes.items() if pattern else ():
        assert pattern is not None
        if is_rest(name) or hole.type == "type_identifier":
            continue
        is_variable = resolver.occurrence_at(pattern.file, hole).variable or name in binders(resolver, pattern)
        if hole.type != "identifier" or not is_variable:
            raise Refusal(f"{name} stands for an expression or a variable, so in OLD it cannot be a key or a member.")
    return pattern


def binders(resolver: Resolver, template: ParsedTemplate) -> list[str]:
    """The placeholders that are a parameter or a loop's variable."""
    bound = ((resolver.occurrence_at(template.file, hole).binds, name) for hole, name in template.holes.items())
    return [name for symbol, name in bound if symbol and symbol.is_local and len(symbol.path) == 1]


def is_in_scope(resolver: Resolver, template: ParsedTemplate, hole: Node, binder: str) -> bool:
    """Whether the placeholder is a parameter or a loop's variable that the hole can see, as in `$X => $BODY`."""
    return resolver.language.lookup(template.file, hole, _ONE + binder.lstrip("$")).is_local


def parse_replacement(resolver: Resolver, text: str, pattern: ParsedTemplate | None = None) -> ParsedTemplate | None:
    """None if it is no expression of this language. Unlike a pattern, it has to compile: `f(key=$A, $B)` does not."""
    # `{$$$ITEMS}` is a set if they come from a list, and otherwise a dict.
    rests = [hole for hole, name in pattern.holes.items() if is_rest(name)] if pattern else []
    are_elements = any(hole.parent and hole.parent.type in ("list", "tuple", "set") for hole in rests)
    parsed = _parse(resolver, text, prefers_set=are_elements)
    types = {name for hole, name in pattern.holes.items() if hole.type == "type_identifier"} if pattern else set()
    for hole, name in parsed.holes.items() if parsed else ():
        if name in types and hole.type != "type_identifier":
            raise Refusal(f"{name} is a type in OLD, so it has to be one in NEW.")
    return None if parsed is None or editor_for(resolver).syntax_error(parsed.file) else parsed


def _parse(resolver: Resolver, text: str, prefers_set: bool = False) -> ParsedTemplate | None:
    editor = editor_for(resolver)
    spreads = [editor.GRAMMAR.spread_entries, editor.GRAMMAR.spread_items]
    # `module:name` is read as an API only where the text makes no sense otherwise.
    for names in ([], list(find_qualified(text))):
        stand_ins = {f"_migrate_name_{number}": name for number, name in enumerate(names)}
        code = substituted(text, {name.span(): stand_in for stand_in, name in stand_ins.items()})
        for in_braces in reversed(spreads) if prefers_set else spreads:
            if parsed := editor.parse_expression(_with_stand_ins(editor.GRAMMAR, code, in_braces), resolver.project):
                apis = {stand_in: parse_name(name[0]) for stand_in, name in stand_ins.items()}
                return _described(resolver, *parsed, placeholders(text), apis)
    return None


def _with_stand_ins(grammar: Grammar, text: str, in_braces: str) -> str:
    """`$$$REST` is written as a spread, which can stand wherever several items can."""
    stand_ins = {}
    for placeholder in find_placeholders(text):
        name, opening = placeholder[0].lstrip("$"), open_bracket(text, placeholder.start())
        if is_rest(placeholder[0]):
            spread = in_braces if opening is not None and text[opening] == "{" else grammar.spread_items
            stand_ins[placeholder.span()] = f"{spread}_migrate_rest_{name}"
        else:
            stand_ins[placeholder.span()] = _ONE + name
    return substituted(text, stand_ins)


def _described(
    resolver: Resolver, file: ParsedFile, top: Node, written: list[str], apis: dict[str, ApiName]
) -> ParsedTemplate:
    grammar = editor_for(resolver).GRAMMAR
    leaves = [node for node in descendants(top) if node.child_count == 0 and node.type.endswith("identifier")]
    holes = dict(filter(None, (_hole(grammar, file, leaf) for leaf in leaves)))
    for name in written:
        if list(holes.values()).count(name) < written.count(name):
            where = "an item of a call, a list or an object" if is_rest(name) else "code, and not a part of a string"
            raise Refusal(f"{name} has to be {where}.")
    head = next((leaf for leaf in leaves if file.spelling(leaf) == HEAD), None)
    variables = [name for name in variables_in(resolver, file, top) if not _STAND_IN.fullmatch(name.word)]
    return ParsedTemplate(
        file,
        top,
        head,
        call=resolver.language.call_at(file, head) if head else None,
        holes=holes,
        names=[name.node for name in variables if name.node != head],
        apis=apis,
        awaits=any(node.type == grammar.awaiting for node in descendants(top, stop=grammar.functions)),
    )


def _hole(grammar: Grammar, file: ParsedFile, leaf: Node) -> tuple[Node, str] | None:
    stand_in = _STAND_IN.fullmatch(file.spelling(leaf))
    if stand_in is None:
        return None
    if stand_in[1] == "one":
        return leaf, f"${stand_in[2]}"
    spread = leaf.parent
    if spread is None or spread.type not in grammar.spreads or not spread.parent:
        return None
    return (spread, f"$$${stand_in[2]}") if spread.parent.type in grammar.lists else None
