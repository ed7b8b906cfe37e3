"""The operator's command line. It has no task registry, so it inspects and steers but never runs jobs."""

import argparse
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TextIO

from jobqueue import prometheus
from jobqueue.app import App
from jobqueue.clock import format_time
from jobqueue.errors import NotFound, QueueError
from jobqueue.health import diagnose
from jobqueue.job import State
from jobqueue.tables import table

Command = Callable[[App, argparse.Namespace], str]


def stats(app: App, args: argparse.Namespace) -> str:
    if args.prometheus:
        return prometheus.render(app.metrics).rstrip()
    rows = [
        [queue.name, *(queue.counts[state] for state in State), f"{queue.lag:.0f}s"] for queue in app.metrics.queues()
    ]
    return table(["queue", *State, "lag"], rows)


def health(app: App, args: argparse.Namespace) -> str:
    problems = diagnose(app)
    if not problems:
        return "no problems found"
    return table(["subject", "symptom", "advice"], [[item.subject, item.symptom, item.advice] for item in problems])


def list_jobs(app: App, args: argparse.Namespace) -> str:
    rows = [
        [
            job.id,
            job.queue,
            job.task,
            job.state,
            f"{job.attempts}/{job.max_attempts}",
            format_time(job.run_at),
            job.error.strip().rpartition("\n")[2] if job.error else None,
        ]
        for job in app.jobs.find(args.state, args.queue, args.after)
    ]
    return table(["id", "queue", "task", "state", "attempts", "run at", "error"], rows)


def cancel(app: App, args: argparse.Namespace) -> str:
    return f"cancelled job {app.jobs.cancel(args.id).id}"


def revive(app: App, args: argparse.Namespace) -> str:
    return f"revived job {app.jobs.revive(args.id).id}"


def pause(app: App, args: argparse.Namespace) -> str:
    app.queues.set_paused(args.queue, not args.resume)
    return f"{'resumed' if args.resume else 'paused'} {args.queue}"


def limit(app: App, args: argparse.Namespace) -> str:
    app.queues.set_limits(args.queue, args.concurrency, args.per_minute)
    return table(["queue", "concurrency", "per minute"], [[args.queue, args.concurrency, args.per_minute]])


def schedules(app: App, args: argparse.Namespace) -> str:
    rows = [[item.name, item.cron, item.task, format_time(item.next_run_at)] for item in app.scheduler.all()]
    return table(["name", "cron", "task", "next run"], rows)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="jobqueue")
    parser.add_argument("--db", required=True, help="the queue's database file")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, command: Command, summary: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary)
        subparser.set_defaults(command=command)
        return subparser

    add("stats", stats, "count jobs by queue").add_argument("--prometheus", action="store_true")
    add("health", health, "look for stuck queues and failing tasks")
    listing = add("list", list_jobs, "list jobs, fifty at a time")
    listing.add_argument("--state", type=State, choices=list(State))
    listing.add_argument("--queue")
    listing.add_argument("--after", type=int, default=0, metavar="ID")
    add("cancel", cancel, "cancel a waiting job").add_argument("id", type=int)
    add("revive", revive, "try a dead job again").add_argument("id", type=int)
    pausing = add("pause", pause, "stop starting a queue's jobs")
    pausing.add_argument("queue")
    pausing.add_argument("--resume", action="store_true")
    limiting = add("limit", limit, "replace a queue's limits")
    limiting.add_argument("queue")
    limiting.add_argument("--concurrency", type=int)
    limiting.add_argument("--per-minute", type=int)
    add("schedules", schedules, "list recurring jobs")
    return parser


def main(argv: list[str], out: TextIO, err: TextIO) -> int:
    args = build_parser().parse_args(argv)
    try:
        if not Path(args.db).is_file():
            raise NotFound(f"no database at {args.db}")
        with closing(App(args.db)) as app:
            print(args.command(app, args), file=out)
    except QueueError as error:
        print(f"jobqueue: {error}", file=err)
        return 1
    return 0
