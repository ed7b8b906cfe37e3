import json
from dataclasses import replace

import jsonschema
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from cervello_tui.domain.finding import Evidence, Finding, Location
from cervello_tui.domain.label import Label, Mark
from cervello_tui.domain.text import printable
from cervello_tui.exporters import markdown, sarif
from cervello_tui.importers import formats

FINDING = Finding(
    id="a41f09c2a41f09c2",
    alarm="a41f09c2a41f09c2",
    checkpoint="7d18fb9d",
    reviewer="tool",
    location=Location("src/my café#1.py", 3, 5),
    category="authorization",
    severity="critical",
    title="Any customer can refund any order",
    explanation="See [this](https://example.com) and {0}.\nIt pays out.",
    suggestion="check(owner)",
    confidence=0.8,
    labels=(Label("ollama:judge", "model", "real", reason="A pre-label's reason"),),
)
DISMISSED = replace(FINDING, id="b", severity="minor", rule="R1", marks=(Mark("dismiss", "owner"),), stale=True)


def test_sarif_passes_the_schema(shared):
    schema = json.loads((shared / "sarif/schema/sarif-schema-2.1.0.json").read_text())
    for findings in ([], [FINDING, DISMISSED]):
        jsonschema.validate(sarif(findings), schema)


def test_sarif_says_where_and_what():
    (run,) = sarif([FINDING, DISMISSED], complete=False)["runs"]
    first, second = run["results"]
    assert first["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "src/my%20caf%C3%A9%231.py"
    assert "\\[this\\](" in first["message"]["text"]
    assert [run["tool"]["driver"]["rules"][each["ruleIndex"]]["id"] for each in run["results"]] == [
        "authorization",
        "R1",
    ]
    assert (first["level"], second["level"]) == ("error", "warning")
    assert ("suppressions" in first, "suppressions" in second) == (False, True)
    assert run["invocations"] == [{"executionSuccessful": False}]


def test_sarif_survives_a_round_trip():
    (result,) = formats.read(json.dumps(sarif([FINDING])).encode(), "export").results
    for name in ("category", "severity", "title", "explanation", "suggestion", "confidence"):
        assert getattr(result, name) == getattr(FINDING, name)
    assert (result.tool, result.places[0].paths[0], *result.places[0][1:3]) == ("tool", *FINDING.location)


def test_no_export_shows_a_pre_label():
    for text in (json.dumps(sarif([FINDING])), markdown([FINDING])):
        assert "judge" not in text and "pre-label" not in text


def test_markdown_puts_the_gravest_first_and_never_passes_a_failure_for_clean():
    text = markdown([DISMISSED, FINDING])
    assert "2 findings: 1 critical, 1 minor." in text
    assert text.index("**critical**") < text.index("**minor**")
    assert "model-reported confidence 80%" in text
    assert "did not finish" in markdown([], complete=False)


PIECES = [*"`*_[]()<>&|~#!\\-+=:$ \n\t\r\x1b", "```", "a", "1.", "    ", "<b>", "&lt;", "https://x.y", "@team", "#12"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_text_stays_text_in_markdown(text):
    def parsed(text):
        evidence = Evidence("test", f"x {text}", text, 1, text, details={f"x {text}": text})
        texts = dict.fromkeys(("title", "explanation", "suggestion", "reviewer", "rule"), f"{text} x")
        finding = replace(FINDING, location=Location(text, 1, 1), evidence=(evidence,), **texts)
        return MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown([finding]))

    def markup(tokens):
        kinds = [each.type for token in tokens for each in (token, *(token.children or ()))]
        return [kind for kind in kinds if not kind.startswith(("text", "code_inline", "inline", "para", "hardbreak"))]

    tokens = parsed(text)
    assert markup(tokens) == markup(parsed("plain"))
    title = next(tokens[index + 1] for index, token in enumerate(tokens) if token.tag == "h2")
    assert "".join(child.content for child in title.children) == printable(" ".join(f"{text} x".split()))
    assert not any(live in child.content for child in title.children if child.type == "text" for live in ("@t", "://"))
