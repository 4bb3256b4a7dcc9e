"""`migrate check`."""


def check() -> None:
    """Fail if an old API is used: the pre-commit hook."""
