"""The files on disk: which there are, which hold a word, and their bytes."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from subprocess import Popen
from typing import Any, NamedTuple

from discover.limits import MAX_FILE_BYTES
from discover.regexes import regex
from discover.workspace import git
from discover.workspace.environment import Environment
from discover.workspace.hits import any_of, by_word
from discover.workspace.location import Location
from discover.workspace.source import Source

# With no repository there may be no .gitignore either, and installed packages are never the user's code.
_INSTALLED = ("node_modules/", ".venv/", "venv/", "site-packages/", "__pycache__/", ".tox/")
_ENCODINGS = ("utf-8", "utf-16-le")
_UNOPENED_FOLDER = regex(r"(?m)^warning: could not open directory '(.*/)': Permission denied")
_UNOPENED_FILE = regex(r"(?m)^error: (?:failed to stat )?'(.*)': ")
_ENTRY_PATH = regex(r"\t([^\0]+)")
_UNUSUAL_ENTRY = regex(r"\0(?!H 100)([^\0]+)")
_SUBMODULE = "160000"
_SKIP_WORKTREE = "Ss"  # among the tags of `git ls-files -v`


class Listing(NamedTuple):
    files: frozenset[str]
    unsearched: list[str]  # the files whose bytes on disk git grep does not look at
    links: frozenset[str]
    nested: list[str]  # submodules and other repositories
    absent: list[str]  # outside a sparse checkout
    closed: list[str]  # the folders that cannot be read, each with a slash at its end


class Repository:
    def __init__(self, location: Location, jobs: int | None = None, environment: Environment | None = None) -> None:
        """With no environment, nothing outside the repository is read and no type checker is asked."""
        self.location = location
        self.environment = environment
        self.root = location.root
        self.memo: dict[Hashable, Any] = {}
        self.jobs = jobs
        self._sources: dict[str, Source | None] = {}
        self.hits: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        self._early: list[tuple[list[str], tuple[str, ...], Popen[bytes]]] = []
        self._suffixes: dict[tuple[str, ...], None] = {(): None}  # those that have been searched among
        self._unreadable: set[str] = set()
        installed = [] if location.in_git else [f"--exclude={pattern}" for pattern in _INSTALLED]
        self._tracked = git.start(self.root, [*location.git_options, "ls-files", "-z", "-v", "--stage"])
        self._untracked = git.start(
            self.root, [*location.git_options, "ls-files", "-z", "--others", "--exclude-standard", *installed]
        )

    def reread(self) -> Repository:
        """The same repository, with nothing remembered of its files."""
        return Repository(self.location, self.jobs, self.environment)

    @cached_property
    def listing(self) -> Listing:
        entries = os.fsdecode(git.finish(self._tracked))
        output, warnings = git.finish_with_warnings(self._untracked)
        others = git.paths_in(output)
        nested = [path[:-1] for path in others if path.endswith("/")]
        untracked = [path for path in others if not path.endswith("/")]
        # git grep reads the index for a file that is marked assume-unchanged or skip-worktree, and passes over
        # one that the index takes for a link.
        unusual: list[str] = []
        absent = []
        for entry in _UNUSUAL_ENTRY.findall(f"\0{entries}"):
            description, _, path = entry.partition("\t")
            tag, mode, *_ = description.split()
            (nested if mode == _SUBMODULE else unusual).append(path)
            if tag in _SKIP_WORKTREE and mode.startswith("100") and not os.path.lexists(self.absolute(path)):
                absent.append(path)
        links = frozenset(path for path in (*untracked, *unusual) if os.path.islink(self.absolute(path)))
        return Listing(
            files=frozenset(_ENTRY_PATH.findall(entries)).difference(nested).union(untracked),
            unsearched=[path for path in (*untracked, *unusual) if path not in links],
            links=links,
            nested=nested,
            absent=absent,
            closed=_UNOPENED_FOLDER.findall(warnings),
        )

    def absolute(self, path: str) -> str:
        return os.path.join(self.root, path)

    def has(self, path: str) -> bool:
        return os.path.lexists(self.absolute(path)) or path in self._absent

    def why_not_made(self, path: str) -> str | None:
        """What stands in the way of a new file at this path."""
        folders = [path[:index] for index, letter in enumerate(path) if letter == "/"]
        if os.path.isabs(path) or ".." in folders or ".git" in path.split("/"):
            return "it is outside the work tree"
        if os.path.lexists(self.absolute(path)):
            return "something that is not one of the repository's modules is there already"
        for folder in folders:
            if folder in self.listing.files or folder in self.listing.nested:
                return f"{folder} is a file, a link or a repository of its own"
        asked = [*self.location.git_options, "check-ignore", "--", f"./{path}"]
        return "git ignores it" if git.run(self.root, asked, ok=(0, 1, 128)) else None

    def committed(self, path: str) -> Source | None:
        """The file as the last commit has it."""
        raw = git.run(self.root, [*self.location.git_options, "cat-file", "blob", f"HEAD:{path}"], ok=(0, 128))
        return Source(path, raw) if raw else None

    @cached_property
    def renamed(self) -> dict[str, str]:
        """Where each file is that `git mv` has moved since the last commit."""
        options = ["-M", "--cached", "--name-status", "--diff-filter=R", "-z", "HEAD"]
        listed = git.run(self.root, [*self.location.git_options, "diff-index", *options], ok=(0, 128))
        fields = [os.fsdecode(field) for field in listed.split(b"\0")]
        return dict(zip(fields[1::3], fields[2::3], strict=False))

    def ignored_among(self, paths: Sequence[str]) -> list[str]:
        command = [*self.location.git_options, "check-ignore", "-z", "--stdin", "--no-index"]
        listed = git.listed(f"./{path}" for path in paths)  # a leading colon would be a pathspec's magic
        return [path.removeprefix("./") for path in git.paths_in(git.run(self.root, command, listed, ok=(0, 1)))]

    def ignored_below(self, folder: str) -> list[str]:
        """What is on disk in the folder and not in the listing."""
        unlisted = []
        for parent, folders, names in os.walk(self.absolute(folder)):
            links = (name for name in folders if os.path.islink(os.path.join(parent, name)))
            paths = (os.path.relpath(os.path.join(parent, name), self.root) for name in (*names, *links))
            unlisted += [path for path in paths if path not in self.listing.files]
        return sorted(unlisted)

    def source(self, path: str) -> Source | None:
        if path not in self._sources:
            self._sources[path] = self._read(path)
        return self._sources[path]

    def _read(self, path: str) -> Source | None:
        try:
            # A link may lead to a pipe or to /dev/zero, where reading never ends.
            if not path.endswith("/") and not stat.S_ISREG(os.stat(self.absolute(path)).st_mode):
                return None
            with open(self.absolute(path), "rb", buffering=0) as file:
                raw = file.read()
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            if path not in self._absent:
                return None
            raw = git.run(self.root, ["cat-file", "blob", f":0:{path}"], ok=(0, 128))
            if not raw and not git.run(self.root, ["cat-file", "-t", f":0:{path}"], ok=(0, 128)):
                self._unreadable.add(path)  # a partial clone may lack it
            return Source(path, raw, "it is outside the sparse checkout")
        except OSError as error:
            self._unreadable.add(path)
            return Source(path, b"", f"it cannot be read ({error.strerror})")
        too_big = f"it is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB"
        return Source(path, raw, too_big if len(raw) > MAX_FILE_BYTES else "")

    @cached_property
    def _absent(self) -> frozenset[str]:
        return frozenset(self.listing.absent)

    @property
    def paths_read(self) -> list[str]:
        return sorted(self._sources)

    @property
    def unreadable(self) -> list[str]:
        """The files and folders that may hold any name, for all that a search can tell."""
        return sorted(self._unreadable.union(self.listing.closed))

    def expect(self, words: Iterable[str], suffixes: tuple[str, ...] = ()) -> None:
        """Start the search for these words, so that git works while the caller goes on."""
        expected = {word for own, earlier, _ in self._early for word in own if _covers(earlier, suffixes)}
        if wanted := sorted(word for word in set(words) - expected if self._searched(word, suffixes) is None):
            self._early.append((wanted, suffixes, self._start_grep(wanted, suffixes)))

    def holding(self, words: Iterable[str], suffixes: tuple[str, ...] = ()) -> list[str]:
        """The files that hold any of the words. All the words not yet searched for cost one grep."""
        words = list(words)
        self.expect(words, suffixes)
        while self._early:
            self._record(*self._early.pop(0))
        return sorted({path for word in words for path in self._searched(word, suffixes) or ()})

    def _searched(self, word: str, suffixes: tuple[str, ...]) -> list[str] | None:
        keys = ((word, earlier) for earlier in self._suffixes if _covers(earlier, suffixes))
        return next((self.hits[key] for key in keys if key in self.hits), None)

    def _record(self, words: Sequence[str], suffixes: tuple[str, ...], process: Popen[bytes]) -> None:
        paths = self._finish_grep(words, suffixes, process)
        sources = [source for path in paths if (source := self.source(path))]
        self._suffixes[suffixes] = None
        self.hits.update(((word, suffixes), own) for word, own in by_word(sources, words).items())

    def _start_grep(self, words: Sequence[str], suffixes: tuple[str, ...]) -> Popen[bytes]:
        pathspecs = [f"*{suffix}" for suffix in suffixes]
        threads = [f"--threads={self.jobs}"] if self.jobs else []
        command = ["grep", "-l", "-z", "-a", "--no-textconv", *threads, "-P", "-f", "-", "--", *pathspecs]
        return git.start(self.root, [*self.location.git_options, *command], any_of(_forms(words)).encode())

    def _finish_grep(self, words: Sequence[str], suffixes: tuple[str, ...], process: Popen[bytes]) -> list[str]:
        unsearched = self.listing.unsearched
        output, errors = process.communicate()
        paths = git.paths_in(output)
        if process.returncode not in (0, 1):  # a git built without PCRE cannot search for the NUL bytes of UTF-16
            paths, unsearched = [], sorted(self.listing.files - self.listing.links)
        # git only warns about a file that it may not open.
        for path in _UNOPENED_FILE.findall(os.fsdecode(errors)):
            self.source(path)
        forms = _forms(words)
        paths += [path for path in unsearched if path.endswith(suffixes or "") and self._has_any(path, forms)]
        return sorted(set(paths) - self.listing.links)

    def _has_any(self, path: str, forms: list[bytes]) -> bool:
        source = self._sources.get(path) or self._read(path)
        return source is not None and any(form in source.raw for form in forms)

    def marked_generated(self, paths: Sequence[str]) -> set[str]:
        """The paths that .gitattributes marks `linguist-generated`."""
        if not paths or not self._mentions_generated:
            return set()
        values = attributes_of(self.location, paths, ["linguist-generated"])
        return {path for path, value in values if value in ("set", "true")}

    @cached_property
    def _mentions_generated(self) -> bool:
        candidates = [path for path in self.listing.files if path.endswith(".gitattributes")]
        return any(b"linguist-generated" in source.text for source in map(self.source, candidates) if source)


def attributes_of(location: Location, paths: Sequence[str], names: Sequence[str]) -> list[tuple[str, str]]:
    """Each path with the value that .gitattributes gives it, once for each of the names."""
    command = [*location.git_options, "check-attr", "-z", "--stdin", *names]
    fields = git.paths_in(git.run(location.root, command, git.listed(paths)))
    return list(zip(fields[::3], fields[2::3], strict=True))


def _covers(searched: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
    return not searched or (bool(wanted) and set(wanted).issubset(searched))


def _forms(words: Sequence[str]) -> list[bytes]:
    """The words' bytes in each encoding that a file may have. A wide form also matches big-endian text."""
    forms = {word.encode(encoding).rstrip(b"\0") for word in words for encoding in _ENCODINGS}
    # A coding line may name any code page, so an ASCII part has to do.
    forms.update(max(re.findall(r"[ -~]+", word), key=len, default=word).encode() for word in words)
    return sorted(forms)
