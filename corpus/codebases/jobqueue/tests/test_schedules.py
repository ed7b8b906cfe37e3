import pytest

from jobqueue.clock import DAY, format_time
from jobqueue.cron import Cron


@pytest.mark.parametrize(
    ("expression", "expected"),
    [("*/15 * * * *", "2023-11-14 22:15"), ("0 9 1 * 7", "2023-11-19 09:00"), ("0 0 29 2 *", "2024-02-29 00:00")],
)
def test_next_occurrence(expression, expected):
    assert format_time(Cron.parse(expression).next_after(1_700_000_000)).startswith(expected)


def test_missed_occurrences_collapse(app):
    app.scheduler.put("report", "@hourly", "echo")
    app.clock.advance(DAY)
    app.scheduler.put("report", "@hourly", "echo")
    app.housekeeping()
    assert app.worker().drain() == 1
    app.housekeeping()
    assert app.worker().drain() == 0
