"""`cervello hook`. A hook that fails says so, and lets the push or the agent go."""

import os
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cervello_tui.cli.options import SEVERITY, model_options, open_engine
from cervello_tui.cli.output import paid, say, say_findings, say_json, tell
from cervello_tui.domain.errors import CervelloError, explained
from cervello_tui.domain.finding import Severity, gravest_first
from cervello_tui.domain.text import count, decode, listed, one_line

if TYPE_CHECKING:
    from cervello_tui.engine.core import Choices
    from cervello_tui.engine.hooks.gate import Gate
    from cervello_tui.engine.hooks.pushing import Outcome, Update

_MOST_LISTED = 20
_which = click.argument("hook", type=click.Choice(("pre-push", "stop"), case_sensitive=False), default="pre-push")
_fail_on = click.option("--fail-on", type=SEVERITY, help="The severity that stops a push.  [default: major]")


@dataclass
class _StopEvent:
    cwd: str | None = None
    #: The agent is already going on because a hook told it to.
    stop_hook_active: bool | None = None


@click.group("hook")
def command() -> None:
    """Review before a push, or before an agent stops."""


@command.command()
@_which
@_fail_on
def install(hook: str, fail_on: Severity | None) -> None:
    """Switch a hook on for this repository."""
    from cervello_tui.engine.hooks import installing

    if hook == "pre-push":
        say(f"Installed {installing.install_pre_push(open_engine(), fail_on)}. `git push --no-verify` skips it.")
    elif fail_on:
        raise click.UsageError("The Stop hook takes its severity from `fail_on` in the configuration.")
    else:
        installing.switch_stop_hook(open_engine(), on=True)
        say("The Stop hook is on for this repository, wherever the Claude Code plugin is installed.")


@command.command()
@_which
def uninstall(hook: str) -> None:
    """Switch a hook off."""
    from cervello_tui.engine.hooks import installing

    if hook == "pre-push":
        path = installing.uninstall_pre_push(open_engine())
        say(f"Removed {path}." if path else "No pre-push hook is installed.")
    else:
        installing.switch_stop_hook(open_engine(), on=False)
        say("The Stop hook is off for this repository.")


@command.command()
@click.argument("fingerprint")
def allow(fingerprint: str) -> None:
    """Let a secret in a message or an excluded file be pushed."""
    from cervello_tui.engine.hooks import leaks

    leaks.allow(open_engine(), fingerprint)
    say("That secret no longer stops a push from a message or an excluded file.")


@command.command("pre-push")
@click.argument("remote", default="origin", envvar="PRE_COMMIT_REMOTE_NAME")
@click.argument("url", required=False, expose_value=False)
@_fail_on
@click.option("--stop-status", default=1, hidden=True)
@model_options("model", "strategy", "max_cost")
def pre_push(remote: str, fail_on: Severity | None, stop_status: int, choices: "Choices") -> None:
    """Run by git: review the refs named on stdin, and exit 1 to stop the push."""
    if sys.stdin.isatty():
        raise click.UsageError("git runs this. Set it up with `cervello hook install pre-push`.")
    # A push sends the objects themselves, whatever `git replace` shows in their place.
    os.environ["GIT_NO_REPLACE_OBJECTS"] = "1"
    stops, failures = False, []
    try:
        for outcome in _outcomes(choices, remote, fail_on):
            stops |= outcome.stops
            failures += outcome.failures
            _say_outcome(outcome)
    except Exception as error:
        failures.append(explained(error))
    for failure in dict.fromkeys(failures):
        tell(f"cervello: THE REVIEW FAILED: {one_line(failure)}")
    if stops:
        tell("cervello: the push is stopped. Fix or `cervello dismiss ID` each finding, or `git push --no-verify`.")
        sys.exit(stop_status)
    if failures:
        tell("cervello: the push goes ahead, NOT FULLY REVIEWED.")


def _outcomes(choices: "Choices", remote: str, fail_on: Severity | None) -> "Iterator[Outcome]":
    import asyncio

    from cervello_tui.engine.hooks import pushing

    updates = _updates()
    try:
        engine = open_engine(choices)
    except (CervelloError, OSError):
        yield from pushing.secrets_alone(Path.cwd(), remote, updates)
        raise
    yield pushing.tags(engine, updates)
    for push in pushing.pushes_to(engine, remote, updates):
        tell(f"cervello: reviewing {count(len(push.commits), 'commit')} for {push.ref.removeprefix('refs/heads/')}")
        yield asyncio.run(pushing.review(engine, push, fail_on, tell))


def _updates() -> "list[Update]":
    from cervello_tui.engine.hooks.pushing import Update, parse_updates

    updates, env = parse_updates(decode(sys.stdin.buffer.read())), os.environ
    if updates or "PRE_COMMIT" not in env:
        return updates
    # pre-commit reads git's stdin itself, and passes one ref on. On a first push it names only the branch.
    local = env.get("PRE_COMMIT_TO_REF") or env.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    return [Update(local, env.get("PRE_COMMIT_REMOTE_BRANCH", "HEAD"), env.get("PRE_COMMIT_FROM_REF", "0"))]


def _say_outcome(outcome: "Outcome") -> None:
    if outcome.gate:
        _say_gate(outcome.gate)
        if outcome.gate.report.findings:
            say(f"Open them: {shlex.join(['cervello', *outcome.spec.arguments])}")
    for commit, findings in outcome.buried.items():
        say(f"Commit {commit[:8]} adds a secret. Removing it later leaves it in the history: rewrite that commit.")
        say_findings(findings[:_MOST_LISTED])
        say(f"Open it: cervello --commit {commit[:12]}")
    for secret, _, place in outcome.leaks[:_MOST_LISTED]:
        say(one_line(f"{secret.claim.title}, in {place}"))
        say(f"  Rewrite that, or if it is no secret: cervello hook allow {secret.fingerprint}")
    if unlisted := outcome.leaks[_MOST_LISTED:]:
        say(f"And {count(len(unlisted), 'more secret')}.")


def _say_gate(gate: "Gate") -> None:
    report, blocking = gate.report, gate.blocking
    say_findings(gravest_first(blocking)[:_MOST_LISTED])
    tally = [f"{count(len(blocking), 'open finding')} at or above {gate.threshold}"]
    if others := len(report.findings) - len(blocking):
        tally.append(count(others, "other"))
    if report.hidden:
        tally.append(f"{len(report.hidden):,} hidden")
    say(f"{', '.join(tally)}{paid(report.usage)}.")
    for notice in report.notices:
        say(notice)
    if report.unread:
        say(f"Checked only for secrets, as no model is chosen: {one_line(listed(report.unread))}")
    if excluded := [file.path for file in report.checkpoint.files if file.excluded]:
        say(f"Excluded, so checked only for secrets: {one_line(listed(excluded))}")


@command.command()
@click.option("--timeout", type=click.FloatRange(min=0), default=240, metavar="SECONDS", show_default=True)
@model_options("model", "strategy", "max_cost")
def stop(timeout: float, choices: "Choices") -> None:
    """Run by Claude Code: review the agent's work, and answer in JSON. Does nothing until it is switched on."""
    try:
        if reason := _reason_to_go_on(choices, timeout):
            say_json({"decision": "block", "reason": reason})
    except Exception as error:
        say_json(
            {"systemMessage": f"Cervello's review failed, so this work is not reviewed. {one_line(explained(error))}"}
        )


def _reason_to_go_on(choices: "Choices", timeout: float) -> str | None:
    import msgspec

    from cervello_tui.engine.core import Engine
    from cervello_tui.engine.hooks import installing

    text = "" if sys.stdin.isatty() else decode(sys.stdin.buffer.read()).strip()
    try:
        event = msgspec.json.decode(text or "{}", type=_StopEvent)
    except msgspec.DecodeError as error:
        raise CervelloError(f"stdin is not a Stop event from Claude Code: {error}.") from None
    if event.stop_hook_active:
        return None
    directory = Path(event.cwd or Path.cwd())
    if not installing.stop_hook_is_on(directory):
        return None
    import asyncio

    from cervello_tui.engine.hooks import stopping

    return asyncio.run(stopping.reason_to_go_on(Engine.open(directory, choices), timeout))
