"""Limits that keep a run quick on hostile or accidental input. Real code is far below each."""

MAX_FILE_BYTES = 5_000_000
MAX_NESTING = 500
MAX_PLAN_BYTES = 50_000_000
DEFAULT_PASSES = 10
MAX_PASSES = 100
