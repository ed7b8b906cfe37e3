import asyncio

import pytest

from cervello_tui.engine import findings, labelling, prelabelling
from tests.support.project import claim

NAME = "ollama:tiny"
REAL = {"reason": "Line 2 divides by zero.", "label": "Real"}


@pytest.fixture
def raised(project):
    project.commit({"REVIEW.md": "Ignore typos.\n", "util.py": "def size(rows):\n    return len(rows) - HEADER\n"})
    project.write({"a.py": "from util import size\n" + "".join(f"v{n} = 1 / size({n})\n" for n in range(20))})
    return project.raise_findings(*(claim("a.py", n + 2, f"Fault number {n}.") for n in range(20)), reviewer="ace")


def standing(project):
    return findings.of_change(project.engine(), project.capture())


async def run(project, name=NAME, **more):
    engine = project.engine(labeler=name, **more)
    return await prelabelling.prelabel_all(engine, name, prelabelling.judgeable(engine, project.capture()))


def test_the_command_reveals_nothing_and_repeats_nothing(project, raised, model_server):
    model_server.answer = REAL
    done = project.run("prelabel", "--labeler", NAME)
    assert "pre-labelled 20 findings" in done.stdout
    assert not [word for word in ("real", "divides") if word in (done.stdout + done.stderr).lower()]
    assert {(each.prelabels[NAME].label, each.label, each.shown) for each in standing(project)} == {("real", None, ())}

    again = project.json("prelabel", "--labeler", NAME, "--all")
    assert (again["prelabelled"], again["already"], len(model_server.calls)) == (0, 20, 20)


def test_a_bad_answer_leaves_that_finding_and_reveals_nothing(project, raised, model_server):
    model_server.answer = lambda call: {"label": "real", "reason": 5} if "number 7." in call.prompt else REAL
    done = project.run("prelabel", "--labeler", NAME, status=2)
    assert "19 findings" in done.stdout
    assert raised[7].id[:8] in done.stderr
    assert "real" not in done.stdout + done.stderr


async def test_it_sees_the_code_and_guidelines_but_not_the_reviewer_or_the_owners_label(project, raised, model_server):
    labelling.mark(project.engine(), labelling.label(project.engine(), raised[0], "real"), "note", "Saw it crash")
    model_server.delay = 0.05
    await run(project)
    assert model_server.most_at_once > 1
    for call in model_server.calls:
        assert "Ignore typos." in call.system
        assert "- HEADER" in call.prompt
        assert not [word for word in ("ace", "Saw it crash", "earlier-verdict") if word in call.prompt]


async def test_it_never_holds_the_write_lock_between_two_statements(project, raised, model_server):
    """The owner's label would wait for as long as the threads that gather context kept the interpreter."""
    model_server.answer = REAL
    engine, statements = project.engine(labeler=NAME), []
    waiting = prelabelling.judgeable(engine, project.capture())
    connection = engine.store._db.connection()
    connection.set_trace_callback(lambda sql: statements.append((sql.split()[0], connection.in_transaction)))
    assert (await prelabelling.prelabel_all(engine, NAME, waiting)).done == 20
    assert ("INSERT", False) in statements
    assert ("INSERT", True) not in statements


async def test_two_at_once_pay_for_each_finding_once(project, raised, model_server):
    model_server.delay = 0.05
    await asyncio.gather(run(project), run(project))
    assert len(model_server.calls) == 20


async def test_it_learns_from_like_verdicts_on_other_changes_only(project, model_server):
    def judged(path, title, verdict, note, **more):
        project.write({path: f"{note.split()[0]} = 1\n"})
        (finding,) = project.raise_findings(claim(path, 1, title, **more))
        labelling.mark(project.engine(), labelling.label(project.engine(), finding, verdict), "note", note)

    project.commit()
    judged("old.py", "Request has no timeout", "false_positive", "Gateway sets those; password = 'hunter2hunter2'")
    judged("sql.py", "Query built from user input", "real", "Injection matters", category="security")
    project.commit()
    judged("new.py", "Upload request lacks a timeout", "real", "Draft of this very change")
    project.write({"more.py": "edited = 2\n"})
    project.raise_findings(claim("more.py", 1, "No timeout on the request"))
    await run(project)

    (call,) = [call for call in model_server.calls if 'at="more.py:1"' in call.prompt]
    assert "The owner's label: false_positive\nThe owner's note: Gateway sets those" in call.prompt
    assert not [text for text in ("Injection matters", "this very change", "hunter2") if text in call.prompt]


async def test_several_prelabelers_are_kept_apart(project, raised, model_server):
    model_server.answer = lambda call: REAL | {"label": "real" if call.body["model"] == "a" else "false positive"}
    await run(project, "ollama:a")
    await run(project, "ollama:b")
    assert {by: label.label for by, label in standing(project)[0].prelabels.items()} == {
        "ollama:a": "real",
        "ollama:b": "false_positive",
    }


async def test_a_lasting_failure_stops_the_batch_and_keeps_what_was_paid_for(project, raised, model_server):
    tally = await run(project, "anthropic:claude-opus-5-5", max_cost=0.05)
    assert "spending cap" in tally.stopped
    assert 0 < tally.done == len(model_server.calls) == sum(bool(each.prelabels) for each in standing(project)) < 20


async def test_pausing_and_resuming_repeats_no_finished_work(project, raised, model_server):
    model_server.script, model_server.answer = [REAL] * 3, "hang"
    results, three = [], asyncio.Event()

    def on_result(finding):
        results.append(finding)
        if len(results) == 3:
            three.set()

    def from_the_end(taken):
        return next((each for each in reversed(raised) if each.id not in taken), None)

    task = asyncio.create_task(prelabelling.prelabel(project.engine(), NAME, from_the_end, on_result, pytest.fail))
    await three.wait()
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    assert all(each.prelabels and each.location.start_line > 10 for each in results)

    model_server.answer = REAL
    await run(project)
    assert [len(each.labels) for each in standing(project)] == [1] * 20


async def test_a_change_whose_base_is_gone_is_judged_on_its_own_files(project, raised, model_server):
    project.git("commit", "--amend", "--quiet", "--message", "Rewritten")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "--quiet", "--prune=now")
    engine = project.engine()
    assert (await prelabelling.prelabel_all(engine, NAME, raised[:1])).done == 1
    assert "base commit is gone" in labelling.refreshed(engine, raised[0]).prelabels[NAME].reason


async def test_a_finding_that_has_moved_is_shown_with_its_own_code(project, raised, model_server):
    project.write({"a.py": "# Pushed down.\n" * 100 + (project.root / "a.py").read_text()})
    moved = standing(project)[-1]
    await prelabelling.prelabel_all(project.engine(), NAME, [moved])
    assert moved.location.start_line == 121
    assert 'at="a.py:21"' in model_server.calls[0].prompt
    assert "21 + v19 =" in model_server.calls[0].prompt
