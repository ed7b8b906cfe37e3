"""One spending cap for the workbench and its worker process."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

from cervello_tui.domain.spend import Account, Budget


class SharedBudget(Budget):
    """The account lives in an open file that both processes hold."""

    def __init__(self, cap: float, descriptor: int) -> None:
        super().__init__(cap)
        self._descriptor = descriptor

    @contextmanager
    def _account(self) -> Iterator[Account]:
        with self._lock:
            fcntl.lockf(self._descriptor, fcntl.LOCK_EX)
            try:
                before = os.pread(self._descriptor, 1 << 16, 0)
                account = Account(**json.loads(before or b"{}"))
                yield account
                if (after := json.dumps(vars(account)).encode().ljust(len(before))) != before:
                    os.pwrite(self._descriptor, after, 0)
            finally:
                fcntl.lockf(self._descriptor, fcntl.LOCK_UN)
