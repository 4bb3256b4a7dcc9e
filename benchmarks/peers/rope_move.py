"""Has rope move a module-level definition: PATH NAME DESTINATION. Exits 2 if it refuses."""

import re
import sys
from pathlib import Path

from rope.base.exceptions import RopeError
from rope.base.project import Project
from rope.refactor.move import create_move


def main(path: str, name: str, destination: str) -> int:
    Path(destination).touch()
    project = Project(".", ropefolder=None, source_folders=["src"] if Path("src").is_dir() else [])
    file = project.get_file(path)
    definition = next(re.finditer(rf"(?m)^(?:async def|def|class) ({name})\b", file.read()))
    try:
        project.do(create_move(project, file, definition.start(1)).get_changes(project.get_file(destination)))
    except RopeError:
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
