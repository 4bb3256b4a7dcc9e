"""What the shared code needs from a type checker, and which is whose."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol, cast

from discover.model.bindings import Binding
from discover.model.occurrences import Occurrence
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.types.documents import Insertion, Probe
from discover.types.lsp import Json, Launch
from discover.workspace.project import Project

_MODULES = {"python": "ty", "javascript": "typescript"}


class Declared(NamedTuple):
    """What a checker is certain of."""

    locations: list[Json]
    on_class: bool = False  # the receiver is a class itself
    has_aliases: bool = False  # after `assertEquals = assertEqual`, the locations are those of both
    fewest: int = 1  # with fewer different members, a part of a union has gone unnamed


class Checker(Protocol):
    """`discover/types/NAME.py` has these names."""

    TITLE: str
    HOW_TO_GET: str
    FINDS_MODULES_BY_NAME: bool  # and not by a path, so that it may take one project's module for another's
    UNTYPED: tuple[str, ...]  # the suffixes of files in which it takes a variable's first value for its type

    def stops_a_build(self, file: ParsedFile) -> bool:
        """Whether any error in the file does."""

    def is_in_project(self, file: ParsedFile) -> bool:
        """Whether that is so by the settings of a build that has the file."""

    def launch(self, project: Project, scratch: str) -> Launch | None:
        """None if it is not installed. `scratch` is an empty folder for its use."""

    def language_id(self, path: str) -> str: ...

    def configs_for(self, root: Path, paths: Collection[str]) -> dict[str, str]:
        """JSON files, by path, that it is shown before these files. They are never written."""

    def about_member(self, use: Occurrence, name: str) -> Probe | None:
        """Where the member of this name is declared that the use's receiver has."""

    def about_declaration(self, binding: Binding) -> Probe | None:
        """What a literal's key supplies, or a class's member overrides."""

    def about_symbol(self, file: ParsedFile, member: Symbol) -> list[Probe]:
        """Where a member from outside the repository is declared, as seen from the file."""

    def declared(self, results: Sequence[Json]) -> Declared | None:
        """From the results of one of those three probes."""

    def foreign_members(self, resolver: Resolver, declaration: Occurrence) -> list[Symbol]:
        """The resolver's symbol for what is declared in a file outside the repository."""

    def about_value(self, file: ParsedFile, start: int, end: int) -> Probe | None:
        """The type of the expression at these bytes."""

    def type_named(self, results: Sequence[Json]) -> str:
        """From the results of that probe, as an annotation would spell it."""

    def for_questions(self, file: ParsedFile) -> list[Insertion]:
        """What keeps it from guessing."""

    def knows_result(self, resolver: Resolver, new: Symbol) -> bool:
        """Whether it may know more of NEW than the signature, which has been checked. A wrong "yes" only costs time."""

    def for_errors(self, file: ParsedFile) -> list[Insertion]:
        """What makes it check the file."""

    def fails_at_run_time(self, code: str, message: str) -> bool: ...


def checker_for(language: str) -> Checker:
    return cast("Checker", import_module(f"discover.types.{_MODULES[language]}"))


def locations_in(result: Json) -> list[Json]:
    """A result may be null, one location or a list."""
    return [result] if isinstance(result, dict) else list(result or ())


def hover_text(result: Json) -> str:
    """Without the documentation that follows the type."""
    text: str = result["contents"]["value"] if result else ""
    return text.partition("\n---")[0]
