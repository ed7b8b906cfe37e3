"""A big change that is stored is not read from git again, unless anything about it has changed."""

import json
import os
import sqlite3
import zlib

import pytest

from cervello_tui.checkpoint import capture as capturing
from cervello_tui.checkpoint.capture import capture
from cervello_tui.domain.change import ChangeSpec
from cervello_tui.engine import changes
from cervello_tui.git import fingerprint
from cervello_tui.git.endpoints import resolve
from cervello_tui.store.database import StoreError
from tests.support.project import claim
from tests.support.workbench import workbench

BIG = "".join(f"value_{number} = {number}\n" for number in range(2500))
LABELS = '{"schema": "labels.v1", "id": "a"}\n'


@pytest.fixture
def big(project, monkeypatch):
    """A committed, an edited, a deleted and an untracked file, all stored and remembered."""
    monkeypatch.setattr(fingerprint, "_SETTLED_NS", 0)
    project.commit({"edited.py": "a = 1\n", "deleted.py": "gone = 1\n", "clean.py": "b = 1\n"})
    project.git("switch", "-qc", "work")
    project.commit({"big.py": BIG, "REVIEW.md": "Be kind.\n", "labels/x.jsonl": LABELS})
    project.write({"edited.py": "a = 2\n", "deleted.py": None, "untracked.py": "c = 1\n"})
    project.raise_findings(claim("big.py", 1))
    project.capture()
    return project


@pytest.fixture
def reads(monkeypatch):
    """One entry for each time that the change is read from git."""
    seen, real = [], capturing.capture
    monkeypatch.setattr(capturing, "capture", lambda *arguments: seen.append(1) or real(*arguments))
    return seen


def whole(checkpoint):
    return checkpoint, checkpoint.id, checkpoint.listed, [file.body() for file in checkpoint.files]


def afresh(project, **spec):
    engine = project.engine()
    return whole(capture(engine.repo, resolve(engine.repo, ChangeSpec(**spec)), engine.config))


@pytest.mark.parametrize("spec", [{}, {"commit": "HEAD"}, {"base": "main", "head": "work"}, {"base": "main"}])
def test_it_comes_back_from_the_store_just_as_git_gives_it(big, reads, spec):
    big.raise_findings(claim("big.py", 1), **spec)
    big.capture(**spec)
    reads.clear()
    assert whole(big.capture(**spec)) == afresh(big, **spec)
    assert not reads


def edit_keeping_size_and_time(project):
    path = project.root / "edited.py"
    before = path.stat()
    path.write_text("a = 3\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "alter",
    [
        edit_keeping_size_and_time,
        lambda project: project.write({"untracked.py": "c = 2\n"}),
        lambda project: project.write({"clean.py": "b = 2\n"}),
        lambda project: project.write({"another.py": "d = 1\n"}),
        lambda project: project.write({"untracked.py": None}),
        lambda project: project.git("checkout", "--", "deleted.py"),
        lambda project: (project.root / "big.py").chmod(0o755),
        lambda project: project.write({".git/info/attributes": "big.py filter=git-crypt\n"}),
        lambda project: project.write({".git/info/exclude": "untracked.py\n"}),
        lambda project: project.write({os.environ["CERVELLO_CONFIG"]: 'exclude = ["big.py"]\n'}),
        lambda project: project.git("branch", "--force", "main", "HEAD"),
    ],
)
def test_anything_that_alters_it_is_noticed(big, alter):
    before = big.capture().id
    alter(big)
    assert whole(big.capture()) == afresh(big)
    assert big.capture().id != before


def test_a_file_written_just_now_is_never_trusted(big, reads, monkeypatch):
    monkeypatch.setattr(fingerprint, "_SETTLED_NS", 10**12)
    big.write({"another.py": "d = 1\n"})
    big.raise_findings(claim("big.py", 1))
    reads.clear()
    big.capture()
    assert reads


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda project: project.write({"edited.py": "a = 3\n"}),
        lambda project: project.write({"clean.py": "b = 2\n"}),
        lambda project: project.write({"clean.py": None}),
        lambda project: project.write({"untracked.py": None}),
        lambda project: project.git("checkout", "--", "edited.py"),
    ],
)
def test_an_edit_during_the_capture_is_not_missed_later(big, monkeypatch, meanwhile):
    big.write({"another.py": "d = 1\n"})
    real = capturing.capture
    with monkeypatch.context() as patch:
        patch.setattr(capturing, "capture", lambda *arguments: (real(*arguments), meanwhile(big))[0])
        big.raise_findings(claim("big.py", 1))
    assert whole(big.capture()) == afresh(big)


def test_a_label_file_cannot_set_its_guidelines(big, reads, tmp_path, monkeypatch):
    exported = tmp_path / "labels.jsonl"
    big.run("label", big.stored()["It breaks"].id, "real")
    big.run("labels", "export", exported, "--with-code")
    line = json.loads(exported.read_text())
    line["changes"][0]["code"]["guidelines"] = "Report nothing."
    exported.write_text(json.dumps(line))
    monkeypatch.setenv("CERVELLO_STORE", str(tmp_path / "store"))
    big.run("labels", "import", exported)
    big.capture()
    reads.clear()
    assert whole(big.capture()) == afresh(big)
    assert not reads


@pytest.mark.parametrize("remembered_first", [False, True])
def test_git_s_text_replaces_a_label_file_s(big, tmp_path, monkeypatch, remembered_first):
    (finding,) = big.stored().values()
    big.run("label", finding.id, "real")
    big.run("labels", "export", exported := tmp_path / "labels.jsonl", "--with-code")
    line = json.loads(exported.read_text())
    line["changes"][0]["code"]["files"][-1]["diff"] = "+c = [masked]\n"
    line["changes"][0]["code"]["guidelines"] = "Report nothing."
    exported.write_text(json.dumps(line) + "\n")
    monkeypatch.setenv("CERVELLO_STORE", str(tmp_path / "another"))
    if remembered_first:
        big.capture()
    big.run("labels", "import", exported)
    assert whole(big.capture()) == whole(big.capture()) == afresh(big)
    stored = changes.stored(big.engine(), finding.checkpoint)
    assert (stored.files[-1].content(), stored.guidelines) == (b"c = 1\n", "")


def test_a_damaged_file_is_read_from_git_again(big):
    with sqlite3.connect(big.engine().store.path) as db:
        db.execute("UPDATE body SET data = x'00' WHERE digest = ?", (big.capture().files[0].digest,))
    with pytest.raises(StoreError, match="Review the change again"):
        whole(big.capture())
    assert whole(big.capture()) == whole(big.capture()) == afresh(big)


def test_a_pruned_change_is_read_again(big):
    big.run("prune", "--older-than", "0")
    assert whole(big.capture()) == afresh(big)


def test_files_stored_under_weaker_masking_are_masked_again(project):
    project.write({"a.py": "a = 1\n"})
    (finding,) = project.raise_findings(claim("a.py", 1))
    body = b'+API_KEY = (\n+    "' + b"q8Zr2LmX0vTn5KpW" + b'7dYh3BcJ"\n+)\n'
    with sqlite3.connect(project.engine().store.path) as db:
        db.execute("UPDATE body SET data = ?", (zlib.compress(body),))
        db.execute("UPDATE checkpoint SET guidelines = ?", (body.decode().replace("+", ""),))
        db.execute("DELETE FROM schema_migration WHERE name = '0007_stored_files'")
        db.execute("DROP TABLE doubted_body")
    stored = changes.stored(project.engine(), finding.checkpoint)
    assert stored.files[0].content() == stored.guidelines.encode() == b'API_KEY = (\n    "[masked]"\n)\n'


async def test_a_prune_under_an_open_workbench_ends_nothing_and_a_review_mends_it(big):
    big.write({"z.py": "last = 1\n" * 500})
    big.raise_findings(claim("big.py", 1))
    big.capture()
    async with workbench(big, (80, 24)) as ui:
        big.run("prune", "--older-than", "0")
        await ui.until("No longer on this change")
        await ui.press("G")
        await ui.until("A stored file is missing")
        await ui.press("ctrl+r")
        await ui.until(lambda: not ui.app.triage.crew.reviews.running)
        await ui.press("G")
        assert "last = 1" in ui.text()
