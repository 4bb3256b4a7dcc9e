"""Print rope's rename of `Class.method` as a diff: rope_rename.py FILE Class.method NEW"""

import sys

from rope.base.project import Project
from rope.refactor.rename import Rename

path, old, new = sys.argv[1:]
cls, method = old.split(".")
project = Project(".", ropefolder=None)
file = project.get_file(path)
text = file.read()
offset = text.index(f"def {method}(", text.index(f"class {cls}")) + len("def ")
print(Rename(project, file, offset).get_changes(new, in_hierarchy=True).get_description())
