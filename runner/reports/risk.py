"""Which sites deserve a reviewer's attention first, and why each is one."""

from __future__ import annotations

from typing import NamedTuple

from codemods.sites import Site


class Risk(NamedTuple):
    rank: int  # the lowest comes first
    label: str


UNSURE = Risk(0, "unsure")
RENAME = Risk(6, "rename")
_BY_OWNER = {
    "model": Risk(1, "edit by the model"),
    "codemod": Risk(3, "edit by a codemod"),
    "person": Risk(4, "edit by hand"),
    "template": Risk(5, "template"),
}
_BY_STATUS = {
    "remaining": Risk(2, "remaining"),
    "kept": Risk(7, "kept"),
    "mention": Risk(8, "mention"),
    "unrelated": Risk(9, "unrelated"),
}


def why(site: Site) -> str:
    return site.reason if site.kind in site.reason or site.kind == "text" else f"{site.kind}, {site.reason}"


def risk_of(site: Site) -> Risk:
    if site.status == "migrated":
        return _BY_OWNER.get(site.owner, RENAME)
    return UNSURE if site.action == "review" else _BY_STATUS[site.status]
