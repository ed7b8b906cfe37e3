"""The metrics in Prometheus's text format."""

from collections.abc import Iterable, Iterator

from jobqueue.job import State
from jobqueue.metrics import Metrics

Sample = tuple[dict[str, str], float]


def _gauge(name: str, description: str, samples: Iterable[Sample]) -> Iterator[str]:
    yield f"# HELP jobqueue_{name} {description}"
    yield f"# TYPE jobqueue_{name} gauge"
    for labels, value in samples:
        # Queue and task names are validated when they are registered, and need no escaping.
        pairs = ",".join(f'{label}="{text}"' for label, text in labels.items())
        yield f"jobqueue_{name}{{{pairs}}} {value}"


def render(metrics: Metrics) -> str:
    queues = metrics.queues()
    counts = [({"queue": queue.name, "state": state.value}, queue.counts[state]) for queue in queues for state in State]
    lags = [({"queue": queue.name}, queue.lag) for queue in queues]
    slowest = [({"task": timing.task}, timing.p95) for timing in metrics.timings()]
    lines = [
        *_gauge("jobs", "Stored jobs.", counts),
        *_gauge("lag_seconds", "Wait of the oldest due job.", lags),
        *_gauge("duration_p95_seconds", "Run time of successful jobs in the last hour.", slowest),
    ]
    return "\n".join(lines) + "\n"
