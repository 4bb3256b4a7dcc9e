"""Other code that gets a callee's arguments by name, or in its place: fakes, wrappers, decorators and frameworks."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from discover.graphs import reachable, unique
from discover.model.bags import Fate, Given
from discover.model.bindings import Binding
from discover.model.expressions import Vague
from discover.model.findings import Finding
from discover.model.occurrences import Cause, Occurrence, Role
from discover.regexes import regex
from discover.resolve import flows
from discover.resolve.arguments import Search
from discover.resolve.callees import CONSTRUCTORS, is_handed_on
from discover.resolve.overrides import is_structural
from discover.resolve.registration import decorators_of
from discover.resolve.resolver import STUBS
from discover.resolve.suspects import fates_of, is_in_short_string, key_part, statement_of, takes_by_name, unsure
from discover.resolve.targets import is_test
from discover.symbols import Kind, Symbol
from discover.syntax.nodes import contains, descendants, enclosing, field, items
from discover.syntax.parsed_file import ParsedFile

# These call a function with arguments whose names come from elsewhere: a URL, a command line, a fixture.
_BY_NAME = regex(r"@[\w.]*\b(?:fixture|route|get|post|put|patch|delete|command|callback|option|argument|tool)\b")
_BY_DECORATOR = "a decorator of the function may know its parameter by this"
_IMPLEMENTS = regex(rb"(?: as [\w.]+)?\)?\s*\.mockImplementation")
_RESULT = regex(rb"(?:assert |(\w+) = )?(?:await )?")
_READS_OWN_SIGNATURE = regex(rb"(?:signature|getfullargspec)\((?:type\(self\)|self\.__|cls\b|init\b)")


def in_rival_callees(search: Search, guesses: Collection[Given]) -> Iterator[Finding]:
    """If `handler(ttl=1)` is taken for a call of the callee, a fake that a test passes as `handler` has to follow."""
    resolver, path = search.resolver, search.ways.callee.target.root.path
    for key, function in _parameters(search) if guesses else ():
        if not is_test(key.file.path) or function.name.startswith("test"):  # only its runner calls a test
            continue
        called = function.parent if function.name in CONSTRUCTORS else function
        is_passed = any(is_handed_on(resolver, read) for read in flows.reads_of(resolver, called))
        if is_passed or called.name.endswith(path[-1]):
            yield unsure(key, Cause.CONVENTION, "its function may be a fake that gets a call in doubt")


def in_implementations(search: Search, definitions: Collection[Binding]) -> Iterator[Finding]:
    """A function without a body specifies a hook, which a dispatcher calls and plugins implement by its name."""
    callee = search.ways.callee.target
    own = [binding for binding in definitions if not binding.file.path.endswith(STUBS)]
    if callee.is_member or not own or not all(map(_is_bodiless, own)):
        return
    reason = f"{callee.name} has no body, so it may specify a hook of that name"
    resolver = search.resolver
    namesakes = ((key, function) for key, function in _parameters(search) if function.name == callee.name)
    uncalled = (key for key, function in namesakes if not flows.reads_of(resolver, function))
    yield from (unsure(key, Cause.CONVENTION, reason) for key in uncalled)
    for key in (key for key in search.occurrences if key.role is Role.KEYWORD):
        called = key.file.spelling(field(enclosing(key.node, ("call",)), "function"))
        if called.endswith(f".{callee.name}") and not resolver.symbols(key.base):
            yield unsure(key, Cause.CONVENTION, reason)


def in_stubs_of_proxies(search: Search) -> Iterator[Finding]:
    """A stub declares the methods that its class only hands on by `__getattr__`."""
    for key, method in _parameters(search):
        is_declared = all(own.file.path.endswith(STUBS) for own in search.resolver.bindings(method))
        if is_declared and len(method.path) > 1 and method.name == search.ways.callee.target.name:
            yield unsure(key, Cause.CONVENTION, "only a stub has this method, which may stand for the callee")


def in_callbacks(search: Search) -> Iterator[Finding]:
    """The callee is only a type's member, as a render prop is, so any function that is handed on may be it."""
    resolver, language, root = search.resolver, search.ways.language, search.ways.callee.target.root
    if language.HAS_KEYWORDS or len(root.path) < 2 or not is_structural(resolver, root.parent):
        return
    for key in (key for key in search.occurrences if takes_by_name(search, key) and not resolver.symbols(key.reads)):
        holders = [key.assigned_to] if key.assigned_to else resolver.symbols(key.base)
        parameters = filter(None, (language.parameter(own) for holder in holders for own in resolver.bindings(holder)))
        for function, _ in parameters:
            reads = (read for named in resolver.symbols(function) for read in flows.reads_of(resolver, named))
            if function is Vague.UNKNOWN or any(is_handed_on(resolver, read) for read in reads):
                yield unsure(key_part(search, key), Cause.CONVENTION, f"its function may be given as {root.name}")


def _is_bodiless(function: Binding) -> bool:
    body = field(function.declaration, "body") if function.declaration.type == "function_definition" else None
    statements = (items(node)[0] if node.type == "expression_statement" else node for node in items(body))
    return body is not None and all(node.type in ("string", "ellipsis", "pass_statement") for node in statements)


def _parameters(search: Search) -> Iterator[tuple[Occurrence, Symbol]]:
    """Those of that name in other functions, where it can be given as a keyword."""
    resolver, language = search.resolver, search.ways.language
    for key in search.occurrences if language.HAS_KEYWORDS else ():
        bindings = resolver.bindings(key.binds) if key.role is Role.PARAMETER and key.binds else []
        functions = (own for taken in map(language.parameter, bindings) if taken for own in resolver.symbols(taken[0]))
        yield from ((key, function) for function in functions if function not in search.ways.callee.functions)


def handing_on(search: Search) -> list[Symbol]:
    """The functions, or their classes, that have a parameter of that name themselves and give it to the callee."""
    resolver, ways = search.resolver, search.ways
    reads = ((read, field(enclosing(read.node, ("call",)), "function")) for read in search.occurrences if read.variable)
    calls = ((read, ways.language.expression(read.file, callee)) for read, callee in reads if callee)
    passed = {read.variable for read, callee in calls if resolver.reaches(callee, ways.callee.functions)}
    functions = (function for key, function in _parameters(search) if key.binds in passed)
    offered = (own for own in functions if not own.is_local and not is_test(own.module))
    return unique(own.parent if own.name in CONSTRUCTORS else own for own in offered)


def in_fakes(search: Search) -> Iterator[Finding]:
    """What a test puts in the callee's place gets its arguments."""
    callee = search.ways.callee
    reads = (use.occurrence for use in callee.uses)
    set_up = (read for read in reads if _IMPLEMENTS.match(read.file.text, read.end))
    for patch in (*callee.patches, *set_up):
        for key in _taken_beside(search, patch):
            yield unsure(key, Cause.CONVENTION, f"it may stand in for the function, by the patch at {patch.where}")


def in_wrappers(search: Search) -> Iterator[Finding]:
    """In `connect((state, props) => props.open)(Dialog)` the other function gets the callee's argument too."""
    escapes = [] if search.ways.language.HAS_KEYWORDS else search.ways.callee.escapes
    for escape in (escape for escape in escapes if escape.role is Role.ARGUMENT):
        for key in _beside(search, escape):
            bag = search.ways.language.bag_of(key)
            if takes_by_name(search, key) and not search.resolver.symbols(key.reads):
                reason = f"it may get the callee's argument from the wrapper at {escape.where}"
                yield unsure(key_part(search, key), Cause.CONVENTION, reason)
            elif bag and bag.is_literal and not bag.is_inline and Fate.LOST in fates_of(search, key):
                yield unsure(key_part(search, key), Cause.CONVENTION, f"the wrapper at {escape.where} may pass it on")


def _taken_beside(search: Search, use: Occurrence) -> Iterator[Occurrence]:
    return (key for key in _beside(search, use) if takes_by_name(search, key))


def _beside(search: Search, use: Occurrence) -> Iterator[Occurrence]:
    """The name in the other functions that the use's statement holds or names."""
    resolver, statement = search.resolver, statement_of(use.node)
    words = (resolver.occurrence_at(use.file, node) for node in descendants(statement) if not node.child_count)
    variables = (word.variable for word in words if word.variable and not _is_run_by_test(search, word))
    named = [value for variable in variables for value in resolver.values(variable)]
    callees = {own for function in search.ways.callee.functions for own in (function, function.parent)}
    own = (symbol for symbol in named if isinstance(symbol, Symbol) and symbol not in callees)
    bodies = [binding for symbol in own for binding in resolver.bindings(symbol)]
    spans = [(use.file, statement), *((binding.file, binding.declaration) for binding in bodies)]
    for key in search.occurrences:
        if any(key.file is file and contains(node, key.node) for file, node in spans):
            yield key


def _is_run_by_test(search: Search, word: Occurrence) -> bool:
    """`reply = connect()` under a `with patch(...)` is no fake, unless the mock is then given its result."""
    call = search.resolver.call_of(word)
    before = word.file.text[statement_of(word.node).start_byte : word.start]
    result = _RESULT.fullmatch(before)
    if call is None or result is None:
        return False
    rest = word.file.text[call.node.end_byte : (statement_of(word.node).parent or word.node).end_byte]
    return not result[1] or not re.search(rb"(?:side_effect|wraps|new) *= *%b\b" % result[1], rest)


def around_definitions(search: Search, definitions: Collection[Binding]) -> Iterator[Finding]:
    """A decorator may know the parameter by its name, in its arguments or in its own code."""
    resolver = search.resolver
    for binding in definitions:
        for decorator in decorators_of(binding):
            leaves = (node for node in descendants(decorator) if not node.child_count)
            called = (resolver.occurrence_at(binding.file, leaf).reads for leaf in leaves)
            steps = reachable((symbol for expr in called for symbol in resolver.symbols(expr)), resolver.aliased)
            code = [own for step in steps if step.is_editable for own in resolver.bindings(step)]
            spans = [(binding.file, decorator), *((own.file, own.declaration) for own in code)]
            for key in search.occurrences:
                is_string = key.role in (Role.TEXT, Role.STRING) and is_in_short_string(key)
                is_named = is_string or search.ways.language.bag_of(key)
                if is_named and any(key.file is file and contains(node, key.node) for file, node in spans):
                    yield unsure(key, Cause.CONVENTION, _BY_DECORATOR)
            if code and decorator.type == "decorator" and b"(" in binding.file.bytes_of(decorator):
                yield from _in_hooks(search, binding.file)


def _in_hooks(search: Search, file: ParsedFile) -> Iterator[Finding]:
    """`@validate(check)` may give `check` the arguments as one object, of which it reads `args.name`."""
    resolver = search.resolver
    for key in (key for key in search.occurrences if key.file is file and key.receiver):
        holders = resolver.symbols(key.base) if not resolver.symbols(key.reads) else []
        if any(resolver.kind(holder) is Kind.PARAMETER for holder in holders):
            yield unsure(key, Cause.RECEIVER, _BY_DECORATOR)


def why_class_knows_name(search: Search, binding: Binding) -> str | None:
    """An estimator is cloned by reading, for each parameter of its constructor, the attribute of that name."""
    resolver = search.resolver
    method = resolver.occurrence_at(binding.file, binding.node).binds
    if method is None or method.name != "__init__" or not resolver.exists(method.renamed(search.name)):
        return None
    for cls in resolver.ancestors(method.parent):
        code = (own.file.bytes_of(own.declaration) for own in resolver.bindings(cls))
        if cls.name == "BaseEstimator" or any(map(_READS_OWN_SIGNATURE.search, code)):
            return f"{cls.name} reads the constructor's parameters, so the attribute has to have the same name"
    return None


def why_name_is_public(binding: Binding) -> str | None:
    """Why the parameter's name matters to more than the calls."""
    file = binding.file
    for decorator in decorators_of(binding):
        if framework := _BY_NAME.match(file.spelling(decorator)):
            return f"{framework[0]} may pass it by a name that comes from elsewhere"
    if is_test(file.path) and file.spelling(binding.node).startswith("test"):
        return "pytest passes a fixture by this name"
    if re.search(rb"\b(?:locals|vars)\(\)", file.bytes_of(binding.declaration)):
        return "the function takes its locals by name"
    return None
