import asyncio
import json
import sys

import pytest

from cervello_tui.checkpoint.secrets import adds_secret
from cervello_tui.engine.review import reviewing
from cervello_tui.review import ruff
from cervello_tui.review.secrets import added_secrets
from cervello_tui.store import runs

KEY = "AKIA" + "Q7X2" * 4
PRIVATE = "-----BEGIN RSA " + "PRIVATE KEY-----\n" + ("MIIEvQ+/" * 8 + "\n") * 3 + "-----END RSA PRIVATE KEY-----\n"


def places(claims):
    return [(str(claim.location), claim.rule) for claim in claims]


async def test_ruff_reports_defects_on_added_lines_whatever_the_repository_configures(project):
    project.commit({"a.py": "import os\nprint(old_fault)\n"})
    project.write(
        {
            "a.py": "import os\nprint(old_fault)\nimport sys,re\nprint(new_fault)\nprint(meant)  # noqa: F821\n",
            "ruff.toml": 'lint.ignore = ["F821"]\n',
            "venv/dist/b.py": "assert (1, 'always true')\n",
        }
    )
    checkpoint = project.capture()
    project.write({"a.py": "edited_since\n"})
    claims = await ruff.check(checkpoint)
    assert places(claims) == [("a.py:4", "F821"), ("venv/dist/b.py:1", "F631")]
    assert (claims[0].title, claims[0].evidence[0].kind) == ("Undefined name `new_fault`", "check")


@pytest.mark.parametrize(
    "first_line",
    [b"x = 1\n", b"\xef\xbb\xbfx = 1\r\n", b"# caf\xe9\n", b"x = '\x0c\xe2\x80\xa8'\n", b"if 1:\r  x = 1\rx = 2\n"],
)
async def test_ruff_cites_gits_lines_however_the_file_is_saved(project, first_line):
    project.write({"a.py": first_line + b"print(fault)"})
    assert places(await ruff.check(project.capture())) == [("a.py:2", "F821")]


async def test_ruff_reports_one_syntax_error_and_no_masked_or_probed_name(project):
    project.write({"a.py": "def f(:\n  x = (\n", "b.py": "try:\n    get_ipython()\nexcept NameError:\n    pass\n"})
    project.write({"d.py": "ReadTheKey2FromSomeVault = 1\ntoken = ReadTheKey2FromSomeVault\n"})
    assert places(await ruff.check(project.capture())) == [("a.py:1", "invalid-syntax")]


def test_added_keys_are_critical_and_shown_masked(project):
    project.commit({"moved.py": f'a = "{KEY}"\nb = 1\nc = 2\n'})
    project.write({"moved.py": f'b = 1\nc = 2\nd = "{KEY}"\n', "new.go": f"// x\n{KEY}\n", "notes.txt": PRIVATE})
    claims = added_secrets(project.capture())
    assert places(claims) == [("new.go:2", "aws-access-key"), ("notes.txt:2-4", "private-key")]
    assert {claim.severity for claim in claims} == {"critical"}
    assert KEY not in repr(claims)


async def test_a_secret_file_is_raised_only_once_it_holds_a_secret(project):
    project.write({".env": "DEBUG=true\n"})
    assert (await reviewing.review(project.engine(), project.capture())).findings == ()
    project.write({".env": "DB_PASSWORD=correct-horse\n"})
    assert places((await reviewing.review(project.engine(), project.capture())).findings) == [(".env:1", "secret-file")]


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("API_TOKEN=tangerine-dream", True),
        ('\ufeffexport api_key = "tangerine-dream"\r', True),
        ('{"client_secret": "tangerine-dream"}', True),
        ("//registry.invalid/:_authToken=tangerine-dream", True),
        ("machine a.invalid login me password tangerine-dream", True),
        ("DATABASE_URL=postgres://app:tangerine-dream@db.invalid/app", True),
        (PRIVATE, True),
        ("db:\n  password: |\n    c0rrect-h0rse", True),
        ("db:\n  password:\n    changeme123", False),
        ("DEBUG=true\nPORT=8080\nTOKEN_TTL=86400000\nAPI_TOKEN=", False),
        ("API_TOKEN=${API_TOKEN}\nSECRET=change-me-please\nSSH_KEY=~/.ssh/id_rsa\nPASSWORD=<yours here>", False),
        ("# The password requirements are in the wiki", False),
        ("DATABASE_URL=postgres://postgres:postgres@db/app", False),
        (PRIVATE.replace("RSA PRIVATE KEY", "CERTIFICATE"), False),
    ],
)
def test_what_counts_as_a_secret_in_a_secret_file(text, holds):
    assert bool(adds_secret("".join(f"+{line}\n" for line in text.split("\n")).encode())) == holds


async def test_a_users_check_reads_the_checkpoint_and_keeps_to_changed_lines(project, user_config):
    project.commit({"a.py": "import os\n", "untouched.py": "import os\n"})
    project.write({"a.py": "import os\nimport re\n"})
    command = [ruff.program(), "check", "--select=F401", "--output-format=sarif"]
    user_config.write_text(f"[checks]\nimports = {json.dumps(command)}")
    for _ in range(2):
        report = await reviewing.review(project.engine(), project.capture())
        assert [(each.reviewer, str(each.location)) for each in report.findings] == [("check:imports", "a.py:2")]
    assert (report.outcome, len(runs.load(project.engine().store))) == ("complete", 3)
    assert not (project.root / ".ruff_cache").exists()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["no-such-program"], "cannot be started"),
        ([], "no command"),
        ([sys.executable, "-c", "raise SystemExit('No rules found')"], "No rules found"),
        ([sys.executable, "-c", "print('a.py: fine')"], "Its output"),
        ([sys.executable, "-c", "print('[]'); raise SystemExit(3)"], "exited 3"),
        ([sys.executable, "-c", "open('a.py', 'w'); print('[]')"], "edited its copy of a.py"),
    ],
)
async def test_a_broken_check_is_never_a_clean_review(project, user_config, command, cause):
    project.write({"a.py": "print(fault)\n"})
    user_config.write_text(f"[checks]\nmine = {json.dumps(command)}")
    report = await reviewing.review(project.engine(), project.capture())
    assert (report.outcome, report.problems[0].paths, len(report.findings)) == ("failed", ("a.py",), 1)
    assert cause in report.problems[0].message


async def test_reviews_at_once_count_as_one_run_of_a_check(project):
    project.write({"a.py": "print(missing)\n"})
    await asyncio.gather(*(reviewing.review(project.engine(), project.capture()) for _ in range(3)))
    assert [run.claims for run in runs.load(project.engine().store) if run.reviewer == "builtin:ruff"] == [1]
