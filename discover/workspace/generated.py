"""Files that a tool wrote, where an edit would be lost at the next build."""

from __future__ import annotations

from discover.memo import memoized
from discover.regexes import regex
from discover.workspace.source import Source

_MARK = regex(
    rb"(?im)^[ \t]*(?:#|//|/?\*|<!--|\"\"\").*"
    rb"(?:@generated\b|(?:generated|automatically written).*(?:\n[ \t]*(?:#|//|\*).*)?\bdo not (?:edit|modify)"
    rb"|do not edit.*generated)"
)
_LONGEST_HAND_WRITTEN_AVERAGE = 250
_MINIFIED = regex(r"[.-]min\.[cm]?js$")
_BUILD_FOLDER = regex(r"(?:^|/)(?:dist|build|umd)/")
_VENDORED = regex(r"(?:^|/)(?:vendor\w*|third.?party|bower_components|node_modules)/")
BUNDLER_MARK = regex(rb"// webpackBootstrap|var __commonJS =|parcelRequire(?: ?=|\w{4}\b)")
_WRAPPER = regex(
    rb"""function webpackUniversalModuleDefinition|\.code="MODULE_NOT_FOUND"""
    rb"""|typeof exports ?===? ?["']object["'] ?&& ?typeof module ?!==? ?["']undefined["'](?!.*require\(["']\.)"""
)
_LONGEST_BANNER = 5000
_TOOL = regex(r"/\.(?:yarn/(?:releases|plugins|sdks)/|pnp\.)")


def is_tool(source: Source) -> bool:
    """Whether it is a package manager that is checked in, and no part of the program."""
    return _TOOL.search(f"/{source.path}") is not None


@memoized
def is_bundle(source: Source) -> bool:
    """It is minified, or a bundler has built it. It has its own copy of all that it uses, and is not parsed."""
    return _is_minified(source) or is_built_bundle(source)


@memoized
def is_built_bundle(source: Source) -> bool:
    """Of the repository's own code, as its folder shows."""
    if not source.path.endswith("js") or not _BUILD_FOLDER.search(source.path) or _VENDORED.search(source.path):
        return False
    return any(mark.search(source.text, 0, _LONGEST_BANNER) for mark in (BUNDLER_MARK, _WRAPPER)) or _is_minified(
        source
    )


def _is_minified(source: Source) -> bool:
    if not source.path.endswith("js"):
        return False
    if _MINIFIED.search(source.path):
        return True
    text = source.text
    dense = len(text) > 1000 and len(text) / (text.count(b"\n") + 1) > _LONGEST_HAND_WRITTEN_AVERAGE
    return dense and text.count(b";") + text.count(b"}") > len(text) / 200


@memoized
def why_generated(source: Source) -> str:
    if is_bundle(source):
        return "the file is minified" if _is_minified(source) else "the file is a bundle"
    head = source.text[:1500]
    is_marked = (b"enerated" in head or b"written" in head) and _MARK.search(head)
    return "the file is marked as generated" if is_marked else ""
