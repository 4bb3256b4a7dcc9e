"""Rules that go by the text of files: one that is for certain files, and one that lists or replaces its matches."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from codemods import surroundings, versions
from codemods.fix import Edit, Fix, ImportRequest
from codemods.language import editor_for
from codemods.rules import Numbered, Rule
from codemods.sites import Outcome, Policy, Site, renamed, site_at
from codemods.templates import FILE, LOADED, Condition, Maybe, Sort, Trait, require_regular
from discover.errors import Refusal
from discover.graphs import grouped, unique
from discover.languages import language_of, parsed_file
from discover.model.occurrences import Role
from discover.regexes import regex
from discover.resolve.resolver import Resolvers
from discover.syntax.parsed_file import ParsedFile
from discover.workspace.source import Source

_WORD = regex(rb"(?<![\w$.])[A-Za-z_$][\w$]*")
_CALL = regex(rb"(?<![\w$.])([A-Za-z_$][\w$]*)\(")
_OTHER_FILE = Outcome("unrelated", None, "the rule is not for this file")


class Listed(NamedTuple):
    site: Site
    end: int
    outcome: Outcome
    edit: Edit | None


def with_text(rule: Rule, files: Sequence[str], text: str) -> Rule:
    if text and (rule.template or rule.declaration or not files):
        raise Refusal("A rule with `text` needs `files`, and a plain name as `old`.")
    try:
        _regex(text).sub((rule.new_text or "").encode() if text else b"", b"")
    except (re.error, IndexError) as error:
        raise Refusal(f"`text` is no regular expression, or `new` does not fit it: {error}. Correct it.") from None
    for condition in rule.where if text else ():
        if condition.name not in (*_regex(text).groupindex, FILE, LOADED):
            raise Refusal(f"`where` tests {condition.name}, which is no group of `text`. Name it, as in (?P<KEY>.+).")
        if condition.name in (FILE, LOADED) or isinstance(condition.test, Sort | Maybe):
            require_regular(condition)
    return rule._replace(files=tuple(files), text=text)


def _regex(text: str) -> re.Pattern[bytes]:
    return re.compile(text.encode(), re.MULTILINE)


@cache
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec, PathSpec

    try:
        # The last match counts. For git, `*` would win over a later `!vendor/`.
        return cache(PathSpec(GitIgnoreSpec.from_lines(patterns).patterns).match_file)
    except ValueError as error:
        raise Refusal(f"`files`: {error}. Write the pattern as in .gitignore.") from None


def is_for(rule: Rule, path: str) -> bool:
    return not rule.files or _matcher(rule.files)(path)


def listed(resolvers: Resolvers, number: int, rule: Rule, policy: Policy) -> Iterator[Listed]:
    """OLD is only the name that the matches are reported under."""
    snapshot = resolvers.snapshot
    outcome = Outcome("remaining", "refactor", f"it matches the rule {rule.old}", rule.note or "change it by hand")
    paths = (path for path in sorted(snapshot.project.files) if is_for(rule, path) and policy.in_scope(path))
    for source in filter(None, map(snapshot.source, paths)):
        for match in _regex(rule.text).finditer(source.text):
            if versions.is_premature(snapshot, rule):
                return
            if not _meets(resolvers, source, match, rule.where):
                continue
            start, end = match.span("at" if "at" in match.re.groupindex else 0)
            own, edit = policy.skip_reason(source, start) or outcome, None
            if own is outcome and rule.new_text is not None and not source.problem:
                own = renamed(outcome.reason)
                edit = Edit(source.path, start, end, (match.expand(rule.new_text.encode()),))
            yield Listed(site_at(source, start, Role.TEXT.value, own, number), end, own, edit)


def _meets(resolvers: Resolvers, source: Source, match: re.Match[bytes], conditions: Sequence[Condition]) -> bool:
    texts = {name: text.decode(errors="replace") for name, text in match.groupdict(b"").items()}

    def passes(name: str, test: Sort | Maybe | Trait | re.Pattern[str]) -> bool:
        if isinstance(test, re.Pattern):
            return test.search(texts[name]) is not None
        file = parsed_file(resolvers.snapshot, source.path)
        if file is None or not isinstance(test, Trait) or match[name] is None:
            return False
        resolver = resolvers[language_of(source) or ""]
        return bool(editor_for(resolver).has_trait(resolver, file, file.at(*match.span(name)), test))

    if any(name in texts and passes(name, test) is is_negated for name, test, is_negated in conditions):
        return False
    return surroundings.unmet(resolvers.__getitem__, source, conditions, texts) is None


def fix_for(resolvers: Resolvers, rule: Rule, matches: Sequence[Listed], retired: Collection[str]) -> Fix:
    """`retired`: the names that other rules are about. Only such an import goes with its last call."""
    edits = [match.edit for match in matches if match.edit]
    in_code = [(edit, file) for edit in edits if (file := _file_with_code_at(resolvers, edit))]
    requests = (request for file in unique(file for _, file in in_code) for request in _imports(resolvers, rule, file))
    calls = ((file, call) for edit, file in in_code for call in _CALL.findall(file.text, edit.start, edit.end))
    words = ((file.path, call.decode()) for file, call in calls if call.decode() in retired)
    return Fix(tuple(edits), requests=tuple(requests), released=tuple(unique(words)))


def _file_with_code_at(resolvers: Resolvers, edit: Edit) -> ParsedFile | None:
    """An edit of a comment or of a string's text needs no import, and frees none."""
    file = parsed_file(resolvers.snapshot, edit.path)
    if file is None:
        return None
    node, word = file.at(edit.start, edit.end), _WORD.search(file.text, edit.start, edit.end)
    if word is None or node.type not in ("comment", "string_content", "string_fragment"):
        return file
    found = resolvers[language_of(file.source) or ""].language.occurrence(file, *word.span())
    return None if found.role.is_prose else file


def _imports(resolvers: Resolvers, rule: Rule, file: ParsedFile) -> Iterator[tuple[ParsedFile, ImportRequest]]:
    """Those of the rule's that the file lacks."""
    resolver = resolvers[language_of(file.source) or ""]
    for statement in rule.imports:
        for request in editor_for(resolver).parse_import(resolver, statement, file.path):
            if not resolver.bindings(resolver.language.lookup(file, file.root, request.local)):
                yield file, request


def holding(policy: Policy, group: Numbered, matches: Sequence[Listed]) -> Policy:
    """A use stays if it is in a file that none of its rules is for, or in text that another rule lists."""
    if not matches and not all(rule.files for _, rule in group):
        return policy
    by_path = grouped((match.site.path, match) for match in matches)

    def held_site(path: str, at: int) -> Outcome | None:
        if not any(is_for(rule, path) for _, rule in group):
            return _OTHER_FILE
        around = (match.outcome for match in by_path.get(path, ()) if match.site.start <= at < match.end)
        return policy.held_site(path, at) or next(around, None)

    return policy._replace(held_site=held_site)
