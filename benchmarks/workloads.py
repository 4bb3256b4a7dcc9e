"""The rows of the speed table: what migrate does, what it is compared with, and the target."""

import os
import random
import re
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks import downloads, sampled
from benchmarks.samples import NEW, TREES
from benchmarks.timing import Command, measure


@dataclass(frozen=True)
class Comparison:
    ours: Command
    peer: Command
    max_ratio: float  # of our wall time to the peer's
    max_megabytes: int | None = None
    rounds: int = 9
    control: Command | None = None  # run once, where success prints nothing that proves the work


@dataclass(frozen=True)
class Rename:
    module: str
    old: str
    new: str
    # A little under the true number, because the tools differ on a few lines.
    min_changed_lines: int

    @property
    def qualified(self) -> str:
        return f"{self.module}:{self.old}" if "/" in self.module else f"{self.module}.{self.old}"

    def command(self, title: str, words: Sequence[str | Path], cwd: Path) -> Command:
        """A command that has to print this rename as a diff. ast-grep puts line numbers before the plus sign."""
        return Command(title, words, cwd, evidence=rf"(^|│)\+.*\b{self.new}\b", at_least=self.min_changed_lines)


COMMON = Rename("django.utils.functional", "cached_property", "cached_attribute", 250)
COMMON_TENFOLD = replace(COMMON, min_changed_lines=COMMON.min_changed_lines * 10)
ADD = Rename("src/internal/Subscription.ts", "Subscription.add", "attach", 20)
EXPECT = Rename("jinja2/lexer.py", "TokenStream.expect", "require", 30)


def django() -> Path:
    return downloads.wheel_repository("django==3.2.25")


def ten_djangos() -> Path:
    def fill(folder: Path) -> None:
        for number in range(10):
            shutil.copytree(django() / "django", folder / f"copy{number}/django")
        downloads.commit_all(folder)

    return downloads.cached(f"{django().name}-ten-copies", fill)


def one_file_of_calls(count: int) -> Path:
    def fill(folder: Path) -> None:
        (folder / "auth.py").write_text("def legacyAuth(user):\n    return user\n")
        views = (f"\n\ndef view_{number}(user):\n    return legacyAuth(user)\n" for number in range(count))
        (folder / "views.py").write_text("from auth import legacyAuth\n" + "".join(views))
        downloads.commit_all(folder)

    return downloads.cached(f"calls-{count}", fill)


def migrate(rename: Rename, repository: Path, *options: str) -> Command:
    words = [rename.qualified, rename.new, "--dry-run", "--no-cache", *options]
    # Exit 1 is a finished run that lists a use for review.
    return replace(rename.command("migrate", [downloads.MIGRATE, *words], repository), exits=(0, 1))


def ast_grep(rename: Rename, repository: Path) -> Command:
    program = downloads.python_tool(downloads.AST_GREP) / "bin/ast-grep"
    return rename.command("ast-grep", [program, "run", "-p", rename.old, "-r", rename.new, "-l", "python"], repository)


def common_name() -> Comparison:
    return Comparison(migrate(COMMON, django()), ast_grep(COMMON, django()), max_ratio=1)


def three_hundred_rules() -> Comparison:
    tree = TREES["homeassistant"]
    olds = tree.functions(seed=1, count=300)
    rules = "".join(f'[[rules]]\nold = "{old}"\nnew = "{NEW}_{number}"\n' for number, old in enumerate(olds))
    config = downloads.cached("300-rules", lambda folder: (folder / "migrate.toml").write_text(rules)) / "migrate.toml"
    words = [downloads.MIGRATE, "run", "--config", config, "--path", ".", "--dry-run", "--no-cache"]
    ours = Command("migrate", words, tree.root, rf"^\+.*\b{NEW}_", at_least=250, exits=(0, 1))
    singles = sorted((sampled.dry_run(tree, old) for old in olds[:11]), key=lambda single: measure(single).wall)
    return Comparison(ours, replace(singles[5], title="the median of 11 of them"), 10, max_megabytes=500, rounds=1)


def typed_method(rename: Rename, repository: Path) -> Command:
    with_tsgo = {"PATH": f"{downloads.MIGRATE.parent}{os.pathsep}{os.environ['PATH']}"}
    return replace(migrate(rename, repository), env=with_tsgo)


def against_ts_morph() -> Comparison:
    rxjs = downloads.npm_repository("rxjs@7.8.1")
    script = downloads.PEER_SCRIPTS / "ts_morph_rename.cjs"
    peer = ADD.command("ts-morph", ["node", script, ADD.module, ADD.old, ADD.new], rxjs)
    env = {"NODE_PATH": str(downloads.node_tool(downloads.TS_MORPH))}
    return Comparison(typed_method(ADD, rxjs), replace(peer, env=env), max_ratio=1 / 3, rounds=5)


def against_rope() -> Comparison:
    jinja = downloads.wheel_repository("jinja2==3.1.4")
    words = [sys.executable, downloads.PEER_SCRIPTS / "rope_rename.py", EXPECT.module, EXPECT.old, EXPECT.new]
    env = {"PYTHONPATH": str(downloads.python_tool(downloads.ROPE))}
    peer = replace(EXPECT.command("rope", words, jinja), env=env, at_least=1)  # it misses most of the calls
    return Comparison(typed_method(EXPECT, jinja), peer, max_ratio=1 / 3, rounds=5)


def check_clean_files() -> Comparison:
    tree = TREES["homeassistant"]
    olds = tree.functions(seed=1, count=50)
    check = [downloads.MIGRATE, "check", "--no-cache", *(word for old in olds for word in ("--ban", old))]
    defining = [old.partition(":")[0] for old in olds]
    names, root = {old.partition(":")[2] for old in olds}, tree.root

    def is_clean(path: str) -> bool:
        """It may well spell a banned name, for a function of its own."""
        text = (root / path).read_text("utf-8")
        return all(f"def {name}(" in text for name in names.intersection(re.findall(r"\w+", text)))

    shuffled = random.Random(1).sample([path for path in tree.paths if path not in defining], 200)
    clean = list(filter(is_clean, shuffled))[:10]
    return Comparison(
        ours=Command("migrate", [*check, *clean], tree.root),
        peer=Command("import typer", [sys.executable, "-c", "import typer"], tree.root),
        control=Command("migrate on files with a use", [*check[:5], defining[0]], tree.root, r"\.py:", 1, exits=(1,)),
        max_ratio=2,
        rounds=15,
    )


def ten_times_the_files() -> Comparison:
    small = replace(migrate(COMMON, django(), "--all"), title="migrate, one copy")
    return Comparison(migrate(COMMON_TENFOLD, ten_djangos(), "--all"), small, max_ratio=11, max_megabytes=500, rounds=5)


def ten_times_the_sites() -> Comparison:
    large, small = (migrate(Rename("auth", "legacyAuth", "authorize", n), one_file_of_calls(n)) for n in (20000, 2000))
    return Comparison(large, replace(small, title="migrate, 2,000 sites"), max_ratio=11, max_megabytes=500, rounds=5)


def repeat_scan() -> Comparison:
    words = [str(downloads.MIGRATE), "scan", COMMON.qualified, "--all", "--format", "json"]
    warm = Command("migrate", words, ten_djangos(), r'"line":', COMMON_TENFOLD.min_changed_lines, exits=(0, 1))
    cold = replace(warm, title="migrate --no-cache", words=[*words, "--no-cache"])
    return Comparison(warm, cold, max_ratio=0.5, rounds=5)


ROWS: dict[str, tuple[str, Callable[[], Comparison]]] = {
    "uses": ("Django, cached_property, used in 66 files", common_name),
    "rules": ("300 rules at once on Home Assistant", three_hundred_rules),
    "ts-morph": ("a method of rxjs, Subscription.add", against_ts_morph),
    "rope": ("a method of jinja2, TokenStream.expect", against_rope),
    "check": ("check with 50 bans, on 10 clean files of Home Assistant", check_clean_files),
    "scale-files": ("ten copies of Django", ten_times_the_files),
    "scale-sites": ("20,000 sites in one file", ten_times_the_sites),
    "cache": ("repeat scan of ten copies", repeat_scan),
}
