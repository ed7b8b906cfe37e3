"""Field types for answer schemas. Servers do not all enforce a schema, so these forgive what is harmless."""

from typing import Any

from pydantic import BeforeValidator, Field


def _word(value: object) -> object:
    return "_".join(value.lower().replace("-", " ").split()) if isinstance(value, str) else value


#: For `Annotated[Literal[...], ANY_CASE]`: takes `False Positive` for `false_positive`.
ANY_CASE = BeforeValidator(_word)


def about(characters: int, **more: Any) -> Any:
    """A text field whose length the schema bounds, which keeps a small model from rambling. A longer one is kept."""
    return Field(json_schema_extra={"maxLength": characters}, **more)
