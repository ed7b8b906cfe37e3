"""Password rules and storage."""

import hashlib
import hmac
import secrets
import unicodedata
from dataclasses import dataclass

from authorization.errors import Invalid

MIN_LENGTH = 12
MAX_LENGTH = 256
COMMON = frozenset({"password1234", "123456789012", "qwertyuiop12", "administrator", "letmeinplease"})
DEFAULT_ROUNDS = 600_000


@dataclass(frozen=True, repr=False)
class Hash:
    salt: bytes
    rounds: int
    value: bytes


def check_strength(password: str) -> None:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise Invalid(f"a password has {MIN_LENGTH} to {MAX_LENGTH} characters")
    if password.lower() in COMMON or len(set(password)) < 4:
        raise Invalid("that password is too easy to guess")


def _derive(password: str, salt: bytes, rounds: int) -> bytes:
    # Keyboards disagree about how accented letters are composed.
    return hashlib.pbkdf2_hmac("sha256", unicodedata.normalize("NFKC", password).encode(), salt, rounds)


class Passwords:
    def __init__(self, rounds: int = DEFAULT_ROUNDS) -> None:
        self._rounds = rounds
        self._hashes: dict[str, Hash] = {}
        self._decoy = Hash(secrets.token_bytes(16), rounds, secrets.token_bytes(32))

    def set(self, principal: str, password: str) -> None:
        check_strength(password)
        salt = secrets.token_bytes(16)
        self._hashes[principal] = Hash(salt, self._rounds, _derive(password, salt, self._rounds))

    def matches(self, principal: str | None, password: str) -> bool:
        """Takes as long for an unknown principal as for a known one."""
        stored = self._hashes.get(principal, self._decoy)
        return hmac.compare_digest(_derive(password, stored.salt, stored.rounds), stored.value)

    def clear(self, principal: str) -> None:
        self._hashes.pop(principal, None)
