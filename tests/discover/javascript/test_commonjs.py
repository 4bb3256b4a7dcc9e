"""Generated CommonJS modules, judged by the names that Node finds in them."""

import json
import random

from discover.javascript.commonjs import is_hidden_from_esm
from discover.symbols import Symbol
from discover.workspace.location import locate
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot

NAMES = ["a", "b", "c", "d"]
ENTRIES = [
    *["N", "N: f", "'N': f", "N: f.name", "N: f()", "N: 2", "N: 'text'", "N: true", "N: () => 1", "N: async () => 1"],
    *["N: function () {}", "N() {}", "async N() {}", "get N() { return 1 }", "['N']: f", "/* note */ N"],
    *["...{ N }", "...f", "...require('./N.cjs')", "N: require('./N.cjs')"],
]
STATEMENTS = [
    "exports.N = f",
    "module.exports.N = () => 1",
    "exports['N'] = f",
    "// exports.N = f",
    "if (f) { exports.N = f }",
    "Object.assign(exports, { N })",
    "Object.defineProperty(exports, 'N', { value: f })",
    "Object.defineProperty(exports, 'N', { enumerable: true, get: function () { return f.name; } })",
    "Object.defineProperty(exports, 'N', { get: () => f })",
    "module.exports = require('./N.cjs')",
    "{ const api = { N }; module.exports = api }",
]
NAMESPACES = "for (const path of process.argv.slice(1)) console.log(JSON.stringify(Object.keys(await import(path))))"


def module_text(rng):
    if rng.random() < 0.6:
        body = "module.exports = { " + ", ".join(rng.choice(ENTRIES).replace("N", name) for name in NAMES) + " }"
    else:
        body = "\n;".join(rng.choice(STATEMENTS).replace("N", name) for name in NAMES)
    return f"function f() {{}}\nconst {', '.join(f'{name} = f' for name in NAMES)};\n{body}\n"


def test_the_names_are_those_that_node_finds(repo, needs):
    rng = random.Random(0)
    generated = {f"m{number}.cjs": module_text(rng) for number in range(300)}
    program = repo({**generated, **{f"{name}.cjs": f"exports.{name} = 1;\n" for name in NAMES}}, commit=False)
    snapshot = Snapshot.of(Repository(locate(str(program.root))))

    result = program.run(needs("node"), "--input-type=module", "-e", NAMESPACES, *(f"./{path}" for path in generated))

    assert result.code == 0, result
    for (path, text), line in zip(generated.items(), result.stdout.splitlines(), strict=True):
        visible = [name for name in NAMES if not is_hidden_from_esm(snapshot, Symbol(path), name)]
        assert visible == [name for name in NAMES if name in json.loads(line)], text
