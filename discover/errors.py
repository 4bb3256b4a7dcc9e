"""The ways in which work stops on purpose."""

from types import TracebackType


class Refusal(Exception):
    """The request cannot be carried out. The message names the cause, the place and the next step."""


class BeyondLimit(Exception):
    """One file cannot be analysed. It stays as it is, and the rest of the run goes on."""

    path = ""


class blaming:
    """Within this block, running into a limit is the named file's doing."""

    __slots__ = ("path",)

    def __init__(self, path: str) -> None:
        self.path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if isinstance(error, BeyondLimit):
            error.path = error.path or self.path
        elif isinstance(error, RecursionError):
            limit = BeyondLimit("its expressions or aliases are nested too deeply")
            limit.path = self.path
            raise limit from None
