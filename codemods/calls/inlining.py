"""Learning the template from a deprecated wrapper."""

from __future__ import annotations

from codemods.calls.compatibility import definitions, signatures
from codemods.language import editor_for, variables_in
from codemods.rules import Rule, Slot, Template
from discover.model.occurrences import Role
from discover.model.signatures import Call, Signature
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import contains
from discover.syntax.parsed_file import ParsedFile


def forwarded_call(resolver: Resolver, old: Symbol) -> tuple[ParsedFile, Call, list[Symbol]] | None:
    """The one call that OLD's body returns, and the places that its callee leads to."""
    calls = [
        (one.file, call) for one in definitions(resolver, old) if (call := editor_for(resolver).returned_call(one))
    ]
    if len(calls) != 1:
        return None
    file, call = calls[0]
    name = call.callee.children[-1] if call.callee.child_count else call.callee
    reads = resolver.language.occurrence(file, name.start_byte, name.end_byte).reads
    return file, call, [step for place in resolver.symbols(reads) for step in resolver.chain(place)]


def inferred(resolver: Resolver, rule: Rule, old: Symbol, new: Symbol) -> Rule | None:
    """The rule with the wrapper's call as its template, where that says more than a new name does."""
    forwarded, olds = forwarded_call(resolver, old), signatures(resolver, old)
    if forwarded is None or not olds or not set(resolver.chain(new)).intersection(forwarded[2]):
        return None
    (file, call, _), signature = forwarded, olds[-1]
    if call.brackets is None or any(
        editor_for(resolver).GRAMMAR.has_effects(one.value) for one in call.arguments if not one.spread
    ):
        return None
    if _passes_through(file, call, signature, signatures(resolver, new)):
        return None
    names = {one.name: f"${one.name.upper().lstrip('_') or 'ARG'}" for one in signature.parameters}
    if len(set(names.values())) < len(names) or not all(name.isidentifier() for name in names):
        return None
    arguments = _arguments_text(resolver, file, call, signature, names)
    if arguments is None:
        return None
    slots = [Slot(names[one.name], "" if one.by_position else one.name) for one in signature.parameters]
    slots += [Slot("$$$REST")] if "$$$REST" in arguments else []
    before = "new " if call.constructs else ""
    pattern = ", ".join(f"{slot.keyword}={slot.text}" if slot.keyword else slot.text for slot in slots)
    template = Template(tuple(slots), False, before, arguments, inferred=True)
    return rule._replace(
        old_text=f"{rule.old}({pattern})", new_text=f"{before}{rule.new}{arguments}", template=template
    )


def _passes_through(file: ParsedFile, call: Call, old: Signature, news: list[Signature]) -> bool:
    given = [(one.keyword, file.spelling(one.value)) for one in call.arguments if not one.spread]
    in_order = [text for _, text in given] == [one.name for one in old.parameters]
    if call.constructs or not in_order or any(keyword not in ("", text) for keyword, text in given):
        return False
    theirs = news[-1].parameters if news else None
    if theirs is None:
        return all(one.default is None for one in old.parameters) and not any(keyword for keyword, _ in given)
    same = (
        ours.default in (None, other.default)
        and (not ours.by_keyword or ours.name == other.name)
        and ours.by_position <= other.by_position
        for ours, other in zip(old.parameters, theirs, strict=False)
    )
    return len(theirs) >= len(old.parameters) and all(same)


def _arguments_text(
    resolver: Resolver, file: ParsedFile, call: Call, old: Signature, names: dict[str, str]
) -> str | None:
    """The wrapper's arguments with a placeholder for each parameter; None if they use another local."""
    texts: list[str] = []
    for argument in call.arguments:
        if argument.spread and file.spelling(argument.value) in (old.rest, old.rest_keywords):
            texts += [] if "$$$REST" in texts else ["$$$REST"]
            continue
        text, at = "", argument.node.start_byte
        for found in variables_in(resolver, file, argument.node):
            node, name = found.node, found.word
            if name in names:
                text += file.text[at : node.start_byte].decode() + found.spell.format(names[name])
                at = node.end_byte
            elif resolver.language.lookup(file, node, name).is_local or name in ("this", "arguments"):
                return None
        texts.append(text + file.text[at : argument.node.end_byte].decode())
    return f"({', '.join(texts)})"


def warning(resolver: Resolver, old: Symbol, new: Symbol) -> str:
    """What to tell the user about an OLD that calls NEW, but does more than a template could say."""
    forwarded = forwarded_call(resolver, old)
    if forwarded and not any(
        editor_for(resolver).GRAMMAR.has_effects(one.value) for one in forwarded[1].arguments if not one.spread
    ):
        return ""
    for binding in definitions(resolver, old):
        inside = (
            one for one in resolver.occurrences(binding.file, new.name) if contains(binding.declaration, one.node)
        )
        if any(one.role is Role.CALL and resolver.reaches(one.reads, {new}) for one in inside):
            return f"{old.name} does more than call {new.name}, and switched calls skip the rest"
    return ""
