"""Which member a checker takes a name for, in the resolver's own symbols."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from discover.graphs import unique
from discover.languages import language_of
from discover.memo import memoized
from discover.model.bindings import Binding
from discover.model.expressions import Attr, Either, Expr, Instance, Vague
from discover.model.occurrences import Occurrence
from discover.resolve import flows
from discover.resolve.resolver import Resolver
from discover.symbols import Symbol
from discover.syntax.parsed_file import ParsedFile
from discover.types.checkers import Declared
from discover.types.documents import Probe
from discover.types.session import Session, is_plain, session_of
from discover.workspace.project import Project
from discover.workspace.source import Source


class Answer(NamedTuple):
    """The name is one of these members, and nothing else."""

    members: tuple[Symbol, ...]
    on_class: bool = False

    def receiver(self, resolver: Resolver) -> Expr:
        def holder(member: Symbol) -> Expr:
            return member.parent if self.on_class or flows.is_static(resolver, member) else Instance(member.parent)

        return Either(tuple(map(holder, self.members)))


class Question(NamedTuple):
    file: ParsedFile
    name: str
    probe: Probe | None


def of_uses(resolver: Resolver, uses: Iterable[Occurrence], name: str = "") -> list[tuple[Occurrence, Answer]]:
    """Each `receiver.name` that has a certain answer. With `name`, the receivers are asked for that member instead."""
    session = session_of(resolver)
    if session is None:
        return []
    about = session.checker.about_member
    uses = [use for use in uses if not _would_guess(resolver, session, use)]
    answers = _ask(resolver, (Question(use.file, name or use.word, about(use, name or use.word)) for use in uses))
    return [(use, answer) for use, answer in zip(uses, answers, strict=True) if answer]


def _would_guess(resolver: Resolver, session: Session, use: Occurrence) -> bool:
    """After `let out = console; out = given`, or `this.out = out` in a file that it is not asked about."""
    if use.base is None or not session.checker.UNTYPED:
        return False
    values = resolver.values(use.base)
    holders = [holder for holder in resolver.symbols(use.base) if holder.module.endswith(session.checker.UNTYPED)]
    is_far_field = any(len(holder.path) > 1 and holder.module != use.file.path for holder in holders)
    return bool(holders) and Vague.UNKNOWN in values and (len(values) > 1 or is_far_field)


def of_declarations(resolver: Resolver, bindings: Mapping[Symbol, Binding]) -> dict[Symbol, Answer]:
    """What each key supplies, or each member overrides."""
    session = session_of(resolver)
    if session is None:
        return {}
    about = session.checker.about_declaration
    questions = [Question(binding.file, member.name, about(binding)) for member, binding in bindings.items()]
    answers = zip(bindings, _ask(resolver, questions), strict=True)
    return {member: answer for member, answer in answers if answer and member not in answer.members}


def twins(resolver: Resolver, goals: Collection[Symbol], uses: Sequence[ParsedFile]) -> dict[Symbol, Symbol]:
    """The symbols by which the checker knows the goals that are not the repository's, each with its goal.

    `String.substr` is declared in the checker's own files, and a declaration map leads from a library to its source.
    """
    session = session_of(resolver)
    foreign = [goal for goal in sorted(goals) if not goal.is_editable and len(goal.path) > 1 and not goal.is_anonymous]
    if session is None or not uses:
        return {}
    asked = [(goal, probe) for goal in foreign for probe in session.checker.about_symbol(uses[0], goal)]
    answers = _ask(resolver, [Question(uses[0], goal.name, probe) for goal, probe in asked])
    found: dict[Symbol, Answer] = {}
    for (goal, _), answer in zip(asked, answers, strict=True):
        if answer:
            found.setdefault(goal, answer)
    return {twin: goal for goal, answer in found.items() for twin in answer.members}


def translated(answer: Answer, known: Mapping[Symbol, Symbol]) -> Answer:
    return answer._replace(members=tuple(unique(known.get(member, member) for member in answer.members)))


def retyped(resolver: Resolver, use: Occurrence, answer: Answer) -> Occurrence:
    """As if the resolver had known its receiver."""
    return use._replace(reads=Attr(answer.receiver(resolver), use.word))


def reaching(resolver: Resolver, reads: Sequence[Occurrence], goals: Collection[Symbol]) -> list[Occurrence]:
    """The same reads, with the receivers that the checker gives them."""
    answered = of_uses(resolver, reads)
    known = twins(resolver, goals, [read.file for read, answer in answered if not set(answer.members) <= set(goals)])
    checked = {read.position: retyped(resolver, read, translated(answer, known)) for read, answer in answered}
    return [checked.get(read.position, read) for read in reads]


def _ask(resolver: Resolver, questions: Iterable[Question]) -> list[Answer | None]:
    """In one batch. The answers are kept for as long as no file of the language changes."""
    session, overlay = session_of(resolver), resolver.snapshot.overlay
    assert session is not None
    edited = frozenset(source for source in overlay.values() if source and language_of(source) == resolver.name)
    known = _known(resolver.project, resolver.name, edited)
    questions = list(questions)
    new = [asked for asked in unique(questions) if asked not in known and asked.probe and session.reads(asked.file)]
    results = session.answers(resolver.snapshot, [(file, probe) for file, _, probe in new if probe])
    for question, own in zip(new, results, strict=True):
        declared = session.checker.declared(own)
        known[question] = declared and _as_symbols(resolver, session, declared, question.name)
    return [known.get(question) for question in questions]


@memoized
def _known(project: Project, language: str, edited: frozenset[Source]) -> dict[Question, Answer | None]:
    return {}


def _as_symbols(resolver: Resolver, session: Session, declared: Declared, name: str) -> Answer | None:
    members: list[Symbol] = []
    for location in declared.locations:
        file = resolver.file(session.path_of(resolver.snapshot, location))
        if file is None or not is_plain(file):
            return None
        start, end = session.span(file, location)
        # The location is the name, perhaps in quotes or after `self.`.
        spelled = re.search(rb"""(?:^|[."'])(%b)["']?$""" % re.escape(name.encode()), file.text[start:end])
        if declared.has_aliases and not spelled:
            continue
        symbols = _declared_at(resolver, session, file, start + spelled.start(1), name) if spelled else []
        if not symbols:
            return None
        members += (symbol for symbol in symbols if len(symbol.path) > 1)  # `{ old }` gives the variable too
    return Answer(tuple(sorted(set(members))), declared.on_class) if len(set(members)) >= declared.fewest else None


def _declared_at(resolver: Resolver, session: Session, file: ParsedFile, start: int, name: str) -> list[Symbol]:
    declaration = resolver.language.occurrence(file, start, start + len(name.encode()))
    if file.path not in resolver.project.files:
        return session.checker.foreign_members(resolver, declaration)
    # `self.old = 1` declares it by way of its receiver.
    return [part.binds for part in declaration.parts if part.binds] or resolver.symbols(declaration.reads)
