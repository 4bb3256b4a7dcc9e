"""Valid code that the grammars reject or misread. The parser is given other bytes for it, at the same offsets.

A pattern only proposes a stand-in. Where the text alone cannot tell, the new tree has to confirm it.
The patterns that most files need start with plain text, which is quick to find.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node, Parser, Tree

from discover.javascript import grammar
from discover.syntax.parsed_file import Parse, ParsedFile, StandIn
from discover.syntax.parser import parse_with, parsed, repaired_parse, to_be_read_again, with_line_feeds, with_stand_ins


def _blank(text: bytes) -> bytes:
    return re.sub(rb"[^\n]", b" ", text)


def _one_line(gap: bytes) -> bytes:
    return b" " * len(gap)


def _name(keyword: bytes) -> bytes:
    return b"_" * len(keyword)


def _comment(types: bytes) -> bytes:
    """The names in it are then read as those in a JSDoc type are."""
    return b"/*" + _blank(types[2:-2]) + b"*/" if len(types) > 3 else _blank(types)


class Repair(NamedTuple):
    pattern: bytes  # its groups are replaced
    stand_in: Callable[[bytes], bytes] = _blank
    lands_in: tuple[str, ...] = ()  # the nodes in which it is right; any, if there are none
    after: bytes = b""  # how the code before it ends, comments aside
    sign: bytes = b""  # a quick pattern for code that is misread without an error


class Proposal(NamedTuple):
    stand_in: StandIn
    lands_in: tuple[str, ...]

    @property
    def span(self) -> tuple[int, int]:
        return self.stand_in.start, self.stand_in.start + len(self.stand_in.text)


def _angled(depth: int) -> bytes:
    """`<...>`, with so many more inside each other."""
    inner = b"|" + _angled(depth - 1) if depth else b""
    return rb"<(?:=>|`[^`\n]*+`|[^<>`]" + inner + rb")*+>"


_TYPE_ARGUMENTS = b"(" + _angled(5) + b")"
_IMPORTED_TYPE = rb"\bimport\([^()]*\)(?:\.[\w$]+)+"
_MEMBER_LISTS = ("interface_body", "object_type", "class_body")
_JSX_TEXT = ("jsx_text", "string_fragment")
_PRIMITIVES = rb"(any|string|number|boolean|symbol|object|unknown|never)"

_JAVASCRIPT = (
    # At the end of a line, `export` is taken for a variable.
    Repair(rb"(?m)(?:^|\*/|;)[ \t]*export([ \t\r]*\n(?:\s|//.*)*+)[\w@]", _one_line, sign=rb"export[ \t\r]*\n"),
    Repair(rb"""from\s*["'][^"'\n]*["']([ \t]*(?:with|assert)\s*\{[^}]*\})"""),
    Repair(rb"import\s+(defer(?=\s*\*)|source(?=\s+[\w$]+\s+from\b))"),
    # Babel's `export default from "./a"` and `export A from "./a"`. The second imports a default, and passes it on.
    Repair(rb"""export( default )from\s*["']""", lambda _: b"{default}"),
    Repair(rb"""(export) (?!default\b|type\b)[\w$]+(?:\s*,\s*\{[^}]*\})?\s+from\s*["']""", lambda _: b"import"),
    Repair(rb"\b(accessor)[ \t]+[\w$#\[]", lands_in=(*_MEMBER_LISTS, "field_definition", "public_field_definition")),
    # href="/find?q=1&page=2"
    Repair(rb"(&)(?!#?\w+;)", lambda _: b"|", lands_in=_JSX_TEXT),
)
# Typed libraries are full of these, and mostly need no other.
_COMMON = (
    # With no semicolon before it, a member that starts like an operator is taken to go on with the one before.
    Repair(
        rb"\n[ \t]*+(?<=([ \t]))(?=<[\w$\s]|\*[\w$#\[]|in(?:stanceof)?\??[:(])",
        lambda _: b";",
        lands_in=_MEMBER_LISTS,
        after=rb"""(?:[\w$\])}"'`]|(?<!=)>)$""",
    ),
    # interface Box<in out T>
    *(
        Repair(variance + rb"\s+(?=[\w$]+\s*(?:[,>=]|extends\b))", lands_in=("type_parameters",), after=rb"[<,]$")
        for variance in (rb"(in(?<!\win)(?:\s+out)?)", rb"(out(?<!\wout))")
    ),
)
_TYPESCRIPT = (
    *_JAVASCRIPT,
    # sql<Row>`...` is taken for two comparisons.
    Repair(rb"(<(?<=[\w$)]<)" + _angled(5)[1:] + b")`", _comment, ("comment", "call_expression"), sign=b">`"),
    Repair(rb"(<typeof(?<=[\w$]<typeof) import\([^)]*\)>)\(", _comment, sign=b"<typeof import"),
    *_COMMON,
    Repair(rb"export\s+(type)\s*\*"),
    Repair(rb"\{\s*(\[[\w$]+: *\w+\])\s*\}"),  # an index signature without a type
    Repair(_IMPORTED_TYPE + _TYPE_ARGUMENTS + rb"((?:\[\])*)", _comment),
    Repair(_IMPORTED_TYPE + rb"((?:\[\])+)"),
    Repair(_IMPORTED_TYPE + rb"((?:\[[^\[\]]+\])+)", _comment),
    Repair(rb"(\()" + _IMPORTED_TYPE + rb"\s*[&|](?:[^()]|\([^()]*\))*+(\))"),
    Repair(rb"\b(keyof|readonly)\s+import\(|\bkeyof\s+(readonly)\s"),
    Repair(rb"\btypeof\s+(import)\.meta\b", _name),
    Repair(rb"\b((?:await\s+)?using)[ \t]+[\w$]+\s*(?:of\b|:)", lambda words: b"const".ljust(len(words))),
    Repair(rb"(?m)(?:^|[{};])[ \t]*(global)\s*\{"),  # inside `declare module`, where it needs no `declare` of its own
    Repair(rb"\b(override)\s+abstract\s|\babstract\s+(override)\s"),
    Repair(rb"\b(static)\s+(?:readonly\s+)?\[[\w$]+\s*:"),
    Repair(rb"(\\[\\$`\w])", _name, lands_in=("string_fragment",)),  # an escape in a template literal type
    # Words that are keywords elsewhere: `i < unique.length`, `[symbol: string]`, `(any) => void`.
    Repair(rb"(?<![\w$.])(unique|keyof|infer|abstract|accessor|using)(?=\s*[.;:=),?&|])", _name),
    Repair(rb"\b(?:let|const|var|type)\s+(as)\s*[=:]", _name),
    Repair(rb"<\s*" + _PRIMITIVES + rb"\.", _name),
    Repair(rb"[(\[,]\s*" + _PRIMITIVES + rb"(?=\??:)|\(" + _PRIMITIVES + rb"\)\s*=>", _name),
    Repair(rb"[{,]\s*(type)\s*(?:[,}]|as\s+[\w$]+\s*[,}])", _name),
)
_FLOW = (
    *_TYPESCRIPT,
    Repair(rb"\{(\|)"),
    Repair(rb"(\|)\}"),
    Repair(rb"(?:[:<|=,(]|=>)\s*(\?)(?=[\w({\[$])"),
    Repair(rb"(?m)(?:^|[{,;<]|\{\|)\s*(?:static\s+)?([+-])(?=[\w$]+\s*(?:[?:,>]|extends\b)|\[)"),
    Repair(rb"import\s+(typeof)\b"),
    Repair(rb"[{,]\s*(typeof)\s+[\w$]+\s*(?:[,}]|as\b)"),
    Repair(rb"\b(opaque)\s+type\b"),
    Repair(rb"(:\s*)?(%checks)"),
    Repair(rb"[{,;]\s*(\.\.\.)\s*[,;]?\s*\|?\}"),
    Repair(rb"<\s*[\w$]+(\s*:\s*[\w$.]+)\s*[,>=]"),
    Repair(rb"[\w$](<\*?>)"),
    Repair(rb":\s*(\()[\w$.]+(?:<[^()]*>|\[\])(\)\s*=>\s*\w+)"),
    Repair(rb"(?<=[\w$)\]}'\"])(: *any)\s*\)"),
)


def parse(file: ParsedFile) -> Parse:
    dialect = grammar.dialect_of(file)
    if dialect != "js":
        return _repaired(file, grammar.parser_of(dialect), _TYPESCRIPT if grammar.is_typed(file) else _FLOW)
    plain = _repaired(file, grammar.parser_of("js"), _JAVASCRIPT)
    if not plain.tree.root_node.has_error:
        return plain
    typed = _repaired(file, grammar.parser_of("tsx"), _FLOW)  # Flow needs no pragma
    better = min(plain, typed, key=lambda parse: str(parse.tree.root_node).count("(ERROR"))
    return better._replace(is_repaired=True, stand_ins=())


def is_type_aside(file: ParsedFile, node: Node) -> bool:
    """Whether the node is a comment only to the parser, and type arguments in the file."""
    return node.type == "comment" and not file.text.startswith(b"/", node.start_byte)


def _repaired(file: ParsedFile, parser: Parser, repairs: Sequence[Repair]) -> Parse:
    first, text = parse_with(file, parser), with_line_feeds(file.text)
    if first.is_repaired:
        return first
    needed = [repair for repair in repairs if repair.sign and re.search(repair.sign, text)]
    if not first.tree.root_node.has_error:
        return _with_repairs(first.tree, text, parser, needed)
    attempt = _with_repairs(first.tree, text, parser, [*needed, *(repair for repair in repairs if repair in _COMMON)])
    return _with_repairs(first.tree, text, parser, repairs) if attempt.tree.root_node.has_error else attempt


def _with_repairs(tree: Tree, text: bytes, parser: Parser, repairs: Sequence[Repair]) -> Parse:
    proposals = _outermost(proposal for repair in repairs for proposal in _proposals(tree, text, repair))
    earlier = None
    while proposals:
        stand_ins = [proposal.stand_in for proposal in proposals]
        repaired = parsed(parser, with_stand_ins(text, stand_ins), earlier)
        refuted = {proposal for proposal in proposals if not _is_confirmed(repaired, proposal)}
        if not refuted:
            return repaired_parse(repaired, stand_ins)
        proposals = [proposal for proposal in proposals if proposal not in refuted]
        earlier = to_be_read_again(repaired, (proposal.span for proposal in refuted))
    return Parse(tree)


def _proposals(tree: Tree, text: bytes, repair: Repair) -> Iterator[Proposal]:
    # A tree with errors may take code for text, so it is not asked about a harmless stand-in that gets confirmed.
    spares_text = repair.stand_in is _comment or not repair.lands_in
    for match in re.finditer(repair.pattern, text):
        for start, end in match.regs[1:]:
            if start == end or (spares_text and _is_text(tree, start)):
                continue
            if not repair.after or re.search(repair.after, _code_before(tree, text, start)):
                yield Proposal(StandIn(start, repair.stand_in(text[start:end])), repair.lands_in)


def _outermost(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Type arguments that are set aside need no repairs inside."""
    apart: list[Proposal] = []
    for proposal in sorted(proposals, key=lambda proposal: proposal.stand_in.start):
        if not apart or apart[-1].span[1] <= proposal.span[0]:
            apart.append(proposal)
    return apart


def _node_at(tree: Tree, start: int, end: int) -> Node:
    return tree.root_node.named_descendant_for_byte_range(start, end) or tree.root_node


def _is_text(tree: Tree, offset: int) -> bool:
    return _node_at(tree, offset, offset + 1).type in ("comment", "regex_pattern", *_JSX_TEXT)


def _code_before(tree: Tree, text: bytes, offset: int) -> bytes:
    """Its last two bytes."""
    while offset:
        if text[offset - 1 : offset].isspace():
            offset -= 1
        elif (node := _node_at(tree, offset - 1, offset)).type == "comment":
            offset = node.start_byte
        else:
            break
    return text[max(offset - 2, 0) : offset]


def _is_confirmed(tree: Tree, proposal: Proposal) -> bool:
    return not proposal.lands_in or _node_at(tree, *proposal.span).type in proposal.lands_in
