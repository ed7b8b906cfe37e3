"""Turns the options of `eval run` into cases and configurations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.evaluation import SPLITS, Configuration, Split
from cervello_tui.engine import models
from cervello_tui.engine.core import Choices, Engine
from cervello_tui.evaluation import corpus
from cervello_tui.providers.names import NONE, canonical

#: For `--corpus`: where `eval add` puts cases by default.
OWN = "own"
#: For `--guidelines`: each case's own `REVIEW.md`.
BASE = "base"
_NO_CHANGE = Checkpoint(None, None, "", ())


@dataclass(frozen=True)
class Selection:
    corpus: str | None = None
    splits: Sequence[Split] = ()
    #: Ids, or shell patterns of them.
    cases: Sequence[str] = ()
    allow_heldout: bool = False


@dataclass(frozen=True)
class Plan:
    selection: Selection = Selection()
    #: Naming a model here is consent to use it, as a flag is. With none, the chosen model is used.
    models: Sequence[str] = ()
    strategies: Sequence[str] = ()
    #: Each is a file, `none` or `base`.
    guidelines: Sequence[str] = ()
    repeat: int = 1
    #: Runs at once for each provider. None suits the provider.
    jobs: int | None = None
    #: Start again, even where an evaluation like it is unfinished.
    fresh: bool = False


def corpus_path(engine: Engine, name: str | None) -> Path:
    if not name:
        return corpus.built_in()
    return engine.store_directory / "corpus" if name == OWN else Path(name).expanduser().absolute()


def sources(engine: Engine, selection: Selection) -> list[corpus.Source]:
    allowed = [split for split in SPLITS if split != "heldout" or selection.allow_heldout]
    if set(selection.splits) - set(allowed):
        raise CervelloError(
            "Held-out cases run only with --allow-heldout, and each such run is logged. Tune on dev and val."
        )
    return corpus.load(corpus_path(engine, selection.corpus), selection.splits or allowed, selection.cases)


def configurations(engine: Engine, plan: Plan) -> tuple[Configuration, ...]:
    names = list(dict.fromkeys(map(canonical, plan.models))) or [models.chosen(engine, "model")]
    if names == [None] and (plan.strategies or plan.guidelines):
        raise CervelloError("--strategy and --guidelines need a model: the static checks use neither. Add --model.")
    variants = _variants(engine, plan.guidelines)
    found = []
    for name in names:
        if name is None:
            found.append(Configuration())
            continue
        for strategy in dict.fromkeys(plan.strategies or [engine.strategy]):
            found += [Configuration(name, strategy, variant, text) for variant, text in variants.items()]
    return tuple(found)


def _variants(engine: Engine, given: Sequence[str]) -> dict[str, str | None]:
    """Each variant's text, read once, so that editing the file during a run changes nothing."""
    given = list(dict.fromkeys(given))
    names = [Path(name).name for name in given]
    variants: dict[str, str | None] = {}
    for name in given:
        if name.lower() in (NONE, BASE):
            variants[name.lower()] = "" if name.lower() == NONE else None
            continue
        path = Path(name).expanduser()
        if not path.is_file():
            raise CervelloError(f"{name} is not a file. --guidelines takes a file, `{NONE}` or `{BASE}`.")
        unique = names.count(path.name) == 1 and path.name not in (NONE, BASE)
        text = models.guidelines(replace(engine, choices=Choices(guidelines=path)), _NO_CHANGE)
        variants[path.name if unique else name] = text
    return variants or {"": None}
