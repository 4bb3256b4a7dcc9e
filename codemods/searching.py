"""The words that rules make git search for, all at once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from codemods.rules import Rule
from discover.languages import CODE_SUFFIXES, LANGUAGES
from discover.workspace.repository import Repository

# Most runs ask where a module is loaded by name. JS has `require(` in too many files to look ahead for it.
_LOADERS = {word for language in LANGUAGES.values() if language.loads_by_any_string for word in language.loaders}


def words_of(rules: Iterable[Rule]) -> set[str]:
    """Every word that the rules will search for, so that one grep can serve them all."""
    rules = list(rules)
    names = [name for rule in rules for name in (rule.old, rule.new) if name is not None]
    words = {name.name for name in names}
    words.update(name.path[0] for name in names if len(name.path) == 2)
    words.update(name.argument for name in names)
    words.update(rule.old.module_word for rule in rules)
    return words - {"", "default"}  # as the name of an export, `default` is in most files and finds nothing


def start_search(repository: Repository, rules: Sequence[Rule]) -> None:
    """A module's name matters only in code, and a common one is in most data files too."""
    names = words_of(rule._replace(old=rule.old._replace(module=None)) for rule in rules if rule.old.path)
    repository.expect(names | ({rule.old.word for rule in rules} - {"", "default"}))
    repository.expect(words_of(rules) | _LOADERS if rules else (), CODE_SUFFIXES)


def start_first_search(repository: Repository, rules: Sequence[Rule]) -> None:
    """Most of a pack's rules have no use, and one word each tells which."""
    repository.expect(rule.old.word for rule in rules if rule.pack)
    start_search(repository, [rule for rule in rules if not rule.pack])
