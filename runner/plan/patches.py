"""Reading a patch, which may hold anything. git applies it to copies of the files, outside the repository."""

from __future__ import annotations

import codecs
import os
import re
import sys
import tempfile
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

from discover.errors import Refusal
from discover.limits import MAX_PLAN_BYTES
from discover.workspace import git
from discover.workspace.source import Source
from runner.job import Job
from runner.plan.document import Blocked
from runner.plan.gate import path_fault

_SETTINGS = ("-c", "core.autocrlf=false", "-c", "apply.ignoreWhitespace=no")


def patched_texts(job: Job, file: str) -> dict[str, bytes]:
    """The new text of each file that the patch changes. Raises `Blocked`."""
    patch = _plain(_read(file))
    with tempfile.TemporaryDirectory(prefix="migrate-") as folder:
        copy = _Copy(os.path.realpath(folder), patch)
        paths = copy.choose_paths(job)
        if faults := [f"{path}: {fault}" for path in paths if (fault := _fault(job, path))]:
            raise Blocked(*faults)
        sources = [source for path in paths if (source := job.repository.source(path))]
        return copy.applied(sources)


def _read(file: str) -> bytes:
    try:
        with open(sys.stdin.fileno() if file == "-" else file, "rb", closefd=file != "-") as stream:
            data = stream.read(MAX_PLAN_BYTES + 1)
    except OSError as error:
        raise Blocked(f"the patch {file} cannot be read: {error.strerror}") from None
    if len(data) > MAX_PLAN_BYTES:
        raise Blocked(f"the patch is larger than {MAX_PLAN_BYTES // 1_000_000} MB. Plan a part at a time, with --path")
    return data


def _plain(patch: bytes) -> bytes:
    """Editors and shells add byte order marks and line ends of their own, so neither counts."""
    if patch.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell's `>` writes it
        patch = patch.decode("utf-16", errors="replace").encode()
    patch = re.sub(rb"(?m)^([ +-]?)\xef\xbb\xbf", rb"\1", patch)
    return re.sub(rb"\r+\n", b"\n", patch if patch.endswith(b"\n") else patch + b"\n")


def _fault(job: Job, path: str) -> str:
    if fault := path_fault(job, path):
        return fault.removesuffix(", or delete the step")
    if path in job.policy.held_files:
        return "the plan has no step for this file, so it has to stay. Restore the step, or leave the file out"
    source = job.repository.source(path)
    return "it cannot be edited" if source is None or source.problem else ""


class _Copy:
    """An empty repository, so that git touches nothing of the user's."""

    def __init__(self, root: str, patch: bytes) -> None:
        self._root, self._patch = root, patch
        self._environment = {"GIT_DIR": os.path.join(root, ".git"), "GIT_WORK_TREE": root}
        has_context = re.search(rb"(?m)^@@.*\n(?:[+-].*\n)* ", patch)
        self._flags = ["--whitespace=nowarn", *([] if has_context else ["--unidiff-zero"])]
        self._place: list[str] = []
        git.run(root, ["init", "-q", "--template="], environment=self._environment)

    def _apply(self, *flags: str) -> bytes:
        arguments = [*_SETTINGS, "apply", *self._flags, *self._place, *flags]
        return git.run(self._root, arguments, self._patch, environment=self._environment)

    def choose_paths(self, job: Job) -> list[str]:
        """With or without `a/` and `b/`, and from the repository's root or the current folder."""
        here = os.path.relpath(os.path.realpath(os.getcwd()), job.repository.root).replace(os.sep, "/")
        folders = [[], *([[f"--directory={here}"]] if here != "." else [])]
        readings: list[list[str]] = []
        errors = []
        for self._place in ([level, *folder] for folder in folders for level in ("-p1", "-p0")):
            try:
                counts, summary = git.paths_in(self._apply("--numstat", "-z")), self._apply("--summary")
            except Refusal as error:
                errors.append(_said(error))
                continue
            if summary or any(line.startswith("-\t") for line in counts):
                what = os.fsdecode(summary).strip().partition("\n")[0] or "a binary file"
                raise Blocked(f"a patch may only edit text, and not add, delete or move a file or set a mode: {what}")
            readings.append(list(dict.fromkeys(line.split("\t", 2)[2] for line in counts)))
            if readings[-1] and job.repository.listing.files >= set(readings[-1]):
                return readings[-1]
        if readings and readings[0]:
            return readings[0]
        raise Blocked(f"the patch is malformed: {next(iter(errors), 'it is empty')}. Make it with `git diff`")

    def applied(self, sources: Sequence[Source]) -> dict[str, bytes]:
        for source in sources:
            file = Path(self._root, source.path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(source.raw.removeprefix(source.bom).replace(b"\r\n", b"\n"))
        try:
            self._apply()
        except Refusal as error:
            advice = "Make it against the files as they were when the plan was made"
            raise Blocked(f"the patch is stale, or does not fit: {_said(error)}. {advice}") from None
        texts = {}
        for source in sources:
            patched = Source(source.path, source.bom + Path(self._root, source.path).read_bytes())
            if patched.problem or patched.encoding != source.encoding:
                raise Blocked(f"{source.path}: the patch is not in the file's encoding, {source.encoding}")
            texts[source.path] = _with_line_ends(source.text, patched.text)
        return texts


def _said(error: Refusal) -> str:
    lines = str(error).removeprefix("git failed: ").splitlines()
    return next((line for line in lines if not line.startswith("warning")), "").removeprefix("error: ")[:200]


def _with_line_ends(old: bytes, new: bytes) -> bytes:
    """A line that is the same keeps its bytes, and any other ends as most of the file's do."""
    if b"\r\n" not in old:
        return new
    ending = b"\r\n" if 2 * old.count(b"\r\n") >= old.count(b"\n") else b"\n"
    earlier, later = old.splitlines(keepends=True), new.splitlines(keepends=True)
    matcher = SequenceMatcher(None, [line.replace(b"\r\n", b"\n") for line in earlier], later)
    return b"".join(
        b"".join(earlier[low:high]) if tag == "equal" else b"".join(later[first:last]).replace(b"\n", ending)
        for tag, low, high, first, last in matcher.get_opcodes()
    )
