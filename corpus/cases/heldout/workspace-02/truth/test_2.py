from tests.support import Site


def statements_for_board(site, tasks):
    project = site.project()
    for _ in range(tasks):
        task = site.task(project)
        for _ in range(3):
            site.owner.post(f"/w/acme/tasks/{task}/comments", text="Noted")
    statements = []
    site.app.db.connection.set_trace_callback(statements.append)
    site.owner.get(f"/w/acme/projects/{project}/board")
    site.app.db.connection.set_trace_callback(None)
    return len(statements)


def test_a_bigger_board_takes_no_more_queries(tmp_path):
    site = Site(tmp_path)
    assert statements_for_board(site, 20) == statements_for_board(site, 2)
