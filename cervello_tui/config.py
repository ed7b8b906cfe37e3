"""Settings: the user's own file, and the few that a repository may set."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Severity
from cervello_tui.domain.text import decode

Strategy = Literal["diff", "context", "checked", "verified"]
Theme = Literal["dark", "light"]
_WORDS = {"strategy": get_args(Strategy), "theme": get_args(Theme), "fail_on": get_args(Severity)}
REPOSITORY_FILE = ".cervello.toml"
GUIDELINES_FILE = "REVIEW.md"
MAX_CONFIG_BYTES = 1 << 20


@dataclass(frozen=True)
class Rules:
    """What a repository's `.cervello.toml` may set: never a model, URL or command."""

    #: Files to leave out, as `.gitignore` patterns.
    exclude: tuple[str, ...] = ()
    max_file_bytes: int = 1 << 20
    #: The severity at which the hooks stop a push or an agent.
    fail_on: Severity = "major"


@dataclass(frozen=True)
class Config(Rules):
    """The user's `config.toml`."""

    model: str | None = None
    labeler: str | None = None
    strategy: Strategy = "context"
    #: Dollars for each command or workbench launch.
    max_cost: float = 5.0
    #: Seconds for each model call.
    timeout: float = 300.0
    #: Tokens of context to ask of Ollama. More takes more memory.
    ollama_context: int = 16_384
    #: Coding CLIs for `command:NAME`, each as its argument list.
    commands: dict[str, tuple[str, ...]] = field(default_factory=dict)
    #: Further checks, each an argument list that prints SARIF.
    checks: dict[str, tuple[str, ...]] = field(default_factory=dict)
    theme: Theme | None = None
    #: Keys by action id.
    keys: dict[str, str] = field(default_factory=dict)

    def rules_with(self, repository_file: bytes | None) -> Rules:
        """The user's rules, with the repository's on top. Exclusions add up."""
        own = Rules(self.exclude, self.max_file_bytes, self.fail_on)
        if not repository_file:
            return own
        merged = _parse(repository_file, own, f"{REPOSITORY_FILE} (as committed in the base)")
        # The user's come last, so that a repository's `!pattern` cannot take one back.
        return replace(merged, exclude=merged.exclude + self.exclude)


def config_path() -> Path:
    from platformdirs import user_config_path

    return Path(os.environ.get("CERVELLO_CONFIG") or user_config_path("cervello") / "config.toml")


def data_directory() -> Path:
    """For what belongs to no repository."""
    from platformdirs import user_data_path

    return user_data_path("cervello")


def load_config() -> Config:
    path = config_path()
    return _parse(path.read_bytes(), Config(), str(path)) if path.exists() else Config()


_Settings = TypeVar("_Settings", bound=Rules)


def _parse(data: bytes, defaults: _Settings, name: str) -> _Settings:
    # Settings are read before the first screen, and pydantic takes a tenth of a second to load.
    import tomllib

    import msgspec

    if len(data) > MAX_CONFIG_BYTES:
        raise CervelloError(f"{name} is larger than 1 MiB, the limit for settings.")
    try:
        values: dict[str, Any] = {key.lower(): value for key, value in tomllib.loads(decode(data)).items()}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CervelloError(f"{name} is not valid TOML: {error}") from None
    for key, value in values.items():
        if key not in vars(defaults):
            raise CervelloError(
                f"{name}: `{key}`: not a setting of this file, which takes {', '.join(vars(defaults))}."
            )
        if words := _WORDS.get(key):
            values[key] = str(value).strip().lower()
            if values[key] not in words:
                raise CervelloError(f"{name}: `{key}`: `{value}` is not one of {', '.join(words)}.")
        elif isinstance(value, int | float) and not value >= 0:
            raise CervelloError(f"{name}: `{key}`: {value} is not a number from 0 up.")
    try:
        settings = msgspec.convert(vars(defaults) | values, type(defaults))
    except msgspec.ValidationError as error:
        raise CervelloError(f"{name}: {str(error).replace('$.', '')}.") from None
    for pattern in settings.exclude:
        _check_pattern(pattern, name)
    return settings


def _check_pattern(pattern: str, name: str) -> None:
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error):
        raise CervelloError(f"{name}: `exclude`: `{pattern}` is not a .gitignore pattern. Folders end in /.") from None
