"""Finds secrets that have no shape of their own, by the name that they are given to.

The search starts from the names, which are rare, and looks a bounded way past each. The value may be on a later line.
The text may be a diff, so a name is followed down each side that it is on.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice, takewhile
from typing import NamedTuple

from cervello_tui.domain.secret_values import is_code, is_mixed, is_secret

Span = tuple[int, int]

#: Each starts with a literal, which keeps the search fast. They are matched in lower case.
_PASSWORD_NAMES = (rb"pass(?:w(?:or)?d|phrase|(?<=_pass))", rb"pwd(?<=_pwd)")
_OTHER_NAMES = (
    rb"secret",
    rb"token",
    rb"key(?:(?<=apikey)|(?<=api.key)|(?<=accesskey)|(?<=access.key)|(?<=secretkey)|(?<=secret.key)"
    rb"|(?<=privatekey)|(?<=private.key)|(?<=authkey)|(?<=auth.key))(?:_base)?",
    rb"auth(?:orization)?",
)
#: No value follows a name that goes on, or that is indexed, passed, or called with anything but a string.
_MAY_HAVE_VALUE = rb"""(?![\w\[.]|,(?! ?value:)|\((?!["']))"""
_BEARER = rb"earer(?<=[Bb]earer) ([\w.~+/-]{16,4000}+=*)"

# The patterns below are verbose. In them, `~` stands for a gap: blanks, comments and line breaks.
_GAP = rb"(?: [ \t]{1,200}+ | (?<=\s)(?:\#|//)[^\r\n]{0,400}+(?=[\r\n]) | \\?\r?\n %s [-+]? ){0,40}+"
_OTHER_SIDES_LINES = rb"(?: [%s\\] [^\n]*+ \n )*+"
_SCHEME = rb"(?: (?i:bearer|basic|token)[ ] )?"
_BARE = _SCHEME + rb"""(?P<value> [\w+/] [^\s"'`()\[\]{}<>,;\\]{5,200}+ [\w+/-]{0,4000}+ =*+ )"""
_LINE_END = rb"(?= [ \t]{0,40}(?:[\r\n]|\Z) | [ \t]{1,40}[\#;] )"

#: Where the name is itself a value, the secret is under a second name: Kubernetes, Terraform, a property list.
_TO_SECOND_NAME = rb"""
    ["']? [ ]? [,:{]? ~ (?: (?:type|description|sensitive) [ ]*[:=] [^\n]{0,200}+ ~ ){0,3}
    ["']? (?:[Vv]alue|default) (?=["']?[ ]*[:=])
  | </(?:key|name)> ~ <(?:string|value)(?=>)
"""
#: The same pair, written the other way round.
_VALUE_FIRST = rb"""value(?<=[ {"']value)(?=["']?: )"""
_NAMED_AFTER = rb"""["']? : [^\r\n,]{1,4000}+ ,? ~ ["']? name ["']? : [ ] ["']? (?P<name> [\w.-]{1,100}+ )"""
#: An anchor, or a tag of YAML's own. A custom tag, such as `!include`, takes a reference.
_YAML_MARKS = rb" (?: (?:&|!!)\S{1,40}[ ] ){0,2} "
_TO_STRING = (
    rb"""
    ["'\])]{0,2} (?:
        [ \t]{0,40} (?: (?: :[ \t]{0,8} [\w.&\[\]| ]{1,40} )? ={1,3} | := | => | : )  # an assignment or comparison
      | (?<=["']) , ~ (?: default[ ]?[=:] | (?P<is_argument>) )                       # the fallback of a look-up
      | ~ (?: or\b | \|\| | \?\? | \?: | \.unwrap_or\( )
      | (?P<is_call> (?=\() )
    ) ~ %s (?: \( ~ )? (?: ["'] (?i:bearer|basic|token) [ ]["'] ~ (?: \+ ~ )? )?
"""
    % _YAML_MARKS
)
_STRING = rb"""[bru]? (?P<quote>["'`]) %s (?P<value>[^\s"'`]{1,4000}+) (?P=quote)""" % _SCHEME
#: A long string is written in pieces, side by side or added up. A string before `:` or `=` is the next name.
_NEXT_STRING = rb"~ (?: \+ ~ )?" + _STRING + rb"(?! [ ]*[:=] )"
_TO_BARE = rb"""["']? (?P<sign> :- | = | [ \t]{0,40}[:=][ \t]{0,40} | > | [ ] )""" + _YAML_MARKS
_LONG_WORD = rb"[\w+/=-]{20,200}+ (?![\w(.\[])"
#: What opens unquoted lines of text.
_TO_LINES = (
    rb"""
    (?: >                                                                       # an XML element
      | ["']? [ \t]{0,40} (?P<sign>[:=]) [ \t]{0,40} (?: [&!]\S{1,40} [ ]? )?  # YAML's anchor or tag
        (?: (?P<block> [|>][-+\d]{0,2} )
          | (?P<string> [bru]? (?:"{3}|'{3}|`) | <<[-\x7e]?["']?(?P<heredoc>\w+)["']? ) )?
      | [ ] (?P<command> (?=\\) )
    )
"""
    + rb"""(?: \\? %s | (?<=["']{3}) )""" % _LINE_END
)
_NEXT_LINE = rb"""~ %s (?P<value> [^\s"'`<>\\]{1,4000}+ ) (?: (?=["'`]|</|[ ]?\\) | %s )""" % (_SCHEME, _LINE_END)
_MOST_PIECES = 2000


class _Name(NamedTuple):
    """A name in some text, as one side of a diff has it."""

    data: bytes
    start: int
    end: int
    is_password: bool
    #: The sign of the lines that this side lacks.
    other_side: bytes
    #: It is the `value` of a pair whose `name` is the secret's.
    is_paired: bool = False

    def match(self, pattern: bytes, position: int) -> re.Match[bytes] | None:
        return _compiled(pattern, self.other_side if b"~" in pattern else b"").match(self.data, position)

    def pieces(self, pattern: bytes, position: int) -> Iterator[re.Match[bytes]]:
        for _ in range(_MOST_PIECES):
            if not (piece := self.match(pattern, position)):
                return
            yield piece
            position = piece.end()

    @property
    def is_flag(self) -> bool:
        """Whether its value follows a space: an option, or a Dockerfile's variable."""
        return self.follows(rb"(?:(?:^|[\s+])--|^[-+ ]?ENV )[\w-]*")

    def follows(self, pattern: bytes) -> bool:
        return bool(re.search(pattern + rb"\Z", _line_before(self.data, self.start)))


@cache
def _compiled(pattern: bytes, other_side: bytes) -> re.Pattern[bytes]:
    return re.compile(pattern.replace(b"~", _GAP % (_OTHER_SIDES_LINES % other_side)), re.VERBOSE)


def named_secrets(data: bytes) -> list[Span]:
    """The start and end of each, in order. None crosses a line's end, but two may overlap."""
    spans = {match.span(1) for match in re.finditer(_BEARER, data) if is_mixed(match[1])}
    for name in chain(_names(data), _values_before_names(data)):
        if data.startswith(b",", name.end) and not name.follows(rb"\bname: ?[\w.-]*"):
            continue
        if second := name.match(_TO_SECOND_NAME, name.end):
            name = name._replace(end=second.end(), is_paired=True)
        spans.update(_in_strings(name) or _in_lines(name) or _in_word(name))
    return sorted(spans)


def _names(data: bytes) -> Iterator[_Name]:
    lowered = data.lower()
    for pattern in (*_PASSWORD_NAMES, *_OTHER_NAMES):
        yield from _on_each_side(data, re.finditer(pattern + _MAY_HAVE_VALUE, lowered), pattern in _PASSWORD_NAMES)


def _values_before_names(data: bytes) -> Iterator[_Name]:
    for value in _on_each_side(data, re.finditer(_VALUE_FIRST, data), False):
        if after := value.match(_NAMED_AFTER, value.end):
            for name in islice(_names(after["name"]), 1):
                yield value._replace(is_password=name.is_password, is_paired=True)


def _on_each_side(data: bytes, names: Iterator[re.Match[bytes]], is_password: bool) -> Iterator[_Name]:
    line = searched = 0
    for name in names:
        line, searched = max(line, data.rfind(b"\n", searched, name.start()) + 1), name.start()
        for other_side in (b"-", b"+"):
            if not data.startswith(other_side, line):
                yield _Name(data, *name.span(), is_password, other_side)


def _in_strings(name: _Name) -> list[Span]:
    if not (first := name.match(_TO_STRING + _STRING, name.end)):
        return []
    pieces = [first, *name.pieces(_NEXT_STRING, first.end())]
    # A look-up's fallback is its last argument. A list of field names goes on.
    if first["is_argument"] is not None and not name.match(rb",? ~ \)", pieces[-1].end()):
        return []
    if first["is_call"] is not None and not name.follows(rb"\b(?:[Ss]et|[Ww]ith)(?:[_A-Z]\w*)?"):
        return []
    return _if_secret(name, pieces, is_text=True)


def _in_lines(name: _Name) -> list[Span]:
    """Unquoted words, one a line: under a YAML or INI key, or in a long string, an element or a command."""
    if not (opening := name.match(_TO_LINES, name.end)):
        return []
    lines = name.pieces(_NEXT_LINE, opening.end())
    if opening["command"] is not None:
        pieces = list(islice(name.pieces(b"~" + _BARE, opening.end()), 1)) if name.is_flag else []
    elif opening["sign"] and not opening["string"]:
        pieces = _under_key(name, lines, is_block=bool(opening["block"]))
    else:
        pieces = list(takewhile(lambda piece: piece["value"] != opening["heredoc"], lines))
    is_text = opening["sign"] != b"=" or bool(opening["string"])
    if not pieces or is_code(pieces[0]["value"], is_text=is_text):
        return []
    return _if_secret(name, pieces, is_text=is_text)


def _if_secret(name: _Name, pieces: list[re.Match[bytes]], *, is_text: bool) -> list[Span]:
    """All the pieces of a value, if it or its first piece is a secret. That piece may be masked already, as a key."""
    first, whole = pieces[0]["value"], b"".join(piece["value"] for piece in pieces)
    is_found = any(_is_secret(name, value, pieces[0].start("value"), is_text=is_text) for value in {first, whole})
    return [piece.span("value") for piece in pieces] if is_found or first.startswith(b"[masked") else []


def _under_key(name: _Name, lines: Iterator[re.Match[bytes]], *, is_block: bool) -> list[re.Match[bytes]]:
    """The lines that are indented under a name that starts its line. That leaves out the body of `if token:`."""
    key = re.fullmatch(rb"""([-+ \t]*) ["']? [\w.-]*""", _line_before(name.data, name.end), re.VERBOSE)
    if not key:
        return []

    def belongs(piece: re.Match[bytes]) -> bool:
        is_deeper = len(_line_before(name.data, piece.start("value"))) > len(key[1])
        # Outside a block, a word may be the next key, or code.
        return is_deeper and (is_block or not re.search(rb"[(\[{,;]|:\Z", piece["value"].removeprefix(b"[masked")))

    return list(takewhile(belongs, lines))


def _line_before(data: bytes, position: int) -> bytes:
    return data[max(0, position - 200) : position].rpartition(b"\n")[2]


def _in_word(name: _Name) -> list[Span]:
    """A bare value is a setting only where it ends its line, or its word of a command. Elsewhere it may be code."""
    if not (given := name.match(_TO_BARE + _BARE, name.end)):
        return []
    value, sign, start = given["value"], given["sign"], given.start("value")
    after = name.data[given.end() : given.end() + 2]
    if sign == b" ":
        is_text = is_setting = name.is_flag
    elif sign == b">":
        is_text = is_setting = after == b"</"
    elif sign == b":-":
        is_text = is_setting = after.startswith(b"}")
    else:
        ends_line = bool(name.match(rb"[ ]?[,}] | " * name.is_paired + _LINE_END, given.end()))
        is_shell_name = name.data[name.start : name.end].isupper() or name.is_flag
        in_shell = sign == b"=" and is_shell_name and not after.startswith((b",", b")", b"("))
        is_text = in_shell or (b":" in sign and ends_line and not value[:1].isupper())
        is_setting = in_shell or ends_line
        if not is_setting and (long := name.match(_LONG_WORD, start)):
            is_setting, value = True, long[0]
    found = is_setting and _is_secret(name, value, start, is_text=is_text) and not is_code(value, is_text=is_text)
    return [(start, start + len(value))] if found else []


def _is_secret(name: _Name, value: bytes, start: int, *, is_text: bool) -> bool:
    # HTTP's basic credentials are base64, which may have no digit.
    is_basic = name.data[max(0, start - 6) : start].lower() == b"basic " and re.search(rb"[a-z][A-Z]", value)
    return bool(is_basic) or is_secret(value, is_password=name.is_password, is_text=is_text)
