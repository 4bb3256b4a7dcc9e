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
        old = self.rule.deprecation.name if self.rule.deprecation else self.rule.old_text
        lead = f"this may use {old}, which" if self.is_unsure else old
        fate = f"is replaced by {self.rule.new_text}" if self.rule.new_text else "is banned"
        verdict = f"{fate} ({self.site.reason})"
        if self.rule.deprecation:
            verdict = "is deprecated" + (f", for {self.rule.new}" if self.rule.new else "")
        sentences = [f"{lead} {verdict}", self.excess, self.rule.note]
        return " ".join(". ".join(filter(None, sentences)).split())
