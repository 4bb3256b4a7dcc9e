"""Which statements move, and cutting them from one file into another."""

from __future__ import annotations

from tree_sitter import Node

from codemods.calls.sorts import sorts_of
from codemods.calls.variables import initial_value
from codemods.edits import layout
from codemods.edits.edit import insert, splice
from codemods.fix import Fix, Piece, Span, Unfixable, editing
from codemods.language import editor_for
from codemods.moving import Passage, mover_for
from codemods.postconditions.loading import reads_at_load
from codemods.refactorings.moving.destination import definitions
from codemods.refactorings.moving.notices import notice_for
from codemods.resolved import ResolvedRule
from codemods.templates import Sort
from discover.graphs import grouped, unique
from discover.model.occurrences import Occurrence, Role
from discover.regexes import regex
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.nodes import climb, contains, descendants, field, items
from discover.syntax.parsed_file import Form, ParsedFile
from discover.syntax.parser import syntax_errors

_WORD = regex(r"(?:[^\W\d]|\$)[\w$]*")
_STARTS = frozenset({"Map", "Set", "WeakMap", "Infinity", "undefined", "dict", "list", "set"})  # as good as literals
_SETS_PART = regex(rb"(?:\.[\w$]+|\[[^\]\n]*\])+\s*=(?![=>])")
_ADDS = regex(rb"\.(?:append|extend|insert|update|add|push|set)\(")


def passages_of(resolver: Resolver, rule: ResolvedRule) -> list[Passage]:
    assert rule.new is not None
    mover, grammar = mover_for(resolver), editor_for(resolver).GRAMMAR
    by_file = grouped((own.file, grammar.statement_of(own.node)) for own in definitions(resolver, rule.target))
    paths = {file: mover.stub_of(rule.new.module) if mover.is_stub(file.path) else rule.new.module for file in by_file}
    if len(set(paths.values())) < len(paths):
        raise Unfixable(f"it is defined in each of {' and '.join(file.path for file in paths)}")
    was_declared = not resolver.file(mover.stub_of(rule.target.root.module))  # a stub may leave a helper out
    if (stub := mover.stub_of(rule.new.module)) not in paths.values() and resolver.file(stub) and was_declared:
        raise Unfixable(f"{stub} would have to declare it too")
    return [_passage(resolver, rule, file, statements, paths[file]) for file, statements in by_file.items()]


def words_in(passage: Passage) -> list[str]:
    return unique(_WORD.findall(passage.text))


def _passage(resolver: Resolver, rule: ResolvedRule, source: ParsedFile, defining: list[Node], path: str) -> Passage:
    destination = resolver.file(path)
    if destination is None:
        raise Unfixable(f"{source.path} declares it, and there is no {path}")
    for file in (source, destination):
        if file.form is not Form.MODULE or syntax_errors(file):
            raise Unfixable(f"{file.path} is not a plain module that parses")
    written, defining = defining, unique(_at_top(resolver, source, statement) for statement in defining)
    if not any(mover_for(resolver).always_runs_one(statement, written) for statement in defining):
        raise Unfixable(f"{source.source.where(defining[0].start_byte)} does not always define it")
    readers = [read for read in resolver.occurrences(source, rule.target.name) if read.reads in rule.homes]
    setting_up = (statement for read in readers if (statement := _setting_up(resolver, read)))
    adding = [statement for read in readers if (statement := _adding_data(resolver, read, defining[-1]))]
    state = _own_state(resolver, source, destination, defining)
    statements = sorted(unique([*state, *defining, *setting_up, *adding]), key=lambda statement: statement.start_byte)
    spans = _joined(source, mover_for(resolver).lifted(source, statements))
    passage = Passage(source, destination, tuple(statements), tuple(spans))
    if len(defining) > 1 or adding:
        _require_no_reader_between(resolver, rule, passage, defining[0], [*defining, *adding][-1])
    return passage


def _own_state(resolver: Resolver, source: ParsedFile, destination: ParsedFile, defining: list[Node]) -> list[Node]:
    """The declarations of the private variables that it sets and no other code spells, such as a cache."""
    grammar = editor_for(resolver).GRAMMAR
    leaves = (node for statement in defining for node in descendants(statement) if node.type in grammar.variables)
    writes = (resolver.occurrence_at(source, leaf) for leaf in leaves if grammar.is_target(leaf))
    variables = unique(filter(None, (write.binds or write.variable for write in writes)))
    free = (own for own in variables if not own.is_nested and not destination.offsets(own.name))
    private = (variable for variable in free if is_private(resolver, variable))
    return list(filter(None, (_only_declaration(resolver, variable, source, defining) for variable in private)))


def _only_declaration(resolver: Resolver, variable: Symbol, source: ParsedFile, defining: list[Node]) -> Node | None:
    """If that is all that spells it outside the definition, and gives it a literal or nothing."""
    grammar, name = editor_for(resolver).GRAMMAR, variable.name
    spelled = list(resolver.occurrences(source, name) if variable.is_private else resolver.everywhere(name))
    inside = {found for found in spelled if found.file is source and any(contains(own, found.node) for own in defining)}
    others = [found for found in spelled if found not in inside and found.role is not Role.COMMENT]
    if len(others) != 1 or others[0].binds != variable:
        return None
    statement = grammar.statement_of(others[0].node)
    values = (initial_value(own) for own in resolver.bindings(variable) if contains(statement, own.node))
    reads = (node for value in values if value for node in descendants(value) if node.type in grammar.variables)
    return statement if statement.parent == source.root and _STARTS.issuperset(map(source.spelling, reads)) else None


def is_private(resolver: Resolver, symbol: Symbol) -> bool:
    return not resolver.exists(symbol.as_export()) if symbol.is_private else symbol.name.startswith("_")


def _at_top(resolver: Resolver, source: ParsedFile, definition: Node) -> Node:
    """An `if` or a `try` goes as a whole, if it does no more than choose among definitions."""
    top = next(child for child, parent in climb(definition) if parent == source.root)
    if top != definition and not mover_for(resolver).only_chooses(top):
        raise Unfixable(f"it is given a value inside other code, at {source.source.where(definition.start_byte)}")
    return top


def _setting_up(resolver: Resolver, read: Occurrence) -> Node | None:
    """`Old.prototype.send = ...` and `OLD["key"] = ...` are part of defining it."""
    return _headed_by(resolver, read) if _SETS_PART.match(read.file.text, read.end) else None


def _adding_data(resolver: Resolver, read: Occurrence, definition: Node) -> Node | None:
    """So is `OLD.extend(MORE)`. A function that is added is registered by its own module, and stays there."""
    statement = _headed_by(resolver, read) if _ADDS.match(read.file.text, read.end) else None
    if statement is None or read.reads is None:
        return None
    between = range(definition.end_byte, statement.start_byte)
    if any(load.span[0] in between for load in resolver.language.imports_of(read.file)):
        return None  # that module may look at it before the rest is added
    values = (initial_value(own) for symbol in resolver.symbols(read.reads) for own in resolver.bindings(symbol))
    is_literal = any(value and value.type in editor_for(resolver).GRAMMAR.mutables for value in values)
    arguments = items(field(items(statement)[0], "arguments"))
    is_data = all(Sort.FUNCTION not in sorts_of(resolver, read.file, argument) for argument in arguments)
    return statement if is_literal and is_data else None


def _headed_by(resolver: Resolver, read: Occurrence) -> Node | None:
    statement = editor_for(resolver).GRAMMAR.statement_of(read.node)
    is_head = statement.parent == read.file.root and statement.start_byte == read.start and read.file.anchor is None
    return statement if is_head else None


def _require_no_reader_between(
    resolver: Resolver, rule: ResolvedRule, passage: Passage, first: Node, last: Node
) -> None:
    for statement in items(passage.source.root):
        is_between = first.start_byte < statement.start_byte < last.start_byte and not passage.has(statement)
        if is_between and _runs_old(resolver, rule, passage.source, statement):
            raise Unfixable(f"{passage.source.source.where(statement.start_byte)} reads it before it is set again")


def _runs_old(resolver: Resolver, rule: ResolvedRule, file: ParsedFile, statement: Node) -> bool:
    reads = (read for read in reads_at_load(resolver, file, statement) if not read.role.is_entry)
    return any(resolver.reaches(read.reads, rule.target.symbols) for read in reads if read.role is not Role.ALIAS)


def _joined(file: ParsedFile, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Neighbours, such as overloads, keep the gaps between them."""
    joined: list[tuple[int, int]] = []
    for start, end in spans:
        if joined and not file.text[joined[-1][1] : start].strip():
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def transfer(resolver: Resolver, rule: ResolvedRule, passage: Passage) -> Fix:
    """It goes to the end, unless the module needs it earlier to load."""
    mover, source, file = mover_for(resolver), passage.source, passage.destination
    gap = "\n\n" if mover.is_stub(file.path) else mover.GAP
    pieces: list[Piece] = []
    for span in passage.spans:
        pieces += [gap if pieces else "", Span(*span, path=source.path)]
    needing = (statement for statement in items(file.root) if _runs_old(resolver, rule, file, statement))
    places = list(filter(None, (next(needing, None), mover.last_place(passage))))
    end = len(file.text.rstrip())
    if places:
        pasted = insert(file, min(layout.with_comments_above(file, place) for place in places), *pieces, gap)
    elif end:
        pasted = splice(file, end, len(file.text), gap, *pieces, "\n")
    else:  # an empty file has no line ends of its own to go by
        written = insert(
            source, passage.spans[0][0], notice_for(resolver, passage), mover.preamble(source), *pieces, "\n"
        )
        pasted = written._replace(path=file.path, start=0, end=len(file.text))
    return editing(pasted, *(layout.remove_block(source, *span) for span in passage.spans))
