"""What every sandbox must do, shown with this file's own canary and listener."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

from cervello_tui.reproduce import toolchains
from cervello_tui.sandbox import confined, seatbelt
from cervello_tui.sandbox.job import MIB, Job, Limits, SandboxError

CANARY = "canary-5f1c"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs mounts or /proc")


@pytest.fixture
async def inside(tmp_path, monkeypatch):
    """Runs Python in the sandbox, beside a home and a working tree that both hold the canary."""
    if problem := confined.problem():
        pytest.skip(problem)
    for folder in ("home", "repo", "tree", "dependency"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "file").write_text(CANARY if folder in ("home", "repo") else folder)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MY_TOKEN", CANARY)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    python = await toolchains.find("pytest", None)

    async def run(code, root=tmp_path / "repo", **limits):
        readable = (*python.readable, tmp_path / "dependency")
        job = Job((str(python.program), "-Sc", code), tmp_path / "tree", root, readable, limits=Limits(**limits))
        return (await confined.run(job))[0]

    return run


def outside(code):
    """The same code with no sandbox, to show that the check can fail."""
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout


def each(*statements):
    """Code that tries each statement, and prints `refused` for one that the system refuses."""
    return "".join(f"try: {statement}\nexcept OSError: print('refused')\n" for statement in statements)


async def test_sees_the_tree_and_its_dependencies(inside, tmp_path):
    done = await inside(f"print(open('file').read(), open('{tmp_path}/dependency/file').read())")
    assert (done.exit_code, done.output) == (0, "tree dependency\n")


async def test_cannot_read_the_home_or_the_working_tree(inside, tmp_path):
    paths = ("~/file", tmp_path / "home/file", tmp_path / "repo/file")
    code = "import os\n" + each(*(f"print(open(os.path.expanduser('{path}')).read())" for path in paths))
    assert outside(code).count(CANARY) == 3
    done = await inside(code)
    assert len(done.output.split()) == 3 and CANARY not in done.output


async def test_cannot_reach_a_loopback_listener(inside):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = "import socket\n" + each(f"socket.create_connection({listener.getsockname()}, 5); print('reached')")
        assert (await inside(code)).output == "refused\n"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        assert outside(code) == "reached\n"


async def test_has_none_of_our_environment(inside):
    code = "import os; print(os.environ)"
    assert CANARY in outside(code)
    output = (await inside(code)).output
    assert "'USER': 'sandbox'" in output and CANARY not in output


@linux_only
async def test_the_sandboxs_first_process_has_none_of_it_either(inside):
    assert (await inside(each("print(open('/proc/1/environ').read())"))).output in ("\n", "refused\n")


async def test_no_write_outlasts_it(inside, tmp_path):
    before = {path: path.is_file() and path.read_text() for path in tmp_path.rglob("*")}
    others = [f"{tmp_path}/{folder}/file" for folder in ("dependency", "home", "tree", "repo")]
    done = await inside(each(*(f"open('{path}', 'w').write('x'); print('written')" for path in ("file", *others))))
    assert done.output.split()[:4] == ["written", "refused", "refused", "refused"]
    assert {path: path.is_file() and path.read_text() for path in tmp_path.rglob("*")} == before


async def test_time_is_capped(inside):
    assert (await inside("while True: pass", seconds=0.2)).timed_out


async def test_output_is_capped(inside):
    done = await inside("for n in range(100_000): print(n)", output_bytes=1000)
    assert done.truncated and len(done.output) < 1100 and done.output.endswith("99999\n")


async def test_memory_is_capped_for_all_processes_together(inside):
    code = "import os, time\nos.fork(); os.fork(); data = b'x' * (40 << 20); time.sleep(30)"
    assert (await inside(code, memory_bytes=100 * MIB)).stopped == "it used more than 100 MiB of memory"


@linux_only
async def test_one_huge_allocation_fails_at_once(inside):
    assert "MemoryError" in (await inside("bytearray(400 << 20)", memory_bytes=100 * MIB)).output


async def test_processes_are_capped(inside):
    code = "import os, time\nfor _ in range(4): os.fork()\ntime.sleep(30)"
    assert (await inside(code, processes=12)).stopped == "it ran more than 12 processes and threads"


@linux_only
@pytest.mark.parametrize("folder", [".", "/tmp", "/dev/shm"])
async def test_disk_is_capped(inside, folder):
    code = f"for n in range(8):\n    with open(f'{folder}/{{n}}', 'wb') as file: file.write(bytes(1 << 20))"
    assert "No space left" in (await inside(code, disk_bytes=4 * MIB)).output


@linux_only
async def test_a_sandbox_that_does_not_start_is_not_a_failing_command(inside, tmp_path):
    with pytest.raises(SandboxError, match="did not start"):
        await inside("pass", root=tmp_path / "dependency/no/room/here")


def test_a_path_cannot_become_a_rule_on_macos(tmp_path):
    odd = tmp_path / '")) (allow default) ;'
    _, _, rules, *parameters = seatbelt.prefix(tmp_path, [odd])
    assert "(deny default)" in rules and "allow default" not in rules and "network" not in rules
    assert parameters[-1].endswith(f"={odd.resolve()}")
