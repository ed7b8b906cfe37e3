"""The server under the SDK's own client: over stdio, and in process where the transport makes no difference."""

import os
import signal
import subprocess
from subprocess import PIPE

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from cervello_tui.domain.label import Label
from cervello_tui.engine import findings, labelling
from cervello_tui.engine.core import Choices
from cervello_tui.mcp_server.server import build
from cervello_tui.store import labels, runs
from tests.support.project import CERVELLO, claim

AGENT = Implementation(name="Some agent", version="1")
CODE = "def half(number):\n    return number // 3\n"
TEST = "from calc import half\n\ndef test_half():\n    assert half(6) == 3\n"


@pytest.fixture
def changed(project):
    project.commit({"README.md": "Sums\n"})
    project.write({"calc.py": CODE})
    return project


def in_process(directory):
    return Client(build(directory, Choices()), client_info=AGENT)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_agents_round_over_stdio(changed, model_server, mode):
    arguments = [*CERVELLO[1:], "mcp", "--repo", str(changed.root), "--model", "ollama:tiny"]
    server = StdioServerParameters(command=CERVELLO[0], args=arguments, env=dict(os.environ))
    steps = []

    async def on_progress(step, total, message):
        steps.append(step)

    async with Client(server, client_info=AGENT, mode=mode) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["review", "findings", "explain", "confirm", "dismiss", "verify"]
        assert all(tool.output_schema and tool.description for tool in tools)
        report = (await client.call_tool("review", {}, progress_callback=on_progress)).structured_content
        assert (report["outcome"], report["total"], report["files"][0]["path"]) == ("complete", 1, "calc.py")
        assert len(steps) > 2 and sorted(steps) == list(range(1, len(steps) + 1))
        id = report["findings"][0]["id"]
        assert "return number // 3" in (await call(client, "explain", id=id[:6]))["code"]
        assert (await call(client, "dismiss", id=id, reason="Meant"))["lifecycle"] == "dismissed"
        # Another process sees it at once.
        assert findings.get(changed.engine(), id).verb[:3] == ("dismiss", "agent:Some-agent", "Meant")
        again = await call(client, "review")
        assert (again["total"], again["hidden"], len(model_server.calls)) == (0, 1, 1)
        assert (await call(client, "findings", hidden=True))["findings"][0]["marked_by"] == "agent:Some-agent"
        assert (await call(client, "confirm", id=id))["confirmed"]
    assert findings.get(changed.engine(), id).labels == ()
    assert {run.settings["by"] for run in runs.load(changed.engine().store)} == {"agent:Some-agent"}


def test_ctrl_c_ends_the_server_while_stdin_is_open(changed):
    with subprocess.Popen([*CERVELLO, "mcp"], cwd=changed.root, stdin=PIPE, stdout=PIPE, stderr=PIPE) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert (server.wait(30), server.stderr.read()) == (-signal.SIGINT, b"")


async def test_explain_says_when_the_code_has_been_fixed(changed):
    (finding,) = changed.raise_findings(claim("calc.py", 2))
    changed.write({"calc.py": CODE.replace("3", "2")})
    async with in_process(changed.root) as client:
        explained = await call(client, "explain", id=finding.id)
    assert explained["lifecycle"] == "stale" and "// 3" in explained["code"]


async def test_a_key_that_an_agent_quotes_is_not_stored(changed):
    (finding,) = changed.raise_findings(claim("calc.py", 2))
    async with in_process(changed.root) as client:
        await call(client, "dismiss", id=finding.id, reason=f"ghp_{'a1B2' * 9} is revoked")
    assert changed.stored()[finding.title].verb.text.startswith("[masked:github-token:")


async def test_a_review_hides_what_the_owner_has_labelled_false(changed):
    changed.write({"calc.py": "print(undefined_name)\n"})
    async with in_process(changed.root) as client:
        (raised,) = (await call(client, "review"))["findings"]
        labelling.label(changed.engine(), findings.get(changed.engine(), raised["id"]), "false_positive")
        again = await call(client, "review")
        assert (again["total"], again["hidden"]) == (0, 1)
        assert (await call(client, "findings", hidden=True))["total"] == 1
    assert [finding["id"] for finding in changed.json("findings", "--hidden")["findings"]] == [raised["id"]]


async def test_dismissing_while_paging_skips_nothing(changed):
    severities = ["minor", "major", "critical", "minor", "major"]
    raised = changed.raise_findings(*(claim("calc.py", 1, f"No. {n}", severity=s) for n, s in enumerate(severities)))
    async with in_process(changed.root) as client:
        assert (await call(client, "findings", severity="major"))["total"] == 3
        seen, page = [], await call(client, "findings", limit=2)
        while True:
            seen += [await call(client, "dismiss", id=finding["id"]) for finding in page["findings"]]
            if not page["next_cursor"]:
                break
            page = await call(client, "findings", cursor=page["next_cursor"], limit=2)
    assert sorted(finding["id"] for finding in seen) == sorted(finding.id for finding in raised)
    assert [finding["severity"] for finding in seen] == ["critical", "major", "major", "minor", "minor"]


async def test_no_tool_shows_a_pre_label_or_makes_a_label(changed):
    changed.write({"notes.go": "package notes\n"})
    (finding,) = changed.raise_findings(claim("notes.go", 1))
    labels.add_label(changed.engine().store, finding.alarm, Label("ollama:judge", "model", "real", reason="My reason"))
    async with in_process(changed.root) as client:
        for tool in (await client.list_tools()).tools:
            assert not {"label", "model", "by"} & tool.input_schema["properties"].keys()
            said = str(
                await call(client, tool.name, **({"id": finding.id} if "id" in tool.input_schema["properties"] else {}))
            )
            assert "judge" not in said and "My reason" not in said
    finding = findings.get(changed.engine(), finding.id)
    assert (finding.label, finding.shown) == (None, ())


async def test_verify_runs_the_agents_test_in_the_sandbox(changed, needs):
    needs("bwrap")
    (finding,) = changed.raise_findings(claim("calc.py", 2))
    async with in_process(changed.root) as client:
        passing = await call(client, "verify", id=finding.id, test_source=TEST.replace("== 3", "== 2"))
        assert passing["status"] != "verified_defect"
        failing = await call(client, "verify", id=finding.id, test_source=TEST)
    assert failing["status"] == "verified_defect"
    assert failing["evidence"][-1]["details"]["asked_by"] == "agent:Some-agent"
    assert changed.git("status", "--porcelain") == "?? calc.py"


async def test_a_model_that_the_owner_has_not_agreed_to_is_a_failed_review(changed, model_server, user_config):
    user_config.write_text('model = "anthropic:claude-haiku-5-5"\n')
    async with in_process(changed.root) as client:
        report = await call(client, "review")
    assert (report["outcome"], report["not_reviewed"], model_server.calls) == ("failed", ["calc.py"], [])


async def test_errors_say_the_cause(changed, tmp_path):
    (finding,) = changed.raise_findings(claim("calc.py", 2))
    (tmp_path / "outside.py").write_text(TEST)
    async with in_process(changed.root) as client:
        assert "No finding has the id" in await refusal(client, "explain", id="zzz")
        assert "is not a commit" in await refusal(client, "review", base="--output=x")
        assert "pattern" in await refusal(client, "review", base="a\0b")
        assert "Choose one of" in await refusal(client, "findings", staged=True, commit="HEAD")
        assert "expired" in await refusal(client, "findings", cursor="old.25")
        assert "limit" in await refusal(client, "findings", limit=0)
        assert "not a file in the repository" in await refusal(client, "verify", id=finding.id, test="../outside.py")
        (changed.root / "loop.py").symlink_to("loop.py")
        assert "not a file in the repository" in await refusal(client, "verify", id=finding.id, test="loop.py")
    async with in_process(tmp_path) as client:
        assert "not inside a git working tree" in await refusal(client, "findings")


async def test_a_misspelt_argument_is_refused(changed):
    async with in_process(changed.root) as client:
        assert "`comit` is not an argument of review" in await refusal(client, "review", comit="HEAD")
