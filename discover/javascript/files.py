"""A JavaScript file, or a component, as something to parse."""

from __future__ import annotations

from discover.javascript import modules, repairs
from discover.javascript.embedded.components import component
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.project import Project
from discover.workspace.source import Source


def parse_file(source: Source, project: Project) -> ParsedFile:
    path = source.path.lower()
    module = modules.module_of(project, source.path)
    if path.endswith((".vue", ".svelte")):
        script = component(source.text, path.endswith(".vue"))
        return ParsedFile(source, project, module, repairs.parse, Form.COMPONENT, script)
    return ParsedFile(source, project, module, repairs.parse)
