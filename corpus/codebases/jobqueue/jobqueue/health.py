"""Signs that the queue needs an operator, each with the likeliest cure."""

from collections.abc import Iterator
from dataclasses import dataclass

from jobqueue.app import App
from jobqueue.clock import HOUR, MINUTE, format_time
from jobqueue.job import State

MAX_LAG = 10 * MINUTE
HOUSEKEEPING_SLACK = 2 * MINUTE
MAX_DEATH_RATE = 0.1

# With fewer outcomes than this, one unlucky job would raise the alarm.
MIN_OUTCOMES = 20


@dataclass(frozen=True)
class Problem:
    subject: str
    symptom: str
    advice: str


def diagnose(app: App) -> list[Problem]:
    return [*_backlogs(app), *_missed_housekeeping(app), *_dying_tasks(app)]


def _backlogs(app: App) -> Iterator[Problem]:
    for queue in app.metrics.queues():
        if queue.lag <= MAX_LAG:
            continue
        settings, running = app.queues.settings(queue.name), queue.counts[State.RUNNING]
        if settings.paused:
            advice = "resume the queue"
        elif settings.concurrency is not None and running >= settings.concurrency:
            advice = f"raise its concurrency above {settings.concurrency}"
        elif settings.per_minute is not None:
            advice = f"check whether {settings.per_minute} jobs a minute is enough"
        else:
            advice = "add workers" if running else "start a worker for this queue"
        yield Problem(f"queue {queue.name}", f"a job has waited {queue.lag / MINUTE:.0f} minutes", advice)


def _missed_housekeeping(app: App) -> Iterator[Problem]:
    horizon = app.clock() - HOUSEKEEPING_SLACK
    abandoned = app.db.first("SELECT COUNT(*) FROM jobs WHERE state = 'running' AND lease_until < ?", horizon)[0]
    if abandoned:
        yield Problem("leases", f"{abandoned} expired and not reaped", "start a pool, which runs housekeeping")
    for schedule in app.scheduler.all():
        if schedule.next_run_at < horizon:
            symptom = f"due since {format_time(schedule.next_run_at)}"
            yield Problem(f"schedule {schedule.name}", symptom, f"start a pool that registers {schedule.task}")


def _dying_tasks(app: App) -> Iterator[Problem]:
    rows = app.db.query(
        "SELECT task, COUNT(*), SUM(state = 'dead') FROM jobs"
        " WHERE state IN ('succeeded', 'dead') AND finished_at >= ? GROUP BY task ORDER BY task",
        app.clock() - HOUR,
    )
    for task, outcomes, dead in rows:
        if outcomes >= MIN_OUTCOMES and dead / outcomes > MAX_DEATH_RATE:
            symptom = f"{dead} of {outcomes} jobs died in the last hour"
            yield Problem(f"task {task}", symptom, "read their errors, mend the cause, then revive them")
