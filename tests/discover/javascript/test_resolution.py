"""Generated layouts, in which every specifier has to lead where Node and TypeScript say that it does."""

import json
import os
import random
from pathlib import Path

import pytest

from codemods.javascript.specifiers import specifier_of_file
from discover.javascript import modules
from discover.javascript.resolution.words import module_words
from discover.languages import parsed_file
from discover.model.expressions import Manner
from discover.workspace.location import locate
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot

SEEDS = range(int(os.environ.get("LAYOUTS", "4")))
STEMS = ["index", "auth", "auth/index", "lib/auth", "lib/index", "lib/token", "lib/auth/index", "src/auth", "src/main"]
SUBPATHS = [
    "",
    "/auth",
    "/auth.js",
    "/lib",
    "/lib/auth",
    "/lib/auth.js",
    "/lib/token.mjs",
    "/token",
    "/x/auth",
    "/main",
]

NODE = """
import { createRequire } from "node:module";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { pathToFileURL, fileURLToPath } from "node:url";
const answers = JSON.parse(readFileSync(0, "utf8")).map(([specifier, importer, manner]) => {
  const parent = pathToFileURL(importer);
  try {
    const path = manner === "REQUIRE"
      ? createRequire(parent).resolve(specifier)
      : fileURLToPath(import.meta.resolve(specifier, parent));
    return statSync(path).isFile() ? realpathSync(path) : null;
  } catch {
    return null;
  }
});
console.log(JSON.stringify(answers));
"""
TYPESCRIPT = """
const ts = require(process.argv[1]);
const { resolve } = require("path");
const { readFileSync, realpathSync } = require("fs");
const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
const { options } = ts.getParsedCommandLineOfConfigFile(resolve("app/tsconfig.json"), {}, host);
const answers = JSON.parse(readFileSync(0, "utf8")).map(([specifier, importer]) => {
  const mode = ts.getImpliedNodeFormatForFile(resolve(importer), undefined, ts.sys, options);
  const found = ts.resolveModuleName(specifier, resolve(importer), options, ts.sys, undefined, undefined, mode);
  return found.resolvedModule ? realpathSync(found.resolvedModule.resolvedFileName) : null;
});
console.log(JSON.stringify(answers));
"""


def code_files(rng, folder, endings):
    stems = rng.sample(STEMS, 6)
    paths = [stem + ending for stem in stems for ending in rng.sample(endings, rng.choice([1, 1, 2]))]
    paths.append(f"lib/index{endings[0]}")
    return {f"{folder}/{path}": "" for path in paths if path.removesuffix("x") not in set(paths) - {path}}


def target(rng, targets, depth=0):
    """A path, a table of conditions in any order, or a list of fallbacks. As a whole it may be null."""
    roll = rng.random()
    if roll < 0.45 or depth == 2:
        return rng.choice(targets)
    if roll < 0.9:
        conditions = [*rng.sample(["import", "require", "node", "browser", "types"], 2), "default"]
        return {condition: target(rng, targets, depth + 1) for condition in conditions}
    return [target(rng, targets, 2), target(rng, targets, 2)] if roll < 0.96 or depth else None


def manifest(rng, name, own):
    exact = [f"./{path}" for path in own]
    patterns = ["./lib/*.js", "./*.js", "./lib/*", "./*/index.js", "./src/*.mjs", "./lib/*.cjs"]

    def table(keys):
        return {key: target(rng, [rng.choice(patterns)] if "*" in key else exact) for key in rng.sample(keys, 4)}

    optional = {
        "type": "module",
        "main": rng.choice([*exact, "lib", "absent.js"]),
        "exports": table([".", "./auth", "./token", "./*", "./*.js", "./x/*", "./lib/*"]),
        "imports": table(["#auth", "#main", "#lib/*", "#lib/*.js", "#x/*"]),
    }
    return {"name": name, **{field: value for field, value in optional.items() if rng.random() < 0.6}}


def monorepo(rng, endings, named_endings):
    """`named_endings` says how a manifest spells each ending."""
    files = {".gitignore": "node_modules\n", "package.json": json.dumps({"workspaces": ["app", "libs/*"]})}
    packages = {"app": "app", "libs/kit": "@shop/kit", "vendor/linked": "its-own-name", "test/fixture": "keys"}
    for folder, name in packages.items():
        code = code_files(rng, folder, endings)
        paths = (os.path.splitext(path.removeprefix(f"{folder}/")) for path in code if not path.endswith(".json"))
        fields = manifest(rng, name, [stem + named_endings.get(ending, ending) for stem, ending in paths])
        if folder == "app":
            fields["dependencies"] = {"@shop/kit": "*", "linked": "file:../vendor/linked", "keys": "^1.0.0"}
        files |= {**code, f"{folder}/package.json": json.dumps(fields)}
    return files


def specifiers():
    starts = ["app", "@shop/kit", "linked", "keys", ".", "..", "../link", "../../libs/kit", "#lib", "#x", "core", "@"]
    return ["#auth", "#main", "./", "../auth/", "auth", *(start + subpath for start in starts for subpath in SUBPATHS)]


def laid_out(repo, files):
    """The repository, and a snapshot from before anything is installed and one from after."""
    program = repo(files, commit=False)
    (program.root / "app/link").symlink_to("../vendor/linked/lib")
    bare = program.copy("bare")
    program.write("node_modules/keys/index.js", "")
    (program.root / "node_modules/@shop").mkdir()
    (program.root / "node_modules/@shop/kit").symlink_to("../../libs/kit")
    (program.root / "node_modules/linked").symlink_to("../vendor/linked")
    (program.root / "node_modules/app").symlink_to("../app")
    return program, [Snapshot.of(Repository(locate(str(each.root)))) for each in (bare, program)]


def ask(program, command, questions):
    result = program.run(*command, stdin=json.dumps(questions).encode())
    assert result.code == 0, result
    return [answer and os.path.relpath(answer, program.root.resolve()) for answer in json.loads(result.stdout)]


def ask_node(program, needs, questions):
    flags = ["--experimental-import-meta-resolve", "--no-warnings", "--input-type=module"]
    return ask(program, [needs("node"), *flags, "-e", NODE], questions)


def check(project, questions, answers):
    answered = [(question, path) for question, path in zip(questions, answers, strict=True) if path]
    assert len(answered) > 10
    for (specifier, importer, manner), path in answered:
        module = modules.resolve(project, specifier, importer, Manner[manner])
        if path.startswith("node_modules/"):
            assert module.is_outside, (specifier, importer, manner)
            continue
        assert module == modules.module_of(project, path), (specifier, importer, manner, path, module.module)
        assert any(word in f'"{specifier}"' for word in module_words(project, module)), (specifier, path)


@pytest.mark.parametrize("seed", SEEDS)
def test_specifiers_lead_where_node_says(repo, needs, seed):
    files = monorepo(random.Random(seed), [".js", ".mjs", ".cjs", ".json"], {})
    program, snapshots = laid_out(repo, files | {"app/src/user.js": ""})
    questions = [(text, "app/src/user.js", manner) for text in specifiers() for manner in ("REQUIRE", "STATEMENT")]

    answers = ask_node(program, needs, questions)

    for snapshot in snapshots:
        check(snapshot.project, questions, answers)


@pytest.mark.parametrize("seed", SEEDS)
def test_node_follows_the_specifiers_that_are_written(repo, needs, seed):
    files = monorepo(random.Random(seed), [".js", ".mjs", ".cjs"], {})
    program, (_, snapshot) = laid_out(repo, files | {"app/src/user.cjs": "", "app/src/user.mjs": ""})
    importers = {"app/src/user.cjs": Manner.REQUIRE, "app/src/user.mjs": Manner.STATEMENT}
    written = {}
    for path in (path for path in files if path.endswith("js")):
        for importer, manner in importers.items():
            if specifier := specifier_of_file(parsed_file(snapshot, importer), path, manner, ""):
                written[specifier, importer, manner.name] = path

    answers = ask_node(program, needs, list(written))

    assert len(written) > 10
    for (question, path), answer in zip(written.items(), answers, strict=True):
        assert answer in modules.files_of(snapshot.project, path), question


def tsconfigs(rng):
    aliases = {
        "core/*": rng.choice([["lib/*"], ["absent/*", "../libs/kit/*"], ["${configDir}/src/*"]]),
        "core/lib/*": ["../libs/kit/src/*"],
        "@/*": ["./*/index.ts", "./*"],
        "auth": ["../vendor/linked/lib/auth"],
        "*": ["lib/*"],
    }
    optional = {
        "baseUrl": rng.choice([".", "${configDir}", "../app"]),
        "paths": dict(rng.sample(sorted(aliases.items()), 3)),
        "rootDirs": ["../app/src", "../libs/kit/lib"],
        "moduleSuffixes": [".tv", ""],
    }
    module, resolution = rng.choice([("nodenext", "nodenext"), ("preserve", "bundler")])
    own, base = {"module": module, "moduleResolution": resolution, "outDir": "dist", "rootDir": "."}, {}
    for option, value in optional.items():
        rng.choice([own, base, {}])[option] = value
    return {
        "app/tsconfig.json": "// a comment\n" + json.dumps({"extends": ["../config/base"], "compilerOptions": own}),
        "config/base.json": json.dumps({"compilerOptions": base}),
        "app/lib/token.tv.ts": "",
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_specifiers_lead_where_typescript_says(repo, needs, seed):
    rng = random.Random(seed)
    files = monorepo(
        rng, [".ts", ".tsx", ".mts", ".cts"], {".ts": ".js", ".tsx": ".js", ".mts": ".mjs", ".cts": ".cjs"}
    )
    if seed % 2:
        files["app/package.json"] = (
            files["app/package.json"].replace('"./lib/', '"./dist/lib/').replace('"./dist/lib/*":', '"./lib/*":')
        )
    importers = ["app/src/user.ts", "app/src/user.mts", "app/src/user.cts"]
    program, snapshots = laid_out(repo, files | tsconfigs(rng) | dict.fromkeys(importers, ""))
    questions = [(text, importer, "STATEMENT") for text in specifiers() for importer in importers]
    compiler = Path(needs("tsc")).resolve().parent.parent

    answers = ask(program, [needs("node"), "-e", TYPESCRIPT, str(compiler)], questions)

    for snapshot in snapshots:
        check(snapshot.project, questions, answers)
