"""Guesses whether a value under a secret's name is the secret itself, or code, a word or a placeholder."""

import re

#: Words with digits that code uses in its names.
_TERMS = (
    rb"(?i)oauth[12]?|base(?:16|32|58|64|85)|b64|sha-?\d{1,3}|md5|utf-?\d{1,2}|(?:ed|x)25519|x509|aes\d{3}|pkcs\d{1,2}"
    rb"|u?int\d{1,3}|bytes\d\d|pbkdf2|argon2|[ehr]s256|ec2|k8s|2fa|(?:^|(?<=[a-z_.-]))(?:v\d|s3)(?=$|[_.-])"
)
_VARIABLE = (
    rb"_*[a-z][a-z0-9]*(?:_+[a-z0-9]+)+|_*[A-Z][A-Z0-9]*(?:_+[A-Z0-9]+)+|(?i:[a-z]*(?:password|secret|token|key)\d)"
)
_DOTTED_NAME_URL_OR_PATH = rb"[A-Za-z_]\w*(?:(?:\??\.|::)[A-Za-z_]\w*)+[:!]?|.*://.*|/.*/.*\.\w+"
_UNMIXED_PASSWORD = rb"\d{6,}|[a-z]{12,}|[a-z]{3,}(?:-[a-z]{3,}){2,}|[A-Za-z]{4,}[!@#$%^&*][\w!@#$%^&*]*"
_ABOUT_PASSWORDS = rb"(?i)pass|secret|example|placeholder|change|redacted|required|optional|string|credential|xxx"
_TEMPLATE_STARTS = (b"$", b"%", b"{", b"<", b"[")
#: The start of a value tells as much as the whole, and bounds the work.
_JUDGED_BYTES = 200


def is_secret(value: bytes, *, is_password: bool, is_text: bool) -> bool:
    """`is_text` says that it cannot be a variable. Only then can a password do without a digit."""
    value = value[:_JUDGED_BYTES]
    if value.startswith(_TEMPLATE_STARTS):
        return False
    if len(value) >= (6 if is_password else 8) and is_mixed(value):
        return True
    if not is_password or not is_text or re.search(_ABOUT_PASSWORDS, value):
        return False
    return len(value) >= 6 and bool(re.fullmatch(_UNMIXED_PASSWORD, value))


def is_code(value: bytes, *, is_text: bool) -> bool:
    value = value[:_JUDGED_BYTES]
    is_variable = re.fullmatch(_VARIABLE, value) and not (is_text and re.search(rb"\d\d", value))
    return bool(is_variable or re.fullmatch(_DOTTED_NAME_URL_OR_PATH, value))


def is_mixed(value: bytes) -> bool:
    """Whether it has letters, and digits that are not part of a technical term."""
    if not (re.search(rb"\d", value) and re.search(rb"[A-Za-z]", value)):
        return False
    return bool(re.search(rb"\d", re.sub(_TERMS, b"", value)))
