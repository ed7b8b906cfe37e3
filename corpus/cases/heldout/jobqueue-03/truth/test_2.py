from jobqueue.app import App
from jobqueue.clock import ManualClock
from jobqueue.plan import Plan, Step
from jobqueue.workflow_store import Status


def test_a_workflow_with_large_results_ends():
    app = App(clock=ManualClock())
    app.registry.task("export")(lambda context, payload: "x" * 40_000)
    steps = [Step("a", "export"), Step("b", "export"), Step("merge", "export", ("a", "b"))]
    workflow = app.workflows.start(Plan("report", steps))
    app.worker().drain()
    app.housekeeping()
    assert app.workflows.store.get(workflow.id).status is not Status.RUNNING
