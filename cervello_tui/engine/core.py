"""What every use case works with."""

import getpass
import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cervello_tui.checkpoint.cache import Cache
from cervello_tui.config import Config, Strategy, data_directory, load_config
from cervello_tui.domain.spend import Budget
from cervello_tui.git.repository import NotARepositoryError, Repository

if TYPE_CHECKING:
    from cervello_tui.store.database import Store


def store_directory_of(repository: Repository | None) -> Path:
    default = repository.common_dir / "cervello" if repository else data_directory()
    return Path(os.environ.get("CERVELLO_STORE") or default).expanduser().absolute()


@dataclass(frozen=True)
class Choices:
    """What flags and environment variables chose. Naming a model here is consent to use it."""

    model: str | None = None
    labeler: str | None = None
    strategy: Strategy | None = None
    max_cost: float | None = None
    guidelines: Path | None = None


@dataclass(frozen=True)
class Engine:
    """A repository, its settings and its store. One lives as long as a command or a workbench launch."""

    repository: Repository | None
    store_directory: Path
    config: Config = field(default_factory=Config)
    choices: Choices = field(default_factory=Choices)

    @classmethod
    def open(cls, directory: Path, choices: Choices | None = None, *, needs_repository: bool = True) -> "Engine":
        try:
            repository = Repository.discover(directory)
        except NotARepositoryError:
            if needs_repository:
                raise
            repository = None
        return cls(repository, store_directory_of(repository), load_config(), choices or Choices())

    def renewed(self) -> "Engine":
        """The same engine with a new budget and no open connection."""
        return replace(self)

    def elsewhere(self, repository: Repository, store_directory: Path, choices: Choices) -> "Engine":
        """An engine on another repository and store, with the same settings and under the same cap."""
        other = Engine(repository, store_directory, self.config, choices)
        other.spend_from(self.budget)
        return other

    def spend_from(self, budget: Budget) -> None:
        vars(self)["budget"] = budget

    @property
    def repo(self) -> Repository:
        if self.repository is None:
            raise NotARepositoryError("This needs a git repository. Run it inside one.")
        return self.repository

    @cached_property
    def store(self) -> "Store":
        from cervello_tui.store.database import Store

        return Store(self.store_directory)

    @property
    def cache(self) -> Cache:
        return Cache(self.store.directory / "context-cache")

    @cached_property
    def budget(self) -> Budget:
        return Budget(self.config.max_cost if self.choices.max_cost is None else self.choices.max_cost)

    @property
    def strategy(self) -> Strategy:
        return self.choices.strategy or self.config.strategy

    @cached_property
    def owner(self) -> str:
        """Who signs labels: git's `user.email`, else the login name."""
        return self.repo.settings.get("user.email", "").strip().lower() or getpass.getuser()
