"""Reads SARIF 2.1.0."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

from cervello_tui.domain.finding import Category, Severity
from cervello_tui.importers import own
from cervello_tui.importers.categories import category_of
from cervello_tui.importers.json_input import Value
from cervello_tui.importers.paths import MAX_PATH, is_absolute
from cervello_tui.importers.result import (
    MAX_TEXT,
    MAX_TITLE,
    Offsets,
    Place,
    Reading,
    Result,
    clipped,
    last_line,
    title_and_explanation,
)
from cervello_tui.importers.sarif_schema import (
    ArtifactLocation,
    Component,
    Location,
    Message,
    Rule,
    SarifResult,
    SarifRun,
)

_MAX_BASES = 20
_MAX_STEPS = 30
_MAX_DESCRIPTION = 2000
_PLACEHOLDER = re.compile(r"(\{\{|\}\}|\{\d{1,4}\})")
#: Ruff describes a rule with the template of its messages, as in "`{name}` is unused".
_UNFILLED = re.compile(r"\{\w*\}")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\((\d{1,9})\)")
_NOT_DEFECTS = ("pass", "notapplicable", "informational")

_Item = TypeVar("_Item")


def read(log: Value, reading: Reading) -> None:
    version = str(log.data.get("version", "2.1.0"))
    if not version.startswith("2.1"):
        raise log.error(f"this is SARIF {version[:20]}, and only 2.1.0 can be read", "version")
    for value in log.each("runs"):
        run = _RunReader(value.parse(SarifRun))
        first = len(reading.results)
        for result in value.each("results"):
            reading.add(run.result(result), result)
        # Our own export is one run for many reviewers, and is not a reviewer itself.
        tools = {result.tool for result in reading.results[first:]} or {run.tool} - {"Cervello"}
        reading.tools += sorted(tools)
        # With no list of results, not even an empty one, the tool did not get as far as looking.
        if "results" not in value.data or not all(call.execution_successful for call in run.run.invocations):
            reading.failed |= tools


class _RuleFacts(NamedTuple):
    category: Category
    level: str
    score: float | None
    description: str
    link: str


class _RunReader:
    """Results point into their run's tables of rules, files and base folders."""

    def __init__(self, run: SarifRun) -> None:
        self.run = run
        self.tool = clipped(run.tool.driver.name, MAX_TITLE) or "sarif"
        components = (*run.tool.extensions, run.tool.driver)
        self._rules = {rule.id: rule for component in components for rule in component.rules}
        self._no_rule = Rule()
        self._facts: dict[int, _RuleFacts] = {}
        self._paths: dict[tuple[str, str], tuple[str, ...]] = {}

    def result(self, value: Value) -> Result:
        result = value.parse(SarifResult)
        component, rule = self._rule(result)
        if id(rule) not in self._facts:
            self._facts[id(rule)] = _facts(rule)
        facts = self._facts[id(rule)]
        rule_id = clipped(result.rule_id or (result.rule.id if result.rule else "") or rule.id, MAX_TITLE)
        message = _unlinked(_text(result.message, rule, component), result.related_locations)
        message, about_rule = (message, facts.description) if message else (facts.description or rule_id, "")
        title, explanation = title_and_explanation(message, self._flow(result), about_rule, facts.link)
        places = tuple(filter(None, map(self._place, result.locations)))
        if not places and (paths := self._paths_of(result.analysis_target)):
            places = (Place(paths),)
        read = Result(
            tool=self.tool,
            places=places,
            title=title,
            explanation=explanation,
            suggestion=clipped("\n".join(fix.description.text for fix in result.fixes if fix.description)),
            rule=rule_id,
            category=facts.category if facts.category != "other" else category_of(rule_id, *_tags(result.properties)),
            severity=_severity(result.level or facts.level, _score(result.properties) or facts.score),
            withdrawn=_withdrawn(result),
        )
        if "cervello" in result.properties:
            ours = own.result(value.at("properties", "cervello"))
            return replace(ours, places=places, withdrawn=read.withdrawn or ours.withdrawn)
        return read

    def _rule(self, result: SarifResult) -> tuple[Component, Rule]:
        component, index, name = self.run.tool.driver, result.rule_index, result.rule_id
        if reference := result.rule:
            index, name = max(index, reference.index), name or reference.id
            if reference.tool_component:
                component = _item(self.run.tool.extensions, reference.tool_component.index) or component
        named = self._rules.get(name)
        indexed = _item(component.rules, index)
        # Some tools write an index of 0 on every result, so a rule's id outranks it.
        rule = named if named and (not indexed or indexed.id != name) else indexed
        return component, rule or self._rules.get(name.rpartition("/")[0]) or self._no_rule

    def _place(self, location: Location) -> Place | None:
        physical = location.physical_location
        if not physical or not (paths := self._paths_of(physical.artifact_location)):
            return None
        if not (region := physical.region):
            return Place(paths)
        if region.start_line is not None:
            return Place(paths, region.start_line, last_line(region.start_line, region.end_line, region.end_column))
        if region.char_offset >= 0:
            return Place(paths, offsets=Offsets("char", region.char_offset, region.char_length))
        if region.byte_offset >= 0:
            return Place(paths, offsets=Offsets("byte", region.byte_offset, region.byte_length))
        return Place(paths)

    def _paths_of(self, location: ArtifactLocation | None) -> tuple[str, ...]:
        if location and not location.uri and (artifact := _item(self.run.artifacts, location.index)):
            location = artifact.location
        if not location or not 0 < len(location.uri) <= MAX_PATH:
            return ()
        key = (location.uri, location.uri_base_id)
        if key not in self._paths:
            uri = self._with_bases(*key)
            # Not every tool encodes its paths, so a `%` may be part of the name.
            self._paths[key] = tuple(dict.fromkeys((unquote(uri), uri)))
        return self._paths[key]

    def _with_bases(self, uri: str, base_id: str) -> str:
        """A base that the log leaves open, such as `%SRCROOT%`, stands for the repository's root."""
        for _ in range(_MAX_BASES):
            if is_absolute(uri) or len(uri) > MAX_PATH or not (base := self.run.original_uri_base_ids.get(base_id)):
                break
            uri, base_id = f"{base.uri[:MAX_PATH].removesuffix('/')}/{uri}" if base.uri else uri, base.uri_base_id
        return uri

    def _flow(self, result: SarifResult) -> str:
        """The first path through the code that leads to the result."""
        thread = next((thread for flow in result.code_flows for thread in flow.thread_flows), None)
        if thread is None:
            return ""
        lines = []
        for location in filter(None, (step.location for step in thread.locations[:_MAX_STEPS])):
            if (place := self._place(location)) and place.start_line:
                said = location.message.text if location.message else ""
                lines.append(f"{place.paths[0].rpartition('/')[2]}:{place.start_line}  {said}".rstrip())
        return "\n".join(["How it is reached:", *lines]) if lines else ""


def _item(items: Sequence[_Item], index: int) -> _Item | None:
    return items[index] if 0 <= index < len(items) else None


def _facts(rule: Rule) -> _RuleFacts:
    described = rule.short_description or rule.full_description
    description = clipped(described.text if described else "", _MAX_DESCRIPTION)
    return _RuleFacts(
        category_of(rule.id, rule.name, *_tags(rule.properties)),
        rule.default_configuration.level[:20] if rule.default_configuration else "",
        _score(rule.properties),
        "" if _UNFILLED.search(description) else description,
        clipped(rule.help_uri, _MAX_DESCRIPTION),
    )


def _tags(properties: dict[str, Any]) -> list[str]:
    tags = properties.get("tags")
    hints = [*(tags if isinstance(tags, list) else ()), *map(properties.get, ("category", "kind", "name"))]
    return [hint for hint in hints if isinstance(hint, str)]


def _score(properties: dict[str, Any]) -> float | None:
    """The CVSS score that security scanners add by GitHub's convention."""
    try:
        return float(properties["security-severity"])
    except (KeyError, TypeError, ValueError, OverflowError):
        return None


def _severity(level: str, score: float | None) -> Severity:
    if score:
        return "critical" if score >= 9 else "major" if score >= 7 else "minor"
    return "major" if level.lower() == "error" else "minor"


def _withdrawn(result: SarifResult) -> str:
    if any(suppression.status.lower() == "accepted" for suppression in result.suppressions):
        return "suppressed"
    if result.baseline_state.lower() == "absent":
        return "already fixed"
    return "not a defect" if result.kind.lower() in _NOT_DEFECTS else ""


def _text(message: Message, rule: Rule, component: Component) -> str:
    """The message, with its template looked up and its arguments filled in."""
    text = message.text or message.markdown
    if text and not message.arguments:
        # Braces should be doubled here too, but tools that quote code never do that.
        return text
    if not text and (
        template := rule.message_strings.get(message.id, component.global_message_strings.get(message.id))
    ):
        text = template.text or template.markdown
    pieces, size = [], 0
    # Every second piece is a placeholder.
    for position, piece in enumerate(_PLACEHOLDER.split(text[:MAX_TEXT])):
        if position % 2 and piece in ("{{", "}}"):
            piece = piece[0]
        elif position % 2 and int(piece[1:-1]) < len(message.arguments):
            piece = message.arguments[int(piece[1:-1])]
        pieces.append(piece)
        # A short template can repeat a long argument thousands of times.
        if (size := size + len(piece)) > MAX_TEXT:
            break
    return "".join(pieces)


def _unlinked(text: str, related: Sequence[Location]) -> str:
    """`[here](1)` links to a related location. Code such as `handlers[name](1)` stays as it is."""
    ids = {location.id for location in related}
    return _LINK.sub(lambda link: link[1] if int(link[2]) in ids else link[0], text) if ids else text
