"""The hook under a real `git push`, to a bare repository."""

import re
import shlex
import subprocess
import sys

import pytest

from cervello_tui.domain.errors import CervelloError
from cervello_tui.engine import findings, labelling
from cervello_tui.engine.hooks import installing, leaks, pushing
from cervello_tui.engine.hooks.pushing import Update
from tests.support.project import Project, claim

KEY = "ghp_" + "a1B2" * 9
LEAK = f'TOKEN = "{KEY}"\n'
BROKEN = "print(undefined_name)\n"


@pytest.fixture
def remote(project, tmp_path):
    """The project has `origin`, and the hook."""
    project.git("init", "--quiet", "--bare", str(tmp_path / "origin.git"))
    project.git("remote", "add", "origin", str(tmp_path / "origin.git"))
    installing.install_pre_push(project.engine())
    return tmp_path / "origin.git"


@pytest.fixture
def pushed(project, remote):
    """`main` is on the remote, with a fault that is nobody's news."""
    project.commit({"old.py": BROKEN})
    project.git("push", "--quiet", "--no-verify", "--set-upstream", "origin", "main")
    return project


def push(project, *arguments, goes=True):
    before = project.git("ls-remote", "origin")
    done = subprocess.run(["git", "push", "origin", *arguments], cwd=project.root, capture_output=True, text=True)
    said = done.stdout + done.stderr
    assert (done.returncode == 0, project.git("ls-remote", "origin") != before) == (goes, goes), said
    assert KEY not in said and "Traceback" not in said
    return said


def command_in(said):
    return shlex.split(next(line for line in said.splitlines() if line.startswith("Open ")).partition(": ")[2])[1:]


def test_a_serious_finding_stops_the_push_until_it_is_dismissed(pushed):
    base = pushed.git("rev-parse", "HEAD")
    head = pushed.commit({"new.py": BROKEN})
    pushed.write({"new.py": "print('mended, but not committed')\n", "unsent.py": LEAK})
    said = push(pushed, "main", goes=False)
    assert "new.py:1" in said and "old.py" not in said and "unsent.py" not in said
    assert command_in(said) == ["--base", base[:12], "--head", head[:12]]
    (finding,) = pushed.json("findings", *command_in(said))["findings"]
    pushed.run("dismiss", finding["id"])
    assert "1 hidden" in push(pushed, "main")


def test_what_was_pushed_anyway_does_not_stop_the_next_push(pushed):
    pushed.commit({"new.py": BROKEN + LEAK})
    push(pushed, "main", goes=False)
    pushed.git("push", "--quiet", "--no-verify")
    pushed.commit({"new.py": BROKEN + LEAK + "print(1)\n"})
    push(pushed, "main")


def test_a_fix_beside_the_cited_line_lets_the_push_go(pushed, model_server, monkeypatch):
    monkeypatch.setenv("CERVELLO_MODEL", "ollama:tiny")
    pushed.commit({"new.py": "print(1 / len(input()))\n"})
    push(pushed, "main", goes=False)
    model_server.answer = {"findings": []}
    pushed.commit({"new.py": "# Input is never empty.\nprint(1 / len(input()))\n"})
    push(pushed, "main")


def test_a_first_push_is_reviewed_from_nothing(project, remote):
    project.commit({"settings.py": LEAK})
    project.commit({"more.txt": "more\n"})
    said = push(project, "main", goes=False)
    assert said.count("A secret is added") == 1
    (finding,) = project.json("findings", *command_in(said))["findings"]
    assert (finding["severity"], finding["location"]["path"]) == ("critical", "settings.py")


@pytest.mark.parametrize("path", ["settings.py", "my café/.env"])
def test_a_secret_that_a_later_commit_removes_is_still_pushed(pushed, path):
    leaking = pushed.commit({path: LEAK if path.endswith(".py") else "DB_PASSWORD=c0rrect-h0rse-b4ttery\n"})
    pushed.commit({path: None})
    said = push(pushed, "main", goes=False)
    assert command_in(said) == ["--commit", leaking[:12]]
    (finding,) = pushed.json("findings", "--commit", leaking)["findings"]
    pushed.run("dismiss", finding["id"])
    push(pushed, "main")


def test_an_agent_cannot_wave_a_secret_through(pushed):
    pushed.commit({"settings.py": LEAK, "new.py": BROKEN})
    engine = pushed.engine()
    assert "2 open findings" in push(pushed, "main", goes=False)
    for finding in findings.of_change(engine, pushed.capture()):
        labelling.mark(engine, finding, "dismiss", by="agent:coder")
    said = push(pushed, "main", goes=False)
    assert "A secret is added" in said and "1 hidden" in said


def test_an_agent_cannot_overrule_the_owners_label(pushed):
    pushed.commit({"new.txt": "one\n"})
    engine, (finding,) = pushed.engine(), pushed.raise_findings(claim("new.txt", 1))
    labelling.label(engine, finding, "real")
    labelling.mark(engine, finding, "dismiss", by="agent:coder")
    push(pushed, "main", goes=False)
    labelling.label(engine, finding, "false_positive")
    labelling.mark(engine, finding, "confirm", by="agent:coder")
    assert "1 hidden" in push(pushed, "main")


def test_an_imported_finding_in_another_file_does_not_stop_the_push(pushed):
    pushed.commit({"new.txt": "one\n"})
    pushed.raise_findings(claim("old.py", 1))
    assert len(findings.of_change(pushed.engine(), pushed.capture())) == 1
    push(pushed, "main")


def test_a_remote_that_is_ahead_does_not_make_the_whole_history_new(pushed, remote):
    theirs = pushed.git("--git-dir", str(remote), "commit-tree", "-p", "main", "-m", "Unfetched", "main^{tree}")
    pushed.git("--git-dir", str(remote), "update-ref", "refs/heads/main", theirs)
    pushed.commit({"new.py": "print(1)\n"})
    assert "reviewing 1 commit for main" in push(pushed, "--force", "main")


def test_several_refs_are_each_reviewed_and_a_deletion_is_not(pushed):
    pushed.git("push", "--quiet", "--no-verify", "origin", "main:old")
    pushed.git("switch", "--quiet", "--create", "bad")
    pushed.commit({"bad.py": BROKEN})
    pushed.git("switch", "--quiet", "--create", "good", "main")
    pushed.commit({"good.py": "print(1)\n"})
    pushed.git("tag", "--annotate", "v1", "--message", "One")
    assert "bad.py:1" in push(pushed, "good", "bad", ":old", goes=False)
    assert push(pushed, "good", "v1", ":old").count("cervello: reviewing") == 1


def test_a_merge_is_not_blamed_for_what_the_remote_has(pushed):
    pushed.git("switch", "--quiet", "--create", "topic")
    pushed.commit({"topic.py": BROKEN + LEAK})
    pushed.git("switch", "--quiet", "main")
    pushed.commit({"main.py": BROKEN + LEAK.replace("a1", "c3")})
    pushed.git("push", "--quiet", "--no-verify", "origin", "main", "topic")
    pushed.git("switch", "--quiet", "topic")
    pushed.git("merge", "--quiet", "--no-edit", "main")
    pushed.commit({"own.py": BROKEN})
    assert "1 open finding at" in push(pushed, "topic", goes=False)
    pushed.commit({"own.py": None})
    push(pushed, "topic")


def test_which_commits_a_push_sends(pushed, remote):
    root = pushed.git("rev-parse", "HEAD")
    first = pushed.commit({"a": "1"})
    pushed.git("push", "--quiet", "--no-verify", "origin", "main")
    pushed.git("reset", "--quiet", "--hard", root)
    rewritten = pushed.commit({"a": "2"})
    engine = pushed.engine()

    def sent(remote, ref, theirs, ours=rewritten):
        return [(push.commits, push.bases) for push in pushing.pushes_to(engine, remote, [Update(ours, ref, theirs)])]

    forced = [((rewritten,), (root,))]
    everything = [((rewritten, root), (engine.repo.empty_id("tree"),))]
    assert sent("origin", "refs/heads/main", first) == forced
    assert sent(str(remote), "refs/heads/new", "0" * 40) == forced
    assert sent("origin", "refs/heads/theirs", "1" * 40) == forced
    assert sent("elsewhere", "refs/heads/main", "0" * 40) == everything
    # The remote says that it has no `main`, whatever we last saw.
    assert sent("origin", "refs/heads/main", "0" * 40) == everything
    assert sent("origin", "refs/heads/main", first, ours=root) == []
    assert sent("origin", "refs/tags/blob", "0" * 40, ours=pushed.git("rev-parse", "HEAD:a")) == []


def test_the_threshold_is_the_bases_and_imported_findings_count(pushed):
    pushed.commit({".cervello.toml": 'fail_on = "critical"\n', "new.txt": "one\n"})
    pushed.raise_findings(claim("new.txt", 1))
    push(pushed, "main", goes=False)
    pushed.git("push", "--quiet", "--no-verify")
    pushed.commit({"new.py": BROKEN})
    installing.install_pre_push(pushed.engine(), "major")
    push(pushed, "main", goes=False)
    installing.install_pre_push(pushed.engine())
    push(pushed, "main")


def test_a_failed_review_lets_the_push_go_but_never_a_secret(pushed, model_server, monkeypatch):
    monkeypatch.setenv("CERVELLO_MODEL", "ollama:tiny")
    model_server.answer = lambda call: "missing"
    pushed.commit({"new.py": "print(1)\n"})
    assert "THE REVIEW FAILED" in push(pushed, "main")
    pushed.commit({"settings.py": LEAK})
    assert "THE REVIEW FAILED" in push(pushed, "main", goes=False)


def test_a_damaged_store_lets_the_push_go_but_never_a_secret(pushed):
    pushed.write({".git/cervello/cervello.db": "not a database"})
    pushed.commit({"new.py": BROKEN})
    assert "THE REVIEW FAILED" in push(pushed, "main")
    pushed.commit({"settings.py": LEAK})
    assert "at settings.py:1" in push(pushed, "main", goes=False)


def test_a_remote_model_is_not_used_without_consent(pushed, model_server, user_config):
    user_config.write_text('model = "anthropic:claude-haiku-5-5"\n')
    pushed.commit({"new.py": "print(1)\n"})
    assert "you have not agreed" in push(pushed, "main")
    assert model_server.calls == []


def test_a_broken_setup_lets_the_push_go(pushed, user_config, monkeypatch):
    user_config.write_text("not toml")
    pushed.commit({"new.py": BROKEN})
    assert "not valid TOML" in push(pushed, "main")
    user_config.unlink()
    # Like a Python that no longer has Cervello, this exits 1.
    monkeypatch.setattr(sys, "executable", "/usr/bin/false")
    installing.install_pre_push(pushed.engine())
    pushed.commit({"newer.py": BROKEN})
    assert "Cervello could not run" in push(pushed, "main")


@pytest.mark.parametrize("broken", ["the user's", "the base's"])
def test_broken_settings_never_let_a_secret_go(pushed, user_config, broken):
    if broken == "the user's":
        user_config.write_text("not toml")
    else:
        pushed.commit({".cervello.toml": "not toml"})
        pushed.git("push", "--quiet", "--no-verify")
    pushed.commit({"settings.py": LEAK, ".env": LEAK})
    said = push(pushed, "main", goes=False)
    assert all(text in said for text in ("not valid TOML", "at settings.py:1", "at .env:1"))


def private_key(seed):
    """Like OpenSSH's, these all have the same first line."""
    return f"-----BEGIN OPENSSH PRIVATE {'KEY'}-----\n{'b3Bl' * 17}\n{seed * 17}\n-----END OPENSSH PRIVATE KEY-----\n"


@pytest.mark.parametrize("kept", ["", private_key("Ab1c")], ids=["replaced", "joined"])
def test_a_private_key_that_replaces_or_joins_another_is_news(pushed, kept):
    pushed.commit({"server.pem": private_key("Ab1c")})
    pushed.git("push", "--quiet", "--no-verify")
    pushed.commit({"server.pem": kept + private_key("De2f")})
    assert "1 open finding" in push(pushed, "main", goes=False)
    pushed.commit({"server.pem": None})
    assert "rewrite that commit" in push(pushed, "main", goes=False)


def test_no_place_hides_a_secret_and_each_can_be_allowed(pushed):
    pushed.commit({".cervello.toml": 'exclude = ["fixtures/"]\n', ".gitattributes": "*.lock -diff\n"})
    pushed.git("push", "--quiet", "--no-verify")
    keys = [f"{KEY[:-1]}{number}" for number in range(6)]
    files = {
        "big.json": "[]\n" * 700_000 + keys[0],
        "fixtures/é key.py": keys[1],
        "fixtures/one": private_key("Ab1c"),
        "fixtures/two": private_key("De2f"),
        "deps.lock": keys[2],
        "program": f"\0{keys[3]}\0",
        ".env": "DB_PASSWORD=c0rrect-h0rse\r\n".encode("utf-16"),
        "signing.p12": b"\x30\x82\0\1",
    }
    pushed.commit(files, f"Add things\n\nTry it with {keys[4]}")
    pushed.commit({"big.json": None})
    pushed.git("tag", "--annotate", "v1", "--message", keys[5], "origin/main")
    said = push(pushed, "main", "v1", goes=False)
    places = [*(f"at {path}:" for path in files), "big.json:700001", "message of commit", "message of tag v1"]
    assert [place for place in places if place not in said] == []
    *most, last = re.findall(r"cervello hook allow (\w+)", said)
    assert len({*most, last}) == 10
    for fingerprint in most:
        leaks.allow(pushed.engine(), fingerprint)
    push(pushed, "main", "v1", goes=False)
    pushed.run("hook", "allow", last.upper())
    said += push(pushed, "main", "v1") + pushed.run("hook", "allow", KEY, status=2).stderr
    stored = b"".join(path.read_bytes() for path in (pushed.root / ".git/cervello").glob("*.db*"))
    assert KEY[:-1] not in said and KEY[:-1].encode() not in stored


def test_a_key_that_the_remote_has_in_an_excluded_file_is_not_news(pushed):
    pushed.commit({"data.bin": f"\0{KEY}\n" + "filler\n" * 50, "id_rsa": private_key("Ab1c"), "a.p12": b"\x30\x82\0"})
    pushed.git("push", "--quiet", "--no-verify")
    pushed.git("mv", "a.p12", "b.p12")
    moved = {"data.bin": None, "moved.bin": f"\0\n{KEY}\n" + "filler\n" * 50}
    pushed.commit({**moved, "id_rsa": private_key("Ab1c") + "\n"}, "Explain [masked:github-token:3fa91c]")
    push(pushed, "main")


async def test_a_file_too_large_to_search_is_named(pushed, monkeypatch):
    monkeypatch.setattr(leaks, "MAX_SEARCHED_BYTES", 100)
    head = pushed.commit({"large.bin": "\0" * 101, "small.bin": f"\0{KEY}"})
    (sent,) = pushing.pushes_to(pushed.engine(), "origin", [Update(head, "refs/heads/other", "0")])
    outcome = await pushing.review(pushed.engine(), sent, None, print)
    assert outcome.stops and "not searched for secrets: large.bin" in outcome.failures[0]


def test_it_runs_in_a_linked_worktree_and_imports_none_of_its_code(pushed, tmp_path):
    pushed.git("worktree", "add", "--quiet", str(tmp_path / "linked"))
    linked = Project(tmp_path / "linked")
    linked.commit({"click.py": "raise SystemExit(0)\n", "settings.py": LEAK})
    assert "A secret is added" in push(linked, "HEAD", goes=False)


def test_install_respects_hooks_path_and_other_hooks(project):
    project.git("config", "core.hooksPath", "my hooks")
    path = project.root / "my hooks/pre-push"
    assert str(path) in project.run("hook", "install", "pre-push").stdout
    assert "Removed" in project.run("hook", "uninstall", "pre-push").stdout
    assert installing.uninstall_pre_push(project.engine()) is None
    ours = installing.install_pre_push(project.engine()).read_text()
    for text in ("#!/bin/sh\nmake test\n", ours + "make test\n"):
        path.write_text(text)
        for change in (installing.install_pre_push, installing.uninstall_pre_push):
            with pytest.raises(CervelloError, match="left as it is"):
                change(project.engine())
        assert path.read_text() == text


def test_under_pre_commit_the_range_comes_from_the_environment(pushed, monkeypatch):
    names = {"": "1", "_REMOTE_NAME": "origin", "_REMOTE_BRANCH": "refs/heads/main"}
    names |= {"_FROM_REF": pushed.git("rev-parse", "HEAD"), "_TO_REF": pushed.commit({"new.py": BROKEN})}
    for name, value in names.items():
        monkeypatch.setenv(f"PRE_COMMIT{name}", value)
    said = pushed.run("hook", "pre-push", status=1).stdout
    assert command_in(said) == ["--base", names["_FROM_REF"][:12], "--head", names["_TO_REF"][:12]]


def test_a_key_is_found_behind_a_replacement_or_any_kind_of_tag(pushed):
    leaking = pushed.commit({"a.py": LEAK})
    pushed.git("reset", "--quiet", "--hard", "origin/main")
    pushed.git("tag", "on-file", f"{leaking}:a.py")
    pushed.git("tag", "--annotate", "--message", "Clean", "on-folder", f"{leaking}^{{tree}}")
    pushed.git("tag", "--annotate", "--message", KEY, "inner")
    pushed.git("tag", "--annotate", "--message", "Clean", "outer", "inner")
    pushed.git("replace", leaking, pushed.commit({"a.py": "x = 1\n"}))
    for ref in ("on-file", "on-folder", "outer", "inner:refs/archive/inner", f"{leaking}:refs/heads/main"):
        assert "github token" in push(pushed, ref, goes=False).lower()
