"""Run the examples of the packs against the real libraries, and compare what they print before and after.

Each is migrated twice. With the new version installed, the result has to be the example's `want/`, and to print there
what the original prints on the old version. With the old one installed, some rules have to wait, and the result has
to go on working there.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path

from benchmarks import downloads
from benchmarks.downloads import BenchmarkError
from benchmarks.installations import installed, link, shell
from benchmarks.table import print_table
from tests import txtar
from tests.pack_examples import EXAMPLES, example_id, load_example


def printed(command: str, root: Path) -> str:
    done = shell(command, root)
    if done.returncode:
        raise BenchmarkError(f"`{command}` exited {done.returncode}\n{(done.stdout + done.stderr)[-1500:]}")
    return done.stdout


def migrated(pack: str, root: Path) -> set[str]:
    """The rules that rewrote something."""
    command = [downloads.MIGRATE, "run", "--pack", pack, "--format", "json"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise BenchmarkError(f"migrate exited {done.returncode}\n{done.stderr[-1500:]}")
    return {site["rule"] for site in json.loads(done.stdout)["sites"] if site["status"] == "migrated"}


def require_same(what: str, wanted: str, found: str) -> None:
    if wanted != found:
        lines = unified_diff(wanted.splitlines(), found.splitlines(), "wanted", "found", n=0, lineterm="")
        raise BenchmarkError("\n".join([f"{what} differs", *lines]))


def rules_shown_right(path: Path, scratch: Path) -> int:
    case, pack = load_example(path), path.parent.name
    old, new, command = installed(case.headers["old"]), installed(case.headers["new"]), case.headers["run"]

    root = txtar.lay_out(case, scratch / "old").root
    link(old, root)
    before = printed(command, root)
    if not before.strip():
        raise BenchmarkError(f"`{command}` prints nothing to compare")
    printed(case.headers.get("run_old", "true"), root)
    if "run_new" not in case.headers:
        migrated(pack, root)
        require_same("the output on the old version", before, printed(command, root))

    root = txtar.lay_out(case, scratch / "new").root
    link(new, root)
    rules = migrated(pack, root)
    for name in (name for name in case.after if not name.startswith((".venv/", "node_modules/"))):
        require_same(name, case.after[name].decode(), (root / name).read_text())
    require_same("the output on the new version", before, printed(case.headers.get("run_new", command), root))
    return len(rules)


def rows(paths: list[Path]) -> Iterator[tuple[str, ...]]:
    for path in paths:
        versions = [load_example(path).headers[side] for side in ("old", "new")]
        with tempfile.TemporaryDirectory() as scratch:
            try:
                yield example_id(path), *versions, str(rules_shown_right(path, Path(scratch))), "same"
            except BenchmarkError as error:
                print(f"{example_id(path)}: {error}\n", file=sys.stderr)
                yield example_id(path), *versions, "", "FAILED"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="only the examples with this in their path")
    parts = parser.parse_args().parts or [""]
    table = list(rows([path for path in EXAMPLES if any(part in example_id(path) for part in parts)]))
    print_table(("example", "old", "new", "rules that rewrote", "behaviour"), table)
    return 0 if table and all(row[-1] == "same" for row in table) else 1


if __name__ == "__main__":
    sys.exit(main())
