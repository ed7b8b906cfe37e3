from jobqueue.app import App
from jobqueue.clock import ManualClock
from jobqueue.plan import Plan


def test_a_follow_up_step_goes_before_a_new_workflow():
    app = App(clock=ManualClock())
    ran = []
    for name in ("first", "second"):
        app.registry.task(name)(lambda context, payload: ran.append((payload["input"], context.job.task)))
    plan = Plan.chain("pair", "first", "second")
    app.workflows.start(plan, "early")
    app.worker().run_one()
    app.workflows.start(plan, "late")
    app.worker().run_one()
    assert ran == [("early", "first"), ("early", "second")]
