"""Applying edits, and tracing the result back."""

import random

import pytest

from codemods.edits.splicing import History, Overlap, spliced
from codemods.fix import Edit, Span
from discover.workspace.source import Position


def edit(start, end, *pieces):
    return Edit("a", start, end, pieces)


def test_an_edit_inside_a_span_moves_with_it():
    swap = edit(0, 10, b"g(", Span(8, 9), b", ", Span(2, 6), b")")

    assert spliced("a", b"f(f(x), y)", [swap, edit(2, 3, b"h")]).text == b"g(y, h(x))"


def test_an_operation_gets_parentheses_where_it_lands_beside_an_operator():
    inner = Edit("a", 2, 6, (b"1 + 2",), is_operation=True)
    outer = edit(0, 7, Span(2, 6, is_operand=True), b" * 3")

    assert spliced("a", b"f(g(x))", [inner, outer]).text == b"(1 + 2) * 3"


@pytest.mark.parametrize("rival", [edit(2, 6, b"y"), edit(0, 4, b"y")])
def test_edits_that_claim_the_same_bytes_are_refused(rival):
    with pytest.raises(Overlap):
        spliced("a", b"abcdefgh", [edit(0, 4, b"x"), rival])


@pytest.mark.parametrize("seed", range(20))
def test_each_byte_is_traced_through_several_rounds(seed):
    rng = random.Random(seed)
    original = text = bytes(range(100))
    history = History()
    for _ in range(3):
        starts = rng.sample(range(0, len(text) - 5, 5), 4)
        result = spliced("a", text, [edit(at, at + rng.randrange(5), b"\xff" * rng.randrange(5)) for at in starts])
        text, history = result.text, history.then([{"a": result}])

    traces = [history.trace(Position("a", offset)) for offset in range(len(text))]
    assert bytes(original[traced.start] if traced.is_copy else 0xFF for traced in traces) == text
    copied = b"".join(original[copy.old_start : copy.old_end] for copy in history.copies("a", len(text)))
    assert copied == text.replace(b"\xff", b"")
