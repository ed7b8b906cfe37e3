from jobqueue.app import App
from jobqueue.clock import ManualClock
from jobqueue.plan import Plan
from jobqueue.workflow_store import Status


def test_a_step_is_retried():
    app = App(clock=ManualClock())

    @app.registry.task("fetch")
    def fetch(context, payload):
        if context.job.attempts == 1:
            raise OSError("connection reset")

    workflow = app.workflows.start(Plan.chain("import", "fetch"))
    app.worker().drain()
    app.clock.advance(60)
    app.worker().drain()
    assert app.workflows.store.get(workflow.id).status is Status.SUCCEEDED
