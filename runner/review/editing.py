"""A reviewer's own version of a proposal's lines."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from codemods.gate.reasons import Reason, listed
from codemods.sites import Outcome, needs_refactor
from discover.languages import parsed_file
from discover.syntax.parser import syntax_errors
from discover.workspace import git
from discover.workspace.source import Source, word_offsets
from runner.changes import Change, ChangeSet
from runner.job import Job
from runner.loop import Migration
from runner.plan.patching import Patching, waiting_for
from runner.reports.diff import Block
from runner.reports.excerpts import Sides, sides_of
from runner.review.proposals import Key, Proposal, covering, key_of
from runner.review.screen import tell


class HandEdit(NamedTuple):
    proposal: Proposal
    text: bytes


def edit(job: Job, proposal: Proposal, earlier: Sequence[HandEdit] = ()) -> HandEdit | None:
    """None, with the reason told, if nothing usable came back. It is judged with the `earlier` ones of its file."""
    proposed = _proposed(proposal.sides, proposal.piece)
    typed = _from_editor(job.repository.root, proposal.path, b"\n".join(proposed.splitlines()) + b"\n")
    if typed is None:
        return None
    ending = re.search(rb"\r\n?|\n", proposed) or re.search(rb"\r\n?|\n", proposal.sides.source.text)
    newline = ending[0] if ending else b"\n"
    text = newline.join(typed.splitlines()) + (newline if proposed.endswith((b"\n", b"\r")) or not proposed else b"")
    by_hand = HandEdit(proposal, text)
    together = [*(other for other in earlier if other.proposal.path == proposal.path), by_hand]
    if objection := _objection(job, proposal, text) or _rejection(job, together):
        tell(f"The edit was not taken: {objection}. You had written:")
        _show(text)
        return None
    return by_hand


def _show(text: bytes) -> None:
    tell(text.decode(errors="replace").replace("\r\n", "\n").rstrip(), "dim")


def _proposed(sides: Sides, piece: Block) -> bytes:
    return b"".join(sides.new[piece.new_start : piece.new_end])


def _from_editor(root: str, path: str, text: bytes) -> bytes | None:
    editor = os.fsdecode(git.run(root, ["var", "GIT_EDITOR"], ok=(0, 1, 128))).strip()
    if not editor:
        tell("There is no editor. Set EDITOR, or git's core.editor.")
        return None
    suffix = re.search(r"\.\w+\Z", path)
    with tempfile.TemporaryDirectory(prefix="migrate-") as folder:
        file = Path(folder, f"lines{suffix[0] if suffix else ''}")
        file.write_bytes(text)
        # As in git, the setting is a shell command; the file's name is never part of it.
        command = ["sh", "-c", f'{editor} "$@"', editor] if shutil.which("sh") else shlex.split(editor)
        try:
            subprocess.run([*command, file], stdout=sys.stderr, check=True)
            return Source(path, file.read_bytes()).text
        except (OSError, subprocess.CalledProcessError):
            tell(f"The edit was not taken: the editor, {editor}, failed.")
            return None


def _objection(job: Job, proposal: Proposal, text: bytes) -> str:
    sides, proposed = proposal.sides, _proposed(proposal.sides, proposal.piece)
    if not text.strip():
        return "it is empty"
    if text == proposed and not proposal.is_change:
        return "it changes nothing"
    for name in {job.rules[site.rule].old.word for site in proposal.sites} if proposal.is_change else ():
        if len(word_offsets(text, name.encode())) > len(word_offsets(proposed, name.encode())):
            return f"it brings back {name}, which may no longer be imported. To keep a use, answer n"
    try:
        versions = [_with_lines(sides, [(proposal.piece, lines)]) for lines in (proposed, text)]
    except UnicodeError:
        return f"the file is in {sides.source.encoding}, which cannot hold it"
    codes = [parsed_file(job.snapshot.replacing([Source(proposal.path, raw)]), proposal.path) for raw in versions]
    before, after = (len(syntax_errors(code)) if code else 0 for code in codes)
    return "the file would no longer parse" if after > before else ""


def _rejection(job: Job, in_file: Sequence[HandEdit]) -> str:
    """What the gate has against the file with these edits, and not against the file as it was proposed."""
    sides = in_file[-1].proposal.sides

    def reasons(edits: Sequence[HandEdit]) -> list[Reason]:
        raw = _with_lines(sides, [(by_hand.proposal.piece, by_hand.text) for by_hand in edits])
        texts = {sides.source.path: Source(sides.source.path, raw).text}
        migration = Migration(job.snapshot, job.rules, waiting_for(job, texts).policy)
        return migration.converge(stages=[Patching(texts, job.allow_restructure)]).rejections

    found = reasons(in_file)
    known = reasons(()) if found else []
    return listed([reason for reason in found if reason not in known])


def rejected_files(job: Job, edits: Sequence[HandEdit]) -> dict[str, Outcome]:
    """A later answer may take away what an edit needs, such as an import."""
    reasons = {path: _rejection(job, in_file) for path, in_file in _by_path(edits).items()}
    return {path: needs_refactor(f"your edit was rejected: {why}") for path, why in reasons.items() if why}


def _with_lines(sides: Sides, replacements: Sequence[tuple[Block, bytes]]) -> bytes:
    lines = list(sides.new)
    for piece, text in sorted(replacements, reverse=True):
        lines[piece.new_start : piece.new_end] = [text]
    return sides.source.encode(b"".join(lines))


def up_to_date(job: Job, result: ChangeSet, edits: Sequence[HandEdit]) -> list[HandEdit]:
    """The edits, each in its place in the run as it is finally planned."""
    changes = {change.path: change for change in result.changes}
    migrated = {key_of(site) for site in result.sites if site.status == "migrated"}
    taken: list[HandEdit] = []
    for path, in_file in _by_path(edits).items():
        raw = in_file[0].proposal.sides.source.raw
        sides = sides_of(changes.get(path) or Change(path, raw, raw))
        current = filter(None, (_brought_up_to_date(job, by_hand, sides, migrated) for by_hand in in_file))
        taken += {by_hand.proposal.piece: by_hand for by_hand in current}.values()
    return taken


def with_edits(job: Job, result: ChangeSet, edits: Sequence[HandEdit]) -> ChangeSet:
    """The planned run with the reviewer's lines, which are up to date, in place of the proposed ones."""
    changes = {change.path: change for change in result.changes}
    for path, in_file in _by_path(edits).items():
        sides = in_file[0].proposal.sides
        after = _with_lines(sides, [(by_hand.proposal.piece, by_hand.text) for by_hand in in_file])
        changes[path] = changes.get(path, Change(path, sides.source.raw, after))._replace(after=after)
    changed = [change for _, change in sorted(changes.items()) if change.before != change.after or change.new_path]
    return _accounted_for(job, result._replace(changes=tuple(changed)), edits)


def _by_path(edits: Sequence[HandEdit]) -> dict[str, list[HandEdit]]:
    by_path: dict[str, list[HandEdit]] = {}
    for by_hand in edits:
        by_path.setdefault(by_hand.proposal.path, []).append(by_hand)
    return by_path


def _brought_up_to_date(job: Job, by_hand: HandEdit, sides: Sides, migrated: set[Key]) -> HandEdit | None:
    proposal, piece = by_hand.proposal, by_hand.proposal.piece
    where = f"{proposal.path}:{proposal.sites[0].line}"
    if proposal.is_change and not proposal.keys & migrated:
        tell(f"Your edit at {where} is left out, since a later answer took that change back.")
        return None
    now = proposal._replace(sides=sides, piece=covering(sides, piece.old_start, piece.old_end))
    has_same_lines = (now.piece.old_start, now.piece.old_end) == (piece.old_start, piece.old_end)
    if has_same_lines and _proposed(sides, now.piece) == _proposed(proposal.sides, piece):
        return HandEdit(now, by_hand.text)
    tell(f"Later answers changed the lines at {where}, so they open again. You had written:")
    _show(by_hand.text)
    return edit(job, now)


def _final_lines(in_file: Sequence[HandEdit]) -> Iterator[tuple[Proposal, range]]:
    """The numbers that each edit's lines have once all of the file's edits are in."""
    shift = 0
    for proposal, text in sorted(in_file, key=lambda by_hand: by_hand.proposal.piece):
        first, length = proposal.piece.new_start + shift + 1, len(text.splitlines())
        yield proposal, range(first, first + length)
        shift += length - (proposal.piece.new_end - proposal.piece.new_start)


def _accounted_for(job: Job, result: ChangeSet, edits: Sequence[HandEdit]) -> ChangeSet:
    """An edited site counts as migrated only if a fresh scan finds no use in its lines."""
    written = {change.paths[-1]: change.after for change in result.changes if change.after is not None}
    gone = [change.path for change in result.changes if change.path not in written]
    after = job.snapshot.replacing((Source(path, raw) for path, raw in written.items()), deleted=gone)
    left = Migration(after, job.rules, job.policy._replace(partial=True)).scan().remaining
    final_paths = {change.path: change.paths[-1] for change in result.changes}
    solved: set[Key] = set()
    for path, in_file in _by_path(edits).items():
        lines_with_uses = {site.line for site in left if site.path == final_paths.get(path, path)}
        for proposal, lines in _final_lines(in_file):
            if proposal.is_change or lines_with_uses.isdisjoint(lines):
                solved |= proposal.keys
    sites = tuple(
        site._replace(status="migrated", action="refactor", owner="person", reason="edited in review", advice="")
        if key_of(site) in solved
        else site
        for site in result.sites
    )
    is_done = all(site.status != "remaining" for site in sites)
    return result._replace(sites=sites, stop="converged" if is_done else result.stop)
