import asyncio
import json

import pytest

from cervello_tui.domain.errors import CervelloError
from cervello_tui.engine import models
from cervello_tui.engine.evaluation import reporting, retrieving
from cervello_tui.engine.evaluation.planning import Selection
from cervello_tui.store import checkpoints, findings
from tests.support.cases import SECRET_TRUTH, at, case_of, one_hit_one_alarm

LOCAL, PAID = "ollama:tiny", "anthropic:claude-sonnet-5-5"


def counts(row):
    return tuple(row["quality"][name] for name in ("true_positives", "false_positives", "missed"))


async def test_every_combination_runs_afresh_and_no_truth_reaches_a_prompt(evaluate, model_server, outside, corpus):
    (corpus / "codebases" / "shop" / "notes.py").symlink_to(corpus / "cases" / "dev" / "first" / "case.toml")
    model_server.answer = one_hit_one_alarm
    found = await evaluate(LOCAL, "none", strategies=["diff", "context"], repeat=2)
    rows = {row["name"]: counts(row) for row in found["configurations"]}
    assert rows == {f"{LOCAL} diff": (2, 2, 4), f"{LOCAL} context": (2, 2, 4), "static checks": (0, 0, 6)}
    assert sorted(call.body["options"]["seed"] for call in model_server.calls) == [1] * 6 + [2] * 6
    assert sum("'south': 7" in call.prompt for call in model_server.calls) == 6
    for call in model_server.calls:
        assert SECRET_TRUTH not in json.dumps(call.body)
        assert case_of(call) not in call.prompt
    recorded = found["configurations"][0]["reviewers"][f"{LOCAL}+diff-v1"]
    assert (recorded["seed"], recorded["window"]) == ([1, 2], [model_server.calls[0].body["options"]["num_ctx"]])
    assert findings.select(outside.store) == checkpoints.recent(outside.store) == []


async def test_a_second_finding_and_an_invented_place_both_count(evaluate, model_server):
    again = at(9, title="Said another way", explanation="Other words.")
    model_server.answer = {"findings": [at(9), again, at(9, title="Elsewhere") | {"path": "nowhere.py"}]}
    (row,) = (await evaluate(LOCAL, cases=["FIR*"]))["configurations"]
    assert counts(row) == (1, 1, 1)
    assert (row["quality"]["invalid_locations"], row["quality"]["claims"]) == (1, 3)


async def test_a_refusal_is_a_failed_run(evaluate, model_server):
    model_server.answer = "rubbish"
    (row,) = (await evaluate(LOCAL))["configurations"]
    assert row["quality"]["runs"] == {"complete": 0, "incomplete": 0, "failed": 3, "not_run": 0}
    assert (counts(row), row["quality"]["control_false_positive_rate"]) == ((0, 0, 3), None)


async def test_one_cap_covers_all_runs_and_what_it_stops_is_resumed(evaluate, model_server):
    model_server.answer = one_hit_one_alarm
    stopped = await evaluate(PAID, "none", max_cost=0.0155)
    paid, free = (row["quality"]["runs"] for row in stopped["configurations"])
    assert 0 < len(model_server.calls) == paid["complete"] == free["complete"] == 3 - paid["not_run"] < 3
    assert (paid["failed"], free["not_run"]) == (0, 0)
    assert stopped["configurations"][0]["cost"]["dollars"] <= 0.0155
    resumed = await evaluate(PAID, "none")
    assert (resumed["id"], resumed["pending_runs"], len(model_server.calls)) == (stopped["id"], 0, 3)
    again = await evaluate(PAID, "none")
    assert (again["id"] != resumed["id"], len(model_server.calls)) == (True, 6)
    assert again["configurations"][0]["quality"] == resumed["configurations"][0]["quality"]


async def test_an_interrupted_evaluation_keeps_its_answers(evaluate, model_server, outside):
    model_server.script, model_server.answer = [{"findings": []}, "hang"], {"findings": []}
    running = asyncio.create_task(evaluate(LOCAL))
    await asyncio.to_thread(model_server.wait_for_calls, 2)
    with pytest.raises(CervelloError, match="running already"):
        await evaluate(LOCAL)
    running.cancel()
    await asyncio.gather(running, return_exceptions=True)
    assert reporting.report_of(outside, reporting.get(outside)).pending == 2
    assert (await evaluate(LOCAL))["pending_runs"] == 0
    assert len(model_server.calls) == 4


@pytest.mark.parametrize(("fresh", "calls"), [(False, 3), (True, 4)])
async def test_a_run_that_is_cut_short_is_not_paid_for_again(evaluate, model_server, outside, fresh, calls):
    model_server.script = [{"findings": [at(9)]}, "hang"]
    model_server.answer = lambda call: (
        {"findings": [at(9)]}
        if "findings" in call.schema["properties"]
        else {"reason": "It does.", "verdict": "stands"}
    )
    plan = {"strategies": ["checked"], "cases": ["first"]}
    running = asyncio.create_task(evaluate(LOCAL, **plan))
    await asyncio.to_thread(model_server.wait_for_calls, 2)
    running.cancel()
    await asyncio.gather(running, return_exceptions=True)
    (row,) = (await evaluate(LOCAL, fresh=fresh, **plan))["configurations"]
    assert (counts(row), len(model_server.calls), row["cost"]["input_tokens"]) == ((1, 0, 1), calls, 2000)
    assert not list((outside.store_directory / "eval-runs").iterdir())


async def test_a_run_that_the_cap_stops_halfway_keeps_its_answer(evaluate, model_server):
    model_server.script = [{"findings": [at(9)]}]
    model_server.answer = {"reason": "It is guarded.", "verdict": "refuted"}
    plan = {"strategies": ["checked"], "cases": ["first"]}
    stopped = await evaluate(PAID, max_cost=0.0155, **plan)
    assert (stopped["pending_runs"], len(model_server.calls)) == (1, 1)
    (row,) = (await evaluate(PAID, **plan))["configurations"]
    assert (counts(row), len(model_server.calls), row["cost"]["input_tokens"]) == ((0, 0, 2), 2, 2000)


async def test_remote_runs_overlap(evaluate, model_server):
    def once_all_have_come(call):
        model_server.wait_for_calls(3)
        return {"findings": []}

    model_server.answer = once_all_have_come
    await evaluate(PAID)
    assert model_server.most_at_once == 3


async def test_a_configured_remote_model_needs_the_users_consent(evaluate, model_server, user_config, outside):
    user_config.write_text(f'model = "{PAID}"')
    with pytest.raises(models.ConsentError):
        await evaluate()
    assert not model_server.calls
    models.consent(outside, PAID)
    assert (await evaluate(cases=["clean"]))["configurations"][0]["quality"]["runs"]["complete"] == 1


async def test_guidelines_variants(evaluate, model_server, corpus, tmp_path):
    (corpus / "codebases" / "shop" / "REVIEW.md").write_text("The codebase's own rule.")
    (rules := tmp_path / "rules.md").write_text("Constants are fine.")
    model_server.answer = lambda call: {"findings": [] if "Constants are fine" in call.system else [at(9), at(21)]}
    found = await evaluate(LOCAL, guidelines=["none", "base", str(rules)], cases=["first"])
    assert ["own rule" in call.system for call in model_server.calls] == [False, True, False]
    assert [(each["false_alarms_fewer"], each["real_defects_lost"]) for each in found["guidelines"]] == [(0, 0), (1, 1)]


async def test_held_out_cases_need_the_flag_and_are_logged(evaluate, outside):
    log = outside.store_directory / "heldout.jsonl"
    with pytest.raises(CervelloError, match="--allow-heldout"):
        await evaluate(splits=["heldout"])
    with pytest.raises(CervelloError, match="It is in heldout"):
        await evaluate(cases=["hidden"])
    assert ((await evaluate())["cases"], log.exists()) == (3, False)
    assert (await evaluate(allow_heldout=True))["cases"] == 4
    assert (await evaluate(splits=["heldout"], allow_heldout=True))["heldout_runs"] == 2
    assert [json.loads(line)["cases"] for line in log.read_text().splitlines()] == [["hidden"]] * 2


async def test_stored_answers_are_graded_again_against_corrected_truth(evaluate, model_server, corpus, outside):
    model_server.answer = {"findings": [at(21)]}
    before = await evaluate(LOCAL, cases=["second"])
    case = corpus / "cases" / "val" / "second"
    (case / "case.toml").write_text((case / "case.toml").read_text().replace("13", "21"))
    corrected = reporting.with_truth_of(outside, reporting.get(outside), str(corpus))
    assert counts(before["configurations"][0]) == (0, 1, 1)
    assert reporting.report_of(outside, corrected).rows[0].quality.recall.k == len(model_server.calls) == 1
    assert corrected.corpus_hash != before["corpus_hash"]
    (corpus / "codebases" / "shop" / "rates.py").write_text("")
    with pytest.raises(CervelloError, match="the code that was reviewed"):
        reporting.with_truth_of(outside, corrected, str(corpus))


async def test_retrieval_is_measured_on_each_strategys_prompt(outside, corpus, model_server):
    (corpus / "codebases" / "shop" / "far.py").write_text("UNRELATED = 'quite'\nOTHER = 2\n")
    case = corpus / "cases" / "val" / "second" / "case.toml"
    case.write_text(case.read_text().replace("rates.py", "far.py"))
    measured = await retrieving.measure(outside, Selection(str(corpus)))
    diff, context, *_ = measured.strategies
    assert (diff.lines[1:], context.lines[1:], context.passages[1:]) == ((0, 6), (4, 6), (2, 3))
    assert diff.added_tokens[0] == 0 < context.added_tokens[0]
    assert not model_server.calls


def test_the_commands_print_text_json_and_markdown(project, model_server, corpus):
    model_server.answer = {"findings": [at(21, title="a|b [x](y) @all|x \x1b[31m")]}
    assert "No evaluation has been run" in project.run("eval", "report", status=2).stderr
    ran = project.run("eval", "run", "--corpus", corpus, "--model", f"none,{LOCAL}", "--strategy", "DIFF", "--runs")
    assert "[6/6] $0.00 spent" in ran.stderr
    assert all(text in ran.stdout for text in ("by chance", "insufficient evidence", f"{SECRET_TRUTH} at 29"))
    markdown = project.run("eval", "report", "--format", "markdown").stdout
    assert r"a\|b \[x\](y) `@all\|x`" in markdown
    assert "\x1b" not in markdown + ran.stdout
    (listed,) = project.json("eval", "list")["evaluations"]
    assert project.json("eval", "report", listed["id"][:6])["cases"] == len(model_server.calls) == 3
