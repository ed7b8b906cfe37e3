"""Files that a build writes among the sources."""

#: setuptools-scm and hatch-vcs write one at install time. git ignores it, and the package does not import without it.
VERSION_FILES = ("_version.py", "version.py", "__version__.py")
