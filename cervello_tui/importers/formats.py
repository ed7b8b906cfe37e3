"""Tells the formats of findings apart by their fields, and reads them."""

from cervello_tui.importers import github, own, rdjson, sarif
from cervello_tui.importers.json_input import MalformedError, Value, values
from cervello_tui.importers.result import Reading

_FORMATS = "SARIF 2.1.0, rdjson, rdjsonl, GitHub review comments or Cervello's findings"
_DIAGNOSTIC_FIELDS = {"message", "severity", "source", "code", "suggestions", "original_output"}


def read(data: bytes, name: str) -> Reading:
    """Everything in the file, or an error: never a part of it."""
    if not data.strip():
        # A tool that crashed prints nothing, and that must not be recorded as a clean review.
        raise MalformedError(f"{name} is empty. If the tool ran and found nothing, give it `[]` and --reviewer.")
    reading = Reading()
    for value in values(data, name, drop_nulls=True):
        _read(value, reading)
    return reading


def _read(value: Value, reading: Reading) -> None:
    fields = value.data
    if isinstance(fields, list):
        # `gh api --paginate --slurp` prints a list of pages.
        for item in value.each():
            _read(item, reading)
    elif not isinstance(fields, dict):
        raise value.error(f"should be an object of {_FORMATS}")
    elif fields.get("schema") == "labels.v1":
        raise value.error("this is a label file, which `cervello labels import` reads", "schema")
    elif "runs" in fields and "findings" not in fields:
        sarif.read(value, reading)
    elif "findings" in fields:
        for finding in value.each("findings"):
            reading.add(own.result(finding), finding)
    elif "diagnostics" in fields or fields.keys() - {"severity"} == {"source"}:
        rdjson.read(value, reading)
    elif fields.keys() & {"diff_hunk", "pull_request_review_id"} or ("body" in fields and "location" not in fields):
        reading.add(github.result(value), value)
    elif "title" in fields or fields.get("schema") == "finding.v1":
        reading.add(own.result(value), value)
    elif "documentation_url" in fields:
        raise value.error(f"this is an error from GitHub: {str(fields.get('message'))[:200]}")
    elif "filename" in fields:
        raise value.error(f"this is a tool's own JSON. Have it print one of {_FORMATS}")
    elif "location" in fields or ("message" in fields and fields.keys() <= _DIAGNOSTIC_FIELDS):
        reading.add(rdjson.result(value), value)
    elif "version" in fields and fields.keys() <= {"$schema", "version", "properties"}:
        # A log whose `runs` is null.
        sarif.read(value, reading)
    else:
        raise value.error(f"this is not {_FORMATS}")
