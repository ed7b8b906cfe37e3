"""`cervello bisect`, end to end."""

import json
import shlex

import pytest

from cervello_tui.bisect import hypotheses
from cervello_tui.engine.bisect import planning
from cervello_tui.providers.prompts import estimate_tokens
from tests.support.bisecting import CHECK, CULPRIT, bisect, every_byte, regression, scratch_in
from tests.support.histories import build


def report(project, *arguments, status=0, **more):
    return json.loads(project.run("bisect", "--format", "json", *arguments, status=status, **more).stdout)


def test_it_names_the_culprit_and_leaves_the_repository_as_it_was(project, tmp_path, monkeypatch):
    ids, scratch = regression(project), scratch_in(tmp_path / "scratch", monkeypatch)
    project.write({"number": "edited"})
    before = every_byte(project.root)
    result = report(project, "v1", "--jobs", 3, "--", "grep", "-q", "--", "RATE = 1", "shop.py")
    assert (result["first_bad"], result["candidates"], result["hypotheses"]) == (ids[CULPRIT], [ids[CULPRIT]], [])
    assert {ids[0], ids[-1]} <= {run["commit"] for run in result["runs"] if run["round"] == 1}
    assert [run["commit"] for run in result["runs"] if run["purpose"] == "confirm"] == [ids[CULPRIT], ids[CULPRIT - 1]]
    assert every_byte(project.root) == before
    assert not list(scratch.iterdir())
    assert f"found {ids[CULPRIT][:8]}" in project.run("bisect", "--list").stdout


def test_the_text_report_shows_the_diff_and_keeps_escapes_inert(project):
    ids = regression(project, more=lambda _: {"web/index": ""})
    line = rf"printf '\033[31mred\033]0;title\007\n'; cd .. && {CHECK}"
    printed = project.run("bisect", "v1", ids[17], "--", line, cwd=project.root / "web").stdout
    assert f"{ids[CULPRIT]} is the first bad commit" in printed
    assert "+ RATE = 2" in printed
    assert "red" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["v1", "--", "sh", "-c", "echo all is $((1+1)); true"], "all is 2"),
        (["v1", "--", "no-such-program"], "is not found there"),
        (["v1", "HEAD", "true"], "then `--`"),
        (["v9", "--", "true"], "`v9` is not a commit"),
        (["HEAD", "v1", "--", "true"], "is an ancestor of GOOD"),
        (["HEAD", "--", "true"], "same commit"),
        (["v1", "--jobs", "0", "--", "true"], "Jobs must be"),
        (["v1", "--timeout", "nan", "--", "true"], "time-out must be"),
        (["v1", "--with", "../x", "--", "true"], "inside the working tree"),
        (["--resume"], "No bisect has run"),
    ],
)
def test_refusals(project, arguments, message):
    regression(project)
    assert message in project.run("bisect", *arguments, status=2).stderr


def test_an_untestable_stretch_gives_its_candidates(project):
    ids = regression(project)
    result = report(project, "v1", "--", f"case $(cat number) in 12|13) exit 125;; esac; {CHECK}", status=2)
    assert (result["first_bad"], result["candidates"]) == (None, [ids[14], ids[13], ids[12]])


def test_a_good_on_another_branch_and_a_culprit_inside_a_merge(project):
    parents = [[], [0], [1], [1], [3], [2, 4], [5], [1]]
    ids = build(project.root, parents, lambda number: {"shop.py": f"RATE = {1 + (number in (4, 5, 6))}"})
    result = report(project, ids[7], ids[6], "--", CHECK)
    assert result["first_bad"] == ids[4]
    assert ids[1] in {run["commit"] for run in result["runs"] if run["purpose"] == "end"}


def test_a_culprit_that_fails_in_another_way_than_bad_is_pointed_out(project):
    regression(project)
    progress = bisect(project, f"test $(cat number) = 13 && exit 2; {CHECK}")
    assert "exits 2 here but 1 at BAD" in progress.notices[0]


def test_a_culprit_that_only_adds_the_test_is_pointed_out(project):
    good, culprit = project.commit({"shop.py": "RATE = 1"}), project.commit({"shop.py": "RATE = 2"})
    adding = project.commit({"tests/rate.sh": CHECK})
    suite = "cat tests/* | sh"
    progress = bisect(project, suite, good=good)
    assert progress.bisection.first_bad == adding
    assert "add --with tests/rate.sh" in progress.notices[0]
    progress = bisect(project, suite, good=good, carry=("tests/rate.sh",))
    assert (progress.bisection.first_bad, list(progress.notices)) == (culprit, [])


def test_an_older_failure_in_the_same_line_is_not_called_another_branch(project):
    ids = regression(project)
    progress = bisect(project, f"test $(cat number) != 5 && {CHECK}", jobs=20)
    assert progress.bisection.first_bad == ids[CULPRIT]
    (notice,) = progress.notices
    assert "mended later" in notice


def test_a_crash_stops_it_as_in_git(project):
    regression(project)
    bisection = bisect(project, f"{CHECK} || kill -SEGV $$").bisection
    assert bisection.conclusion is None
    assert "exited with 139" in bisection.problem


def test_a_hang_is_found_when_bad_hangs(project):
    ids = regression(project)
    progress = bisect(project, f"{CHECK} || sleep 60", good=ids[CULPRIT - 2], timeout=0.7, jobs=10)
    assert progress.bisection.first_bad == ids[CULPRIT]


def test_repeat_finds_a_failure_that_shows_one_time_in_three(project, tmp_path):
    ids, counts = regression(project), tmp_path / "count"
    script = f"f={counts}$(cat number); echo >> $f; {CHECK} || test $(($(wc -l < $f) % 3)) != 0"
    assert bisect(project, script, repeat=3).bisection.first_bad == ids[CULPRIT]


def test_runs_that_fight_over_a_lock_go_on_one_at_a_time(project, tmp_path):
    ids, lock = regression(project), tmp_path / "lock"
    # The holder waits for a rival, so that the first round always collides.
    hold = f"until test -e {lock}.fought; do sleep 0.01; done; sleep 0.1; rmdir {lock}"
    progress = bisect(project, f"mkdir {lock} || {{ touch {lock}.fought; exit 1; }}; {hold}; {CHECK}", jobs=8)
    assert progress.bisection.first_bad == ids[CULPRIT]
    assert "one at a time" in progress.notices[0]


def test_hypotheses_come_from_the_diff_and_the_output_without_secrets(project, model_server):
    guesses = [{"cause": f"cause {rank}", "evidence": "shop.py:1", "experiment": "print it"} for rank in range(4)]
    model_server.answer = {"hypotheses": guesses}
    key = "sk-ant-" + "a1" * 20
    ids = regression(project, more=lambda number: {".env": f"PIN={number}987"})
    result = report(project, "v1", "--model", "ollama:tiny", "--", f"echo price is off {key}; {CHECK}")
    assert result["first_bad"] == ids[CULPRIT]
    assert [hypothesis["cause"] for hypothesis in result["hypotheses"]] == ["cause 0", "cause 1", "cause 2"]
    (call,) = model_server.calls
    assert all(text in call.prompt for text in ("+ RATE = 2", "- RATE = 1", "price is off", ".env"))
    assert key not in call.prompt
    assert "987" not in call.prompt
    assert report(project, "--resume")["hypotheses"] == result["hypotheses"]


def test_output_reaches_the_model_without_what_only_its_files_mark_as_secret(project, model_server, monkeypatch):
    model_server.answer = {"hypotheses": [{"cause": "c", "evidence": "e", "experiment": "x"}]}
    monkeypatch.setenv("DEPLOY_TOKEN", "CANARY1in2env")
    files = {
        ".cervello.toml": 'exclude = ["private/"]',
        ".gitignore": ".env",
        "private/rates.py": "rate = CANARY_formula(x)\nreturn the_total\n",
        "app.py": 'password = "CANARY2in3code"\nreturn the_total\n',
    }
    regression(project, more=lambda _: files)
    project.write({".env": "PIN='CANARY of words'\n"})
    printing = ". ./.env; echo got $PIN $DEPLOY_TOKEN; cut -d'\"' -f2 app.py; sed 's/^/>   /' private/rates.py"
    report(project, "v1", "--with", ".env", "--model", "ollama:tiny", "--", f"{printing}; {CHECK}")
    (call,) = model_server.calls
    assert "got [masked] [masked]\n[masked]\nreturn the_total\n[excluded]\n>   return the_total" in call.prompt


def test_a_remembered_remote_model_gets_nothing_without_consent(project, model_server, user_config):
    regression(project)
    user_config.write_text('model = "anthropic:claude-haiku-5-5"')
    assert "not agreed" in project.run("bisect", "v1", "--", CHECK).stderr
    assert not model_server.calls


def test_a_big_culprit_is_cut_to_fit_and_the_file_that_the_output_names_goes_first(project):
    project.commit()
    project.commit({f"part{number:02}.py": f"value = {number}\n" * 400 for number in range(40)})
    prompt = hypotheses.prompt(project.capture(commit="HEAD"), "pytest", "noise\n" * 9000 + "part31.py:7: boom", 3000)
    assert estimate_tokens(prompt) <= 3000
    assert all(text in prompt for text in ("value = 31", "boom", "not shown"))


def test_a_failing_model_does_not_cost_the_culprit(project):
    ids = regression(project)
    done = project.run("bisect", "v1", "--model", "command:absent", "--", CHECK)
    assert ids[CULPRIT] in done.stdout
    assert "No hypotheses" in done.stderr


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("pytest -k 'a or b'", ("pytest", "-k", "a or b")),
        ('pytest  "my test.py"', ("pytest", "my test.py")),
        ("make && ./t", ("sh", "-c", "make && ./t")),
        ("CI=1 pytest", ("sh", "-c", "CI=1 pytest")),
    ],
)
def test_a_typed_line_gets_a_shell_only_if_it_needs_one(line, command):
    assert planning.command_of(line) == command
    assert planning.command_of(shlex.join(command)) == command


def test_the_latest_tag_is_before_head_and_in_its_history(project):
    ids = regression(project)
    project.git("tag", "v0.9", ids[4])
    project.git("tag", "v2", ids[-1])
    assert planning.latest_tag(project.engine()) == "v0.9"


@pytest.mark.parametrize(("code", "cure"), [(4, "as it does at BAD. Check the command"), (1, "there. Choose another")])
def test_the_same_unusual_exit_at_both_ends_points_to_the_command(project, code, cure):
    regression(project)
    assert cure in bisect(project, f"exit {code}", jobs=1).bisection.problem
