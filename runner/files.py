"""Replacing a file so that nobody ever sees half of it."""

from __future__ import annotations

import contextlib
import os
import stat


def replace_atomically(path: str, data: bytes) -> None:
    """Write beside the file, then rename over it. Its mode and, where allowed, its owner stay."""
    status = os.stat(path)
    temporary = f"{path}.migrate-tmp"
    try:
        with open(temporary, "wb") as file:
            file.write(data)
        os.chmod(temporary, stat.S_IMODE(status.st_mode))
        if hasattr(os, "chown"):
            with contextlib.suppress(PermissionError):
                os.chown(temporary, status.st_uid, status.st_gid)
        os.replace(temporary, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(temporary)
