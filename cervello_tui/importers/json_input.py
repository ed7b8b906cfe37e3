"""The one way to read JSON that users bring: within limits, and with errors that name the line and the field."""

import json
import re
from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any, BinaryIO, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.text import one_line

MAX_BYTES = 256 << 20
MAX_DEPTH = 100

# Joining files with `cat` leaves byte order marks between the values.
_BLANK = re.compile(r"[ \t\r\n\ufeff]*")
_PUNCTUATION = re.compile(r"[ \t\r\n]*[,:]?[ \t\r\n]*")
_SURROGATE = re.compile(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f][0-9a-f]{2})")
_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep, which is the limit"
_EXPECTED = {"model_type": "should be an object", "dict_type": "should be an object", "missing": "is missing"}

#: For a keyword field: takes `False positive` and `false-positive` as `false_positive`.
ANY_SPELLING = BeforeValidator(
    lambda word: word.strip().lower().replace("-", "_").replace(" ", "_") if isinstance(word, str) else word
)

_Model = TypeVar("_Model", bound=BaseModel)
Key = str | int


class MalformedError(CervelloError):
    pass


class Value(NamedTuple):
    """A JSON value that knows where it stands in its file."""

    data: Any
    name: str
    text: str
    #: Where its top-level value starts in the text, and the way down from there.
    start: int
    path: tuple[Key, ...] = ()

    def parse(self, model: type[_Model]) -> _Model:
        try:
            return model.model_validate(self.data)
        except ValidationError as error:
            first = error.errors(include_url=False, include_input=False)[0]
            problem = _EXPECTED.get(first["type"]) or first["msg"].removeprefix("Input ").removeprefix("Value error, ")
            raise self.error(problem[0].lower() + problem[1:], *first["loc"]) from None

    def at(self, *keys: str) -> "Value":
        """A field that is known to be there."""
        return self._replace(data=reduce(getitem, keys, self.data), path=(*self.path, *keys))

    def each(self, key: str | None = None) -> Iterator["Value"]:
        """The items of this list, or of the list in one of this object's fields. An absent list has none."""
        below = () if key is None else (key,)
        items = self.data if key is None else self.data.get(key, [])
        if not isinstance(items, list):
            raise self.error("should be a list", *below)
        for index, item in enumerate(items):
            yield Value(item, self.name, self.text, self.start, (*self.path, *below, index))

    def error(self, problem: str, *below: Key) -> MalformedError:
        """The error to raise about this value, or about a field below it."""
        path = (*self.path, *below)
        field = "".join(f"[{key}]" if isinstance(key, int) else f".{key[:60]}" for key in path).removeprefix(".")
        problem = f"`{one_line(field)}`: {problem}" if field else problem
        return _malformed(self.name, self.text, _offset(self.text, self.start, path), problem)


def read_limited(stream: BinaryIO) -> bytes:
    """Enough of a file or pipe for `values` to read it, or to refuse it for its size."""
    return stream.read(MAX_BYTES + 1)


def values(data: bytes, name: str, *, drop_nulls: bool = False) -> Iterator[Value]:
    """Each top-level value: one for a JSON file, and several for JSON Lines or pages printed back to back."""
    text = _text(data, name)
    decoder = json.JSONDecoder(object_hook=_without_nulls if drop_nulls else None)
    start = _after(_BLANK, text, 0)
    while start < len(text):
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise _syntax_error(name, text, start, error) from None
        except RecursionError:
            raise _malformed(name, text, start, _TOO_DEEP) from None
        except ValueError:
            raise _malformed(name, text, start, "holds a number with too many digits") from None
        if text.count("{", start, end) + text.count("[", start, end) > MAX_DEPTH and _too_deep(value):
            raise _malformed(name, text, start, _TOO_DEEP)
        yield Value(value, name, text, start)
        start = _after(_BLANK, text, end)


def _text(data: bytes, name: str) -> str:
    if len(data) > MAX_BYTES:
        raise MalformedError(f"{name} is larger than {MAX_BYTES >> 20} MiB, which is the limit. Split it into parts.")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise MalformedError(f"{name}, line {line}: not UTF-8 text. Save the file as UTF-8.") from None
    # JSON can spell half a character, which SQLite cannot store.
    return _SURROGATE.sub(lambda match: "\\ufffd" if match[1] else match[0], text) if "\\u" in text else text


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None} if None in fields.values() else fields


def _too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        children = (child for parent in level for child in (parent.values() if isinstance(parent, dict) else parent))
        level = [child for child in children if isinstance(child, (dict, list))]
    return bool(level)


def _syntax_error(name: str, text: str, start: int, error: json.JSONDecodeError) -> MalformedError:
    if text.startswith(("<<<<<<<", "=======", ">>>>>>>"), error.pos):
        return _malformed(name, text, error.pos, "a merge conflict is not resolved")
    if error.pos == start:
        return _malformed(name, text, start, "not JSON, but other text, such as a comment or a tool's progress line")
    if text.startswith(("]", "}"), error.pos) and (before := text[: error.pos].rstrip()).endswith(","):
        return _malformed(name, text, len(before), "not valid JSON: a comma follows the last item")
    if not text[error.pos :].strip():
        return _malformed(name, text, len(text.rstrip()), "not valid JSON: it is cut off")
    first_end = text.find("\n", start, error.pos)
    next_record = error.colno == 1 and error.pos == _after(_BLANK, text, max(first_end, 0)) and text[error.pos] == "{"
    if next_record and first_end > start + 2:
        # In JSON Lines, the decoder notices an unfinished line only at the start of the next.
        return _malformed(name, text, start, "not valid JSON: the line is cut off")
    problem = error.msg.removesuffix(" at").removesuffix(" starting")
    return _malformed(name, text, error.pos, f"not valid JSON at column {error.colno}: {problem.lower()}")


def _malformed(name: str, text: str, offset: int, problem: str) -> MalformedError:
    line = text.count("\n", 0, offset) + 1
    return MalformedError(f"{name}, line {line}: {problem.removesuffix('.')}. Mend the file, then try again.")


def _after(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _offset(text: str, position: int, path: tuple[Key, ...]) -> int:
    """Where the field's value starts; for a missing field, where its object does. Run only for an error."""
    for key in path:
        found = [start for name, start in _members(text, position) if name == key]
        if not found:
            break
        position = found[-1]
    return position


def _members(text: str, position: int) -> Iterator[tuple[Key, int]]:
    """The key or index, and the start, of each value in the object or list that starts here."""
    opening, decode = text[position], json.JSONDecoder().raw_decode
    position, index = _after(_BLANK, text, position + 1), 0
    while opening in "[{" and text[position] not in "]}":
        key: Key = index
        if opening == "{":
            key, end = decode(text, position)
            position = _after(_PUNCTUATION, text, end)
        yield key, position
        position, index = _after(_PUNCTUATION, text, decode(text, position)[1]), index + 1
