"""Payloads and results, stored as JSON."""

import json
from typing import Any

from jobqueue.errors import Invalid

MAX_BYTES = 64 * 1024


def encode(value: object) -> str:
    try:
        text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    except (TypeError, ValueError) as error:
        raise Invalid(f"the value is not JSON: {error}") from error
    if len(text) > MAX_BYTES:
        raise Invalid(f"the value takes {len(text)} bytes, and the limit is {MAX_BYTES}")
    return text


def decode(text: str | None) -> Any:
    return None if text is None else json.loads(text)
