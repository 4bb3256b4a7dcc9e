"""Text from a server, made fit for a terminal, a journal or a report."""

import re
from collections.abc import Iterable

HIDDEN = "[redacted]"
TELLING_LENGTH = 12
MAX_LENGTH = 600


def presentable(text: str, secrets: Iterable[str]) -> str:
    """One short line, with no credentials and no terminal escapes."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = _hide(text, secret)
    line = " ".join("".join(character if character.isprintable() else " " for character in text).split())
    return line if len(line) <= MAX_LENGTH else line[:MAX_LENGTH] + "..."


def _hide(text: str, secret: str) -> str:
    if len(secret) < TELLING_LENGTH:
        # A stand-in key such as "x" must not eat the letters of other words.
        return re.sub(rf"(?<![\w.]){re.escape(secret)}(?!\w)", HIDDEN, text)
    # Servers also echo a key cut short, or masked as "sk-ab****yz".
    pieces = {secret[start : start + TELLING_LENGTH] for start in range(len(secret) - TELLING_LENGTH + 1)}

    def hide_word(match: re.Match[str]) -> str:
        word = match[0]
        masked = "**" in word and (secret[:4] in word or secret[-4:] in word)
        return HIDDEN if masked or any(piece in word for piece in pieces) else word

    return re.sub(r"[^\s'\",]+", hide_word, text.replace(secret, HIDDEN))
