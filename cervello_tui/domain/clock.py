"""Times are stored as whole microseconds since the epoch."""

import time


def now() -> int:
    return time.time_ns() // 1000


def local_time(at: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at / 1e6))
