import io

import pytest

from jobqueue.app import App
from jobqueue.cli import main
from jobqueue.clock import ManualClock
from jobqueue.errors import Permanent


@pytest.fixture
def app(tmp_path):
    app = App(str(tmp_path / "jobs.db"), ManualClock())
    app.db.execute("PRAGMA synchronous = OFF")

    @app.registry.task("echo")
    def echo(context, payload):
        return payload

    @app.registry.task("flaky", max_attempts=2)
    def flaky(context, payload):
        raise OSError("connection reset")

    @app.registry.task("doomed")
    def doomed(context, payload):
        raise Permanent("no such customer")

    yield app
    app.close()


@pytest.fixture
def cli(app, tmp_path):
    def run(*argv):
        out = io.StringIO()
        main(["--db", str(tmp_path / "jobs.db"), *map(str, argv)], out, out)
        return out.getvalue()

    return run
