"""How models are named, and where each one's prompts go."""

import ipaddress
import os
import re
from urllib.parse import urlsplit

from cervello_tui.domain.errors import CervelloError

NONE = "none"
#: The first is the default.
ANTHROPIC_MODELS = ("anthropic:claude-opus-5-5", "anthropic:claude-sonnet-5-5", "anthropic:claude-haiku-5-5")


def canonical(name: str) -> str | None:
    """The one spelling under which a model is recorded, or None for `none`."""
    provider, _, id = (word.strip() for word in name.partition(":"))
    provider = provider.lower()
    if provider == NONE and not id:
        return None
    if provider == "anthropic" and not id:
        return ANTHROPIC_MODELS[0]
    # `+` separates the model from its strategy in a reviewer's name.
    if provider not in ("anthropic", "ollama", "command") or not re.fullmatch(r"[^\s+]+", id):
        raise CervelloError(f"`{name}` is not a model. Give anthropic:ID, ollama:NAME, command:NAME or none.")
    if provider == "ollama":
        id = id.removesuffix(":latest")
    return f"{provider}:{id if provider == 'command' else id.lower()}"


def destination(name: str) -> str | None:
    """Where the model's prompts go, or None where they stay on this machine."""
    provider, _, id = name.partition(":")
    if provider == "anthropic":
        return host_in("ANTHROPIC_BASE_URL") or "api.anthropic.com"
    if provider == "command":
        return "whatever service that program uses"
    return "Ollama's cloud" if is_cloud(id) else remote_ollama_host()


def is_cloud(ollama_model: str) -> bool:
    """Whether a local Ollama server passes this model's prompts on."""
    return bool(re.search(r":(?:.*-)?cloud$", ollama_model))


def remote_ollama_host() -> str | None:
    host = host_in("OLLAMA_HOST") or "localhost"
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None if host == "localhost" else host
    return None if address.is_loopback or address.is_unspecified else host


def host_in(variable: str) -> str | None:
    """The host alone: a URL may hold a password."""
    url = os.environ.get(variable, "")
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
        _ = parts.port
    except ValueError:
        raise CervelloError(f"{variable} is not an address. Write it like http://127.0.0.1:11434.") from None
    return parts.hostname
