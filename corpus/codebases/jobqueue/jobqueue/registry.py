"""The tasks that this program knows how to run."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from jobqueue.backoff import Backoff
from jobqueue.errors import Conflict, Invalid, NotFound

NAME = re.compile(r"[a-z][a-z0-9_.-]{0,99}")
DEFAULT_QUEUE = "default"


def check_name(kind: str, name: str) -> None:
    if not NAME.fullmatch(name):
        raise Invalid(f"{name!r} is not a valid {kind} name")


@dataclass(frozen=True)
class Task:
    name: str
    handler: Callable
    queue: str = DEFAULT_QUEUE
    max_attempts: int = 5
    backoff: Backoff = Backoff()


class Registry:
    def __init__(self) -> None:
        self._tasks: dict[str, Task] = {}

    def task(self, name: str, **options: object) -> Callable[[Callable], Callable]:
        """Register a function of (context, payload). `options` are the fields of Task."""

        def register(handler: Callable) -> Callable:
            self.add(Task(name, handler, **options))
            return handler

        return register

    def add(self, task: Task) -> None:
        check_name("task", task.name)
        check_name("queue", task.queue)
        if task.max_attempts < 1:
            raise Invalid("a task needs at least one attempt")
        if task.name in self._tasks:
            raise Conflict(f"task {task.name} is registered already")
        self._tasks[task.name] = task

    def get(self, name: str) -> Task:
        try:
            return self._tasks[name]
        except KeyError:
            raise NotFound(f"no task {name!r}") from None

    def backoff_for(self, name: str) -> Backoff:
        return self._tasks[name].backoff if name in self._tasks else Backoff()
