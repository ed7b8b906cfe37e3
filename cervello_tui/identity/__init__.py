"""Keeps a finding the same finding while its code moves. It loads no parser, so it can run before first paint."""
