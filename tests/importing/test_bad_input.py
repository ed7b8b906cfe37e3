import copy
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cervello_tui.engine import changes
from cervello_tui.importers import formats, json_input, result
from cervello_tui.importers.json_input import MalformedError, values
from cervello_tui.importers.placing import place
from tests.support.reports import imported, sarif_log, sarif_result

DIAGNOSTIC = {"message": "Café", "location": {"path": "src/pay.py", "range": {"start": {"line": 2}}}}
LINE = json.dumps(DIAGNOSTIC, ensure_ascii=False)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (" \n", "is empty"),
        (f"{LINE}\n\n{LINE.replace('2', '2.5')}", r"line 3: `location.range.start.line`: should be a valid integer"),
        (f"{LINE}\n{LINE[:-1]}\n{LINE}", "line 2: not valid JSON: the line is cut off"),
        (f"{LINE}\n{LINE[:-1]}\n", "line 2: not valid JSON: it is cut off"),
        (f"{LINE}\n<<<<<<< HEAD\n", "line 2: a merge conflict"),
        ("Scanning...\n{}", "line 1: not JSON, but other text"),
        ("[\n{},\n]", "line 2: not valid JSON: a comma follows"),
        ("{'a': 1}", "line 1: not valid JSON at column 2"),
        ('{"findings": [\n{"title": "No place"}]}', r"line 2: `findings\[0\].location`: is missing"),
        ('{"runs":\n{}}', "line 2: `runs`: should be a list"),
        ('{"runs": [\n3]}', r"line 2: `runs\[0\]`: should be an object"),
        ('{"runs": [],\n"version": "1.0.0"}', "line 2: `version`: this is SARIF 1.0.0"),
        ('{"name": "package"}', "this is not SARIF 2.1.0"),
        ('[{"filename": "a.py", "message": "m", "location": {"row": 1}}]', "a tool's own JSON"),
        ('{"message": "Not Found", "documentation_url": "x"}', "an error from GitHub: Not Found"),
        ('{"schema": "labels.v1"}', "cervello labels import"),
        ("[" * 101 + "]" * 101, "more than 100 levels"),
        ("[" * 100_000, "more than 100 levels"),
        ("1" * 5000, "too many digits"),
    ],
    ids=lambda text: text[:30],
)
def test_the_error_names_the_line_and_the_field(text, said):
    with pytest.raises(MalformedError, match=said):
        formats.read(text.encode(), "report.json")


def test_the_limits_themselves_are_allowed(monkeypatch):
    assert formats.read(b"[" * 100 + b"]" * 100, "deep").results == []
    two = f"{LINE}\n{LINE}\n".encode()
    for module, limit, most in ((json_input, "MAX_BYTES", len(two)), (result, "MAX_RESULTS", 2)):
        with monkeypatch.context() as patch:
            patch.setattr(module, limit, most)
            assert len(formats.read(two, "two").results) == 2
            with pytest.raises(MalformedError, match="which is the limit"):
                formats.read(two + LINE.encode(), "three")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(encoding):
    data = f"\r\n{LINE}\r\n\r\n{LINE}".encode(encoding)
    assert [each.title for each in formats.read(data, "saved").results] == ["Café", "Café"]


def test_another_encoding_is_named():
    with pytest.raises(MalformedError, match="line 2: not UTF-8"):
        formats.read(f"\n{LINE}".encode("cp1252"), "saved")


def test_half_a_character_can_be_stored(changed):
    report = imported(changed, DIAGNOSTIC | {"message": "\ud83d 🐶 \\ud800"})
    assert report.findings[0].title == "\ufffd 🐶 \\ud800"


SCALARS = st.none() | st.booleans() | st.integers() | st.integers(-2, 25) | st.floats() | st.text(max_size=8)
JSON = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner))
OWN = {"title": "t", "location": {"path": "utils.py", "start_line": 1, "end_line": 2}, "confidence": 0.5}
SAMPLES = [
    sarif_log(
        sarif_result("pay.py", base="S", region={"startLine": 1, "endLine": 2}, ruleIndex=0, level="error"),
        sarif_result("utils.py", region={"charOffset": 9, "charLength": 9}, properties={"cervello": OWN}),
        rules=[{"id": "r", "properties": {"tags": ["cwe-1"], "security-severity": "1"}}],
        originalUriBaseIds={"S": {"uri": "/ci/src/"}},
    ),
    {"source": {"name": "lint"}, "diagnostics": [DIAGNOSTIC]},
    [{"path": "utils.py", "body": "b", "line": 2, "start_line": 1, "side": "RIGHT", "diff_hunk": "@@ -1 +1 @@\n+x"}],
    {"findings": [OWN]},
]


def paths_in(value):
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [(key, *below) for key, member in members for below in [(), *paths_in(member)]]


def with_value(document, path, value):
    parent = document = copy.deepcopy(document)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    return document


def test_any_damage_gives_an_error_or_findings_at_real_places(changed):
    tree = changes.tree(changed.engine(), changed.capture())

    @settings(max_examples=400)
    @given(st.sampled_from([(sample, path) for sample in SAMPLES for path in paths_in(sample)]), SCALARS | JSON)
    def check(spot, value):
        try:
            results = formats.read(json.dumps(with_value(*spot, value)).encode(), "fuzz").results
        except MalformedError as error:
            assert str(error).startswith("fuzz, line 1: ")
            return
        tools = place(results, tree, directory=Path(changed.root)).by_tool.values()
        assert sum(len(each.claims) + len(each.invalid) + each.skipped.total() for each in tools) == len(results)
        assert all(tree.checkpoint.has_lines(*claim.location) for each in tools for claim in each.claims)

    check()


@settings(max_examples=300)
@given(st.sampled_from(SAMPLES), st.integers(0, 900), st.integers(0, 9), st.binary(max_size=4))
def test_damaged_bytes_give_an_error_or_results(sample, start, removed, inserted):
    data = json.dumps(sample, indent=1).encode()
    try:
        assert len(formats.read(data[:start] + inserted + data[start + removed :], "fuzz").results) <= 2
    except MalformedError as error:
        assert str(error).startswith("fuzz, line ")


@given(JSON.filter(paths_in), st.data())
def test_an_error_finds_the_line_of_any_field(document, data):
    path = data.draw(st.sampled_from(paths_in(document)))
    text = "[]\n" + json.dumps(with_value(document, path, "HERE IT IS"), indent=1)
    line = text[: text.index("HERE IT IS")].count("\n") + 1
    _, value = values(text.encode(), "file")
    assert str(value.error("wrong", *path)).startswith(f"file, line {line}: ")
