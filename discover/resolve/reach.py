"""The ways in which a file that no resolver reads could get at the old API."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, partial

from discover.graphs import reachable
from discover.model.api_names import ApiName
from discover.model.findings import Target
from discover.resolve import bundle_globals, import_graph
from discover.resolve.candidates import qualified
from discover.resolve.registration import registering_decorator
from discover.resolve.resolver import Resolver
from discover.symbols import GLOBALS, Symbol
from discover.workspace.generated import is_bundle
from discover.workspace.source import Source, word_offsets


class Reach:
    """With no target at all, OLD may be anything that such a file defines or imports."""

    def __init__(self, targets: Mapping[Resolver, Sequence[Target]], is_bare: bool = False) -> None:
        self.is_bare = is_bare
        self._targets = [(resolver, target) for resolver, own in targets.items() for target in own]
        self.is_named_by = cache(self._is_named_by)  # a data file may repeat one path thousands of times

    def is_in(self, language: str) -> bool:
        return not self._targets or any(resolver.name == language for resolver, _ in self._targets)

    @property
    def is_member(self) -> bool:
        return any(target.is_member for _, target in self._targets)

    @property
    def is_in_python_library(self) -> bool:
        outside = [resolver.name == "python" and target.root.is_outside for resolver, target in self._targets]
        return bool(outside) and all(outside)

    @property
    def is_registered(self) -> bool:
        """Whether a framework may know it by its name, as it does a template's filter or a task."""
        return any(registering_decorator(resolver, root) for resolver, target in self._targets for root in target.roots)

    def is_global(self, language: str) -> bool:
        """Whether code in that language can name it without an import."""
        own = [(resolver, target) for resolver, target in self._targets if resolver.name == language]
        return not self._targets or any(
            target.root.is_global or resolver.reaches(GLOBALS.child(target.root.path[0]), _heads(target))
            for resolver, target in own
        )

    def is_spelled_in(self, source: Source) -> bool:
        """Whether the file has the name of a module that offers it, as `python -c "from auth import old"` does."""
        return any(word_offsets(source.text, word.encode()) for word in self._module_words)

    def is_offered_by(self, module: bytes) -> bool:
        return not self._module_words.isdisjoint(module.decode().split("."))

    def is_imported_by(self, source: Source) -> bool:
        """Whether the file seems to load a JS module that offers it, or to use the global of a bundle of that."""
        bundles = (name for resolver, target in self._targets for name in bundle_globals.names(resolver, target))
        if not is_bundle(source) and any(f"{name}{sign}".encode() in source.text for name in bundles for sign in ".("):
            return True
        specifiers = re.findall(rb"""(?:\bfrom|\bimport\(?|\brequire\(|\bsrc=)\s*["'`]([^"'`\n]+)""", source.text)
        return bool(specifiers) and any(word.encode() in text for word in self._module_words for text in specifiers)

    def is_loaded_as_object(self, data: Source) -> bool:
        """Whether OLD is a field, and JS code names this file, whose keys may then be read through OLD's type."""
        name = data.path.rpartition("/")[2]
        return name != "package.json" and any(
            resolver.files_holding([name], code_only=True)
            for resolver, target in self._targets
            if target.is_member and resolver.name == "javascript" and _is_field(resolver, target)
        )

    @cached_property
    def _module_words(self) -> set[str]:
        words: set[str] = set()
        for resolver, target in self._targets:
            modules = {root.whole_module if root.is_readable else root.parent for root in target.roots} - {GLOBALS}
            for module in reachable(modules, partial(_passing_on, resolver, target.name)):
                words |= resolver.language.module_words(resolver.project, module)
        return words

    def _is_named_by(self, path: str) -> bool:
        """`app.auth.old`, `app.auth:old`, or a handler's `src/auth.old`."""
        owner, joint, name = re.split(r"([.:])(?=[^.:]*$)", path)
        module, colon, members = path.partition(":")
        forms = [ApiName(module, tuple(members.split("."))) if colon else ApiName(None, tuple(path.split(".")))]
        if joint == ".":
            forms.append(ApiName(owner, (name,)))
        return any(
            resolver.reaches(symbol, target.symbols)
            for resolver, target in self._targets
            for form in forms
            for symbol in qualified(resolver, form)
        )


def _is_field(resolver: Resolver, target: Target) -> bool:
    return any(binding.value is not None for binding in resolver.bindings(target.root))


def _heads(target: Target) -> set[Symbol]:
    return {root.with_path(root.path[:1]) for root in target.roots}


def _passing_on(resolver: Resolver, name: str, module: Symbol) -> list[Symbol]:
    """The modules that take the name from this one, and so may offer it in turn."""
    files = import_graph.importers(resolver, [module])
    loads = ((file, load) for file in files for load in resolver.language.imports_of(file) if load.module == module)
    return [file.module for file, load in loads if load.is_star or (name in load.names and _is_facade(file.path))]


def _is_facade(path: str) -> bool:
    return path.rpartition("/")[2].startswith(("__init__.", "index."))
