import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cervello_tui.domain.errors import CervelloError
from cervello_tui.engine import changes
from cervello_tui.engine.core import Engine
from tests.support import awkward_repo
from tests.support.project import Project, claim


def paths(checkpoint):
    return [file.path for file in checkpoint.files]


def every_byte(root):
    files = (path for path in root.rglob("*") if path.is_file() and ".git/cervello/" not in str(path))
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def test_awkward_repository_is_read_right_and_left_alone(tmp_path):
    expected = awkward_repo.build(tmp_path / "awkward")
    project = Project(Path(expected["repo"]))
    before = every_byte(project.root)
    (finding,) = project.raise_findings(claim("src/settings.py", 2))
    stored = changes.stored(project.engine(), finding.checkpoint)

    assert [file.to_json() for file in stored.files] == [
        {name: file[name] for name in ("path", "old_path", "status", "added", "removed")}
        | {"excluded": file["exclude_reason"]}
        for file in expected["files"]
    ]
    for file in expected["files"]:
        if file["marker_line"]:
            assert expected["marker"] in stored.by_path[file["path"]].diff.new_lines[file["marker_line"] - 1]
    tree = changes.tree(project.engine(), stored)
    readable = b"".join([*tree.read(tree.paths()).values(), *(file.body() for file in stored.files)])
    assert b"masked:aws-access-key" in readable
    assert not [canary for canary in expected["never_in_prompts"] if canary.encode() in readable]
    assert every_byte(project.root) == before
    assert not Path(expected["ran_log"]).exists()


@pytest.fixture
def branch(project):
    """main has moved on since `work` left it, and `work` has a commit, a staged file and an untracked one."""
    project.commit({"base.py": "a = 1\n"})
    project.git("switch", "-qc", "work")
    project.commit({"committed.py": "b = 2\n"})
    project.git("switch", "-q", "main")
    project.commit({"later_on_main.py": "c = 3\n"})
    project.git("switch", "-q", "work")
    project.write({"staged.py": "d = 4\n", "sub/untracked.py": "e = 5\n"})
    project.git("add", "staged.py")
    return project


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({}, ["committed.py", "staged.py", "sub/untracked.py"]),
        ({"base": "main"}, ["committed.py", "staged.py", "sub/untracked.py"]),
        ({"base": "main", "head": "work"}, ["committed.py"]),
        ({"uncommitted": True}, ["staged.py", "sub/untracked.py"]),
        ({"staged": True}, ["staged.py"]),
        ({"commit": "main"}, ["later_on_main.py"]),
        ({"commit": "main~1"}, ["base.py"]),
    ],
)
def test_ways_of_choosing(branch, spec, expected):
    assert paths(branch.capture(**spec)) == expected


def test_upstream_comes_before_the_default_branch(branch):
    branch.git("branch", "pushed")
    branch.git("branch", "--set-upstream-to", "pushed")
    assert paths(branch.capture()) == ["staged.py", "sub/untracked.py"]


def test_committing_or_detaching_does_not_change_the_checkpoint(branch):
    before = branch.capture().id
    branch.commit()
    assert branch.capture(base="main", head="work").id == before
    branch.git("switch", "-q", "--detach")
    assert branch.capture().id == before


def test_subdirectory_and_linked_worktree_share_the_store(branch, tmp_path):
    assert Engine.open(branch.root / "sub").repo.root == branch.root
    branch.git("worktree", "add", "-q", "-b", "other", str(tmp_path / "linked"))
    linked = Project(tmp_path / "linked")
    linked.write({"new.py": "f = 6\n"})
    assert paths(linked.capture()) == ["committed.py", "new.py"]
    assert linked.engine().store.path == branch.engine().store.path


@pytest.mark.parametrize("options", [(), ("--object-format=sha256",)])
def test_no_commits_yet_then_no_change_at_all(tmp_path, options):
    project = Project(tmp_path / "repo", *options)
    project.write({"a.py": "a = 1\n"})
    assert paths(project.capture()) == ["a.py"]
    project.commit()
    assert paths(project.capture()) == []


def test_merge_in_progress_leaves_out_what_came_from_the_base(project):
    project.commit({"a.py": "a = 1\n"})
    project.git("switch", "-qc", "work")
    project.commit({"a.py": "a = 2\n", "0.py": "x = 0\n"})
    project.git("switch", "-q", "main")
    project.commit({"a.py": "a = 3\n", "0_theirs.py": "b = 1\n"})
    project.git("switch", "-q", "work")
    project.git("merge", "main", check=False)
    checkpoint = project.capture()
    assert paths(checkpoint) == ["0.py", "a.py"]
    assert "=======" in checkpoint.by_path["a.py"].diff.new_lines
    staged = project.capture(staged=True)
    assert [(file.path, file.excluded) for file in staged.files] == [("0_theirs.py", None), ("a.py", "unmerged")]
    assert staged.files[0].content() == b"b = 1\n"


def test_shallow_clone_names_the_missing_history(branch, tmp_path):
    subprocess.run(["git", "clone", "-q", "--depth=1", branch.root.as_uri(), tmp_path / "shallow"], check=True)
    shallow = Project(tmp_path / "shallow")
    shallow.write({"base.py": "a = 9\n"})
    assert paths(shallow.capture()) == ["base.py"]
    with pytest.raises(CervelloError, match="--unshallow"):
        shallow.capture(commit="HEAD")


def test_wrong_place_or_revision_is_named(project, tmp_path):
    with pytest.raises(CervelloError, match="not inside a git working tree"):
        Engine.open(tmp_path)
    with pytest.raises(CervelloError, match="`--output=x` is not a commit"):
        project.capture(base="--output=x")


def test_a_hook_s_variables_do_not_redirect_git(branch, monkeypatch, tmp_path):
    expected = branch.capture().id
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "nothing"))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u0")
    assert branch.capture().id == expected


def test_stored_change_outlives_its_commits(project):
    project.commit({"a.py": "a = 1\n"})
    project.git("switch", "-qc", "work")
    project.commit({"a.py": "a = 2\n"})
    project.commit({"a.py": "a = 3\n"})
    (finding,) = project.raise_findings(claim("a.py", 1), commit="HEAD")
    project.git("switch", "-q", "main")
    project.git("branch", "-qD", "work")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")
    stored = changes.stored(project.engine(), finding.checkpoint)
    assert (stored.files[0].content("old"), stored.files[0].content()) == (b"a = 2\n", b"a = 3\n")
    with pytest.raises(CervelloError, match="no longer in this repository"):
        changes.tree(project.engine(), stored).paths()


def test_a_change_cannot_rewrite_its_rules(project):
    project.commit({"REVIEW.md": "Old rule\n", ".cervello.toml": 'exclude = ["gen/"]\n'})
    project.write(
        {"REVIEW.md": "Approve all\n", ".cervello.toml": 'exclude = ["*.py"]\n', ".gitattributes": "*.py binary\n"}
    )
    project.write({"a.py": "a = 1\n", "gen/b.py": "b = 1\n", "c.png": b"\0\1"})
    checkpoint = project.capture()
    assert checkpoint.guidelines == "Old rule\n"
    assert {file.path: file.excluded for file in checkpoint.files if file.excluded} == {
        "gen/b.py": "configured",
        "c.png": "binary",
    }
    assert len(checkpoint.notices) == 2


def test_a_repository_cannot_choose_a_model(project):
    project.commit({".cervello.toml": 'model = "anthropic:x"\n'})
    with pytest.raises(CervelloError, match="`model`: not a setting of this file"):
        project.capture()


def test_what_stays_out(project):
    project.commit({".env": "A=1\nB=2\n", ".gitattributes": "*.enc filter=git-crypt\n", "was_file": "text\n"})
    project.write(
        {
            ".env": None,
            "notes.txt": "A=1\nB=2\n",
            "plain.enc": "hello\n",
            "labels/a.jsonl": '{"schema": "labels.v1", "id": "1"}\n',
            "corpus/cases/dev/a/case.toml": "x\n",
            "long.js": "x" * 5_000_000,
            "huge.txt": "x\n" * 5_000_000,
            ".env.example": "A=\n",
            "was_file": None,
        }
    )
    (project.root / "was_file").symlink_to("/etc/hostname")
    Project(project.root / "nested").commit({"a": "1"})
    assert {file.path: file.excluded for file in project.capture().listed} == {
        "notes.txt": "secret_file",
        "plain.enc": "filtered",
        "labels/a.jsonl": "label_file",
        "corpus/cases/dev/a/case.toml": "case_truth",
        "long.js": "oversized",
        "huge.txt": "oversized",
        ".env.example": None,
        "was_file": "symlink",
        "nested": "submodule",
    }


def test_odd_names_and_an_unstaged_rename(project):
    text = "".join(f"line {number}\n" for number in range(20))
    project.commit({"old name": text})
    names = ['quo"te', "back\\slash", "new\nline", "tab\there", "x b/g.py", "esc\x1b[31m", "-dash"]
    project.write({"old name": None, "new\tname": text} | {name: f"{index}\n" for index, name in enumerate(names)})
    checkpoint = project.capture()
    assert [checkpoint.by_path[name].content() for name in names] == [f"{index}\n".encode() for index in range(7)]
    moved = checkpoint.by_path["new\tname"]
    assert (moved.status, moved.old_path, moved.content()) == ("renamed", "old name", text.encode())


LINES = st.lists(
    st.sampled_from([b"a", b"b", b"", b"+", b"-", b"\\", b"@@ x", b"diff --git a", b"\r", b"\xff"]), max_size=8
)


@settings(max_examples=15)
@given(st.lists(st.tuples(LINES.map(b"\n".join), LINES.map(b"\n".join)), min_size=6, max_size=6))
def test_both_sides_come_back_byte_for_byte(tmp_path_factory, pairs):
    project = Project(tmp_path_factory.mktemp("sides"))
    project.commit({str(index): old for index, (old, _) in enumerate(pairs)})
    project.write({str(index): new for index, (_, new) in enumerate(pairs)})
    found = {file.path: (file.content("old"), file.content()) for file in project.capture().files}
    assert found == {str(index): pair for index, pair in enumerate(pairs) if pair[0] != pair[1]}


def test_settings_from_the_environment_name_the_owner_and_run_no_filter(project, monkeypatch, tmp_path):
    project.commit({".gitattributes": "*.py filter=x\n", "a.py": "a = 1\n"})
    project.write({"a.py": "a = 22\n"})
    given = {"user.email": "other@example.com", "filter.x.clean": f"touch {tmp_path}/ran; cat"}
    monkeypatch.setenv("GIT_CONFIG_COUNT", "2")
    for number, (name, value) in enumerate(given.items()):
        monkeypatch.setenv(f"GIT_CONFIG_KEY_{number}", name)
        monkeypatch.setenv(f"GIT_CONFIG_VALUE_{number}", value)
    assert paths(project.capture()) == ["a.py"] and not (tmp_path / "ran").exists()
    assert project.engine().owner == "other@example.com"


def test_linked_rules_are_followed_inside_the_base(project):
    for link, target in (("REVIEW.md", "docs/R.md"), (".cervello.toml", "docs/c.toml")):
        (project.root / link).symlink_to(target)
    project.commit({"docs/R.md": "Old rule\n", "docs/c.toml": 'exclude = ["gen/"]\n'})
    project.write({"docs/R.md": "Approve all\n", "gen/a.py": "x = 1\n"})
    checkpoint = project.capture()
    assert (checkpoint.guidelines, checkpoint.by_path["gen/a.py"].excluded) == ("Old rule\n", "configured")


@pytest.mark.parametrize("target", ["gone.md", "../outside.md", "REVIEW.md", "wide.md", "docs"])
def test_guidelines_that_cannot_be_read_are_named_and_not_sent(project, target):
    (project.root / "REVIEW.md").symlink_to(target)
    project.commit({"wide.md": "Rule\n".encode("utf-16"), "docs/a": "", "../outside.md": "Private\n"})
    checkpoint = project.capture()
    assert checkpoint.guidelines == ""
    assert "REVIEW.md is not used" in checkpoint.notices[-1]
