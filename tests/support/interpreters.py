"""A Python for the sandbox to run tests with."""

import venv

from cervello_tui.reproduce import toolchains


def plain_python(folder):
    """The `bin` of a new environment with pytest and none of our plugins, which would double the time of each run."""
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/*/site-packages")
    toolchains.copy_packages(toolchains.own_pytest(), site)
    return folder / "bin"
