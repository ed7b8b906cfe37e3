import asyncio

import pytest

from cervello_tui.engine import verifying
from cervello_tui.reproduce import toolchains
from cervello_tui.sandbox import confined
from tests.support.interpreters import plain_python
from tests.support.project import claim

RIGHT = "def total(prices):\n    return sum(prices)\n\n\ndef name():\n    return 'shop'\n"
WRONG = RIGHT.replace("sum(prices)", "sum(prices[1:])")


@pytest.fixture(scope="session")
def python_folder(tmp_path_factory):
    return plain_python(tmp_path_factory.mktemp("python"))


@pytest.fixture
def sandbox(monkeypatch, python_folder):
    if problem := confined.problem():
        pytest.skip(problem)
    monkeypatch.setenv("PATH", str(python_folder), prepend=":")


@pytest.fixture
def node(sandbox):
    try:
        asyncio.run(toolchains.find("node", None))
    except toolchains.ToolchainError as error:
        pytest.skip(str(error))


class Case:
    """A change with one finding, and tests to try on it."""

    proof = "from shop import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"

    def __init__(self, project, base, change, path, line):
        self.project = project
        project.commit(base)
        project.write(change)
        (self.finding,) = project.raise_findings(claim(path, line))

    def file(self, source, name="check.py"):
        (file := self.project.root.parent / name).write_bytes(source.encode())
        return file

    async def verify(self, source=None, name="check.py", model=None, **options):
        test = None if source is None else self.file(source, name)
        self.finding = await verifying.verify(self.project.engine(model=model), self.finding, test=test, **options)
        return self.finding.evidence[-1]


@pytest.fixture
def case(project, sandbox):
    def build(base=None, change=None, path="shop.py", line=2):
        return Case(project, base or {path: RIGHT}, change or {path: WRONG}, path, line)

    return build


@pytest.fixture
def shop(case):
    return case()
