"""Names that are a component's members, not variables: its props, and all that an Options API template reads."""

from __future__ import annotations

import re

from tree_sitter import Node

from discover.javascript.declarations import declared_by
from discover.javascript.embedded.components import blocks
from discover.javascript.exports import is_exported
from discover.javascript.expressions import expression
from discover.javascript.template_labels import OPTIONS_TEMPLATE, SETUP_TEMPLATE, is_in_template
from discover.model.expressions import Attr, Vague
from discover.model.occurrences import Cause, Doubt, Occurrence, Role
from discover.symbols import Symbol
from discover.syntax.nodes import enclosing


def in_component(here: Occurrence) -> Occurrence:
    file = here.file
    if here.role is Role.DEFINITION and _is_svelte_prop(here):
        return here._replace(doubt=Doubt(Cause.CONVENTION, "it is a prop, which other components reach by this name"))
    variable = here.reads or here.binds
    if not isinstance(variable, Symbol) or variable.is_local or len(variable.path) != 1:
        return here
    if is_in_template(file, here.node, OPTIONS_TEMPLATE):
        return _as_member(here, None)
    call = re.search(rb"\bdefineProps\s*[<(]", file.text)
    if call and variable.is_global and is_in_template(file, here.node, SETUP_TEMPLATE):
        props = enclosing(file.at(call.start(), call.start() + 1), ("call_expression",))
        as_global = here._replace(doubt=Doubt(Cause.CONVENTION, "it may be a prop, or else a global"))
        return _as_member(here, props)._replace(also=as_global)
    return here


def _as_member(here: Occurrence, owner: Node | None) -> Occurrence:
    base = expression(here.file, owner) if owner else Vague.UNKNOWN
    role = Role.ASSIGNMENT if here.role.declares else here.role
    return here._replace(role=role, reads=Attr(base, here.word), binds=None, assigned_to=None, also=None)


def _is_svelte_prop(here: Occurrence) -> bool:
    """`export let open`, anywhere but in `<script module>`."""
    declaration = declared_by(here.file, here.node) if here.file.path.endswith(".svelte") else None
    if declaration is None or not is_exported(declaration):
        return False
    own = (script for script in blocks(here.file.source.text, b"script") if b"module" not in script.attributes)
    return any(script.body[0] <= here.span[0] < script.body[1] for script in own)
