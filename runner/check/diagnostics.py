"""What a check found, and the words for it."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from codemods.rules import Rule
from codemods.sites import Site

Level: TypeAlias = Literal["error", "warning", "baselined"]


class Diagnostic(NamedTuple):
    site: Site
    rule: Rule
    level: Level
    excess: str = ""  # how it goes beyond the baseline

    @property
    def is_unsure(self) -> bool:
        return self.site.action == "review"

    @property
    def message(self) -> str:
        lead = f"this may use {self.rule.old_text}, which" if self.is_unsure else self.rule.old_text
        fate = f"is replaced by {self.rule.new_text}" if self.rule.new_text else "is banned"
        sentences = [f"{lead} {fate} ({self.site.reason})", self.excess, self.rule.note]
        return " ".join(". ".join(filter(None, sentences)).split())
