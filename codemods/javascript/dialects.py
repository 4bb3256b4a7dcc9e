"""Whether a file means the same under another ending, which decides its syntax and its module system."""

from __future__ import annotations

from discover.javascript import grammar
from discover.javascript.files import parse_file
from discover.javascript.module_systems import has_module_syntax, is_script
from discover.javascript.resolution.formats import is_native_esm
from discover.javascript.resolution.paths import DECLARATION_FILES, TYPED, ending_of
from discover.syntax.nodes import descendants
from discover.syntax.parsed_file import ParsedFile
from discover.syntax.parser import parsed, syntax_errors
from discover.workspace.project import Project
from discover.workspace.source import Source


def why_unfit(project: Project, path: str, destination: str) -> str:
    source = project.source(path)
    if source is None or not ending_of(path) or any(one.endswith(DECLARATION_FILES) for one in (path, destination)):
        return "that is another kind of file"
    before, after = parse_file(source, project), parse_file(Source(destination, source.raw), project)
    if _has_tags(before) and not destination.endswith("x") and not destination.endswith(".js"):
        return "it has JSX"
    if _has_tags(before) and destination.endswith(".js") and path.endswith("x"):
        return "it has JSX, which not every tool reads in a .js file"
    if path.endswith(TYPED) and not destination.endswith(TYPED) and not _is_plain_javascript(before):
        return "it has types"
    if len(syntax_errors(after)) > len(syntax_errors(before)):
        return "it would not parse"
    return _why_other_system(before, destination)


def _has_tags(file: ParsedFile) -> bool:
    return any(node.type.startswith("jsx_") for node in descendants(file.root))


def _is_plain_javascript(file: ParsedFile) -> bool:
    """`first<Row>(rows)` parses as JavaScript too, and is two comparisons there."""
    has_arguments = any(node.type == "type_arguments" for node in descendants(file.root))
    return not has_arguments and not parsed(grammar.parser_of("js"), file.text).root_node.has_error


def _why_other_system(file: ParsedFile, destination: str) -> str:
    will_be_esm = is_native_esm(file.project, destination)
    is_commonjs = not has_module_syntax(file) and not is_script(file)
    if will_be_esm and is_commonjs:
        return "it is CommonJS, and would be loaded as an ES module"
    if will_be_esm != is_native_esm(file.project, file.path) and has_module_syntax(file):
        return "it would be loaded by the other module system"
    return "it is an ES module" if destination.endswith(".cjs") and has_module_syntax(file) else ""


def needs_compiler(path: str, destination: str) -> bool:
    return destination.endswith(TYPED) and not path.endswith(TYPED)
