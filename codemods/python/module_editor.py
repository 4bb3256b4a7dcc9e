"""Python, as the `ModuleEditor` protocol wants it."""

from codemods.python.places import tied_to_place
from codemods.python.relocation import relocation
from codemods.python.whole_module import module_uses, repoint_module, stale_paths

__all__ = ["module_uses", "relocation", "repoint_module", "stale_paths", "tied_to_place"]
