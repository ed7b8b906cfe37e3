import subprocess
import sys

import pytest

from cervello_tui.domain.errors import CervelloError
from cervello_tui.engine import findings, verifying
from cervello_tui.sandbox import bubblewrap
from tests.support.project import claim

MODEL = "ollama:tiny"
HEAD = "import os, time, unittest, pytest\nfrom shop import name, total\n"
VERIFIED, SUSPECTED, GAP = "verified_defect", "suspected_defect", "verification_gap"
SHARED = "@pytest.fixture(scope='module')\ndef one(): return total([1])\n"
CHILD = "python -c 'import shop; assert shop.total([1])'"
KEY = "AKIA" + "Q7" * 8


def snapshot(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file() and "cervello" not in path.parts}


def test_the_command_verifies_with_a_test_as_windows_saves_it_and_leaves_the_repository_alone(shop):
    shop.project.write({"shop.py": "the owner has moved on"})
    before = snapshot(shop.project.root)
    test = shop.file("\ufeff" + shop.proof.replace("\n", "\r\n"), "My Check.PY")
    finding = shop.project.json("verify", shop.finding.id[:6], "--test", test)
    (evidence,) = finding["evidence"]
    assert (finding["status"], evidence["kind"], evidence["exit_code"]) == (VERIFIED, "test", 1)
    assert "assert 2 == 3" in evidence["output"] and evidence["command"].startswith("python -m pytest")
    assert evidence["output"].startswith("F\n=== FAILURES\n___ test_total\n")
    assert evidence["details"]["test"] == shop.proof
    assert evidence["details"]["base"].startswith("New:")
    assert snapshot(shop.project.root) == before


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("def test(): assert total([0, 2]) == 2", SUSPECTED, "ran the cited lines and passed"),
        ("def test(): assert name() == 'x'", SUSPECTED, "without running the cited lines"),
        ("def test_a(): total([])\ndef test_b(): assert name() == 'x'", SUSPECTED, "without running the cited lines"),
        ("def test():\n    total([1])\n    assert False", SUSPECTED, "line 5 fails whatever the code does"),
        ("def test(): total(None)", GAP, "not on an assertion. TypeError"),
        ("import missing", GAP, "No module named 'missing'"),
        ("def test(): pytest.skip('no database')", GAP, "no database"),
        ("", GAP, "No test in the file ran"),
        ("def test():\n    total([])\n    os._exit(0)", GAP, "ended early, with exit code 0"),
        ("@pytest.fixture\ndef f(): assert total([1]) == 1\ndef test(f): pass", GAP, "not on an assertion"),
        ("total([])\nasync def test(): pass", GAP, "not on an assertion"),
        ("class T(unittest.TestCase):\n    def test(self): self.assertEqual(total([1]), 1)", VERIFIED, "failed on an"),
        ("assert total([1]) == 1", GAP, "Assert inside a `def test_...`. assert 0 == 1"),
        ("@pytest.mark.xfail\ndef test(): assert total([1]) == 1", GAP, "Remove the `xfail`"),
        (f"{SHARED}def test_a(one): pass\ndef test_b(one): assert one == 1", VERIFIED, "failed on an"),
        (f"{SHARED}def test_a(one): pass\ndef test_b(): assert name() == 'x'", SUSPECTED, "without running"),
        (f"def test(): assert os.system({CHILD!r}) == 0", VERIFIED, "failed on an"),
        (f"def test_a(): os.system({CHILD!r})\ndef test_b(): assert not name()", SUSPECTED, "without running"),
    ],
)
async def test_what_each_kind_of_test_proves(shop, body, status, words):
    evidence = await shop.verify(f"{HEAD}{body}\n")
    assert shop.finding.status == status
    assert words in f"{evidence.summary} {evidence.details.get('reason')}"


async def test_a_finding_that_moved_is_tested_where_it_was_raised(shop):
    shop.project.write({"shop.py": "\n" * 4 + (shop.project.root / "shop.py").read_text()})
    (shop.finding,) = findings.of_change(shop.project.engine(), shop.project.capture())
    evidence = await shop.verify(shop.proof)
    assert (evidence.status, evidence.details["lines_run"], shop.finding.location.start_line) == (VERIFIED, "2", 6)


async def test_a_test_in_another_encoding_is_refused(shop):
    (file := shop.file("")).write_bytes("assert name() == 'café'".encode("cp1252"))
    with pytest.raises(CervelloError, match="Save it as UTF-8"):
        await verifying.verify(shop.project.engine(), shop.finding, test=file)


async def test_a_time_out_is_a_gap(shop):
    evidence = await shop.verify(f"{HEAD}time.sleep(60)", timeout=0.3)
    assert (evidence.status, evidence.details["reason"]) == (GAP, "It timed out after 0.3 s.")


async def test_says_when_the_base_fails_too(case):
    old = case({"shop.py": "def total(prices):\n    return 0\n"})
    assert (await old.verify(old.proof)).details["base"].startswith("Not new:")
    assert not verifying.passed_on_base(old.finding)


async def test_a_base_without_the_code_is_not_called_a_pass(case):
    new = case({"README": "A shop"})
    evidence = await new.verify(new.proof)
    assert evidence.status == VERIFIED and evidence.details["base"].startswith("Unknown")


async def test_an_editable_install_in_a_venv_without_pytest_finds_the_checkpoint(case, project):
    project.commit({".gitignore": ".venv\n", "pytest.ini": "[pytest]\naddopts = --cov\n"})
    shop = case(path="packages/lib/shop.py")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    (site,) = project.root.glob(".venv/lib/*/site-packages")
    (site / "shop.pth").write_text(f"{project.root / 'packages/lib'}\n")
    (site / "dependency.py").write_text("")
    project.git("checkout", "packages")
    evidence = await shop.verify(f"import dependency\n{shop.proof}")
    assert evidence.status == VERIFIED and verifying.passed_on_base(shop.finding)
    assert "(.venv/bin/python), which has no pytest and borrows Cervello's" in evidence.details["ran_with"]


async def test_a_project_in_a_subfolder_has_its_own_venv_src_and_generated_version(case, project):
    package = {"api/src/lib/__init__.py": "from ._version import number", "api/pyproject.toml": ""}
    project.commit({".gitignore": ".venv\n_version.py\nlocal.py\n"} | package)
    shop = case(path="api/src/shop.py")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / "api/.venv"], check=True)
    project.write({"api/src/lib/_version.py": "number = 1", "api/src/lib/local.py": ""})
    evidence = await shop.verify(f"import lib, os\nassert not os.path.exists('api/src/lib/local.py')\n{shop.proof}")
    assert evidence.status == VERIFIED and verifying.passed_on_base(shop.finding)
    assert "(api/.venv/bin/python)" in evidence.details["ran_with"]


async def test_a_venv_that_the_repository_tracks_is_never_started(case, project, tmp_path):
    project.write({".venv/bin/python": f"#!/bin/sh\ntouch '{tmp_path}/started'\n"})
    (project.root / ".venv/bin/python").chmod(0o755)
    shop = case(path="src/shop.py")
    assert (await shop.verify(shop.proof)).status == VERIFIED
    assert not (tmp_path / "started").exists()


async def test_a_test_in_the_repository_keeps_its_place_and_its_fixtures(case, project):
    project.commit({"tests/conftest.py": "import pytest\n@pytest.fixture\ndef prices(): return [1, 2]\n"})
    shop = case()
    source = "from shop import total\ndef test_ok(): pass\ndef test_sum(prices): assert total(prices) == 3\n"
    evidence = await shop.verify(source, "repo/tests/test_shop.py")
    assert (evidence.details["test_file"], evidence.details["failing_test"]) == ("tests/test_shop.py", "test_sum")


async def test_a_failure_that_masking_caused_is_no_proof(case):
    shop = case(change={"shop.py": f"def key():\n    return '{KEY}'\n"})
    evidence = await shop.verify(
        f"from shop import key\ndef test():\n    print('{KEY}')\n    assert key() == '{KEY}'\n"
    )
    assert evidence.status == GAP and "masked" in evidence.details["reason"]
    assert KEY not in repr(evidence)


async def test_the_model_repairs_a_broken_test_and_is_not_paid_twice(shop, model_server):
    broken = f"raise OSError('{KEY[:8]}' + '{KEY[8:]}')"
    model_server.script = [{"test": broken}, {"test": f"```python\n{shop.proof}```"}]
    evidence = await shop.verify(model=MODEL)
    assert (evidence.status, evidence.details["test"]) == (VERIFIED, shop.proof)
    first, second = (call.prompt for call in model_server.calls)
    assert "2     return sum(prices[1:])" in first
    assert "OSError: [masked:aws-access-key" in second and KEY not in second
    await shop.verify(model=MODEL)
    assert (len(model_server.calls), len(shop.finding.evidence)) == (2, 1)


@pytest.mark.parametrize("repair", [{"test": "import absent"}, "refusal"])
async def test_there_is_only_one_repair(shop, model_server, repair):
    model_server.script = [{"test": "def test(:"}, repair]
    evidence = await shop.verify(model=MODEL)
    assert (evidence.status, evidence.summary, len(model_server.calls)) == (GAP, "The test is broken.", 2)


async def test_a_model_that_sees_no_test_leaves_a_gap(shop, model_server):
    model_server.answer = {"test": "", "obstacle": "It is about naming."}
    assert (await shop.verify(model=MODEL)).details["reason"] == "The model wrote no test. It is about naming."


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
async def test_with_no_sandbox_nothing_runs_and_no_model_is_asked(shop, model_server, monkeypatch, tmp_path):
    monkeypatch.setattr(bubblewrap, "program", lambda: None)
    for source in (None, f"open({str(tmp_path / 'ran')!r}, 'w')"):
        evidence = await shop.verify(source, model=MODEL)
        assert evidence.status == GAP and "bubblewrap is not installed" in evidence.details["reason"]
    assert not model_server.calls and not (tmp_path / "ran").exists()


def test_a_language_without_a_runner_is_a_gap_and_exits_2(case):
    go = case(path="shop.go")
    assert "There is no runner for shop.go" in go.project.run("verify", go.finding.id, status=2).stdout


@pytest.mark.parametrize(
    ("source", "name", "words"),
    [
        (None, "", "Choose one with --model, or bring a test with --test"),
        ("", "check.js", "Give a pytest file"),
        ("#" * 300_000, "check.py", "the limit for a test"),
        ("d\0e\0f\0", "check.py", "Save it as UTF-8"),
        ("", "repo/shop.py", "the file that the finding cites"),
    ],
    ids=["no test", "language", "size", "utf-16", "cited file"],
)
async def test_refuses_with_the_cure(shop, source, name, words):
    with pytest.raises(CervelloError, match=words):
        await shop.verify(source, name)


async def test_judges_other_versions_for_a_bisect(shop, tmp_path, user_config):
    user_config.write_text('exclude = ["private"]')
    engine = shop.project.engine()
    with pytest.raises(CervelloError, match="not verified"):
        await verifying.judge_candidate(engine, shop.finding, tmp_path)
    unseen = "    import os\n    assert not {'.env', '.git', 'private'} & set(os.listdir())\n"
    await shop.verify(f"{shop.proof}{unseen}    assert 'hunter2' not in open('shop.py').read()\n")
    for verdict, body in {"good": "return 3", "bad": "return 2", "skip": "raise OSError"}.items():
        (candidate := tmp_path / verdict).mkdir()
        source = f"password = 'hunter22'\ndef total(prices): {body}"
        files = {"shop.py": source, ".env": "A=1", ".git": "gitdir: elsewhere", "private": "Ours"}
        for name, text in files.items():
            (candidate / name).write_text(text)
        assert (await verifying.judge_candidate(engine, shop.finding, candidate)).verdict == verdict
        assert {path.name for path in candidate.iterdir()} == files.keys()


async def test_a_plain_test_runs_where_the_project_collects_none_by_name(shop, project):
    project.commit({"pytest.ini": "[pytest]\npython_functions =\n", "shop.py": "def total(prices):\n    return 3\n"})
    project.write({"shop.py": "def total(prices):\n    return 2\n"})
    (shop.finding,) = project.raise_findings(claim("shop.py", 2))
    assert (await shop.verify(shop.proof)).status == VERIFIED
