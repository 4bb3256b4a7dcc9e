"""Generated programs, in which TypeScript's own binder says which `x` is the module's."""

import json
import random
import subprocess
from pathlib import Path

from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.workspace.location import locate
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot

BINDER = """
const ts = require(process.argv[1]);
const paths = process.argv.slice(2);
const program = ts.createProgram(paths, { lib: ["lib.es5.d.ts"], types: [], target: ts.ScriptTarget.ESNext });
const checker = program.getTypeChecker();
const offsets = {};
for (const file of paths.map((path) => program.getSourceFile(path))) {
  const found = (offsets[file.fileName] = []);
  const visit = (node) => {
    if (ts.isIdentifier(node) && node.text === "x") {
      const isShorthand = ts.isShorthandPropertyAssignment(node.parent);
      const symbol = isShorthand
        ? checker.getShorthandAssignmentValueSymbol(node.parent)
        : checker.getSymbolAtLocation(node);
      if (symbol?.declarations?.includes(file.statements[0])) found.push(node.getStart());
    }
    ts.forEachChild(node, visit);
  };
  visit(file);
}
console.log(JSON.stringify(offsets));
"""

READS = [
    "new x();",
    "y = { x };",
    "y = { x: y.x };",
    "y as x;",
    "y as typeof x;",
    "y as <x>(z: x) => typeof x;",
    "y as (x: x) => typeof x;",
    "y as { [x in x]: x };",
    "y as (y extends (infer x)[] ? x : x);",
    "y = (x) => x;",
    "y = (z = x) => z;",
    "y = ({ x: z = x }) => z;",
    "y = function x() { x; };",
    "y = class x { z = x; };",
    "x: for (;;) break x;",
    "{ enum E { x = 1, z = x } }",
]
DECLARATIONS = ["let x;", "const { x } = y;", "const [, ...x] = y;", "function x() {}", "class x {}", "type x = 1;"]
# Each holds a body. Those in the second list end the reach of a `var`.
# Their bodies have a block more: TypeScript, unlike the language, lets parameters see the body's own functions.
BLOCKS = ["{ # }", "for (const x of y) { # }", "for (let z = x; ; ) { # }", "try {} catch (x) { # }"]
BLOCKS += ["switch (x) { case 1: # }", "if (x) { # }"]
FUNCTIONS = [
    "y = function (z = x) { { # } };",
    "y = function (x, z = x) { { # } };",
    "y = function <x>(z: x) { { # } };",
    "y = (z: typeof x): x => { { # } };",
    "y = { [x](x) { { # } } };",
    "y = class<x> extends y { z(z: x) { { # } } };",
    "{ class C { static { # } } }",
    "{ class C { @y(x) z(@y(x) x) { { # } } } }",
    "{ class C { constructor(private x, z = x) { { # } } } }",
]


def statement(rng, depth):
    kind = rng.choice(["read", "read", "block", "function"]) if depth < 4 else "read"
    if kind == "read":
        return rng.choice(READS)
    if kind == "block":
        return rng.choice(BLOCKS).replace("#", body(rng, depth + 1, DECLARATIONS))
    return rng.choice(FUNCTIONS).replace("#", body(rng, depth + 1, [*DECLARATIONS, "{ var x; }"]))


def body(rng, depth, declarations):
    lines = [statement(rng, depth) for _ in range(rng.randint(1, 3))]
    if rng.random() < 0.3:
        lines.insert(rng.randint(0, len(lines)), rng.choice(declarations))
    return "\n".join(lines)


def program(seed):
    rng = random.Random(seed)
    members = [*DECLARATIONS, *2 * ["export var x;", "export interface x {}"]]  # these two merge without a clash
    blocks = (f"namespace {rng.choice(['A', 'A', 'A.B', 'B'])} {{\n{body(rng, 2, members)}\n}}" for _ in range(3))
    return "\n".join(["class x {}", *(statement(rng, 0) for _ in range(3)), *blocks, "export {};\n"])


def test_names_are_bound_as_typescript_binds_them(repo, needs):
    files = {f"m{seed}.ts": program(seed) for seed in range(150)}
    root = repo(files, commit=False).root
    typescript = Path(needs("tsc")).resolve().parents[1]
    answer = subprocess.run([needs("node"), "-e", BINDER, typescript, *files], cwd=root, capture_output=True)
    assert answer.returncode == 0, answer.stderr.decode()
    expected = json.loads(answer.stdout)
    resolver = Resolver(Snapshot.of(Repository(locate(str(root)))), "javascript")
    for path, text in files.items():
        own = Symbol(path, ("x",)).as_private()
        occurrences = resolver.occurrences(resolver.file(path), "x")
        ours = {occurrence.start for occurrence in occurrences if own in (occurrence.reads, occurrence.binds)}
        differing = sorted(ours.symmetric_difference(expected[path]))
        assert not differing, f"{text[: differing[0]]}HERE{text[differing[0] :]}"
