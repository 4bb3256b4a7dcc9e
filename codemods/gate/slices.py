"""A call's slice: what is built only to be passed to it, what is done with its result, and who handles its errors."""

from __future__ import annotations

import re
from collections.abc import Iterable

from tree_sitter import Node

from codemods.calls.compatibility import definitions
from codemods.gate.marks import BUILDER, HANDLER, READER, USE, Code, Marks, Member, Nearness
from discover.graphs import unique
from discover.model.occurrences import Occurrence, Role
from discover.model.signatures import Call
from discover.resolve.resolver import Resolver
from discover.symbols import Kind
from discover.syntax.nodes import climb, contains, descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

MAX_CALLERS_UP = 3  # how far an exception is followed
_BLANK = re.compile(r"((let|var) +)?[\w$]+ *(:[^=]+)?(= *(None|null|undefined))?;?")


class Slice(Marks):
    """It grows with each `add`, over any of one language's files."""

    def add(self, use: Occurrence, why: str = USE) -> None:
        self._use = use
        file, call = use.file, self.resolver.call_of(use)
        node = call.node if call else use.whole or use.node
        self.marks.setdefault(Code(file, node), why)
        if node.parent is not None and node.parent.type == "decorator":
            self._decorate(file, node.parent)
        if use.role is Role.ANNOTATION:
            self._annotate(file, node)
        else:
            self._follow(file, node, Nearness.IS)
        if call:
            self._pass(file, call, Nearness.IS)
            self._raise(file, node, MAX_CALLERS_UP)

    def add_holder(self, name: Occurrence) -> None:
        """A variable or an attribute that is given something of NEW's other than its result."""
        self._use = name
        self._hold(name.file, self.with_receiver(name.node), Nearness.HOLDS)

    # The result

    def _follow(self, file: ParsedFile, node: Node, nearness: Nearness) -> None:
        if not self._is_new(Code(file, node), nearness):
            return
        self._note(file, node, nearness)
        if nearness is Nearness.IS and (tidying := enclosing(node, ("finally_clause",))) and tidying.parent:
            self.marks.update(dict.fromkeys([Code(file, tidying), Code(file, tidying.parent)], HANDLER))
        is_chain = True
        for child, parent in climb(node):
            if nearness is Nearness.IS:
                self.members += (Member(self._use, Code(file, child), one) for one in self.needs(file, child, parent))
            if target := self.reading.receiver(child, parent):
                is_item = parent.type in self.grammar.loops or parent.type.startswith("for_")
                self._hold(file, target, max(nearness, Nearness.HOLDS) if is_item else nearness, child.end_byte)
            if self.reading.EXITS.get(parent.type) in ("return", "yield") or parent.type in self.grammar.functions:
                self._return(file, child, nearness)
            if self.reading.is_statement(parent) or parent.type in self.reading.SCOPES:
                return
            is_head = child == items(parent)[0]
            call = self.resolver.language.call_at(file, child)
            if is_head and nearness is Nearness.IS and self.resolver.language.call_at(file, parent):
                self._raise(file, parent, 0)  # a method of the result may raise as well
            if parent.type == self.reading.ARGUMENTS:
                self._hand_on(file, child, parent, nearness)
            is_tested = child == self.reading.condition(parent)
            nearness = Nearness.DERIVED if is_tested else max(nearness, self.nearness_of(file, parent))
            if call and is_chain:
                self._pass(file, call, Nearness.HOLDS)
            is_link = is_head and parent.type in (self.grammar.attribute, self.reading.SUBSCRIPT)
            is_wrapped = parent.type in (*self.grammar.transparent, self.grammar.awaiting)
            is_chain = is_chain and (is_link or is_wrapped or call is not None)
            if is_chain:
                self._note(file, parent, nearness)

    def _note(self, file: ParsedFile, node: Node, nearness: Nearness) -> None:
        code = Code(file, node)
        self.results[code] = min(nearness, self.results.get(code, nearness))
        self.marks.setdefault(code, READER)

    def _hold(self, file: ParsedFile, target: Node, nearness: Nearness, since: int = 0) -> None:
        """The target takes the value, so its readers have it. A local's earlier readers do not."""
        self.marks.setdefault(Code(file, target), READER)
        while target.type == self.reading.SUBSCRIPT:
            target, nearness = items(target)[0], max(nearness, Nearness.HOLDS)
        is_member = target.type == self.grammar.attribute
        names = list(self.names_in(file, items(target)[-1] if is_member else target))
        if is_member:
            self.stores.append(Code(file, target))
        else:
            names = [name for name in names if name.binds or name.node == target]
        if target.type.endswith(("pattern", "list", "tuple")):
            nearness = max(nearness, Nearness.HOLDS)
        if nearness is Nearness.IS:
            self.holders.update(name.word for name in names)
        for name in names:
            for found in self._sharers(name, nearness, since):
                node = found.whole or found.node
                if found.reads is not None and not (found.role.passes_on or self.grammar.is_target(node)):
                    self._follow(found.file, node, nearness)
                elif (nearness is not Nearness.DERIVED or self._is_blank(found)) and not found.role.passes_on:
                    self.marks.setdefault(Code(found.file, found.node), READER)

    def _is_blank(self, found: Occurrence) -> bool:
        """`let rows;` and `token = None` only make room for a value."""
        statement = found.file.spelling(self.statement_of(found.node))
        return _BLANK.fullmatch(statement) is not None

    def _sharers(self, name: Occurrence, nearness: Nearness, since: int) -> list[Occurrence]:
        symbol = self.symbol_of(name)
        if nearness is Nearness.DERIVED and (name.base or not symbol or len(symbol.path) > 1):
            return []  # what has been worked out from the result can be stored as it was
        if symbol is None or not symbol.is_editable:  # a member of something whose type is unknown
            return [one for one in self.resolver.occurrences(name.file, name.word) if name.base and one.base]
        found = self._occurrences(name.file, symbol, is_near=nearness is Nearness.DERIVED)
        around = (*self.grammar.functions, *self.grammar.loops)
        home = enclosing(name.node, around)
        if home is not None and (home.type in self.grammar.loops or not symbol.is_local):
            return found
        return [
            one
            for one in found
            if one.start >= since or one.binds or one.file is not name.file or not self._runs_with(one, home)
        ]

    def _runs_with(self, found: Occurrence, function: Node | None) -> bool:
        return enclosing(found.node, self.grammar.functions) == function

    def _return(self, file: ParsedFile, value: Node, nearness: Nearness) -> None:
        function = enclosing(value, self.grammar.functions)
        if function is None or not contains(field(function, "body"), value):
            return
        if self.reading.name_of(function) is None:  # `rows.map((row) => old(row))`
            self._follow(file, function, Nearness.DERIVED)
            if call := self.call_around(file, function.parent):
                self._follow(file, call.node, max(nearness, Nearness.HOLDS))
        elif nearness is not Nearness.DERIVED and self._is_new(("returns", file, function), nearness):
            self.marks.setdefault(Code(file, function), READER)
            for reader in self.readers(file, function):
                if call := self.resolver.call_of(reader):
                    self._follow(reader.file, call.node, nearness)
                    self._raise(reader.file, call.node, 0)
                elif not self.reading.can_become_async(file, function):  # a property
                    self._follow(reader.file, reader.whole or reader.node, nearness)

    def _hand_on(self, file: ParsedFile, argument: Node, brackets: Node, nearness: Nearness) -> None:
        """To a parameter of one of the repository's functions, or into a collection."""
        call = self.call_around(file, brackets)
        if call is None or nearness is Nearness.DERIVED:
            return
        is_method = call.callee.type == self.grammar.attribute
        name = self.resolver.occurrence_at(file, items(call.callee)[-1] if is_method else call.callee)
        if is_method and name.word in ("append", "add", "push", "set", "insert", "unshift"):
            self.stores.append(Code(file, items(call.callee)[0]))
            self._hold(file, items(call.callee)[0], Nearness.HOLDS)
        position = items(brackets).index(argument)
        keyword = next((one.keyword for one in call.arguments if one.node == argument), "")
        bindings = (one for symbol in self.resolver.symbols(name.reads) for one in definitions(self.resolver, symbol))
        for binding in (one for one in bindings if one.kind is Kind.FUNCTION and one.file.module.is_editable):
            signature = self.resolver.language.shape(binding).signature
            wanted = keyword or next((one.name for one in signature.positional[position:]), "") if signature else ""
            functions = (one for one in descendants(binding.declaration) if one.type in self.grammar.functions)
            for parameter in self.reading.parameters(next(functions, binding.declaration)):
                if binding.file.spelling(parameter) == wanted:
                    self._hold(binding.file, parameter, Nearness.HOLDS if keyword else nearness)

    def _decorate(self, file: ParsedFile, decorator: Node) -> None:
        definition, *decorators = self.reading.decorated(decorator)
        self.marks.update(dict.fromkeys((Code(file, node) for node in decorators), USE))
        self._open(file, definition)
        for found in self.readers(file, definition):
            if self.resolver.call_of(found):
                self._raise(found.file, found.node, MAX_CALLERS_UP - 1)
            elif self.grammar.member_of(found.file, found.whole or found.node):  # `lookup.cache_clear()`
                self._follow(found.file, found.whole or found.node, Nearness.HOLDS)

    def _open(self, file: ParsedFile, definition: Node) -> None:
        self.called_by_api.add(Code(file, definition))
        self.marks.setdefault(Code(file, definition), READER)
        for parameter in self.reading.parameters(definition):
            self._hold(file, parameter, Nearness.DERIVED)

    def _annotate(self, file: ParsedFile, node: Node) -> None:
        """What is declared to have the type is used as a result is."""
        self._note(file, node, Nearness.DERIVED)
        for child, parent in climb(node):
            if child == field(parent, "type"):
                self._hold(file, items(parent)[0], Nearness.HOLDS)
            if self.reading.is_statement(parent):
                return

    # The arguments

    def _pass(self, file: ParsedFile, call: Call, nearness: Nearness) -> None:
        """A callback gets the result. `nearness` is IS for the API's own call, and not for a method of its result."""
        for argument in call.arguments:
            if argument.value.type in self.grammar.functions:
                self._give_result(file, argument.value)
            elif nearness is Nearness.IS:
                self.inputs.append(Code(file, argument.node))
                self._build(file, argument.node)
                self._fill(file, argument.value, call)
                options = items(argument.value) if argument.value.type == "object" else []
                for value in (argument.value, *(field(option, "value") or option for option in options)):
                    self._call_back(file, value)

    def _fill(self, file: ParsedFile, name: Node, call: Call) -> None:
        """An empty collection that is passed and then read is one of the results."""
        symbol = self.resolver.occurrence_at(file, name).variable if name.type in self.reading.NAMES else None
        bindings = self.resolver.bindings(symbol) if symbol and symbol not in self.builders else []
        if len(bindings) == 1 and re.search(r"= *(\[\]|\{\});?$", bindings[0].file.spelling(bindings[0].declaration)):
            self._hold(file, name, Nearness.HOLDS, call.node.end_byte)

    def _call_back(self, file: ParsedFile, name: Node) -> None:
        """A function that serves nothing else may take what NEW passes to it."""
        if name.type in self.grammar.functions:  # among options
            self._give_result(file, name)
        parts = self.names_in(file, name) if name.type in self.reading.NAMES else ()
        symbol = next((part.variable for part in parts if part.variable), None)
        for binding in self.resolver.bindings(symbol) if symbol and symbol.is_editable else ():
            function = next(
                (one for one in descendants(binding.declaration) if one.type in self.grammar.functions), None
            )
            is_own = function and binding.file is file and self.reading.name_of(function) == binding.node
            if symbol and function and is_own and not any(map(self.resolver.call_of, self._occurrences(file, symbol))):
                self._open(file, function)

    def _give_result(self, file: ParsedFile, callback: Node) -> None:
        self.callbacks.add(Code(file, callback))
        for parameter in self.reading.parameters(callback):
            self._hold(file, parameter, Nearness.HOLDS)

    def _build(self, file: ParsedFile, node: Node) -> None:
        for name in self.names_in(file, node):
            symbol = name.variable
            kind = self.resolver.kind(symbol) if symbol else None
            if symbol is None or symbol in self.builders or kind not in (Kind.VARIABLE, Kind.OBJECT, Kind.PARAMETER):
                continue
            others = [one for one in self._occurrences(file, symbol, is_near=True) if not self._is_input(one)]
            is_parameter = any(one.role is Role.PARAMETER for one in others)
            statements = unique(self._building(one) for one in others if one.binds or not is_parameter)
            reads = [one.start for one in others if not any(contains(node, one.node) for node in statements)]
            # A local may serve something else first: `check(path)`, and then `path = str(path)`.
            own = [one for one in statements if one and all(symbol.is_local and at < one.start_byte for at in reads)]
            if own:
                self.builders.add(symbol)
            for statement in own:
                self.marks.setdefault(Code(file, statement), BUILDER)
                self.inputs.append(Code(file, statement))
                self._build(file, statement)

    def _is_input(self, found: Occurrence) -> bool:
        return any(file is found.file and contains(node, found.node) for file, node in self.inputs)

    def _building(self, found: Occurrence) -> Node | None:
        """The statement, if it sets the variable or fills it in: `options["a"] = 1`, `request.add_header(...)`."""
        statement = self.statement_of(found.node)
        if any(map(self.reading.is_statement, list(descendants(statement))[1:])):
            return None
        return statement if found.binds or statement.start_byte == found.node.start_byte else None

    # The errors

    def _raise(self, file: ParsedFile, node: Node, steps: int) -> None:
        for child, parent in climb(node):
            if parent.type == "try_statement" and child == field(parent, "body"):
                self._handle(file, parent)
            if parent.type in self.grammar.functions and self.reading.name_of(parent):
                is_due = steps and self._is_new(("raises", file, parent), steps)
                for caller in self.callers(file, parent) if is_due else ():
                    self._raise(caller.file, caller.node, steps - 1)
                return
            if parent.type == "with_statement" and child == field(parent, "body"):
                self._suppress(file, parent)

    def _suppress(self, file: ParsedFile, statement: Node) -> None:
        """`with suppress(Missing):` and `with pytest.raises(Missing):` are handlers too."""
        if re.search(r"(?i)suppress|raises", file.spelling(items(statement)[0])):
            self.marks.setdefault(Code(file, statement), HANDLER)

    def _handle(self, file: ParsedFile, statement: Node) -> None:
        clauses = items(statement)[1:]
        for node in (statement, *clauses):
            self.marks.setdefault(Code(file, node), HANDLER)
        for clause in (clause for clause in clauses if clause.type in self.reading.HANDLERS):
            for name in (name for part in items(clause)[:-1] for name in self.names_in(file, part) if name.binds):
                self._hold(file, name.node, Nearness.HOLDS, name.end)


def slice_of(resolver: Resolver, uses: Iterable[Occurrence]) -> Slice:
    found = Slice(resolver)
    for use in uses:
        found.add(use)
    return found
