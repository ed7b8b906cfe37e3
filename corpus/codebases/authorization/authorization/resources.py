"""Resource names, such as /acme/billing/invoices."""

import re
from dataclasses import dataclass

from authorization.errors import Invalid

SEGMENT = re.compile(r"[a-z0-9][a-z0-9_.-]{0,62}")
MAX_DEPTH = 16


@dataclass(frozen=True, order=True)
class Resource:
    segments: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Resource":
        if not text.startswith("/"):
            raise Invalid(f"a resource name starts with a slash: {text!r}")
        segments = tuple(text[1:].split("/")) if text != "/" else ()
        if len(segments) > MAX_DEPTH:
            raise Invalid(f"resources nest at most {MAX_DEPTH} deep")
        for segment in segments:
            if not SEGMENT.fullmatch(segment):
                raise Invalid(f"bad segment {segment!r} in {text!r}")
        return cls(segments)

    def contains(self, other: "Resource") -> bool:
        """Whether `other` is this resource or lies below it."""
        return other.segments[: len(self.segments)] == self.segments

    def overlaps(self, other: "Resource") -> bool:
        return self.contains(other) or other.contains(self)

    def __str__(self) -> str:
        return "/" + "/".join(self.segments)


ROOT = Resource()
