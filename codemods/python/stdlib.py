"""Which names a module of the standard library has, read from the source of this interpreter's copy."""

from __future__ import annotations

import symtable
import sysconfig
import tokenize
from pathlib import Path


def lacks(dotted: str, name: str) -> bool:
    """False where that cannot be told: the module is compiled, or gets its names in some other way."""
    stem = Path(sysconfig.get_path("stdlib"), *dotted.split("."))
    path = next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)
    if path is None or name.startswith("__") or (stem / name).is_dir() or (stem / f"{name}.py").is_file():
        return False
    with tokenize.open(path) as source:
        text = source.read()
    if any(sign in text for sign in ("import *", "\ndef __getattr__", "globals()", "_convert_(", "global_enum")):
        return False
    return name not in symtable.symtable(text, str(path), "exec").get_identifiers()
