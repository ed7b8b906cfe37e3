import pytest

from tests.support.reports import numbered


@pytest.fixture
def changed(project):
    """A change to some of a project's files."""
    project.commit({"src/old.py": numbered(10), "utils.py": "", ".gitignore": "build/\n"})
    names = ("src/pay.py", "utils.py", "src/my café.py", "src/a%20b.py", ".env", "build/out.py")
    project.write(dict.fromkeys(names, numbered(20)))
    return project
