"""A published package, downloaded once into the user's cache directory."""

from benchmarks import downloads


def test_mkdirp_takes_the_node_prefix(repo, needs):
    needs("npm")
    package = downloads.npm_repository("mkdirp@1.0.4")
    sources = [path for path in package.rglob("*.js*") if ".git" not in path.parts]
    program = repo({path.relative_to(package).as_posix(): path.read_bytes() for path in sources})
    imports = sum(text.count(b"require('path')") for text in program.snapshot().values())

    assert program.migrate("path:", "node:path:").code == 0

    assert sum(text.count(b"require('node:path')") for text in program.snapshot().values()) == imports > 0
    assert program.run("node", "-e", "require('./').manualSync('made/inner')").code == 0
    assert (program.root / "made/inner").is_dir()
