import pytest
from hypothesis import given
from hypothesis import strategies as st

from cervello_tui.checkpoint.secrets import mask, mask_text, masked_keys

# Joined at run time, so that this file holds no key.
RANDOM = "q7Lm2Zx9" * 8
KEYS = {
    "aws-access-key": "AK" + "IA" + "FAKE" * 4,
    "anthropic-key": "sk-" + "ant-api03-" + RANDOM,
    "github-token": "gh" + "p_" + RANDOM[:36],
    "stripe-key": "sk_" + "live_" + RANDOM[:24],
}
PEM = f"-----BEGIN RSA PRIVATE {'KEY'}-----\n{RANDOM}\n{RANDOM[::-1]}\nZm9v==\n-----END RSA PRIVATE KEY-----\n"


@pytest.mark.parametrize("kind", KEYS)
def test_keys_are_masked_and_named(kind):
    masked = mask_text(f'key = "{KEYS[kind]}"  # ours')
    assert KEYS[kind][8:] not in masked
    assert masked.endswith('"  # ours')
    assert [found for found, _ in masked_keys(masked)] == [kind]


@pytest.mark.parametrize("sign", ["", "+", " "])
def test_a_private_key_is_masked_line_by_line(sign):
    text = "".join(f"{sign}{line}\n" for line in PEM.splitlines())
    masked = mask_text(text)
    assert [line[:-7] for line in masked.splitlines()[1:4]] == [f"{sign}[masked:private-key:"] * 3


@pytest.mark.parametrize(
    "line",
    ['password = "{}"', '"api_key": "{}",', "TOKEN={}", "secret: {}", 'token: str = "{}"', "postgres://app:{}@db/x"],
)
def test_likely_secrets_are_masked_but_not_raised(line):
    masked = mask_text(line.format(RANDOM[:24]))
    assert masked == line.format("[masked]")
    assert not list(masked_keys(masked))


@pytest.mark.parametrize(
    "line",
    [
        "token = refresh_token_for_oauth2_user",
        'password = os.environ["DB_PASSWORD_2"]',
        'token = "{prefix}-1234567"',
        'name = "abc123def456"',
        'if line == "-----BEGIN RSA PRIVATE KEY-----": read_the_rest_of_the_file()',
    ],
)
def test_ordinary_code_is_untouched(line):
    assert mask_text(line) == line


PIECES = [*KEYS.values(), *PEM.splitlines(), "password=", "://a:", "@", '"', "\n+", "\n-", "\n ", RANDOM]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_masking_keeps_every_line_and_its_sign(pieces):
    body = ("+" + "".join(pieces)).encode()
    assert [line[:1] for line in mask(body).split(b"\n")] == [line[:1] for line in body.split(b"\n")]
