"""Functions of big packages, drawn at random: the slow names are those that nobody thought of."""

import random
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks import downloads

NEW = "a_new_name"


class Tree(NamedTuple):
    requirement: str
    fetch: Callable[[str], Path]
    language: str  # as ast-grep calls it
    files: str
    definition: str

    @property
    def root(self) -> Path:
        return self.fetch(self.requirement)

    @property
    def paths(self) -> list[str]:
        listed = downloads.run("git", "ls-files", "--", self.files, cwd=self.root).splitlines()
        return [path for path in listed if not path.endswith(".d.ts")]

    def functions(self, seed: int, count: int) -> list[str]:
        """Each as `path:name`. A name that many files define is drawn as often as it is defined."""
        root, pattern = self.root, re.compile(self.definition, re.MULTILINE)
        texts = ((path, (root / path).read_text("utf-8", "replace")) for path in self.paths)
        defined = {f"{path}:{name}" for path, text in texts for name in pattern.findall(text)}
        return random.Random(seed).sample(sorted(defined), count)


def _python(requirement: str) -> Tree:
    return Tree(requirement, downloads.wheel_repository, "python", "*.py", r"^(?:async )?def ([a-z]\w+)")


TREES = {
    "django": _python("django==3.2.25"),
    "effect": Tree("effect@3.10.0", downloads.npm_repository, "ts", "*.ts", r"^export (?:const|function) ([a-z]\w+)"),
    "transformers": _python("transformers==5.27.1"),
    "homeassistant": _python("homeassistant==2024.3.3"),
}
