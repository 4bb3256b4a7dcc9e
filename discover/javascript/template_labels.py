"""Where the template begins, in the script that is made of a Vue component."""

from __future__ import annotations

from tree_sitter import Node

from discover.syntax.parsed_file import Form, ParsedFile

# The labels of the block that holds the template. Only under `<script setup>` does it see the script's names.
SETUP_TEMPLATE = b"$setupTemplate$: {"
OPTIONS_TEMPLATE = b"$optionsTemplate$: {"


def is_in_template(file: ParsedFile, node: Node, label: bytes) -> bool:
    return file.form is Form.COMPONENT and label in file.text[: node.start_byte]
