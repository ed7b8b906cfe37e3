from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cervello_tui.domain.masking import mask, mask_text, masked_keys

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


@pytest.mark.parametrize("value", ["hunter2hunter2x", "fallbackcanary99", "Tr0ub4dor&3", "p@ssw0rd!"])
@pytest.mark.parametrize(
    "line",
    [
        "  password: {}",
        "+  db_password: {}  # ours\r\n",
        "password = {}",
        "spring.datasource.password={}",
        "export DB_PASS={}",
        "PGPASSWORD={} psql",
        "client --password {} --verbose",
        "client --api-key={} --verbose",
        "<password>{}</password>",
        "${{DB_PASSWORD:-{}}}",
        'os.environ.get("DB_PASSWORD", "{}")',
        "env('SECRET_KEY', default='{}')",
        'os.getenv("API_TOKEN") or "{}"',
        'process.env.DB_PASSWORD ?? "{}";',
        "'password' => '{}',",
        'password := "{}"',
        'if password == "{}":',
        'auth: "Bearer {}"',
        "Authorization: Token {}",
        "- {{name: API_TOKEN, value: {}}}",
        "- {{ value: {}, name: API_TOKEN }}",
        "  - value: {}\n    name: DB_PASSWORD\n",
        '+ "value": "{}",\n- "name": "OLD",\n+ "name": "DB_PASSWORD"\n',
        "ENV DB_PASSWORD {}\n",
        "token: &shared {}\n",
        "secret: !!str {}\n",
        'password: &shared !!str "{}"\n',
        'db.setPassword("{}");',
        "client.with_api_key('{}')",
    ],
)
def test_plain_passwords_are_masked(line, value):
    assert mask_text(line.format(value)) == line.format("[masked]")


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("curl -H 'X-Login: Bearer {}' host", "abcdef1234567890" * 2),
        ('{{"Authorization": "Basic {}"}}', "dXNlcjpwYXNz"),
        ("password: {}", "correcthorsebattery"),
        ("password: {}", "hunter2"),
        ("login(password='{}')", "password1"),
        ('get("/a?token={}&page=2")', RANDOM[:24]),
        ("DB_PASSWORD={}", "my_own_2024"),
    ],
)
def test_other_credentials_are_masked(line, value):
    assert mask_text(line.format(value)) == line.format("[masked]")


WRAPPED = [
    'API_KEY = (\n    "{}"\n)\n',
    'API_KEY: Final[str] = (  # noqa\n    # Ours.\n\n    "{}"\n)\n',
    'API_KEY = \\\n    "{}"\n',
    'API_KEY = (\n    "{0}"\n    "{0}"\n)\n',
    'API_KEY = "{0}" \\\n    "{0}"\n',
    'const apiKey: string =\n  "{0}" +\n  "{0}";\n',
    'String token = "{0}"\n    + "{0}";\n',
    'const token =\n  process.env.API_TOKEN ||\n  "{}";\n',
    'key = (\n    os.getenv("API_TOKEN")\n    or "{}"\n)\n',
    'key = os.environ.get(\n    "API_TOKEN",\n    "{}",\n)\n',
    'key = env(\n    "SECRET_KEY",\n    default="{}",\n)\n',
    'connect(\n    password=\n        "{}",\n    user="me",\n)\n',
    'connect(\n    password=(\n        "{}"\n    ),\n)\n',
    '{{\n  "client_secret":\n    "{}",\n  "next": "abc123def456"\n}}\n',
    'headers = {{\n  Authorization:\n    "Bearer {}",\n}}\n',
    'token = """\n{0}\n{0}\n"""\nabc123def456\n',
    'token = """{}"""\n',
    'auth = (\n    "Bearer "\n    "{}"\n)\n',
    "const token = `\n  {}\n`;\n",
    "password = <<-EOT\n  {}\nEOT\n",
    "db:\n  password:\n    {}\n  user: me\n",
    "db:\n  password:  # ours\n    '{}'\n",
    "password: &shared\n  {}\n",
    "- password: |\n    {0}\n    {0}\n  user: me\n",
    "api_key: >-\n  {}\nabc123def456\n",
    "secret: !!binary |\n  {}\n",
    "[db]\npassword =\n    {}\n",
    "db.password=\\\n    {}\n",
    "client --password \\\n  {} \\\n  --verbose\n",
    "client --token \\\n  {} --verbose\n",
    "<password>\n  {}\n</password>\n",
    "<key>ApiKey</key>\n<string>{}</string>\n",
    "env:\n  - name: DB_PASSWORD\n    value: {}\n",
    '{{\n  "name": "DB_PASSWORD",\n  "value": "{}"\n}}\n',
    'variable "db_password" {{\n  type    = string\n  default = "{}"\n}}\n',
]


def signed(text, sign):
    return "".join(sign + line for line in text.splitlines(keepends=True))


@pytest.mark.parametrize("text", WRAPPED)
def test_a_value_below_its_name_is_masked(text):
    for sign, newline, value in product(("", " ", "+", "-"), ("\n", "\r\n"), ("hunter2hunter2x", RANDOM * 5)):
        saved = signed(text, sign).replace("\n", newline)
        assert mask_text(saved.format(value)) == saved.format("[masked]")


@pytest.mark.parametrize("text", WRAPPED)
def test_a_value_that_changes_below_its_name_is_masked_on_both_sides(text):
    def body(old, new):
        lines = text.splitlines(keepends=True)
        return "".join(
            f"-{line.format(old)}+{line.format(new)}" if "{0}" in line or "{}" in line else f" {line.format()}"
            for line in lines
        )

    assert mask_text(body(RANDOM[:20], RANDOM[3:27])) == body("[masked]", "[masked]")


def test_a_name_is_followed_down_its_own_side_of_a_diff():
    body = " password:\n" + "-  old: line\n" * 500 + "+  {}\n-token = (\n+colour = (\n+  'abc123def456'\n-  '{}'\n )\n"
    assert mask_text(body.format(RANDOM, RANDOM)) == body.format("[masked]", "[masked]")


@pytest.mark.parametrize(
    "text",
    [
        'check_password("hunter2hunter2x")',
        'setup_auth("ldap-server1")',
        "const { token, value: amount18dec } = props",
        "password: !include creds/db1.yaml\n",
        "  - value: build1234x\n    name: RELEASE\n",
        "  - name: RELEASE\n    value: build1234x\n  - name: DB_PASSWORD\n",
        "   - name: RELEASE\n     value: build1234x\n+  - name: DB_PASSWORD\n",
    ],
)
def test_a_value_that_only_stands_near_a_name_is_untouched(text):
    assert mask_text(text) == text


def test_the_rest_of_a_key_that_is_split_over_lines_is_masked():
    masked = mask_text(f'API_KEY = (\n  "{KEYS["anthropic-key"]}"\n  "TheRest"\n)')
    assert "TheRest" not in masked and len(list(masked_keys(masked))) == 1


@pytest.mark.parametrize(
    "line", ['auth = "me:{}"', 'token = "v1.{}"', "https://{}:x-oauth-basic@host", "https://{}@host"]
)
def test_a_key_inside_a_longer_secret_is_still_raised(line):
    assert [kind for kind, _ in masked_keys(mask_text(line.format(KEYS["github-token"])))] == ["github-token"]


def test_a_key_in_a_commit_subject_is_never_shown_or_stored(project):
    key = KEYS["github-token"]
    good = project.commit({"a.py": "a = 1\n"})
    project.commit({"a.py": "print(undefined)\n"}, f"Use {key} for now")
    shown = [
        project.run("review", "--commit", "HEAD"),
        project.run("labels", "export", "--with-code", "-"),
        project.run("bisect", good, "--", "grep", "-q", "a = 1", "a.py"),
    ]
    for done in shown:
        assert "Use [masked:github-token:" in done.stdout
        assert key not in done.stdout + done.stderr
    assert not any(key.encode() in path.read_bytes() for path in (project.root / ".git/cervello").glob("*.db*"))


@pytest.mark.parametrize(
    "line",
    [
        "token: OAuth2Token",
        "password: SecretStr",
        "password = password1",
        "secret = base64secret",
        "token = self.token2",
        "private_key: ed25519.PrivateKey",
        "login(password=hashed2value, user=user)",
        'fields = ("password", "address1", "address2")',
        'os.environ.get("DB_PASSWORD", "")',
        'auth = f"Bearer {token}"',
        "Use Bearer authentication-headers here",
        "password: ${DB_PASSWORD_2}",
        "key = [masked:github-token:3fa91c]",
        "token = refresh_token_for_oauth2_user",
        'password = os.environ["DB_PASSWORD_2"]',
        'token = "{prefix}-1234567"',
        'name = "abc123def456"',
        "if not password:\n    fallback2024\n",
        "password:\n  secretKeyRef2:\n    name: db12345678\n",
        "password:\nabc123def456\n",
        "password: |\n  ${{ secrets.DB_PASSWORD_2 }}\n",
        "token: >\n  The token for 2 of the services.\n",
        "token = (\n    self.token2\n)",
        "token = \\\n    refresh_token2\n",
        "token:\n    compute2(value)\n",
        'fields = (\n    "password",\n    "address1",\n    "address2",\n)',
        'queue = "task-' + "0123456789" * 4 + '"',
        "AIza" + RANDOM,
        'if line == "-----BEGIN RSA PRIVATE KEY-----": read_the_rest_of_the_file()',
    ],
)
def test_ordinary_code_is_untouched(line):
    assert mask_text(line) == line


PIECES = [*KEYS.values(), *PEM.splitlines(), "password=", "://a:", "@", '"', "\n+", "\n-", "\n ", RANDOM]
PIECES += ["token:", " |", "(", "\\", " ", "#", '"""', "token>"]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_masking_keeps_every_line_and_its_sign(pieces):
    body = ("+" + "".join(pieces)).encode()
    assert [line[:1] for line in mask(body).split(b"\n")] == [line[:1] for line in body.split(b"\n")]
    once = mask(body).decode()
    assert set(masked_keys(once)) <= set(masked_keys(mask_text(once)))


def test_dismissing_a_secret_file_hides_no_later_secret_in_it(project):
    project.commit()
    project.write({".env": "DB_PASSWORD=hunter2hunter2x\n"})
    (first,) = project.json("review")["findings"]
    project.run("dismiss", first["id"])
    project.write({"notes.txt": "Unrelated\n"})
    assert project.json("review")["findings"] == []
    project.write({".env": f"DB_PASSWORD={RANDOM[:15]}\n"})
    assert len(project.json("review")["findings"]) == 1
    project.commit({".env": "DB_PASSWORD=hunter2hunter2x\n"})
    project.commit({".env": f"DB_PASSWORD=hunter2hunter2x\nTOKEN={KEYS['github-token']}\n"})
    assert len(project.json("review", "--commit", "HEAD")["findings"]) == 1
