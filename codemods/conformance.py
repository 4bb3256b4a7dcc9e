"""Languages are loaded by name, so this is where mypy holds each of them to the protocols. It is never imported."""

from codemods.javascript import editor as javascript_editor
from codemods.javascript import module_editor as javascript_modules
from codemods.javascript.moving import mover as javascript_mover
from codemods.language import Editor, ModuleEditor
from codemods.moving import Mover
from codemods.python import editor as python_editor
from codemods.python import module_editor as python_modules
from codemods.python.moving import mover as python_mover
from discover.javascript import language as javascript
from discover.languages import Language
from discover.python import language as python

PYTHON: Language = python
JAVASCRIPT: Language = javascript
PYTHON_EDITOR: Editor = python_editor
JAVASCRIPT_EDITOR: Editor = javascript_editor
PYTHON_MODULES: ModuleEditor = python_modules
JAVASCRIPT_MODULES: ModuleEditor = javascript_modules
PYTHON_MOVER: Mover = python_mover
JAVASCRIPT_MOVER: Mover = javascript_mover
