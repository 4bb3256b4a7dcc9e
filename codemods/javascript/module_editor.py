"""JavaScript and TypeScript, as the `ModuleEditor` protocol wants them."""

from codemods.javascript.relocation import relocation, tied_to_place
from codemods.javascript.whole_module import module_uses, repoint_module, stale_paths

__all__ = ["module_uses", "relocation", "repoint_module", "stale_paths", "tied_to_place"]
