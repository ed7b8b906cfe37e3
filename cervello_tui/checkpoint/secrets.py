"""Whether a change adds a secret to a secret file, whose content is excluded and so is never masked."""

import re
from collections.abc import Iterator

from cervello_tui.domain.diff import side_of
from cervello_tui.domain.masking import mask_keys, masked_keys
from cervello_tui.domain.passwords import named_secrets
from cervello_tui.domain.text import decode, digest

#: In a secret file, any value under such a name counts, and so does a URL's password.
_SETTING = (
    rb"(?i)(?:(?:passw(?:or)?d|pass(?:phrase)?|pwd|secret|token|[_-]key(?:_base|-data)?|apikey|\b_?auth)"
    rb"[\"']?[ \t]{0,40}[:=]"
    rb"|(?<![#\w] )\bpassword |machine \S{1,200} login \S{1,200} password )[ \t]{0,40}[\"']?([^\s\"']{8,})"
    rb"|://[^\s/:@]{0,100}:([^\s/@]{8,200})@(?!localhost|127\.)"
)
_ALONE_ON_ADDED_LINE = rb"""\+\s*(?:"?value"?\s*:\s*)?["']?"""
_PLACEHOLDER = (
    rb"(?i)^(?:[$%{<\[!]|\.{0,2}/|~/|https?:|ENC\[|password$|postgres$)"
    rb"|change[-_]?(?:me|this)|example|placeholder|your[-_]|replace|dummy|xxxx|\*\*\*|\.\.\."
)
#: DER, which PKCS #12 is written in, and Java's two formats.
_KEY_STORE_STARTS = (b"\x30\x80", b"\x30\x81", b"\x30\x82", b"\x30\x83", b"\xfe\xed\xfe\xed", b"\xce\xce\xce\xce")


def is_key_store(content: bytes) -> bool:
    """Whether a secret file holds keys in binary form, where no pattern can find them."""
    return content.startswith(_KEY_STORE_STARTS)


def adds_secret(body: bytes) -> str:
    """A fingerprint of the secrets that a secret file's diff adds. Empty for settings, placeholders or a certificate.

    It tells a new secret from one that was dismissed. A password can be weak, so it is shorter than a key's.
    """
    lines = body.split(b"\n")
    old = {line[1:].strip() for line in lines if line.startswith(b"-")}
    added = b"\n".join(line[1:] for line in lines if line.startswith(b"+") and line[1:].strip() not in old)
    values = [match[1] or match[2] for match in re.finditer(_SETTING, added)]
    values += _below_their_names(body, old)
    secrets = {value for value in values if not re.search(_PLACEHOLDER, value)}
    keys = _keys_in(added) | _new_private_keys(body)
    return digest(sorted(secrets), sorted(keys))[:4] if secrets or keys else ""


def _keys_in(content: bytes) -> set[tuple[str, str]]:
    return set(masked_keys(decode(mask_keys(content))))


def _new_private_keys(body: bytes) -> set[tuple[str, str]]:
    """A private key is known by its header, which is no added line where it replaces or joins another."""
    if b"PRIVATE KEY" not in body:
        return set()
    return _keys_in(side_of(body, "new")) - _keys_in(side_of(body, "old"))


def _below_their_names(body: bytes, old: set[bytes]) -> Iterator[bytes]:
    """The added values that are all that their lines hold, bar quotes or a second name."""
    for start, end in named_secrets(body):
        before = body[max(0, start - 200) : start].rpartition(b"\n")[2]
        if re.fullmatch(_ALONE_ON_ADDED_LINE, before):
            line = before[1:] + body[start : end + 200].partition(b"\n")[0]
            if line.strip() not in old:
                yield body[start:end]
