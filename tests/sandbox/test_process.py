import asyncio
import fcntl
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cervello_tui.sandbox.process import run


def shell(script, **options):
    return run(["sh", "-c", script], **options)


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Straggler:
    """A script that leaves a child running. The child holds a lock for as long as it lives."""

    def __init__(self, folder):
        self.lock = folder / "lock"
        holder = folder / "hold.py"
        holder.write_text(
            "import fcntl, os, time\n"
            f"lock = open({str(self.lock)!r}, 'w'); fcntl.flock(lock, fcntl.LOCK_EX)\n"
            "if os.fork() == 0: time.sleep(60)\n"
            "print('holding', flush=True)\n"
        )
        self.script = f"'{sys.executable}' -S '{holder}'"

    def gone(self):
        with self.lock.open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
        return True


@pytest.fixture
def straggler(tmp_path):
    return Straggler(tmp_path)


async def test_gives_input_and_takes_output_and_exit_code(tmp_path):
    done = await shell("cat; pwd; echo $A >&2; exit 3", stdin=b"in\n", cwd=tmp_path, env={"A": "b"}, errors_apart=True)
    assert (done.exit_code, done.output, done.errors, done.timed_out) == (3, f"in\n{tmp_path}\n", "b\n", False)


async def test_a_missing_program_is_an_os_error():
    with pytest.raises(FileNotFoundError):
        await run(["/no/such/program"])


async def test_keeps_whole_lines_from_both_ends_and_streams_everything():
    chunks = []
    done = await shell("seq 100000 199999", max_output=1000, on_output=chunks.append)
    lines = done.output.splitlines()
    assert done.truncated and len(done.output) < 1100
    assert (lines[0], lines[-1]) == ("100000", "199999")
    assert all(len(line) == 6 or line.endswith("bytes left out]") for line in lines)
    assert len(b"".join(chunks)) == 700_000


async def test_a_child_that_holds_the_pipe_neither_delays_the_result_nor_survives(straggler):
    done = await shell(straggler.script, timeout=30)
    assert (done.exit_code, done.output, done.timed_out) == (0, "holding\n", False)
    eventually(straggler.gone)


async def test_time_runs_out_even_in_a_flood_of_output():
    done = await shell("yes", timeout=0.2)
    assert done.timed_out and done.exit_code == -9 and len(done.output) < 70_000


async def test_a_watch_ends_it_with_its_reason():
    done = await shell("sleep 60", watch=lambda pid: "enough")
    assert (done.stopped, done.timed_out) == ("enough", False)


async def test_cancelling_kills_the_group(straggler):
    started = asyncio.Event()
    task = asyncio.create_task(shell(f"{straggler.script}; sleep 60", on_output=lambda _: started.set()))
    await started.wait()
    assert not straggler.gone()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    eventually(straggler.gone)


def test_our_own_death_leaves_no_process_and_no_scratch(straggler):
    program = (
        "import asyncio, sys\n"
        "from cervello_tui.sandbox.process import run, scratch_directory\n"
        "with scratch_directory() as scratch:\n"
        "    asyncio.run(run(['sh', '-c', sys.argv[1]], on_output=lambda _: print(scratch, flush=True)))\n"
    )
    command = [sys.executable, "-c", program, f"{straggler.script}; sleep 60"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as parent:
        scratch = Path(parent.stdout.readline().strip())
        assert scratch.is_dir() and not straggler.gone()
        parent.kill()
    eventually(lambda: straggler.gone() and not scratch.exists())
