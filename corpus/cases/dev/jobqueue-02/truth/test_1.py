import sqlite3
from contextlib import closing, suppress

from jobqueue.app import App


def test_a_job_claimed_meanwhile_is_not_handed_out_twice(tmp_path):
    path = str(tmp_path / "jobs.db")
    with closing(App(path)) as worker:
        worker.db.execute("PRAGMA busy_timeout = 0")
        worker.registry.task("mail")(lambda context, payload: None)
        job = worker.jobs.enqueue("mail")
        claims = []

        def clock_during_which_a_worker_polls():
            # The worker is locked out if the operator holds a transaction.
            with suppress(sqlite3.OperationalError):
                claims.append(worker.leases.claim(["default"]))
            return job.run_at

        with closing(App(path, clock_during_which_a_worker_polls)) as operator:
            operator.jobs.run_now(job.id)
        claims.append(worker.leases.claim(["default"]))
    assert [claim.id for claim in claims if claim] == [job.id]
