"""mypy takes a pattern that is not compiled yet for a compiled one, so its misuse is looked for here."""

import re

from tests.repository import CHECKOUT, PACKAGES


def test_none_is_given_to_the_functions_of_re_or_compared_with_a_match():
    misused = []
    for path in (path for package in PACKAGES for path in (CHECKOUT / package).rglob("*.py")):
        text = path.read_text()
        for name in re.findall(r"(?m)^(\w+) = regex\(", text):
            misused += [(path.name, use) for use in re.findall(rf"\bre\.\w+\({name}[,)]|\.re (?:is|==) {name}\b", text)]

    assert misused == []
