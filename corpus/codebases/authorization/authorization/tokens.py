"""Random identifiers and bearer secrets. Only the digest of a secret is ever stored."""

import hashlib
import secrets


def new_id() -> str:
    return secrets.token_hex(8)


def new_secret(prefix: str) -> str:
    return f"{prefix}_{secrets.token_urlsafe(32)}"


def digest(secret: str) -> str:
    # A fast hash is enough: unlike passwords, these secrets cannot be guessed.
    return hashlib.sha256(secret.encode()).hexdigest()
