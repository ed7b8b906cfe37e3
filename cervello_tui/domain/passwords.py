"""Finds secrets that have no shape of their own, by the name that they are given to.

The search starts from the names, which are rare, and looks a bounded way past each.
"""

import re
from collections.abc import Iterator
from functools import cache

#: Each starts with a literal, which keeps the search fast. They are matched in lower case.
_PASSWORD_NAMES = (rb"pass(?:w(?:or)?d|phrase|(?<=_pass))", rb"pwd(?<=_pwd)")
_OTHER_NAMES = (
    rb"secret",
    rb"token",
    rb"key(?:(?<=apikey)|(?<=api.key)|(?<=accesskey)|(?<=access.key)|(?<=secretkey)|(?<=secret.key)"
    rb"|(?<=privatekey)|(?<=private.key)|(?<=authkey)|(?<=auth.key))(?:_base)?",
    rb"auth(?:orization)?",
)
_SCHEME = rb"(?:(?i:bearer|basic|token) )?"
_QUOTED = rb"""[bru]?(?P<quote>["'`])%s(?P<quoted>[^\s"'`$%%{<\[][^\s"'`]{5,200})(?P=quote)""" % _SCHEME
_BARE = rb"""%s(?P<bare>[\w+/][^\s"'`()\[\]{}<>,;\\]{5,200}+)""" % _SCHEME
#: What leads from a name to a quoted value: an assignment, a comparison, or the fallback of a look-up.
_TO_QUOTED = rb"""(?x) ["'\])]{0,2} [ \t]{0,40} (?:
      (?::[ \t]{0,8}\w{1,40}[ \t]{0,8})? ={1,3} | := | => | :
    | (?<=["']) , [ \t]{0,8} (?:default[ ]?[=:] | (?=.[^\s"']{6,201}["']\)))
    | or\b | \|\| | \?\? | \?: | \.unwrap_or\(
) [ \t]{0,40}"""
#: A bare value is a setting only where it ends its line, or its word of a command. Elsewhere it may be code.
_TO_BARE = rb"""["']?(?P<sign>:-|=|[ \t]{0,40}[:=][ \t]{0,40}|>| )"""
_LINE_END = rb"[ \t]{0,40}(?:[\r\n]|\Z)|[ \t]{1,40}[#;]"
_BEARER = rb"earer(?<=[Bb]earer) ([\w.~+/-]{16,4000}+=*)"
_LONG = rb"[\w+/=-]{20,200}+(?![\w(.\[])"
#: Words with digits that code uses in its names.
_TERMS = (
    rb"(?i)oauth[12]?|base(?:16|32|58|64|85)|b64|sha-?\d{1,3}|md5|utf-?\d{1,2}|(?:ed|x)25519|x509|aes\d{3}|pkcs\d{1,2}"
    rb"|u?int\d{1,3}|bytes\d\d|pbkdf2|argon2|[ehr]s256|ec2|k8s|2fa|(?:^|(?<=[a-z_.-]))(?:v\d|s3)(?=$|[_.-])"
)
_CODE_NAME = (
    rb"_*[a-z][a-z0-9]*(?:_+[a-z0-9]+)+|_*[A-Z][A-Z0-9]*(?:_+[A-Z0-9]+)+|(?i:[a-z]*(?:password|secret|token|key)\d)"
)
_EXPRESSION = rb"[A-Za-z_]\w*(?:(?:\??\.|::)[A-Za-z_]\w*)+[:!]?|.*://.*|/.*/.*\.\w+"
_UNMIXED_PASSWORD = rb"\d{6,}|[a-z]{12,}|[a-z]{3,}(?:-[a-z]{3,}){2,}|[A-Za-z]{4,}[!@#$%^&*][\w!@#$%^&*]*"
_ABOUT_PASSWORDS = rb"(?i)pass|secret|example|placeholder|change|redacted|required|optional|string|credential|xxx"

_compiled = cache(re.compile)


def named_secrets(data: bytes) -> list[tuple[int, int]]:
    """The start and end of each, in order. Two may overlap."""
    lowered = data.lower()
    spans = [match.span(1) for match in _compiled(_BEARER).finditer(data) if _is_mixed(match[1])]
    for pattern in (*_PASSWORD_NAMES, *_OTHER_NAMES):
        for name in _compiled(pattern).finditer(lowered):
            spans += _values(data, name.start(), name.end(), is_password=pattern in _PASSWORD_NAMES)
    return sorted(spans)


def _values(data: bytes, start: int, end: int, *, is_password: bool) -> Iterator[tuple[int, int]]:
    if given := _compiled(_TO_QUOTED + _QUOTED.replace(b" ", b"[ ]")).match(data, end):
        if _is_secret(given["quoted"], is_password=is_password, is_text=True) or _is_basic(data, given.span("quoted")):
            yield given.span("quoted")
    elif given := _compiled(_TO_BARE + _BARE).match(data, end):
        value, sign, after = given["bare"], given["sign"], data[given.end() : given.end() + 2]
        ends_line = bool(_compiled(_LINE_END).match(data, given.end()))
        is_flag = bool(_compiled(rb"(?:^|\s)--[\w-]*$").search(data[max(0, start - 20) : start]))
        if sign in (b" ", b">", b":-"):
            is_text = is_setting = {b" ": is_flag, b">": after == b"</", b":-": after[:1] == b"}"}[sign]
        else:
            in_shell = sign == b"=" and (is_flag or data[start:end].isupper()) and after[:1] not in (b",", b")", b"(")
            is_text = in_shell or (b":" in sign and ends_line and not value[:1].isupper())
            is_setting = in_shell or ends_line
            if not is_setting and (long := _compiled(_LONG).match(data, given.start("bare"))):
                is_setting, value = True, long[0]
        span = given.start("bare"), given.start("bare") + len(value)
        found = is_setting and (_is_secret(value, is_password=is_password, is_text=is_text) or _is_basic(data, span))
        if found and not _is_code(value, is_text=is_text):
            yield span


def _is_code(value: bytes, *, is_text: bool) -> bool:
    is_name = _compiled(_CODE_NAME).fullmatch(value) and not (is_text and re.search(rb"\d\d", value))
    return bool(is_name or _compiled(_EXPRESSION).fullmatch(value))


def _is_secret(value: bytes, *, is_password: bool, is_text: bool) -> bool:
    """`is_text` says that it cannot be a variable. Only then can a password do without a digit."""
    if len(value) >= (6 if is_password else 8) and _is_mixed(value):
        return True
    if not is_password or not is_text or _compiled(_ABOUT_PASSWORDS).search(value):
        return False
    return bool(_compiled(_UNMIXED_PASSWORD).fullmatch(value))


def _is_mixed(value: bytes) -> bool:
    if not (re.search(rb"\d", value) and re.search(rb"[A-Za-z]", value)):
        return False
    return bool(re.search(rb"\d", _compiled(_TERMS).sub(b"", value)))


def _is_basic(data: bytes, span: tuple[int, int]) -> bool:
    """HTTP's basic credentials are base64, which may have no digit."""
    start, end = span
    return data[max(0, start - 6) : start].lower() == b"basic " and bool(re.search(rb"[a-z][A-Z]", data[start:end]))
