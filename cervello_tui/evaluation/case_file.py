"""`case.toml`, the `case.v1` format."""

import json
import tomllib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.evaluation import Defect
from cervello_tui.domain.finding import Category, Location
from cervello_tui.domain.text import decode

NAME = "case.toml"
MAX_BYTES = 1 << 20
MAX_DEFECTS = 200
#: For a case or a codebase, which is also a folder.
PLAIN_NAME = r"^[A-Za-z0-9][A-Za-z0-9._-]*$"


def _inside(path: str) -> str:
    plain = PurePosixPath(path)
    if plain.is_absolute() or ".." in plain.parts or not plain.parts:
        raise ValueError("give a relative path with no `..`")
    return str(plain)


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Inside = Annotated[str, AfterValidator(_inside)]
Lower = BeforeValidator(_lower)


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _any_letter_case(cls, values: Any) -> Any:
        return {key.lower(): value for key, value in values.items()} if isinstance(values, dict) else values


class Lines(_Table):
    path: Inside
    start_line: int = Field(ge=1)
    end_line: int | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end_line is not None and self.end_line < self.start_line:
            raise ValueError("end_line is before start_line")
        return self

    @property
    def location(self) -> Location:
        return Location(self.path, self.start_line, self.end_line or self.start_line)


class DefectEntry(Lines):
    category: Annotated[Category, Lower] | None = None
    description: str
    #: From the case's folder: a pytest file that fails with the change, and the patch that makes it pass.
    reproduction: Inside | None = None
    fix: Inside | None = None
    needs: tuple[Lines, ...] = ()

    @property
    def defect(self) -> Defect:
        return Defect(self.location, self.category, self.description, tuple(need.location for need in self.needs))


class Release(_Table):
    version: str = Field(pattern=r"^[0-9][A-Za-z0-9.!+]*$")
    sha256: Annotated[str, Lower] = Field(pattern=r"^[0-9a-f]{64}$")


class Recipe(_Table):
    """A historical case: one function, as it changed between two published wheels."""

    project: str = Field(pattern=PLAIN_NAME)
    path: Inside
    function: str
    good: Release
    bad: Release
    fixed: Release
    upstream: str
    introduced_by: str
    fixed_by: str


class CaseFile(_Table):
    format: Annotated[Literal["case.v1"], Lower] = Field(alias="schema")
    summary: str = ""
    codebase: str | None = Field(None, pattern=PLAIN_NAME)
    recipe: Recipe | None = None
    defects: tuple[DefectEntry, ...] = Field((), max_length=MAX_DEFECTS)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.codebase) == bool(self.recipe):
            raise ValueError("give either `codebase` or `[recipe]`")
        return self


def read(path: Path) -> CaseFile:
    if path.stat().st_size > MAX_BYTES:
        raise CervelloError(f"{path} is larger than 1 MiB, the limit for a case file.")
    try:
        return CaseFile.model_validate(tomllib.loads(decode(path.read_bytes())))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CervelloError(f"{path} is not valid TOML in UTF-8: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        field = f" `{'.'.join(map(str, first['loc']))}`:" if first["loc"] else ""
        raise CervelloError(f"{path}:{field} {first['msg'].removeprefix('Value error, ')}.") from None


def text_of(codebase: str, summary: str, defects: Sequence[Defect]) -> str:
    lines = ['schema = "case.v1"', f"codebase = {_quoted(codebase)}", f"summary = {_quoted(summary)}"]
    for defect in defects:
        path, start, end = defect.location
        lines += ["", "[[defects]]", f"path = {_quoted(path)}", f"start_line = {start}", f"end_line = {end}"]
        lines += [f'category = "{defect.category}"'] if defect.category else []
        lines.append(f"description = {_quoted(defect.description)}")
    text = "\n".join(lines) + "\n"
    # A case that cannot be read would stop every run of its corpus.
    if len(defects) > MAX_DEFECTS or len(text.encode()) > MAX_BYTES:
        raise CervelloError(
            f"A case holds at most {MAX_DEFECTS} defects, in 1 MiB, and this change has {len(defects):,}. "
            "Choose a smaller one, with --commit say."
        )
    return text


def _quoted(text: str) -> str:
    """A JSON string is a TOML one, except that TOML also forbids a bare DEL."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
