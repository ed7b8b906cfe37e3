"""What is remembered for this repository, such as the models that the owner agreed to."""

from peewee import Table

from cervello_tui.store.database import Store

SETTING = Table("setting")


def get(store: Store, name: str) -> str | None:
    value: str | None = store.value(SETTING.select(SETTING.c.value).where(SETTING.c.name == name))
    return value


def put(store: Store, name: str, value: str) -> None:
    store.insert(SETTING, [{"name": name, "value": value}], replace=True)
