"""One checker for the length of a run. It starts with the first question, and sees the overlay of each."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote, urlparse

from discover.graphs import unique
from discover.languages import language_of
from discover.memo import memoized
from discover.resolve.resolver import Resolver
from discover.syntax.parsed_file import Form, ParsedFile
from discover.types.checkers import checker_for
from discover.types.documents import Document, Insertion, Probe
from discover.types.lsp import Json, Request, Server, ServerFailure
from discover.workspace.environment import Environment
from discover.workspace.project import Project
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot
from discover.workspace.source import Source

_CREATED, _CHANGED, _DELETED = 1, 2, 3


def session_of(resolver: Resolver) -> Session | None:
    """None under `--types off`."""
    environment = resolver.snapshot.repository.environment
    return _session(environment, resolver.name) if environment else None


@memoized
def _session(environment: Environment, language: str) -> Session:
    return Session(environment, language)


def is_plain(file: ParsedFile) -> bool:
    """A checker does not read a doctest, a notebook or a component."""
    return file.form is Form.MODULE and file.injection is None


def _link_to_device(repository: Repository) -> str | None:
    """A link to a pipe, or to /dev/zero."""
    targets = ((link, Path(repository.absolute(link))) for link in sorted(repository.listing.links))
    return next(
        (link for link, path in targets if os.path.exists(path) and not (path.is_file() or path.is_dir())), None
    )


class Session:
    def __init__(self, environment: Environment, language: str) -> None:
        self.checker = checker_for(language)
        self._environment, self._language = environment, language
        self._server: Server | None = None
        self._has_started = self._is_missing = False
        self._shown: dict[str, Document] = {}
        self._texts: dict[str, str] = {}
        self._version = 0
        self._repository: Repository | None = None
        self._since = time.time() - 2  # some file systems round their times

    def reads(self, file: ParsedFile) -> bool:
        return is_plain(file) and bool(self.checker.language_id(file.path))

    def is_installed(self, project: Project) -> bool:
        """For a question that would not be worth a note on how to get it."""
        self._start(project)
        return not self._is_missing

    def answers(self, snapshot: Snapshot, questions: Sequence[tuple[ParsedFile, Probe]]) -> list[list[Json]]:
        """For each file and probe, the results of its requests. They are all None if the checker fails."""
        insertions = {file.path: self.checker.for_questions(file) for file in unique(file for file, _ in questions)}
        for file, probe in questions:
            insertions[file.path] += probe.insertions
        documents = self._documents(snapshot, insertions) if questions else {}
        requests = [
            (f"textDocument/{method}", {**self._naming(file.path), "position": documents[file.path].position(byte)})
            for file, probe in questions
            for method, byte in probe.requests
        ]
        results = iter(self._ask(snapshot, documents, requests))
        return [[next(results) for _ in probe.requests] for _, probe in questions]

    def diagnostics(self, snapshot: Snapshot, files: Sequence[ParsedFile]) -> list[list[Json] | None]:
        """None for a file that was not checked."""
        documents = self._documents(snapshot, {file.path: self.checker.for_errors(file) for file in files})
        requests = [("textDocument/diagnostic", self._naming(file.path)) for file in files]
        return [report and report.get("items") for report in self._ask(snapshot, documents, requests)]

    def path_of(self, snapshot: Snapshot, location: Json) -> str:
        """A file outside the repository has an absolute path."""
        real = Path(os.path.realpath(unquote(urlparse(location["uri"]).path)))
        inside = self._environment.shown(real)
        return inside if inside in snapshot.project.files else str(real)

    def span(self, file: ParsedFile, result: Json) -> tuple[int, int]:
        """The bytes of a location or a diagnostic among the latest results."""
        document = self._shown.get(file.path) or _plain_document(file.source)
        return document.offset(result["range"]["start"]), document.offset(result["range"]["end"])

    def _documents(self, snapshot: Snapshot, asked: Mapping[str, list[Insertion]]) -> dict[str, Document]:
        """A file that the run has deleted is still on disk, so it is shown empty."""
        documents = {}
        for path in sorted({*snapshot.overlay, *asked}):
            source = snapshot.source(path)
            known = source or snapshot.repository.source(path)
            if known and (path in asked or self._is_own(known)):
                documents[path] = Document(source or Source(path, b""), asked.get(path, ()))
        return documents

    def _is_own(self, source: Source) -> bool:
        return language_of(source) == self._language and bool(self.checker.language_id(source.path))

    def _naming(self, path: str, **more: Json) -> dict[str, Json]:
        return {"textDocument": {"uri": (self._environment.root / path).as_uri(), **more}}

    def _ask(self, snapshot: Snapshot, documents: dict[str, Document], requests: list[Request]) -> list[Json]:
        if requests:
            self._start(snapshot.project)
        if requests and self._is_missing:
            self._environment.say(self.checker.HOW_TO_GET)
        if requests and self._server:
            self._catch_up(self._server, snapshot.repository)
            self._show(self._server, documents)
            try:
                results = self._server.ask(requests)
                self._environment.say(f"types were asked of {self.checker.TITLE} {self._server.version}".rstrip())
                return results
            except ServerFailure as failure:
                self._give_up(str(failure))
        return [None] * len(requests)

    def _start(self, project: Project) -> None:
        if self._has_started:
            return
        self._has_started = self._environment.has_wanted_checker = True
        if device := _link_to_device(project.repository):
            self._give_up(f"was not started, because it might read {device} for ever")
            return
        try:
            scratch = tempfile.mkdtemp(prefix="migrate-types-")
            launch = self.checker.launch(project, scratch)
            if launch is None:
                self._is_missing = True
                shutil.rmtree(scratch)
            else:
                self._server = Server(launch, str(self._environment.root), scratch)
        except OSError as error:
            self._give_up(f"could not be started ({error.strerror})")
        except ServerFailure as failure:
            self._give_up(str(failure))

    def _give_up(self, what_happened: str) -> None:
        if self._server:
            self._server.close()
        self._server = None
        self._environment.say(
            f"{self.checker.TITLE} {what_happened}, so the run went on without it. With --types off it is not asked"
        )

    def _catch_up(self, server: Server, repository: Repository) -> None:
        """The files are read anew after a wait for a person or a command, and the server does not watch them."""
        earlier, self._repository = self._repository, repository
        if earlier is None or earlier is repository:
            return
        before, now = earlier.listing.files, repository.listing.files
        changes = dict.fromkeys(now - before, _CREATED)
        for path in before:
            try:
                if os.stat(repository.absolute(path)).st_ctime >= self._since:
                    changes[path] = _CHANGED
            except OSError:
                changes[path] = _DELETED
        events = [{**self._naming(path)["textDocument"], "type": changes[path]} for path in sorted(changes)]
        server.notify("workspace/didChangeWatchedFiles", {"changes": events})

    def _show(self, server: Server, documents: dict[str, Document]) -> None:
        """Only what differs is sent, so the server keeps what it has worked out about the rest."""
        texts = self.checker.configs_for(self._environment.root, documents)
        texts |= {path: document.text for path, document in documents.items()}
        self._version += 1
        for path in sorted(self._texts.keys() - texts.keys()):
            server.notify("textDocument/didClose", self._naming(path))
        for path, text in texts.items():
            if path not in self._texts:
                language = self.checker.language_id(path) or "json"
                opened = {"languageId": language, "version": self._version, "text": text}
                server.notify("textDocument/didOpen", self._naming(path, **opened))
            elif text != self._texts[path]:
                changed = {**self._naming(path, version=self._version), "contentChanges": [{"text": text}]}
                server.notify("textDocument/didChange", changed)
        self._shown, self._texts = documents, texts


@memoized
def _plain_document(source: Source) -> Document:
    return Document(source)
