"""Masks the stored files by today's rules, which find more secrets. Prompts are made from these files."""

import zlib
from contextlib import suppress

from peewee import Database

from cervello_tui.domain.masking import mask, mask_text


def up(migrator: object, db: Database) -> None:
    for (text,) in list(db.execute_sql("SELECT DISTINCT guidelines FROM checkpoint")):
        if (hidden := mask_text(text)) != text:
            db.execute_sql("UPDATE checkpoint SET guidelines = ? WHERE guidelines = ?", (hidden, text))
    for (digest,) in list(db.execute_sql("SELECT digest FROM body")):
        (data,) = db.execute_sql("SELECT data FROM body WHERE digest = ?", (digest,)).fetchone()
        # A damaged file is reported when it is read, and must not keep the labels from opening.
        with suppress(zlib.error):
            body = zlib.decompress(data)
            if (masked := mask(body)) != body:
                db.execute_sql("UPDATE body SET data = ? WHERE digest = ?", (zlib.compress(masked, 1), digest))
