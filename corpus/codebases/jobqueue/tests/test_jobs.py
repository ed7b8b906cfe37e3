import threading

import pytest

from jobqueue.errors import LeaseLost
from jobqueue.job import URGENT, State
from jobqueue.pool import Pool


def test_urgent_jobs_go_first(app):
    app.jobs.enqueue("echo")
    urgent = app.jobs.enqueue("echo", priority=URGENT)
    assert app.leases.claim(["default"]).id == urgent.id


def test_a_job_dies_when_its_attempts_are_used_up(app, cli):
    job = app.jobs.enqueue("flaky")
    assert app.worker().drain() == 1
    app.clock.advance(10)
    assert app.worker().drain() == 1
    assert "connection reset" in cli("list", "--state", "dead")
    assert app.jobs.revive(job.id).state is State.WAITING


def test_a_reaped_worker_cannot_settle_the_job(app):
    app.jobs.enqueue("echo")
    job = app.leases.claim(["default"])
    app.clock.advance(300)
    app.housekeeping()
    with pytest.raises(LeaseLost):
        app.leases.succeed(job, None)


def test_a_rate_limit_refills(app, cli):
    app.queues.set_limits("default", per_minute=2)
    for _ in range(4):
        app.jobs.enqueue("echo")
    assert app.worker().drain() == 2
    app.clock.advance(30)
    assert app.worker().drain() == 1
    assert 'jobqueue_jobs{queue="default",state="waiting"} 1' in cli("stats", "--prometheus")


def test_a_pool_runs_jobs(app):
    ran = threading.Event()
    app.registry.task("signal")(lambda context, payload: ran.set())
    job = app.jobs.enqueue("signal")
    with Pool(app, ["default"], size=2):
        assert ran.wait(30)
    assert app.jobs.get(job.id).state is State.SUCCEEDED
