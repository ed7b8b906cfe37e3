from cervello_tui.engine import backlog, changes, labelling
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
