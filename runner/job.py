"""What the user asked for, checked and tied to a repository."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from codemods.rule_chains import in_order
from codemods.rules import Rule, parse_rule
from codemods.searching import start_first_search, words_of
from codemods.sites import Policy
from codemods.templates import parse_where
from discover.errors import Refusal
from discover.workspace.environment import Environment, Types
from discover.workspace.location import locate
from discover.workspace.repository import Repository
from discover.workspace.snapshot import Snapshot
from runner.config import Config, load_config
from runner.packs import with_packs
from runner.scope import relative_paths, scope_of

if TYPE_CHECKING:
    from discover.resolve.resolver import Resolvers
    from runner.formatters import Formatter


class Job(NamedTuple):
    repository: Repository
    config: Config
    rules: tuple[Rule, ...]
    paths: tuple[str, ...]  # from the repository's root
    exclude: tuple[str, ...]
    policy: Policy
    formatters: tuple[Formatter, ...] = ()
    is_deprecated: bool = False  # it has a rule for each deprecated API, which may be none
    resolvers: Resolvers | None = None  # with all that was read to find those
    allow_restructure: bool = False  # for the edits of a review

    def reread(self) -> Job:
        """The same job, on the files as they are now."""
        return self._replace(repository=self.repository.reread(), resolvers=None)

    def listing_all(self) -> Job:
        return self._replace(policy=self.policy._replace(lists_all=True))

    def formatted_by(self, names: Sequence[str], python: str | None) -> Job:
        if not names:
            return self
        from runner.formatters import find_formatters

        return self._replace(formatters=find_formatters(self.repository, names, python))

    @property
    def snapshot(self) -> Snapshot:
        snapshot = Snapshot.of(self.repository, words_of(self.rules))
        return Snapshot(self.resolvers.snapshot.project, snapshot.words) if self.resolvers is not None else snapshot


class Narrowing(NamedTuple):
    """What the command line says of every rule."""

    language: str = ""
    receivers: Sequence[str] = ()
    not_receivers: Sequence[str] = ()

    def applied(self, rules: Sequence[Rule]) -> list[Rule]:
        own = [rule.narrowed(*self) for rule in rules if not self.language or rule.language in ("", self.language)]
        if rules and not own:
            raise Refusal(f"No rule is for {self.language}, so there is nothing to do. Leave out --language.")
        return own


def open_job(
    old: str | None,
    new: str | None,
    *,
    packs: Sequence[str] = (),
    deprecated: bool = False,
    paths: Sequence[str] = (),
    exclude: Sequence[str] = (),
    imports: Sequence[str] = (),
    note: str = "",
    where: Sequence[str] = (),
    allow_reorder: bool = False,
    only_matches: bool = False,
    config_file: str | None = None,
    jobs: int | None = None,
    policy: Policy | None = None,
    types: Types | None = None,
    narrowing: Narrowing | None = None,
    searches: bool = True,
) -> Job:
    """With no OLD and no pack the rules come from the config. Flags override what it says.

    With `deprecated` the caller is going to add the rules that it discovers. If the job surely `searches`, git
    begins at once.
    """
    if deprecated and old is not None:
        raise Refusal(f"--deprecated takes the place of OLD and NEW. Leave it out, or leave out {old}.")
    if old is None and where:
        raise Refusal('--where goes with a pattern on the command line. In a rule, write where = { KEY = "list" }.')
    typed = None if old is None else parse_rule(old, new, where=parse_where(where))
    typed = typed.for_matches_only() if typed and only_matches else typed
    directory = os.path.realpath(os.getcwd())
    location = locate(directory)
    config = load_config(location.root, directory, config_file)
    named = with_packs([typed] if typed else [], packs)
    chosen = named if named or deprecated else with_packs(config.rules, config.packs)
    if not chosen and not deprecated:
        lack = (
            f"{os.path.relpath(config.file)} has no [[rules]]"
            if config.file
            else "There is no migrate.toml or [tool.migrate]"
        )
        raise Refusal(
            f"{lack}, so there is nothing to do. "
            "Add a rule, pass --pack or --deprecated, or name the API: migrate OLD NEW."
        )
    chosen = [own.for_matches_only() if only_matches and own.template and not own.pack else own for own in chosen]
    rules = [
        rule._replace(
            imports=(*rule.imports, *imports), note=note or rule.note, allow_reorder=allow_reorder or rule.allow_reorder
        )
        for rule in (narrowing or Narrowing()).applied(chosen)
    ]
    if paths or not config.paths:
        scope = relative_paths(location.root, directory, paths or ["."])
    else:
        scope = relative_paths(location.root, config.folder, config.paths, f"{os.path.relpath(config.file)}: the path")
    types = types or Types()
    environment = Environment(location.root, os.path.commonpath(scope), types.python) if types.is_on else None
    repository = Repository(location, jobs, environment)
    if searches:
        start_first_search(repository, rules)
    base = os.path.relpath(directory if exclude else config.folder or directory, location.root).replace(os.sep, "/")
    patterns = tuple(_from_root(base, pattern) for pattern in exclude or config.exclude)
    job = Job(
        repository,
        config,
        tuple(in_order(rules)),
        scope,
        patterns,
        (policy or Policy())._replace(in_scope=scope_of(scope, patterns)),
    )
    for rule in job.rules:
        if (rule.imports or rule.template) and not rule.pack:
            _check_code(job, rule)
    return job


def _from_root(base: str, pattern: str) -> str:
    """A pattern with a slash in it is anchored where it was written."""
    is_anchored = "/" in pattern.rstrip("/") and not pattern.startswith(("**/", "!"))
    return (
        f"{base}/{pattern.removeprefix('./').lstrip('/')}"
        if is_anchored and base != "." and not base.startswith("..")
        else pattern
    )


def _check_code(job: Job, rule: Rule) -> None:
    from codemods.calls.parsing import require_valid

    try:
        require_valid(job.snapshot, rule)
    except Refusal as refusal:
        if rule.old_text not in {listed.old_text for listed in job.config.rules}:
            raise
        raise Refusal(f"{os.path.relpath(job.config.file)}, the rule for {rule.old_text}: {refusal}") from None
