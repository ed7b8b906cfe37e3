from jobqueue.clock import HOUR
from jobqueue.health import diagnose


def test_a_paused_backlog_is_explained(app, cli):
    app.jobs.enqueue("echo")
    assert diagnose(app) == []
    app.queues.set_paused("default", True)
    app.clock.advance(HOUR)
    assert "resume the queue" in cli("health")


def test_a_dying_task_is_named(app):
    for _ in range(20):
        app.jobs.enqueue("doomed")
    app.worker().drain()
    assert [problem.subject for problem in diagnose(app)] == ["task doomed"]
