"""Marks the stored files that git has not vouched for, and masks all by today's rules, which find more secrets."""

import zlib

from peewee import Database

from cervello_tui.domain.masking import mask, mask_text


def up(migrator: object, db: Database) -> None:
    db.execute_sql("CREATE TABLE doubted_body (digest TEXT PRIMARY KEY) WITHOUT ROWID")
    for (text,) in list(db.execute_sql("SELECT DISTINCT guidelines FROM checkpoint")):
        db.execute_sql("UPDATE checkpoint SET guidelines = ? WHERE guidelines = ?", (mask_text(text), text))
    for (digest,) in list(db.execute_sql("SELECT digest FROM body")):
        (data,) = db.execute_sql("SELECT data FROM body WHERE digest = ?", (digest,)).fetchone()
        try:
            body = mask(zlib.decompress(data))
        except zlib.error:
            # A damaged file is reported when it is read, and must not keep the labels from opening.
            continue
        # A masked file cannot be checked against its digest, and may have come from a label file.
        if b"[masked" in body:
            db.execute_sql("UPDATE body SET data = ? WHERE digest = ?", (zlib.compress(body, 1), digest))
            db.execute_sql("INSERT INTO doubted_body VALUES (?)", (digest,))
