"""The case format: a small repository, a command and the right outcome in one file. See fixtures/README.md."""

import re
import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from tests.repository import Repo

HEADERS = frozenset({"args", "exit", "run", "remaining", "says", "match", "gone", "needs"})
_SWITCHES = frozenset({"crlf", "bom", "noeol", "exec", "untracked", "symlink"})
_SECTION_TITLE = re.compile(r"^-- (.+) --\n", re.MULTILINE)


@dataclass(frozen=True)
class Storage:
    """How a file is stored: the flags after its name."""

    crlf: bool = False
    bom: bool = False
    noeol: bool = False
    exec: bool = False
    untracked: bool = False
    symlink: bool = False
    encoding: str = "utf-8"

    @property
    def permissions(self) -> int:
        return 0o755 if self.exec else 0o644

    def encode(self, text: str) -> bytes:
        body = text.removesuffix("\n") if self.noeol or self.symlink else text
        mark = "\ufeff" if self.bom else ""
        return (mark + body.replace("\n", "\r\n" if self.crlf else "\n")).encode(self.encoding)


@dataclass(frozen=True)
class Case:
    headers: Mapping[str, str]
    before: Mapping[str, bytes]
    want: Mapping[str, bytes]  # only the files that change or are created
    storage: Mapping[str, Storage]
    stdout: str
    wrong: Mapping[str, Mapping[str, bytes]]  # a task's wrong answers by kind: the files that differ from `want`

    @property
    def args(self) -> list[str]:
        return shlex.split(self.headers["args"])

    @property
    def exit(self) -> int:
        return int(self.headers.get("exit", "0"))

    @property
    def remaining(self) -> set[str]:
        return set(shlex.split(self.headers.get("remaining", "")))

    @property
    def match(self) -> str:
        return self.headers.get("match", "exact")

    @property
    def gone(self) -> set[str]:
        return set(shlex.split(self.headers.get("gone", "")))

    @property
    def after(self) -> dict[str, bytes]:
        return {name: content for name, content in {**self.before, **self.want}.items() if name not in self.gone}


def load(path: Path, known_headers: Collection[str] = HEADERS) -> Case:
    """Read a case. A misspelt header or flag is an error, or its check would silently not be made."""
    preamble, *sections = _SECTION_TITLE.split(path.read_text(encoding="utf-8"))
    before: dict[str, bytes] = {}
    want: dict[str, bytes] = {}
    storage: dict[str, Storage] = {}
    wrong: dict[str, dict[str, bytes]] = {}
    stdout = ""
    for title, text in zip(sections[::2], sections[1::2], strict=True):
        name, *flags = shlex.split(title)
        if name == "stdout":
            stdout = text
        elif name.startswith("want/"):
            twin = name.removeprefix("want/")
            want[twin] = storage.setdefault(twin, _parse_flags(flags)).encode(text)
        elif name.startswith("wrong/"):
            _, kind, twin = name.split("/", 2)
            wrong.setdefault(kind, {})[twin] = text.encode()
        elif name in storage:
            raise ValueError(f"{name} must come once, and before want/{name}")
        else:
            storage[name] = _parse_flags(flags)
            before[name] = storage[name].encode(text)
    case = Case(_parse_headers(preamble, known_headers), before, want, storage, stdout, wrong)
    if case.match not in ("exact", "loose", "behaviour"):
        raise ValueError(f"unknown match {case.match!r}")
    if strays := case.gone - before.keys():
        raise ValueError(f"`gone` names files that the case lacks: {sorted(strays)}")
    return case


def lay_out(case: Case, home: Path, files: Mapping[str, bytes] | None = None) -> Repo:
    """Make a repository under `home` of the case's files, or of another version of them such as `case.after`."""
    repo = Repo.create(home, commit=False)
    files = case.before if files is None else files
    for name, content in files.items():
        path = repo.root / name
        if case.storage[name].symlink:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(content.decode())
        else:
            repo.write(name, content)
            path.chmod(case.storage[name].permissions)
    repo.commit(name for name in files if not case.storage[name].untracked)
    return repo


def _parse_headers(preamble: str, known: Collection[str]) -> dict[str, str]:
    headers = {}
    for line in preamble.splitlines():
        if line and not line.startswith("#"):
            name, _, value = line.partition(": ")
            if name not in known:
                raise ValueError(f"unknown header {name!r}")
            headers[name] = value
    return headers


def _parse_flags(flags: list[str]) -> Storage:
    encoding, switches = "utf-8", {}
    for flag in flags:
        if flag.startswith("encoding="):
            encoding = flag.removeprefix("encoding=")
        elif flag in _SWITCHES:
            switches[flag] = True
        else:
            raise ValueError(f"unknown flag {flag!r}")
    return Storage(encoding=encoding, **switches)
