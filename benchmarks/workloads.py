"""The rows of the speed table: what migrate does, what it is compared with, and the target."""

import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks import downloads
from benchmarks.timing import Command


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
RARE = Rename("django.utils.crypto", "get_random_string", "random_string_of", 15)
OPERATE = Rename("src/internal/util/lift.ts", "operate", "operateOn", 130)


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


def grep_files(repository: Path, *options: str) -> list[str]:
    return downloads.run("git", "grep", "--no-color", *options, "--", "*.py", cwd=repository).splitlines()


def migrate(rename: Rename, repository: Path, *options: str) -> Command:
    words = [rename.qualified, rename.new, "--dry-run", "--no-cache", *options]
    # Exit 1 is a finished run that lists a use for review.
    return replace(rename.command("migrate", [downloads.MIGRATE, *words], repository), exits=(0, 1))


def ast_grep(rename: Rename, repository: Path) -> Command:
    program = downloads.python_tool(downloads.AST_GREP) / "bin/ast-grep"
    return rename.command("ast-grep", [program, "run", "-p", rename.old, "-r", rename.new, "-l", "python"], repository)


def common_name() -> Comparison:
    return Comparison(migrate(COMMON, django()), ast_grep(COMMON, django()), max_ratio=1)


def rare_name() -> Comparison:
    return Comparison(migrate(RARE, django()), ast_grep(RARE, django()), max_ratio=0.5)


def ten_copies() -> Comparison:
    ours = migrate(COMMON_TENFOLD, ten_djangos(), "--all")
    return Comparison(ours, ast_grep(COMMON_TENFOLD, ten_djangos()), max_ratio=1, rounds=5)


def against_ts_morph() -> Comparison:
    rxjs = downloads.npm_repository("rxjs@7.8.1")
    script = downloads.PEER_SCRIPTS / "ts_morph_rename.cjs"
    peer = OPERATE.command("ts-morph", ["node", script, OPERATE.module, OPERATE.old, OPERATE.new], rxjs)
    env = {"NODE_PATH": str(downloads.node_tool(downloads.TS_MORPH))}
    return Comparison(migrate(OPERATE, rxjs), replace(peer, env=env), max_ratio=1 / 8, rounds=5)


def against_libcst() -> Comparison:
    # LibCST has no text search, so it is handed the files that hold the name. On the whole tree it is far slower.
    files = grep_files(django(), "-lw", COMMON.old)
    codemod = ["-m", "libcst.tool", "codemod", "-x", "libcst.codemod.commands.rename.RenameCommand"]
    names = [f"--old_name={COMMON.qualified}", f"--new_name={COMMON.module}.{COMMON.new}"]
    options = ["--unified-diff=3", "--no-format", "--hide-progress"]
    peer = COMMON.command("LibCST, one run", [sys.executable, *codemod, *names, *options, *files], django())
    return Comparison(migrate(COMMON, django()), replace(peer, once=True), max_ratio=1 / 20)


def check_clean_files() -> Comparison:
    check = [str(downloads.MIGRATE), "check", "--ban", COMMON.qualified, "--no-cache"]
    clean = [path for path in grep_files(django(), "-Lw", COMMON.old) if path.startswith("django/views/")][:10]
    dirty = "django/core/paginator.py"
    return Comparison(
        ours=Command("migrate", [*check, *clean], django()),
        peer=Command("import typer", [sys.executable, "-c", "import typer"], django()),
        control=Command("migrate on a file with a use", [*check, dirty], django(), dirty, at_least=1, exits=(1,)),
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
    "django": ("Django 3.2.25, cached_property", common_name),
    "rare": ("Django, get_random_string (8 files)", rare_name),
    "ten-copies": ("ten copies of Django", ten_copies),
    "ts-morph": ("rxjs 7.8.1, operate", against_ts_morph),
    "libcst": ("Django, cached_property (66 files)", against_libcst),
    "check": ("check on 10 clean files", check_clean_files),
    "scale-files": ("ten copies of Django", ten_times_the_files),
    "scale-sites": ("20,000 sites in one file", ten_times_the_sites),
    "cache": ("repeat scan of ten copies", repeat_scan),
}
