"""Languages are loaded by name, so this is where mypy holds each of them to the two protocols. It is never imported."""

from codemods.javascript import editor as javascript_editor
from codemods.language import Editor
from codemods.python import editor as python_editor
from discover.javascript import language as javascript
from discover.languages import Language
from discover.python import language as python

PYTHON: Language = python
JAVASCRIPT: Language = javascript
PYTHON_EDITOR: Editor = python_editor
JAVASCRIPT_EDITOR: Editor = javascript_editor
