import re

import pytest

from tests.repository import CHECKOUT

SECTIONS = (CHECKOUT / "docs/recipes.md").read_text().split("\n## ")[1:]


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.partition("\n")[0])
def test_recipe(repo, section):
    (_, rules), (language, before), (_, after) = re.findall(r"```(\w+)[^\n]*\n(.*?)```", section, re.DOTALL)
    name = {"python": "example.py", "js": "example.js"}[language]
    made = repo({"migrate.toml": rules, name: before})
    assert made.migrate("run").code == 0
    assert made.read(name) == after
    assert made.migrate("check").code == 0
