"""`--commit`: one commit that holds the run's changes and nothing else."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from codemods.rules import Rule
from discover.errors import Refusal
from discover.workspace import git
from discover.workspace.location import Location
from runner.changes import Change
from runner.journal.journal import Journal
from runner.journal.record import BY_HOOK
from runner.writing.index import Index, copy_of_index, git_path

# In the environment of a run's hooks: the state directory that the run has locked.
COMMITTING_VARIABLE = "MIGRATE_COMMITTING"
_UNDER_WAY = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick"}


def message_for(rules: Sequence[Rule]) -> str:
    moves = [f"{rule.old_text} to {rule.new_text}" if rule.new_text else rule.old_text for rule in rules]
    if len(moves) == 1:
        return f"Migrate {moves[0]}"
    return f"Migrate {len(moves)} APIs\n\n" + "\n".join(f"- {move}" for move in moves)


def require_able_to_commit(location: Location) -> None:
    if not location.in_git:
        raise Refusal(f"{location.root} is not in a git repository. Run `git init`, or leave out --commit.")
    for marker, operation in _UNDER_WAY.items():
        if os.path.exists(os.path.join(os.path.dirname(location.state_dir), marker)):
            raise Refusal(f"git cannot commit only some files during a {operation}. Finish it, or leave out --commit.")
    if os.path.exists(lock := f"{git_path(location, 'index')}.lock"):
        raise Refusal(f"Another git is at work, or {lock} was left behind by one. Let it end, or delete that file.")
    try:
        for role in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"):
            git.run(location.root, ["var", role])
    except git.GitFailed:
        raise Refusal("git has no author for --commit. Set user.name and user.email with `git config`.") from None


class CommittedFiles(NamedTuple):
    tracked: frozenset[str]
    dirty: frozenset[str]  # they differ from HEAD, in the index or on disk, or git does not track them
    modified: frozenset[str]  # those of them that git knows

    @classmethod
    def of(cls, location: Location) -> CommittedFiles:
        """An edit counts even where git was told to overlook it, as with assume-unchanged."""
        with copy_of_index(location) as index:
            index.clear_marks()
            status = index.git("status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules")
            tracked = frozenset(index.git("ls-files", "-z"))
        dirty = frozenset(entry[3:] for entry in status)
        return cls(tracked, dirty, frozenset(entry[3:] for entry in status if not entry.startswith("??")))

    def require(self, changes: Sequence[Change]) -> None:
        ignored = {change.path for change in changes if change.before is not None} - self.tracked
        mixed = [path for change in changes for path in change.paths if path in self.dirty or path in ignored]
        if mixed:
            raise Refusal(
                f"--commit would take along uncommitted work in {', '.join(mixed)}."
                " Commit or stash it first, or leave out --commit."
            )


def commit_files(journal: Journal, paths: Collection[str], message: str) -> list[str]:
    """Commit through git itself, so that hooks and signing apply. Returns notes for the user.

    The commit is made from a copy of the index, so the user's own is untouched if it fails. `git commit --only`
    would refuse a new file, and silently leave out one that is marked skip-worktree.
    """
    location, parent = journal.location, _head(journal.location)
    with copy_of_index(location) as index:
        index.git("read-tree", "--reset", parent)
        index.clear_marks()
        index.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", paths=paths)
        try:
            if _staged(index, parent):  # or else the commit is there already
                with journal.adopting(BY_HOOK) if _has_hooks(location) else nullcontext():
                    _commit(location, index, message)
        finally:
            if (head := _head(location)) != parent:
                journal.record_commit(head)
                _update_index(location, paths, parent)
    if head == parent:  # a resumed run may have been killed between the commit and this
        _update_index(location, paths, parent)
    return [f"committed as {journal.commit[:10]}"] if journal.commit else []


def _head(location: Location) -> str:
    return git.run(location.root, ["rev-parse", "--verify", "HEAD"]).decode().strip()


def _staged(index: Index, commit: str) -> list[str]:
    return index.git("diff-index", "--cached", "--name-only", "-z", commit, "--")


def _has_hooks(location: Location) -> bool:
    return any(hook.suffix != ".sample" for hook in Path(git_path(location, "hooks")).glob("*"))


def _commit(location: Location, index: Index, message: str) -> None:
    from git import Git, GitError

    environment = index.environment | {COMMITTING_VARIABLE: location.state_dir}
    try:
        code, output, errors = Git(location.root).commit(
            message=message, env=environment, with_extended_output=True, with_exceptions=False
        )
    except GitError as error:
        raise Refusal(f"git could not commit: {error}. Correct that, or leave out --commit.") from None
    if code:
        said = f"{output}\n{errors}".strip()
        raise Refusal(f"git refused the commit. Correct that, or leave out --commit. It printed:\n{said}")


def _update_index(location: Location, paths: Collection[str], parent: str) -> None:
    """Make the user's index agree with the commit, also where a hook added to it. Staged work and marks stay."""
    index = Index(location)
    committed = index.git("diff-tree", "-r", "--name-only", "-z", parent, "HEAD", "--")
    stale = set(committed).difference(_staged(index, parent)).union(paths)
    marked = {mark: stale & holders for mark, holders in index.marked().items()}
    try:
        index.git("reset", "--quiet", "HEAD", "--pathspec-from-file=-", "--pathspec-file-nul", paths=stale)
        index.set_marks(marked)
    except git.GitFailed as error:
        raise Refusal(f"The commit was made, but the index is behind it. `git reset` updates it. {error}") from None
