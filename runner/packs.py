"""The rule files that ship with the tool, one for each well-known upgrade."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import cache

import codemods
from codemods.rules import Rule, nearest
from discover.errors import Refusal
from runner.config import Config, read_config

FOLDER = os.path.join(codemods.__path__[0], "packs")


def pack_names() -> list[str]:
    return sorted(name.removesuffix(".toml") for name in os.listdir(FOLDER) if name.endswith(".toml"))


@cache
def load_pack(name: str) -> Config:
    names = pack_names()
    if name not in names:
        hint = nearest(name.lower(), names) or "".join(f" Did you mean {own}?" for own in names if name in own)
        raise Refusal(f"There is no pack {name!r}.{hint} The packs are {', '.join(names)}.")
    config = read_config(os.path.join(FOLDER, f"{name}.toml"))
    return config._replace(rules=tuple(rule._replace(pack=name) for rule in config.rules))


def with_packs(own: Sequence[Rule], names: Iterable[str]) -> list[Rule]:
    """The user's own rules for an API take the place of a pack's, and an earlier pack's that of a later one's."""
    rules = list(own)
    for name in names:
        taken = {rule.old for rule in rules}
        rules += [rule for rule in load_pack(name).rules if rule.old not in taken]
    return rules


def notices(rules: Iterable[Rule]) -> list[str]:
    """A plan may name a pack that this version does not have."""
    used = {rule.pack for rule in rules if rule.pack}
    return [f"{name}: {load_pack(name).notice}" for name in pack_names() if name in used] if used else []


def listing() -> str:
    names = pack_names()
    width = max(map(len, names))
    return "\n".join(f"{name.ljust(width)}  {load_pack(name).description}" for name in names)
