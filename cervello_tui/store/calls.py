"""Model calls, with their exact prompts and answers."""

import json
import zlib
from dataclasses import asdict

from peewee import ColumnBase, Table

from cervello_tui.domain.call import Call
from cervello_tui.domain.spend import Usage
from cervello_tui.store.database import Store, columns
from cervello_tui.store.runs import USAGE

CALL = Table("call")


class StoredCalls:
    """The `Ledger` that the store keeps."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def record(self, call: Call) -> None:
        texts = zlib.compress(json.dumps([call.system, call.prompt, call.answer]).encode())
        row = {name: getattr(call, name) for name in ("id", "key", "purpose", "model", "error", "at")}
        self._store.insert(CALL, [row | asdict(call.usage) | {"texts": texts}])

    def find(self, key: str) -> Call | None:
        return self._latest((CALL.c.key == key) & (CALL.c.error == ""))

    def get(self, id: str) -> Call | None:
        return self._latest(CALL.c.id == id)

    def _latest(self, where: ColumnBase) -> Call | None:
        query = CALL.select(*columns(CALL, f"id key purpose model error at texts {USAGE}")).where(where)
        for id, key, purpose, model, error, at, texts, *usage in self._store.rows(
            query.order_by(CALL.c.at.desc()).limit(1)
        ):
            system, prompt, answer = json.loads(zlib.decompress(texts))
            return Call(key, purpose, model, system, prompt, answer, Usage(*usage), error, id, at)
        return None
