"""What the user chose about the model on the command line."""

from dataclasses import dataclass, field, replace

MAX_CONCURRENCY = 16
ANTHROPIC_PREFIX = "anthropic:"


@dataclass(frozen=True)
class ModelSettings:
    """Raises ValueError, with a message for the user, for a value that cannot work."""

    name: str
    base_url: str | None = field(default=None, repr=False)  # may hold a password
    max_usd: float = 4.0
    max_tokens: int | None = None
    concurrency: int = 4
    timeout: float = 180.0
    use_cache: bool = True
    role: str = "model"  # or "review model"

    def __post_init__(self) -> None:
        if not self.name.removeprefix(ANTHROPIC_PREFIX).strip():
            flag = f"--{self.role.replace(' ', '-')}"
            raise ValueError(f"the {self.role} has no name: use {flag} NAME or {flag} anthropic:NAME")
        if not self.max_usd >= 0:  # written this way round to refuse NaN too
            raise ValueError(f"--max-usd is {self.max_usd}: give an amount of 0 or more")
        if self.max_tokens is not None and self.max_tokens < 0:
            raise ValueError(f"--max-tokens is {self.max_tokens}: give a number of 0 or more")
        if self.concurrency < 1:
            raise ValueError(f"the concurrency is {self.concurrency}: give a number from 1 to {MAX_CONCURRENCY}")
        if not 0 < self.timeout < float("inf"):
            raise ValueError(f"the model's timeout is {self.timeout}: give a number of seconds above 0")
        object.__setattr__(self, "concurrency", min(self.concurrency, MAX_CONCURRENCY))

    def for_review(self, name: str) -> "ModelSettings":
        return replace(self, name=name, role="review model")
