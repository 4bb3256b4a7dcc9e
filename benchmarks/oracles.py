"""Where rope and the TypeScript language service would rename a name. Their answers are kept on disk."""

import hashlib
import json
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import downloads
from benchmarks.parameters import Parameter, parameters
from benchmarks.places import Place


@dataclass(frozen=True)
class Oracle:
    title: str
    requirement: str
    install: Callable[[str], Path]
    interpreter: str
    path_variable: str
    script: Path

    def ask(self, repository: Path, *options: str, question: object = None) -> Any:
        stdin = json.dumps(question)
        key = repr((self.requirement, self.script.read_bytes(), repository.name, options, stdin))

        def fill(folder: Path) -> None:
            env = {self.path_variable: str(self.install(self.requirement))}
            answer = downloads.run(self.interpreter, self.script, *options, cwd=repository, env=env, stdin=stdin)
            (folder / "answer.json").write_text(answer, encoding="utf-8")

        folder = downloads.cached(f"answer-{repository.name}-{hashlib.sha256(key.encode()).hexdigest()[:12]}", fill)
        return json.loads((folder / "answer.json").read_bytes())


ROPE = Oracle(
    title="rope",
    requirement=downloads.ROPE,
    install=downloads.python_tool,
    interpreter=sys.executable,
    path_variable="PYTHONPATH",
    script=downloads.PEER_SCRIPTS / "rope_places.py",
)
TYPESCRIPT = Oracle(
    title="tsserver",
    requirement=downloads.TYPESCRIPT,
    install=downloads.node_tool,
    interpreter="node",
    path_variable="NODE_PATH",
    script=downloads.PEER_SCRIPTS / "typescript_places.cjs",
)


@dataclass(frozen=True)
class Answer:
    path: str
    name: str
    places: frozenset[Place] | None  # None where the oracle refused
    parameter: Parameter | None = None


def sample(oracle: Oracle, repository: Path, size: int, seed: int) -> list[Answer]:
    """The oracle's answers for a seeded sample of the repository's module-level names."""
    names = sorted({(path, name) for path, name in oracle.ask(repository, "--list")})
    chosen = sorted(random.Random(seed).sample(names, min(size, len(names))))
    replies = oracle.ask(repository, question=[{"path": path, "name": name} for path, name in chosen])
    return [
        Answer(path, name, None if reply is None else frozenset(Place(*place) for place in reply))
        for (path, name), reply in zip(chosen, replies, strict=True)
    ]


def sample_of_parameters(oracle: Oracle, repository: Path, size: int, seed: int) -> list[Answer]:
    """The same for its named arguments."""
    known = parameters(repository, "." if oracle is ROPE else "src", is_python=oracle is ROPE)
    chosen = sorted(random.Random(seed).sample(known, min(size, len(known))))
    questions = [{"path": one.path, "name": one.name, "at": [one.line, one.column]} for one in chosen]
    return [
        Answer(one.path, one.name, None if reply is None else frozenset(Place(*place) for place in reply), one)
        for one, reply in zip(chosen, oracle.ask(repository, question=questions), strict=True)
    ]
