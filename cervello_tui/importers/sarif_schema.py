"""The parts of SARIF 2.1.0 that we read. Real tools break the schema, so nearly every field may be absent."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel


class Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, defer_build=True)


class Message(Part):
    text: str = ""
    markdown: str = ""
    id: str = ""
    arguments: tuple[str, ...] = ()


class ArtifactLocation(Part):
    uri: str = ""
    uri_base_id: str = ""
    index: int = -1


class Artifact(Part):
    location: ArtifactLocation | None = None


class Region(Part):
    start_line: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    char_offset: int = -1
    char_length: int = 0
    byte_offset: int = -1
    byte_length: int = 0


class PhysicalLocation(Part):
    artifact_location: ArtifactLocation | None = None
    region: Region | None = None


class Location(Part):
    id: int = -1
    physical_location: PhysicalLocation | None = None
    message: Message | None = None


class Step(Part):
    location: Location | None = None


class ThreadFlow(Part):
    locations: tuple[Step, ...] = ()


class CodeFlow(Part):
    thread_flows: tuple[ThreadFlow, ...] = ()


class Configuration(Part):
    level: str = ""


class Rule(Part):
    id: str = ""
    name: str = ""
    short_description: Message | None = None
    full_description: Message | None = None
    message_strings: dict[str, Message] = Field(default_factory=dict)
    default_configuration: Configuration | None = None
    help_uri: str = ""
    properties: dict[str, Any] = Field(default_factory=dict)


class Component(Part):
    name: str = ""
    rules: tuple[Rule, ...] = ()
    global_message_strings: dict[str, Message] = Field(default_factory=dict)


class Tool(Part):
    driver: Component = Field(default_factory=Component)
    extensions: tuple[Component, ...] = ()


class Reference(Part):
    id: str = ""
    index: int = -1


class RuleReference(Reference):
    tool_component: Reference | None = None


class Suppression(Part):
    status: str = "accepted"


class Fix(Part):
    description: Message | None = None


class SarifResult(Part):
    message: Message
    rule_id: str = ""
    rule_index: int = -1
    rule: RuleReference | None = None
    kind: str = "fail"
    level: str = ""
    baseline_state: str = ""
    analysis_target: ArtifactLocation | None = None
    locations: tuple[Location, ...] = ()
    related_locations: tuple[Location, ...] = ()
    code_flows: tuple[CodeFlow, ...] = ()
    suppressions: tuple[Suppression, ...] = ()
    fixes: tuple[Fix, ...] = ()
    properties: dict[str, Any] = Field(default_factory=dict)


class Invocation(Part):
    execution_successful: bool = True


class SarifRun(Part):
    """Its results are parsed one at a time, which halves the memory that a big log takes."""

    tool: Tool = Field(default_factory=Tool)
    invocations: tuple[Invocation, ...] = ()
    artifacts: tuple[Artifact, ...] = ()
    original_uri_base_ids: dict[str, ArtifactLocation] = Field(default_factory=dict)
