"""Choosing a model, agreeing to use it, and opening it."""

import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from cervello_tui.config import MAX_CONFIG_BYTES, config_path, data_directory
from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.masking import mask
from cervello_tui.domain.text import decode, digest
from cervello_tui.engine.core import Engine
from cervello_tui.providers.names import ANTHROPIC_MODELS, NONE, canonical, destination
from cervello_tui.store import settings

if TYPE_CHECKING:
    from cervello_tui.providers.backend import Backend
    from cervello_tui.providers.model import Model

Role = Literal["model", "labeler"]


class ConsentError(CervelloError):
    pass


class Offer(NamedTuple):
    name: str
    remote: bool
    #: Why it cannot be used now, and the cure. Empty where it can.
    problem: str = ""


def chosen(engine: Engine, role: Role) -> str | None:
    """From a flag or the environment, this repository's picker, the user's config, or the picker's last choice."""
    name = _choice(engine, role)
    return canonical(name) if name else None


def has_chosen(engine: Engine, role: Role = "model") -> bool:
    """Whether there is any choice, `none` included."""
    return bool(_choice(engine, role))


def _choice(engine: Engine, role: Role) -> str | None:
    name: str | None = getattr(engine.choices, role) or settings.get(engine.store, role) or getattr(engine.config, role)
    if not name and _last_picked(role).is_file():
        return _last_picked(role).read_text(encoding="utf-8", errors="replace").strip()
    return name


def _last_picked(role: Role) -> Path:
    return data_directory() / f"last-{role}"


def remember(engine: Engine, model: str | None, labeler: str | None) -> None:
    """Keep the picker's choice, for this repository and for those that have none. It is not consent."""
    picked: dict[Role, str] = {"model": canonical(model or NONE) or NONE, "labeler": canonical(labeler or NONE) or NONE}
    for role, name in picked.items():
        settings.put(engine.store, role, name)
        # A home that cannot be written costs only the default for other repositories.
        with suppress(OSError):
            data_directory().mkdir(parents=True, exist_ok=True)
            _last_picked(role).write_text(name, encoding="utf-8")


def needs_consent(engine: Engine, name: str) -> bool:
    """Whether using this model would send code off the machine before the user has agreed to that here."""
    model = canonical(name)
    return model is not None and destination(model) is not None and not agreed(engine, model)


def consent(engine: Engine, name: str) -> None:
    """Record the user's agreement. It lapses if the model's prompts would go to another host."""
    if model := canonical(name):
        settings.put(engine.store, _consent_key(engine, model), destination(model) or "")


def agreed(engine: Engine, name: str) -> bool:
    """Whether the user has named this model for this command, or consented to it in this repository."""
    named = [canonical(choice) for choice in (engine.choices.model, engine.choices.labeler) if choice]
    return name in named or settings.get(engine.store, _consent_key(engine, name)) == (destination(name) or "")


def _consent_key(engine: Engine, model: str) -> str:
    """A store that `CERVELLO_STORE` has moved may serve several repositories."""
    repo = engine.repository
    is_moved = repo and not engine.store_directory.is_relative_to(repo.common_dir)
    return f"consent {model} in {digest(str(repo.common_dir))}" if repo and is_moved else f"consent {model}"


def require_consent(engine: Engine, name: str) -> None:
    if needs_consent(engine, name):
        raise ConsentError(
            f"{name} would send code to {destination(name)}, and you have not agreed to that for this repository. "
            "Name it with --model or --labeler, or run `cervello review` in a terminal to be asked."
        )


def guidelines(engine: Engine, checkpoint: Checkpoint) -> str:
    """What a model is told that the owner cares about: `--guidelines`, else the base's `REVIEW.md`."""
    if (path := engine.choices.guidelines) is None:
        return checkpoint.guidelines
    with path.open("rb") as file:
        data = file.read(MAX_CONFIG_BYTES + 1)
    if len(data) > MAX_CONFIG_BYTES or b"\0" in data:
        raise CervelloError(f"{path} cannot serve as guidelines. Give UTF-8 text of at most 1 MiB.")
    return decode(mask(data)).replace("\r\n", "\n")


async def available(engine: Engine) -> list[Offer]:
    """What the picker offers: local models first. Asks the Ollama server for its list, and sends nothing else."""
    from cervello_tui.providers import anthropic_api, ollama_api

    try:
        offers = [
            Offer(name, passed_on or destination(name) is not None)
            for id, passed_on in sorted((await ollama_api.installed()).items())
            if (name := canonical(f"ollama:{id}"))
        ] or [Offer("ollama", False, "Ollama has no model. Run `ollama pull qwen3:8b`, say.")]
    except CervelloError as error:
        offers = [Offer("ollama", False, str(error))]
    offers += [Offer(name, True, "" if anthropic_api.has_key() else anthropic_api.NO_KEY) for name in ANTHROPIC_MODELS]
    for id, arguments in engine.config.commands.items():
        found = arguments and shutil.which(arguments[0])
        problem = "" if found else f"Its program is not on PATH. Check `commands.{id}` in {config_path()}."
        offers.append(Offer(f"command:{id}", True, problem))
    return offers


@asynccontextmanager
async def open_model(
    engine: Engine, name: str, *, fresh: bool = False, seed: int | None = None
) -> AsyncIterator["Model"]:
    """The only way to a model. Refuses a remote one that the user has not agreed to."""
    from cervello_tui.providers.model import Model
    from cervello_tui.store.calls import StoredCalls

    if (model := canonical(name)) is None:
        raise CervelloError("This needs a model. Choose one with --model.")
    require_consent(engine, model)
    backend = backend_of(engine, model)
    ledger, timeout = StoredCalls(engine.store), engine.config.timeout
    try:
        yield Model(model, backend, ledger, engine.budget, timeout=timeout, fresh=fresh, seed=seed)
    finally:
        await backend.close()


def backend_of(engine: Engine, name: str) -> "Backend":
    """For a model's prices and limits. To send it anything, use `open_model`."""
    provider, _, id = name.partition(":")
    if provider == "anthropic":
        from cervello_tui.providers.anthropic_api import Anthropic

        return Anthropic(id)
    if provider == "ollama":
        from cervello_tui.providers.ollama_api import Ollama

        return Ollama(id, engine.config.ollama_context, engine.config.timeout, may_leave=agreed(engine, name))
    from cervello_tui.providers.command import Command

    if not engine.config.commands.get(id):
        raise CervelloError(
            f'No command is named `{id}`. Add `{id} = ["program", ...]` under [commands] in {config_path()}.'
        )
    return Command(id, engine.config.commands[id])
