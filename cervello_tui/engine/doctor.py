"""What works on this machine, and how to mend the rest. It sends no prompt, and contacts only the Ollama server."""

import os
import shutil
import sys
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from cervello_tui import __version__
from cervello_tui.checkpoint.capture import base_rules
from cervello_tui.config import config_path
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.text import count, decode, listed
from cervello_tui.engine import label_files, models
from cervello_tui.engine.core import Choices, Engine
from cervello_tui.engine.hooks import installing
from cervello_tui.git.runner import run_git
from cervello_tui.providers.names import ANTHROPIC_MODELS, destination
from cervello_tui.reproduce import toolchains
from cervello_tui.reproduce.reproduction import Runner
from cervello_tui.review import ruff
from cervello_tui.sandbox import confined


class Diagnosis(NamedTuple):
    name: str
    #: `absent` is something optional that is not set up. `broken` stops what the user has asked for.
    state: Literal["ok", "absent", "broken"]
    #: What was found, or the cause and the cure.
    detail: str


async def examine(directory: Path, choices: Choices) -> list[Diagnosis]:
    """One failed check never hides the others, unless nothing can run without it."""
    found = [Diagnosis("cervello", "ok", f"{__version__} on Python {sys.version.split()[0]}")]
    checking = "git"
    try:
        found.append(Diagnosis("git", "ok", decode(run_git(directory, "version")).removeprefix("git version").strip()))
        checking = "config"
        engine = Engine.open(directory, choices, needs_repository=False)
    except (CervelloError, OSError) as error:
        return [*found, Diagnosis(checking, "broken", str(error))]
    for name, check in _CHECKS.items():
        try:
            found += [diagnosis async for diagnosis in check(engine)]
        except (CervelloError, OSError) as error:
            found.append(Diagnosis(name, "broken", str(error)))
    return found


async def _config(engine: Engine) -> AsyncIterator[Diagnosis]:
    path = config_path()
    yield Diagnosis("config", "ok", str(path) if path.exists() else f"Defaults. Settings go in {path}.")


async def _repository(engine: Engine) -> AsyncIterator[Diagnosis]:
    if not (repo := engine.repository):
        yield Diagnosis("repository", "absent", "Not in a git repository. Run this in one, or try `cervello demo`.")
        return
    _, guidelines = base_rules(repo, repo.find_commit("HEAD"), engine.config)
    yield Diagnosis(
        "repository", "ok", f"{repo.root}, {'with' if guidelines else 'with no usable, committed'} REVIEW.md"
    )
    if repo.settings.get("user.email"):
        yield Diagnosis("owner", "ok", engine.owner)
    else:
        yield Diagnosis("owner", "absent", f"Labels are signed `{engine.owner}`. Set git's user.email.")


async def _store(engine: Engine) -> AsyncIterator[Diagnosis]:
    store = engine.store
    if (damage := store.check()) != "ok":
        raise CervelloError(f"{store.path} is damaged: {damage}. Move it aside and run `cervello labels import`.")
    if not (os.access(store.path, os.W_OK) and os.access(store.directory, os.W_OK)):
        raise CervelloError(f"{store.path} is read-only. Make it writable, or set CERVELLO_STORE to another folder.")
    yield Diagnosis("store", "ok", f"{store.path}, {store.path.stat().st_size / 2**20:.1f} MiB")
    if unexported := label_files.unexported(engine):
        detail = f"{count(unexported, 'label')} only in this clone. Run `cervello labels export`."
        yield Diagnosis("export", "absent", detail)


async def _static_checks(engine: Engine) -> AsyncIterator[Diagnosis]:
    yield Diagnosis("ruff", "ok", ruff.program())
    for name, command in engine.config.checks.items():
        # A check runs at the project's root, so that is where a relative path starts.
        root = engine.repository.root if engine.repository else Path()
        program = command[0] if command else ""
        if found := shutil.which(root / Path(program).expanduser() if "/" in program else program):
            yield Diagnosis(f"check:{name}", "ok", str(found))
        else:
            yield Diagnosis(f"check:{name}", "broken", f"`{program}` is not on PATH. See {config_path()}.")


async def _models(engine: Engine) -> AsyncIterator[Diagnosis]:
    offers = await models.available(engine)
    for provider in ("ollama", "anthropic", "command"):
        its = [offer for offer in offers if offer.name.partition(":")[0] == provider]
        if ready := [offer.name for offer in its if not offer.problem]:
            untried = " (the key is set, not tried)" if provider == "anthropic" else ""
            yield Diagnosis(provider, "ok", listed(ready) + untried)
        elif its:
            yield Diagnosis(provider, "absent", its[0].problem)
    yield _chosen(engine, "reviewer", "model", offers)
    yield _chosen(engine, "pre-labeler", "labeler", offers)


def _chosen(engine: Engine, title: str, role: models.Role, offers: list[models.Offer]) -> Diagnosis:
    try:
        name = models.chosen(engine, role)
    except CervelloError as error:
        return Diagnosis(title, "broken", str(error))
    if name is None:
        return Diagnosis(title, "absent", f"No model is chosen. Use --{role}, or pick one in the workbench.")
    provider, _, id = name.partition(":")
    # Any id may work with Anthropic, and a server that is down is offered under its bare name.
    names = ANTHROPIC_MODELS if provider == "anthropic" else (name, provider)
    matching = [offer for offer in offers if offer.name in names]
    if not matching:
        cure = f"Run `ollama pull {id}`." if provider == "ollama" else f"Add it under [commands] in {config_path()}."
        return Diagnosis(title, "broken", f"{name} is not installed. {cure}")
    if problem := matching[0].problem:
        return Diagnosis(title, "broken", f"{name}: {problem}")
    asks = "; you will be asked first" if models.needs_consent(engine, name) else ""
    return Diagnosis(title, "ok", f"{name}, on {destination(name) or 'this machine'}{asks}")


async def _sandbox(engine: Engine) -> AsyncIterator[Diagnosis]:
    problem = confined.problem()
    yield Diagnosis("sandbox", "absent" if problem else "ok", problem or confined.NAME)
    for runner in get_args(Runner):
        try:
            yield Diagnosis(runner, "ok", (await toolchains.find(runner, engine.repository)).name)
        except toolchains.ToolchainError as error:
            yield Diagnosis(runner, "absent", str(error))


async def _hooks(engine: Engine) -> AsyncIterator[Diagnosis]:
    if not engine.repository:
        return
    path = installing.pre_push_path(engine)
    if not (path.is_file() and b"cervello" in path.read_bytes()):
        yield Diagnosis("pre-push hook", "absent", "Run `cervello hook install pre-push` to review before each push.")
    elif not os.access(path, os.X_OK):
        yield Diagnosis("pre-push hook", "broken", f"git skips {path}, as it is not executable. Run `chmod +x` on it.")
    else:
        yield Diagnosis("pre-push hook", "ok", str(path))


_CHECKS: dict[str, Callable[[Engine], AsyncIterator[Diagnosis]]] = {
    "config": _config,
    "repository": _repository,
    "store": _store,
    "ruff": _static_checks,
    "models": _models,
    "sandbox": _sandbox,
    "pre-push hook": _hooks,
}
