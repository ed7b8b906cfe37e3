import sqlite3
from contextlib import closing

from cervello_tui.engine import backlog, changes, labelling
from cervello_tui.engine.bisect import bisecting
from cervello_tui.engine.evaluation import evaluating, under_way
from cervello_tui.engine.evaluation.planning import Plan, Selection
from tests.support.bisecting import CHECK, bisect, regression
from tests.support.cases import write_corpus
from tests.support.project import claim


def test_prune_keeps_everything_that_the_owner_touched(project):
    engine = project.engine()
    found = {}
    project.commit({"shared.txt": "old\n"})
    for name in ("labelled", "undone", "dismissed", "read", "untouched"):
        project.write({f"{name}.txt": f"{name}\n", "shared.txt": "new\n"})
        (found[name],) = project.raise_findings(claim(f"{name}.txt", 1, name))
        project.write({f"{name}.txt": None})
    labelling.label(engine, found["labelled"], "real")
    labelling.label(engine, labelling.label(engine, found["undone"], "real"), None)
    labelling.mark(engine, found["dismissed"], "dismiss")
    labelling.mark_read(engine, changes.stored(engine, found["read"].checkpoint))
    precision = project.json("stats")["reviewers"][0]["precision"]

    assert project.json("prune")["checkpoints"] == []
    assert project.json("prune", "--older-than", 0, "--dry-run")["checkpoints"] == [found["untouched"].checkpoint]
    assert len(project.stored()) == 5
    project.run("prune", "--older-than", 0)
    assert list(project.stored()) == ["labelled", "undone", "dismissed", "read"]
    for change in backlog.stored_changes(engine):
        assert changes.stored(engine, change.id).by_path["shared.txt"].content() == b"new\n"
    assert project.json("stats")["reviewers"][0]["precision"] == precision
    project.write({"untouched.txt": "untouched\n"})
    project.raise_findings(claim("untouched.txt", 1, "untouched"))
    assert [finding["title"] for finding in project.json("findings")["findings"]] == ["untouched"]


def rows_in(project, table):
    with closing(sqlite3.connect(project.engine().store.path)) as database:
        return database.execute(f"SELECT COUNT(*) FROM {table}").fetchone()[0]


def test_bisects_go_only_when_asked_and_never_while_they_run(project):
    regression(project)
    ended, running = (bisect(project, CHECK, jobs=1).bisection for _ in range(2))
    assert project.json("prune", "--older-than", 0)["bisects"] == []
    assert project.json("prune", "--bisects")["bisects"] == []
    assert "2 bisects" in project.run("prune", "--older-than", 0, "--bisects", "--dry-run").stdout
    with bisecting.channel(project.engine(), running).held():
        assert project.json("prune", "--older-than", 0, "--bisects")["bisects"] == [ended.id]
    assert rows_in(project, "observation") == len(project.json("bisect", "--resume")["runs"])
    assert not list(project.engine().store_directory.glob(f"*{ended.id}*"))


async def test_evaluations_go_only_when_asked_and_held_out_ones_stay(project, tmp_path):
    project.commit({"a.py": ""})
    engine, corpus = project.engine(), str(write_corpus(tmp_path / "corpus"))
    old, running, held_out = [
        (await evaluating.run(engine, Plan(Selection(corpus, cases=cases, allow_heldout=True)))).evaluation
        for cases in (["first", "second"], ["clean"], ["first", "hidden"])
    ]
    report = project.json("eval", "report", held_out.id)
    under_way.folder(engine, old).mkdir(parents=True)
    assert project.json("prune", "--older-than", 0)["evaluations"] == []
    assert project.json("prune", "--evals")["evaluations"] == []
    assert project.json("prune", "--older-than", 0, "--evals", "--dry-run")["evaluations"] == [old.id, running.id]
    with under_way.locked(engine, running):
        assert project.json("prune", "--older-than", 0, "--evals")["evaluations"] == [old.id]
    assert (rows_in(project, "eval_attempt"), rows_in(project, "eval_file")) == (3, 3)
    assert not under_way.folder(engine, old).exists()
    assert project.json("eval", "report", held_out.id) == report
