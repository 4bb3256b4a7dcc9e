"""From pieces of code, each before and after, to the fix that puts them in place with the imports that they need."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from codemods.edits.apply import apply_fix
from codemods.edits.differences import edits_between
from codemods.edits.edit import splice
from codemods.fix import Fix, Importable, ImportRequest, Unfixable, combined
from codemods.gate.reasons import Reason, Rejected
from codemods.gate.units import Unit, Use, with_plain_line_ends
from codemods.imports.importer import import_behind, reach
from codemods.imports.names import names_another
from codemods.language import editor_for
from codemods.postconditions.comparison import Comparison
from codemods.resolved import ResolvedRule
from discover.graphs import grouped, unique
from discover.languages import language_of, parsed_file
from discover.resolve.resolver import Resolver, Resolvers
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source

# No honest rewrite is this much longer than what it replaces, and the checks take time.
MAX_GROWTH_BYTES = 20_000


class Rewrite(NamedTuple):
    """New text for some bytes of a file in the overlay. It may come at any depth of indentation."""

    path: str
    start: int
    end: int
    after: str
    imports: tuple[str, ...] = ()  # statements for the top of the file. NEW and the rule's own need none


def of_unit(unit: Unit, after: str, imports: Sequence[str] = ()) -> Rewrite:
    return Rewrite(unit.file.path, *unit.file.span_of(unit.node), after, tuple(imports))


def of_text(snapshot: Snapshot, path: str, before: str, after: str, imports: Sequence[str] = ()) -> Rewrite:
    """`before` has to stand in the file exactly once. Raises `Rejected`."""
    source = snapshot.source(path) if path in snapshot.project.files else None
    if source is None:
        raise Rejected(Reason("edits", f"there is no file {path}", path))
    wanted = with_plain_line_ends(before).strip().encode(errors="replace")
    spellings = unique(wanted.replace(b"\n", ending) for ending in (b"\n", b"\r\n", b"\r"))
    found = next((text for text in spellings if text and text in source.text), None)
    if found is None or source.text.count(found) > 1:
        fault = "more than once" if found else "nowhere"
        raise Rejected(Reason("edits", f"the text to replace stands {fault} in {path}", path))
    start = source.text.index(found)
    return Rewrite(path, start, start + len(found), after, tuple(imports))


def offered(resolver: Resolver, move: ResolvedRule) -> list[Importable]:
    """What to import for each NEW."""
    found = (editor_for(resolver).importable(resolver, one.new, one.rule.new) for one in move.variants if one.new)
    return unique(what for what in found if what and what.name)


def named_by_rule(resolver: Resolver, move: ResolvedRule) -> list[ImportRequest]:
    statements = (statement for variant in move.variants for statement in variant.rule.imports)
    return [request for one in statements for request in editor_for(resolver).parse_import(resolver, one)]


def fix_for(resolvers: Resolvers, uses: Sequence[Use], rewrites: Sequence[Rewrite]) -> Fix:
    """`uses` are those of the rules at hand. Raises `Rejected`."""
    by_file = grouped((_file_of(resolvers, rewrite.path), rewrite) for rewrite in rewrites)
    edits = combined(_edits(file, rewrite) for file, own in by_file.items() for rewrite in own)
    applied = apply_fix(resolvers, edits)
    if applied.failed:
        raise Rejected(*(Reason("edits", reason, path) for path, reason in applied.failed.items()))
    fixes = [edits]
    for file, own in by_file.items():
        code = Comparison(applied, language_of(file.source) or "")
        fixes += _imports(code, file, uses, [statement for rewrite in own for statement in rewrite.imports])
    words = (
        (file.path, word.word)
        for file, own in by_file.items()
        for rewrite in own
        for word in Comparison(applied, language_of(file.source) or "").words_before(file, rewrite.start, rewrite.end)
    )
    # OLD's own import is left to the next pass, which edits nothing for a ban.
    olds = {use.move.target.name for use in uses if use.move and use.move.mode != "ban"}
    return combined(fixes)._replace(released=tuple(unique(pair for pair in words if pair[1] not in olds)))


def _file_of(resolvers: Resolvers, path: str) -> ParsedFile:
    file = parsed_file(resolvers.snapshot, path)
    if file is None or language_of(file.source) is None:
        raise Rejected(Reason("edits", f"{path} is not code that can be read", path))
    return file


def _edits(file: ParsedFile, rewrite: Rewrite) -> Fix:
    """Only what differs is replaced, so the rest keeps its bytes and its sites' identity."""
    old = file.source.text[rewrite.start : rewrite.end]
    if len(rewrite.after) > 2 * len(old) + MAX_GROWTH_BYTES:
        raise Rejected(Reason("edits", "it is far longer than what it replaces", file.path))
    try:
        text = placed_text(file.source, rewrite).lstrip(" \t").encode()
    except UnicodeError:
        raise Rejected(Reason("edits", "it is not valid Unicode", file.path)) from None
    (line_end,) = splice(file, 0, 0, "\n").pieces
    assert isinstance(line_end, bytes)
    new = text.replace(b"\n", b"\r\n" if b"\r\n" in old else line_end)
    edits = edits_between(file.path, old, new)
    return Fix(tuple(edit._replace(start=edit.start + rewrite.start, end=edit.end + rewrite.start) for edit in edits))


def placed_text(source: Source, rewrite: Rewrite) -> str:
    """The new text at the old one's depth, whether it came so, dedented, or with only its first line stripped."""
    lines = with_plain_line_ends(rewrite.after).rstrip().split("\n")
    first, *rest = lines[next((i for i, line in enumerate(lines) if line.strip()), 0) :]
    indent, given = _margin(source.line(source.position(rewrite.start)[0]).decode(errors="replace")), _margin(first)
    old = with_plain_line_ends(source.text[rewrite.start : rewrite.end].decode(errors="replace"))
    originals = [line for line in old.split("\n")[1:] if line.strip()]
    in_strings = {line for line in originals if not line.startswith(indent)}

    def depth(of: list[str]) -> int:
        return min((len(_margin(line)) for line in of if line.strip() and line not in in_strings), default=-1)

    if not given and max(depth(originals), len(indent)) <= depth(rest):
        given = indent
    moved = (
        indent + line[len(given) :] if line.strip() and line.startswith(given) and line not in in_strings else line
        for line in rest
    )
    return "\n".join([indent + first.lstrip(" \t"), *moved])


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _imports(code: Comparison, file: ParsedFile, uses: Sequence[Use], statements: list[str]) -> Iterator[Fix]:
    """For each name that the new text reads and the file lacks, or that it asks for."""
    resolver, editor = code.before, editor_for(code.before)
    new = code.new_file(file.path)
    here = [use for use in uses if use.move and use.found.file is file]
    # The word itself may stay: `fs.readFile` becomes `readFile`.
    same = (pair.new for word in {use.found.word for use in here} if new for pair in code.untouched(new, word))
    reads = [part for word in (*(code.written(new) if new else ()), *same) for part in word.parts if part.variable]
    # A global may have NEW's name, as `URL` does.
    missing = {read.word for read in reads if read.variable and not code.after.bindings(read.variable)}
    edited = [use for use in here if _is_edited(code, file, use.found.span)] or here
    behind = (import_behind(resolver, use.found) for use in edited)
    like = next((editor.import_entry(one) for one in behind if one and one.file is file), None)
    wanted: dict[str, ImportRequest] = {}
    for use in (use for use in [*uses, *edited] if use.move and use.language == resolver.name):
        assert use.move is not None
        for what in offered(resolver, use.move):
            wanted[what.name or ""] = ImportRequest(what, what.name or "", like)
            with suppress(Unfixable):
                requests = reach(resolver, use.found, what).fix.requests if use in edited else ()
                wanted |= {request.local: request for host, request in requests if host is file}
        wanted |= {_head(request): request._replace(like=like) for request in named_by_rule(resolver, use.move)}
    wanted = {name: request for name, request in wanted.items() if name in missing}
    for statement in statements:
        for request in _asked(resolver, file, statement):
            if new and _head(request) in {one.word for one in resolver.occurrences(new, _head(request))}:
                wanted[_head(request)] = request._replace(like=like)
    for _, request in sorted(wanted.items()):
        if request.what.module == file.module:
            continue
        if request.like and _is_edited(code, file, file.span_of(request.like)):
            request = request._replace(like=None)  # the rewrite has taken away the import that it would stand beside
        if problem := editor.import_problem(resolver, file, request.what.module, request.like):
            raise Rejected(Reason("imports", f"`{request.local}` cannot be imported here: {problem}", file.path))
        yield Fix(requests=((file, request),))


def _is_edited(code: Comparison, file: ParsedFile, span: tuple[int, int]) -> bool:
    new = code.new_file(file.path)
    copies = code.history.copies(new.path, len(new.source.text)) if new else []
    start, end = span
    return not any(copy.old_start <= start and end <= copy.old_end for copy in copies)


def _head(request: ImportRequest) -> str:
    return request.local.partition(".")[0]


def _asked(resolver: Resolver, file: ParsedFile, statement: str) -> Iterator[ImportRequest]:
    """What the statement imports that the file does not have yet."""
    requests = editor_for(resolver).parse_import(resolver, statement, file.path)
    if not requests:
        raise Rejected(Reason("imports", f"`{statement}` is not one import of names", file.path))
    for request in requests:
        there = resolver.chain(resolver.language.lookup(file, file.root, _head(request)))
        if "." in request.local:
            yield request
        elif request.what.imported not in there and resolver.chain(request.what.imported)[-1] not in there:
            if names_another(resolver, file, request.local):
                reason = f"the file already uses the name `{request.local}`, so the import needs another"
                raise Rejected(Reason("imports", reason, file.path))
            yield request
