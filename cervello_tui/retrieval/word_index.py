"""Which changed files hold each word. git cannot search them, as the new side may never have been committed."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable
from zlib import crc32

from cervello_tui.domain.change import FileChange
from cervello_tui.domain.text import decode
from cervello_tui.retrieval.names import WORD

_FILE_BITS = 24
_BUCKETS = 256


class WordIndex:
    """Eight bytes for each word of each file: its hash, then the file's number. A collision only adds a candidate."""

    def __init__(self, files: Iterable[FileChange]) -> None:
        self.sizes: dict[str, int] = {}
        # Sorting in buckets never holds all the entries as Python integers at once.
        buckets = [array("Q") for _ in range(_BUCKETS)]
        for number, file in enumerate(files):
            content = file.content()
            self.sizes[file.path] = len(content)
            for code in {crc32(word.encode()) for word in set(WORD.findall(decode(content)))}:
                buckets[code % _BUCKETS].append(code << _FILE_BITS | number)
        self._buckets = [array("Q", sorted(bucket)) for bucket in buckets]
        self._paths = list(self.sizes)

    def holders(self, word: str) -> list[str]:
        code = crc32(word.encode())
        bucket, first = self._buckets[code % _BUCKETS], code << _FILE_BITS
        entries = bucket[bisect_left(bucket, first) : bisect_left(bucket, first + (1 << _FILE_BITS))]
        return [self._paths[entry - first] for entry in entries]
