"""Which part of a file is Python, by the file's kind."""

from __future__ import annotations

from discover.python import modules, repairs
from discover.python.embedded import doctests, notebooks, settings
from discover.syntax.parsed_file import Form, ParsedFile
from discover.workspace.project import Project
from discover.workspace.source import Source


def parse_file(source: Source, project: Project) -> ParsedFile:
    path, text = source.path.lower(), source.text
    module = modules.module_of(project, source.path)
    if path.endswith(".ipynb"):
        notebook = notebooks.read(text)
        return ParsedFile(source, project, module, notebook.parse, Form.NOTEBOOK, notebook.injection)
    if path.endswith((".toml", ".cfg")):
        return ParsedFile(source, project, module, settings.parse, Form.SETTINGS)
    if path.endswith((".txt", ".rst", ".md", ".doctest")):
        return ParsedFile(source, project, module, repairs.parse, Form.DOCTEST, doctests.examples(text, 0, len(text)))
    return ParsedFile(source, project, module, repairs.parse)
