"""A terminal workbench that measures which code reviewer earns your time."""

__version__ = "0.2.0"
