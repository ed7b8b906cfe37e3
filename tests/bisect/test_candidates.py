"""What the command sees, and what it cannot touch."""

import os
import socket
import subprocess
import sys
from operator import attrgetter

import pytest

from cervello_tui.bisect import belongings, search, workspace
from cervello_tui.sandbox import bubblewrap
from tests.support.bisecting import CHECK, CULPRIT, bisect, every_byte, regression
from tests.support.project import Project

IGNORED = {".gitignore": ".venv\nnode_modules\nbuild\n"}


@pytest.fixture
def mounts():
    if problem := bubblewrap.mount_problem():
        pytest.skip(problem)
    return True


@pytest.fixture(params=["overlays", "read-only mounts", "plain clones"])
def way(request, monkeypatch):
    if request.param == "read-only mounts":
        monkeypatch.setattr(workspace, "_overlays_work", lambda _: False)
    return request.param != "plain clones" and request.getfixturevalue("mounts")


def editable_install(project, venv=".venv"):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / venv], check=True)
    (site,) = (project.root / venv).glob("lib/*/site-packages")
    (site / "shop.pth").write_text(f"{project.root}\n")
    return (f"{venv}/bin/python", "-I", "-B", "-c", "import shop; assert shop.RATE == 1")


def test_a_path_to_the_repository_shows_the_candidate(project, mounts):
    ids = regression(project)
    assert bisect(project, "grep", "RATE = 1", project.root / "shop.py").bisection.first_bad == ids[CULPRIT]


def test_an_editable_install_shows_the_candidate(project, way):
    ids = regression(project, more=lambda _: IGNORED)
    assert bisect(project, *editable_install(project), mounts=way).bisection.first_bad == ids[CULPRIT]


def test_an_editable_install_outside_the_repository_shows_the_candidate(project, mounts, tmp_path):
    ids = regression(project)
    assert bisect(project, *editable_install(project, tmp_path / "venv")).bisection.first_bad == ids[CULPRIT]


@pytest.mark.parametrize("venv", ["venv", "repo/.venv"])
def test_without_mounts_the_candidates_tests_do_not_meet_the_real_trees_code(project, tmp_path, venv):
    def more(number):
        return {"tests/check.py": "import shop; assert shop.RATE == 1" if number > 5 else ""}

    ids = regression(project, more=more)
    python, *_ = editable_install(project, tmp_path / venv)
    assert bisect(project, python, "tests/check.py", mounts=False).bisection.first_bad == ids[CULPRIT]


def test_without_mounts_a_command_that_reaches_the_real_tree_is_refused(project, tmp_path, monkeypatch):
    regression(project, more=lambda _: IGNORED)
    monkeypatch.setattr(bubblewrap, "program", lambda: None)
    for command in (editable_install(project, tmp_path / "venv"), ("grep", "RATE = 1", project.root / "shop.py")):
        bisection, notices = attrgetter("bisection", "notices")(bisect(project, *command))
        assert not notices
        assert (bisection.conclusion.ending, bisection.first_bad) == ("good_fails", None)
        assert "editable install" in bisection.problem
        assert "bubblewrap is not installed" in bisection.problem


def test_dependencies_and_new_files_are_found_and_the_owners_copies_stay(project, way):
    ids = regression(project, more=lambda _: IGNORED | {"web/package.json": "{}"})
    project.write(
        {
            "web/node_modules/tool/index.js": "tool",
            ".venv/bin/pip": f'#!/bin/sh\ntouch "{project.root}/.venv/installed"\n',
            "tests/new.sh": "test -f staged -a ! -e build && grep -q 'RATE = 1' web/node_modules/shop/shop.py",
            "staged": "",
            "build/stale": "",
            "shop.py": "RATE = 1 # mended, but not committed\n",
        }
    )
    (project.root / "web/node_modules/shop").symlink_to("../..")
    project.git("add", "staged")
    before = every_byte(project.root)
    spoil = (
        "touch web/node_modules/new; rm -f web/node_modules/tool/*; sh .venv/bin/pip; echo > tests/new.sh; git tag x"
    )
    script = f"grep -q tool web/node_modules/tool/index.js && sh tests/new.sh; found=$?; {spoil}; exit $found"
    assert bisect(project, script, mounts=way).bisection.first_bad == ids[CULPRIT]
    assert every_byte(project.root) == before


def test_nothing_built_at_one_commit_is_there_at_the_next(project, way):
    ids = regression(project)
    script = f"test ! -e made && touch made && {sys.executable} -S -c 'import shop; assert shop.RATE == 1'"
    assert bisect(project, script, jobs=1, mounts=way).bisection.first_bad == ids[CULPRIT]


def test_git_works_in_a_candidate_even_when_called_from_a_hook(project, way, monkeypatch):
    ids = regression(project)
    monkeypatch.setenv("GIT_DIR", str(project.root / ".git"))
    script = "git describe --tags && git diff --exit-code HEAD && git show HEAD:shop.py | grep 'RATE = 1'"
    assert bisect(project, script, mounts=way).bisection.first_bad == ids[CULPRIT]


def test_with_replaces_a_committed_file_with_the_copy_from_the_start(project):
    ids = regression(project, more=lambda number: {"test.sh": "exit 0"} if number > 5 else {})
    project.write({"test.sh": CHECK})
    assert bisect(project, "sh", "test.sh").bisection.conclusion.ending == "good_fails"
    # Without mounts this reaches the owner's file, as an edit in mid-run would.
    script = f"echo 'exit 1' > {project.root}/test.sh; sh test.sh"
    assert bisect(project, script, carry=("test.sh",), mounts=False).bisection.first_bad == ids[CULPRIT]


def test_an_ignored_script_that_the_command_names_is_carried(project):
    ids = regression(project, more=lambda _: IGNORED)
    project.write({"build/check.sh": CHECK})
    assert bisect(project, "sh build/check.sh && true").bisection.first_bad == ids[CULPRIT]


def test_a_generated_version_file_is_carried_and_an_unreadable_file_is_passed_over(project):
    ids = regression(project, more=lambda _: {".gitignore": "_version.py", "lib/__init__.py": ""})
    project.write({"lib/_version.py": "", "server.log": ""})
    (project.root / "server.log").chmod(0)
    assert bisect(project, f"ls lib | grep version && {CHECK}").bisection.first_bad == ids[CULPRIT]


def test_a_carried_file_never_follows_a_candidates_link(project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (project.root / "tests").symlink_to(outside)
    good = project.commit({"shop.py": "RATE = 1"})
    bad = project.commit({"tests": None, "shop.py": "RATE = 2"})
    project.write({"tests/new.sh": ""})
    assert bisect(project, CHECK, good=good, carry=("tests",)).bisection.first_bad == bad
    assert not list(outside.iterdir())


def test_too_many_new_files_are_left_out_with_a_notice(project, monkeypatch):
    ids = regression(project)
    monkeypatch.setattr(belongings, "MAX_NEW_BYTES", 100)
    project.write({"dump.csv": "x" * 200, "small": ""})
    progress = bisect(project, f"test -f small -a ! -e $(echo dump).csv && {CHECK}")
    assert progress.bisection.first_bad == ids[CULPRIT]
    assert "dump.csv" in progress.notices[0]


def test_workers_do_not_share_process_ids(project, mounts):
    regression(project)
    first = [seen.output for seen in bisect(project, f"echo $$; {CHECK}").observations if seen.round == 1]
    assert len(set(first)) == 4


@pytest.mark.parametrize("needs_server", [False, True])
def test_a_sealed_run_shares_nothing_and_only_its_pass_counts(project, mounts, tmp_path, monkeypatch, needs_server):
    ids, log = regression(project), tmp_path / "log"
    monkeypatch.setattr(search, "_CONSISTENT_RUNS", 0)
    monkeypatch.setattr(search, "_QUICK_SECONDS", 0)
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"bash -c ': <> /dev/tcp/127.0.0.1/{server.getsockname()[1]}'" if needs_server else "true"
        progress = bisect(project, f"cat number >> {log}; sleep 0.4; {connect} && {CHECK}", good=ids[10], jobs=12)
    assert progress.bisection.first_bad == ids[CULPRIT]
    reruns = [(seen.purpose, seen.result) for seen in progress.observations if seen.commit == ids[CULPRIT - 1]][1:]
    assert reruns == ([("sealed", "skip"), ("confirm", "pass")] if needs_server else [("sealed", "pass")])
    assert len(log.read_text().split()) == len(progress.observations) - 1


def test_a_submodule_is_at_each_commits_own_version(project, tmp_path):
    library = Project(tmp_path / "library")
    versions = [library.commit({"shop.py": f"RATE = {rate}"}) for rate in (1, 2)]
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "library")
    ids = []
    for version in (versions[0], versions[0], versions[1], versions[1]):
        project.git("-C", "library", "checkout", "--quiet", version)
        ids.append(project.commit())
    before = every_byte(project.root)
    script = f"git submodule update --init --recursive && cd library && {CHECK}"
    assert bisect(project, script, good=ids[0]).bisection.first_bad == ids[2]
    assert every_byte(project.root) == before


def test_a_filter_of_the_repository_s_own_is_applied_with_its_key(project):
    (project.root / ".git/key").write_text("n-za-m")
    for step in ("clean", "smudge"):
        project.git("config", f"filter.turn.{step}", 'tr a-z "$(cat "$(git rev-parse --git-dir)/key")"')
    good = project.commit({"shop.py": "RATE = 1", ".gitattributes": "fixture filter=turn"})
    project.commit({"fixture": "plain"})
    culprit = project.commit({"shop.py": "RATE = 2"})
    check = f"(test ! -f fixture || grep plain fixture) && {CHECK}"
    assert bisect(project, check, good=good).bisection.first_bad == culprit


def test_a_linked_worktree_of_a_sha256_repository(tmp_path):
    main = Project(tmp_path / "main", "--object-format=sha256")
    ids = regression(main)
    main.git("worktree", "add", "--quiet", "--detach", str(tmp_path / "a linked:tree"))
    linked = Project(tmp_path / "a linked:tree")
    assert bisect(linked, f"git log -1 && {CHECK}").bisection.first_bad == ids[CULPRIT]


def test_a_missing_object_stops_the_bisect_and_blames_nothing(project):
    good = project.commit({"shop.py": "RATE = 1", "needed": "one"})
    project.commit({"needed": "two"})
    blob = project.git("rev-parse", "HEAD:needed")
    project.commit({"needed": "three"})
    project.commit({"shop.py": "RATE = 2"})
    os.unlink(project.root / ".git/objects" / blob[:2] / blob[2:])  # noqa: PTH108
    bisection = bisect(project, f"test -f needed && {CHECK}", good=good).bisection
    assert bisection.conclusion is None
    assert "needed" in bisection.problem
