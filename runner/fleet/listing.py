"""The file that `--repos` names: one git URL or path a line."""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from discover.errors import Refusal
from discover.workspace.source import Source

_COMMENT = re.compile(r"(?:^|\s)#.*")
# As git tells them apart: a colon before any slash.
_REMOTE = re.compile(r"[^/]+:")
# Over HTTP a name alone may be a token. A password may hold an unescaped `@` or `/`.
_CREDENTIALS = re.compile(r"(?<=://)[^/:]*:(?!\d+/).*@|(?:(?<=http://)|(?<=https://))[^/]*@|^[^/:@]*:[^/]*@", re.I)


@dataclass(frozen=True)
class Listed:
    name: str  # the line, without its credentials
    address: str = field(repr=False)  # what git is given: the URL with them, or an absolute path

    @property
    def public_address(self) -> str:
        return _CREDENTIALS.sub("", self.address)

    @property
    def folder(self) -> str:
        """A file name of its own, which is the same for each way to spell the repository."""
        place = self.local_path or self.public_address.rstrip("/").removesuffix(".git")
        label = re.sub(r"\W+", "-", re.split("[/:]", place)[-1].removesuffix(".git"), flags=re.ASCII).strip("-")
        return f"{label[:40] or 'repository'}-{hashlib.sha256(os.fsencode(place)).hexdigest()[:10]}"

    @property
    def local_path(self) -> str | None:
        if self.address.startswith("file://"):
            return os.path.realpath("/" + unquote(self.address.removeprefix("file://")).partition("/")[2])
        return self.address if os.path.isabs(self.address) else None

    def without_secrets(self, text: str) -> str:
        found = _CREDENTIALS.search(self.address)
        if found is None:
            return text
        credentials = found[0].removesuffix("@")
        # git may quote the part of a password that it took for a host.
        parts = [credentials, *re.split("[:@/]", credentials), *re.split("[:@/]", unquote(credentials))]
        secrets = "|".join(map(re.escape, filter(None, parts)))
        return re.sub(rf"(?<![^\W_])(?:{secrets})(?![^\W_])", "***", text.replace(found[0], ""))


def read_list(file: str) -> list[Listed]:
    """In the order of the file, and each repository once."""
    try:
        with open(file, "rb") as stream:
            text = Source(file, stream.read()).text
    except OSError as error:
        raise Refusal(f"{file} cannot be read: {error.strerror}. Check the path given to --repos.") from None
    if b"\0" in text:
        raise Refusal(f"{file} is not text. Save it as UTF-8, with one git URL or path a line.")
    repositories: dict[str, Listed] = {}
    for line in os.fsdecode(text).replace("\ufeff", "").splitlines():
        if entry := _COMMENT.sub("", line).strip().strip("\"'"):
            listed = Listed(_CREDENTIALS.sub("", entry), _address(entry, os.path.dirname(file)))
            repositories.setdefault(listed.folder, listed)
    if not repositories:
        raise Refusal(f"{file} lists no repository. Write one git URL or path a line.")
    return list(repositories.values())


def _address(entry: str, folder: str) -> str:
    """A path is taken from the list's folder, or else from the current one."""
    if _REMOTE.match(entry):
        return entry
    path = os.path.expanduser(entry)
    beside = os.path.join(folder, path)
    return os.path.realpath(beside if os.path.exists(beside) else path)
