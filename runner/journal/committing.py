"""`--commit`: one commit that holds the run's changes and nothing else."""

from __future__ import annotations

import os
from collections.abc import Sequence

from codemods.rules import Rule
from discover.errors import Refusal
from discover.workspace import git
from discover.workspace.location import Location
from runner.changes import Change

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
    try:
        for role in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"):
            git.run(location.root, ["var", role])
    except git.GitFailed:
        raise Refusal("git has no author for --commit. Set user.name and user.email with `git config`.") from None


def uncommitted(location: Location) -> set[str]:
    """The files that differ from HEAD, in the index or on disk, or that git does not track."""
    output = git.run(location.root, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"])
    return {entry[3:] for entry in git.paths_in(output)}


def require_committed(changes: Sequence[Change], dirty: set[str]) -> None:
    if mixed := [change.path for change in changes if change.path in dirty]:
        raise Refusal(
            f"--commit would take along uncommitted work in {', '.join(mixed)}."
            " Commit or stash it first, or leave out --commit."
        )


def commit_files(location: Location, paths: Sequence[str], message: str) -> str | None:
    """Commit through git itself, so that hooks and signing apply. None if the commit is there already."""
    if uncommitted(location).isdisjoint(paths):
        return None
    from git import Git, GitError

    # A list in a file has no limit on its length.
    listing = os.path.join(location.state_dir, "commit-paths")
    with open(listing, "wb") as file:
        file.write(b"".join(b":(literal)" + os.fsencode(path) + b"\0" for path in paths))
    repository = Git(location.root)
    try:
        code, output, errors = repository.commit(
            only=True,
            message=message,
            pathspec_from_file=listing,
            pathspec_file_nul=True,
            with_extended_output=True,
            with_exceptions=False,
        )
        if code:
            said = f"{output}\n{errors}".strip()
            raise Refusal(f"git refused the commit. Correct that, or leave out --commit. It printed:\n{said}")
        return str(repository.rev_parse("HEAD"))
    except GitError as error:
        raise Refusal(f"git could not commit: {error}. Correct that, or leave out --commit.") from None
    finally:
        os.unlink(listing)
