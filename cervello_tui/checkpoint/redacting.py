"""Takes out of a program's output what it printed from secret or excluded files, which no pattern could know."""

import re

from cervello_tui.domain.change import Exclusion
from cervello_tui.domain.masking import shapeless_secrets

#: What a traceback or a code frame puts before a line of source.
_GUTTER = rb"^[\s>]*(?:E\s+)?(?:\d+\s*(?:\||\xe2\x94\x82)\s*)?"
#: In a secret file, every setting's value is taken for a secret.
_VALUE = rb"""(?m)^[^=:\n]{1,200}[=:][ \t]*["']?([^\r\n"']{6,4000}?)["']?,?\s*$"""
#: Shorter lines, such as `else:`, say nothing.
_SHORTEST_LINE = 8


class Redactor:
    """Show it every file that the program could read, then take `text`."""

    def __init__(self, output: str) -> None:
        self._output = output.encode()
        self._lines = {_bare(line) for line in self._output.split(b"\n")}
        self._values: set[bytes] = set()
        self._excluded: set[bytes] = set()
        self._ordinary: set[bytes] = set()

    def learn(self, content: bytes, excluded: Exclusion | None) -> None:
        values = shapeless_secrets(content) | set(re.findall(_VALUE, content) if excluded == "secret_file" else ())
        self._values |= {value for value in values if value in self._output}
        printed = self._lines.intersection(map(bytes.strip, content.split(b"\n")))
        (self._excluded if excluded else self._ordinary).update(printed)

    @property
    def text(self) -> str:
        hidden = {line for line in self._excluded - self._ordinary if len(line) >= _SHORTEST_LINE}
        output = b"\n".join(b"[excluded]" if _bare(line) in hidden else line for line in self._output.split(b"\n"))
        for value in sorted(self._values, key=lambda value: (-len(value), value)):
            output = output.replace(value, b"[masked]")
        return output.decode(errors="replace")


def _bare(line: bytes) -> bytes:
    return re.sub(_GUTTER, b"", line).strip()
