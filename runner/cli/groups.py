"""The options that go together in several commands, and what is made of them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from codemods.sites import Policy
from discover.errors import Refusal
from discover.workspace.environment import Types
from runner import packs
from runner.cli import options
from runner.cli.declare import Command, Exit, values_of
from runner.cli.options import TypesMode, Unsure
from runner.job import Job, Narrowing, open_job
from runner.safeguards import Safeguards, VerifyCommand

if TYPE_CHECKING:
    from runner.plan.making import UnitLog
    from runner.planning import StageMaker


def list_packs_if(is_wanted: bool) -> None:
    if is_wanted:
        print(packs.listing())
        raise Exit


class FleetOptions(NamedTuple):
    repos: options.Repos = None
    workdir: options.Workdir = None
    scheduler: options.Scheduler = None
    repo_timeout: options.RepoTimeout = None

    def take_over(self, command: Command, arguments: Mapping[str, Any]) -> None:
        """With --repos, the command runs in each of those and not here. `arguments` are all that it was called with."""
        values = values_of(command, arguments)
        if self.repos is not None:
            from runner.cli.fleet import across_repositories

            list_packs_if(values["list_packs"])
            raise Exit(across_repositories(command, values))
        for name in (*self._fields, "branch", "push"):
            if values.get(name):
                raise Refusal(f"--{name.replace('_', '-')} goes with --repos FILE. Add that, or leave it out.")


class RewriteOptions(NamedTuple):
    remove_old: options.RemoveOld = False
    deprecate: options.Deprecate = False
    mentions: options.Mentions = False
    note: options.Note = ""
    refactor_all: options.RefactorAll = False


class TypeOptions(NamedTuple):
    python: options.Python = None
    types: options.UseTypes = TypesMode.on

    @property
    def chosen(self) -> Types:
        return Types(self.types is TypesMode.on, self.python)


class NarrowingOptions(NamedTuple):
    language: options.OnlyLanguage = None
    receiver: options.Receivers = None
    not_receiver: options.NotReceivers = None

    @property
    def chosen(self) -> Narrowing:
        return Narrowing(self.language.value if self.language else "", self.receiver or (), self.not_receiver or ())


class JobOptions(NamedTuple):
    old: options.Old = None
    new: options.New = None
    deprecated: options.Deprecated = False
    pack: options.Packs = None
    list_packs: options.ListPacks = False
    path: options.Paths = None
    exclude: options.Exclude = None
    config: options.ConfigFile = None
    take_all: options.TakeAll = False
    unsure: options.UnsureMode = Unsure.review
    language: options.OnlyLanguage = None
    receiver: options.Receivers = None
    not_receiver: options.NotReceivers = None
    imports: options.Imports = None
    where: options.Where = None
    allow_reorder: options.AllowReorder = False
    only_matches: options.OnlyMatches = False
    jobs: options.Jobs = None
    python: options.Python = None
    types: options.UseTypes = TypesMode.on

    def open(self, rewrite: RewriteOptions, partial: bool = False) -> Job:
        list_packs_if(self.list_packs)
        if rewrite.deprecate and rewrite.remove_old:
            raise Refusal("--deprecate keeps the old name, and --remove-old deletes it. Leave one of them out.")
        policy = Policy(
            unsure=self.unsure.value,
            take_all=self.take_all,
            partial=partial,
            mentions=rewrite.mentions,
            remove_old=rewrite.remove_old,
            deprecate=rewrite.deprecate,
            refactor_all=rewrite.refactor_all,
        )
        if self.deprecated and rewrite.deprecate:
            raise Refusal("--deprecate marks an old name, and --deprecated migrates marked ones. Leave one out.")
        narrowing = NarrowingOptions(self.language, self.receiver, self.not_receiver).chosen
        job = open_job(
            self.old,
            self.new,
            packs=self.pack or (),
            deprecated=self.deprecated,
            paths=self.path or (),
            exclude=self.exclude or (),
            imports=self.imports or (),
            note=rewrite.note,
            where=self.where or (),
            allow_reorder=self.allow_reorder,
            only_matches=self.only_matches,
            config_file=self.config,
            jobs=self.jobs,
            policy=policy,
            types=TypeOptions(self.python, self.types).chosen,
            narrowing=narrowing,
        )
        if not self.deprecated:
            return job
        from runner.deprecations import with_deprecated

        return with_deprecated(job, narrowing, note=rewrite.note, allow_reorder=self.allow_reorder)


class SafetyOptions(NamedTuple):
    verify: options.Verify = None
    no_verify: options.NoVerify = False
    verify_timeout: options.VerifyTimeout = None
    commit: options.Commit = False

    def for_job(self, job: Job) -> Safeguards:
        command = self.verify or job.config.verify
        if self.no_verify or not command:
            return Safeguards(None, self.commit)
        # A command from the config runs where the config is, as its paths do.
        folder = job.config.folder if command == job.config.verify else os.getcwd()
        directory = os.path.relpath(os.path.realpath(folder), job.repository.root)
        return Safeguards(VerifyCommand(command, directory, self.verify_timeout), self.commit)


class ModelOptions(NamedTuple):
    model: options.Model = None
    review_model: options.ReviewModel = None
    base_url: options.BaseUrl = None
    allow_restructure: options.AllowRestructure = False
    max_usd: options.MaxUsd = 4.0
    max_tokens: options.MaxTokens = None
    concurrency: options.Concurrency = 4
    model_timeout: options.ModelTimeout = 180.0
    no_cache: options.NoCache = False

    @contextmanager
    def stages(self, job: Job, dry_run: bool = False, log: "UnitLog | None" = None) -> "Iterator[list[StageMaker]]":
        """The model's stage, or none without --model."""
        if self.model is None:
            if self.review_model is not None:
                raise Refusal("--review-model reviews the edits of another model. Name that one with --model.")
            yield []
            return
        from runner.model.settings import ModelSettings
        from runner.model.stage import model_stage

        try:
            settings = ModelSettings(
                self.model,
                self.base_url,
                max_usd=self.max_usd,
                max_tokens=self.max_tokens,
                concurrency=self.concurrency,
                timeout=self.model_timeout,
                use_cache=not self.no_cache,
            )
            review = None if self.review_model is None else settings.for_review(self.review_model)
        except ValueError as error:
            raise Refusal(f"{error}.") from None
        with model_stage(job, settings, review, self.allow_restructure, dry_run, log) as stage:
            yield [stage]
