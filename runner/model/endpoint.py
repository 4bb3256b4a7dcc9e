"""Where requests go and with which credentials. Only the command line and the environment decide this."""

from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from runner.model.settings import ANTHROPIC_PREFIX, ModelSettings

DEFAULT_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
# The SDKs refuse to start without a key, or go looking for one. Local servers ignore it.
PLACEHOLDER_KEY = "no-key"


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    url: SplitResult = field(repr=False)
    key: str = field(repr=False)
    key_variable: str

    @property
    def host(self) -> str:
        return self.url.netloc.rpartition("@")[2] if _is_usable(self.url) else "an invalid URL"

    @property
    def is_local(self) -> bool:
        """On this machine or its own network, as far as the address shows."""
        name = self.url.hostname or ""
        try:
            return not ip_address(name).is_global
        except ValueError:
            return "." not in name or name.endswith((".localhost", ".local", ".internal", ".lan"))

    @property
    def public_url(self) -> str:
        return f"{self.url.scheme}://{self.host}{self.url.path}"

    @property
    def base_url(self) -> str:
        """Without the query, because the SDKs append their routes to it."""
        return self.url._replace(query="", fragment="").geturl()

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.url.query))

    @property
    def secrets(self) -> tuple[str, ...]:
        secrets = [self.key, *self.query.values()]
        if self.url.username or self.url.password:
            user, password = self.url.username or "", self.url.password or ""
            basic = b64encode(unquote(f"{user}:{password}").encode()).decode()
            secrets += [password or user, unquote(password or user), basic]
        return tuple(secret for secret in secrets if secret)

    @property
    def problem(self) -> str | None:
        """Why no request can work, where that is plain without sending one."""
        if not _is_usable(self.url):
            return (
                f"--base-url or {self.provider.upper()}_BASE_URL is not a valid http(s) URL. "
                "Give one like http://localhost:11434/v1"
            )
        if not self.key and self.url.hostname == urlsplit(DEFAULT_URLS[self.provider]).hostname:
            return f"{self.host} needs a key. Set {self.key_variable}, or give a local server's --base-url"
        if not (self.key.isascii() and self.key.isprintable()):
            return f"{self.key_variable} holds characters that no key has. Copy the key again"
        return None


def find_endpoint(settings: ModelSettings, environment: Mapping[str, str]) -> Endpoint:
    provider = "anthropic" if settings.name.startswith(ANTHROPIC_PREFIX) else "openai"
    address = settings.base_url or environment.get(f"{provider.upper()}_BASE_URL") or DEFAULT_URLS[provider]
    try:
        url = urlsplit(address.strip())
    except ValueError:
        url = urlsplit("")
    path = url.path.rstrip("/")
    key_variable = f"{provider.upper()}_API_KEY"
    if provider == "anthropic":
        path = path.removesuffix("/v1")  # this SDK adds it, and the other does not: let one URL serve both
        if not environment.get(key_variable) and environment.get("ANTHROPIC_AUTH_TOKEN"):
            key_variable = "ANTHROPIC_AUTH_TOKEN"
    key = environment.get(key_variable, "").strip()
    return Endpoint(provider, settings.name.removeprefix(ANTHROPIC_PREFIX), url._replace(path=path), key, key_variable)


def _is_usable(url: SplitResult) -> bool:
    try:
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0 and url.geturl().isprintable()
    except ValueError:  # the port is not a number
        return False
