"""Finds keys in text and masks them. Masking never adds or removes a line."""

import hashlib
import re
from collections.abc import Iterator
from functools import partial

from cervello_tui.domain.passwords import named_secrets
from cervello_tui.domain.text import decode

#: Shapes that are a key wherever they stand. Each starts with a literal, which keeps the search fast.
_KEYS = (
    ("aws-access-key", rb"A[KS]IA[0-9A-Z]{16}\b"),
    ("anthropic-key", rb"sk-ant-[\w-]{20,}"),
    ("openai-key", rb"sk-(?<!task-)(?<![dr]isk-)(?:(?:proj|svcacct|admin)-[\w-]{32,}|[A-Za-z0-9]{40,})"),
    ("github-token", rb"g(?:h[pousr]_[A-Za-z0-9]{36,}|ithub_pat_\w{40,})"),
    ("gitlab-token", rb"glpat-[\w-]{20,}"),
    ("slack-token", rb"xox[abeprs]-[A-Za-z0-9-]{20,}"),
    ("slack-webhook", rb"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}"),
    ("stripe-key", rb"sk_live_[A-Za-z0-9]{20,}"),
    ("stripe-key", rb"rk_live_[A-Za-z0-9]{20,}"),
    ("google-api-key", rb"AIza[\w-]{35}(?![A-Za-z0-9+])"),
    ("npm-token", rb"npm_[A-Za-z0-9]{36}\b"),
    ("pypi-token", rb"pypi-AgE[\w-]{50,}"),
    ("hugging-face-token", rb"hf_[A-Za-z0-9]{34}\b"),
    ("sendgrid-key", rb"SG\.[\w-]{22}\.[\w-]{43}"),
    ("age-key", rb"AGE-SECRET-KEY-1[0-9A-Z]{58}"),
)
_PRIVATE_KEY = rb"(?s)(-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----)((?:(?!-----(?:END|BEGIN)).){0,20000})"
# A run never starts at `+`, which may be a diff's sign, or at the `n` of an escaped newline.
_BASE64_RUN = rb"(?<!\\)[A-Za-z0-9/](?:[A-Za-z0-9+/]{19,}=*|[A-Za-z0-9+/]{0,18}=+(?=[\r\n\\]))"
#: Shapes that are often a secret. They are masked, but are not sure enough to be raised as findings.
_WEB_TOKEN = rb"eyJ(?<![\w-]eyJ)[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}"
_URL_PASSWORD = rb"(://(?!\[masked)[^\s/:@\"']{0,100}:)(?![$%{<\[])([^\s/@\"']{3,200})@"
_MARKER = r"\[masked:([a-z-]+):([0-9a-f]{6})\]"


def mask(data: bytes) -> bytes:
    """Works on a file's content and on a diff body alike. Text that is already masked keeps its markers."""
    data = mask_keys(data)
    data = re.sub(_WEB_TOKEN, b"[masked]", data)
    data = re.sub(_URL_PASSWORD, rb"\1[masked]@", data)
    pieces, done = [], 0
    for start, end in named_secrets(data):
        if start >= done:
            # A key's marker inside the value stays, since the check for added secrets reads it.
            markers = [marker[0] for marker in re.finditer(_MARKER.encode(), data[start:end])]
            pieces += [data[done:start], *(markers or [b"[masked]"])]
        done = max(done, end)
    return b"".join([*pieces, data[done:]])


def mask_keys(data: bytes) -> bytes:
    """Masks only what is surely a key, and gives each a marker."""
    for kind, pattern in _KEYS:
        data = re.sub(pattern, partial(_marker, kind), data)
    return re.sub(_PRIVATE_KEY, _mask_private_key, data)


def shapeless_secrets(data: bytes) -> set[bytes]:
    """What `mask` knows only by its place, and so would miss anywhere else."""
    named = {data[start:end] for start, end in named_secrets(data)}
    return {value for value in named | {url[2] for url in re.finditer(_URL_PASSWORD, data)} if len(value) >= 6}


def mask_text(text: str) -> str:
    return decode(mask(text.encode(errors="replace")))


def masked_keys(line: str) -> Iterator[tuple[str, str]]:
    """The kind and fingerprint of each key that was masked in a line."""
    return ((match[1], match[2]) for match in re.finditer(_MARKER, line))


def _marker(kind: str, key: re.Match[bytes]) -> bytes:
    # The fingerprint tells a replaced key from the one that was dismissed. It is too short to help guess either.
    return f"[masked:{kind}:{hashlib.sha256(key[0]).hexdigest()[:6]}]".encode()


def _mask_private_key(match: re.Match[bytes]) -> bytes:
    """Mask the block's base64. Code that only names the header has none right after it, and stays as it is."""
    header, block = match.groups()
    if not re.search(rb"[A-Za-z0-9+/]{60}", block[:400]):
        return match[0]
    return header + re.sub(_BASE64_RUN, partial(_marker, "private-key"), block)
