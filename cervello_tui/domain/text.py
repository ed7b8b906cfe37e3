"""Small rules about text that every surface shares."""

import hashlib
import re
from collections.abc import Sequence

# Control characters, line separators, and the bidirectional overrides that can make code read backwards.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Swap each character that a terminal would act on for one that it draws. Tabs and newlines stay."""
    return _UNSAFE.sub(lambda match: chr(0x2400 + ord(match[0])) if match[0] < " " else "\ufffd", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def decode(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


def split_lines(text: str) -> list[str]:
    """Split as git does, at LF only; `str.splitlines` would shift line numbers."""
    return text.removesuffix("\n").split("\n") if text else []


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str], most: int = 10) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def digest(*parts: object) -> str:
    """A stable 16-digit id for some plain values."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
