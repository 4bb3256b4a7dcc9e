"""In each text, the statement or item to work on stands between « and »."""

import re

import pytest

from codemods.edits import layout
from codemods.edits.splicing import spliced
from discover.syntax.nodes import items


@pytest.fixture
def edited(parse):
    def apply(marked, make_edits, path="a.py"):
        text = marked.replace("«", "").replace("»", "")
        _, file = parse(path, text)
        nodes = []
        for number, mark in enumerate(re.finditer("«(.*?)»", marked, re.DOTALL)):
            start = mark.start() - 2 * number
            node = file.at(start, start + len(mark[1]))
            while node.parent.byte_range == node.byte_range and node.parent.type not in ("module", "block", "program"):
                node = node.parent
            nodes.append(node)
        return spliced(path, file.text, make_edits(file, *nodes)).text.decode()

    return apply


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("«import a»\nrun()\n", "import a\nimport b\nrun()\n"),
        ("«import a»  # why\n", "import a  # why\nimport b\n"),
        ("if x:\n\t«import a»\r\n", "if x:\n\timport a\r\n\timport b\r\n"),
        ("if x: «import a»\n", "if x: import a; import b\n"),
        ("«import a»; run()\n", "import a; import b; run()\n"),
        ("«import a»", "import a\nimport b"),
    ],
)
def test_a_statement_is_added_in_the_same_block(edited, before, after):
    assert edited(before, lambda file, node: [layout.statement_after(file, node, "import b")]) == after


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "«import a»\nrun()\n", "run()\n"),
        ("a.py", "«import a»  # why\nrun()\n", "# why\nrun()\n"),
        ("a.py", "«import a»; run()\n", "run()\n"),
        ("a.py", "run(); «import a»\n", "run();\n"),
        ("a.py", "x = 1\r\n«import a»\r\nrun()\r\n", "x = 1\r\nrun()\r\n"),
        ("a.js", '«import "a";» /* why */\nrun();\n', "/* why */\nrun();\n"),
    ],
)
def test_a_removed_statement_leaves_its_neighbours_and_comments(edited, path, before, after):
    assert edited(before, lambda file, node: [layout.remove_statement(file, node)], path) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import a\n\n«X = 1»\n\n\nclass C: ...\n", "import a\n\n\nclass C: ...\n"),
        ("import a\n\n\n«def f(): ...»\n\nX = 1\n", "import a\n\n\nX = 1\n"),
        ("«X = 1»\n\n\nclass C: ...\n", "class C: ...\n"),
        ("X = 1\n\n\n«def f(): ...»\n", "X = 1\n"),
        ("class C:\n    «x = 1»\n\n    y = 2\n", "class C:\n    y = 2\n"),
        ("class C:\n    x = 1\n\n    «y = 2»\n\n\nZ = 3\n", "class C:\n    x = 1\n\n\nZ = 3\n"),
        ("#!/bin/python\n# about f\n«def f(): ...»\nX = 1\n", "#!/bin/python\nX = 1\n"),
        ("X = 1  # about X\n«Y = 2»\n", "X = 1  # about X\n"),
    ],
)
def test_a_removed_block_takes_its_comments_and_leaves_the_gap_that_its_neighbours_need(edited, before, after):
    def remove(file, node):
        return [layout.remove_block(file, layout.with_comments_above(file, node), node.end_byte)]

    assert edited(before, remove) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[«a», z]", "[a, b, z]"),
        ("[\n  «a»,  # why\n  z,\n]", "[\n  a,  # why\n  b,\n  z,\n]"),
        ("[\n  «a»  # why\n]", "[\n  a,  # why\n  b\n]"),
        ("[\n  «a», z\n]", "[\n  a, b, z\n]"),
    ],
)
def test_an_item_is_added_in_its_neighbours_layout(edited, before, after):
    assert edited(before, lambda file, node: [layout.item_after(file, node, "b")]) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[«a», b]", "[b]"),
        ("[a, «b», «c»]", "[a]"),
        ("[«a», b, «c», d]", "[b, d]"),
        ("[\n  a,\n  «b»,\n]", "[\n  a,\n]"),
        ("[\n  «a»,  # why\n  b,\n]", "[\n  # why\n  b,\n]"),
        ("import «a», \\\n    b\n", "import b\n"),
        ("import a, \\\n    «b»\n", "import a\n"),
    ],
)
def test_removed_items_take_one_comma_each(edited, before, after):
    assert edited(before, lambda file, *nodes: layout.remove_items(file, items(nodes[0].parent), nodes)) == after
