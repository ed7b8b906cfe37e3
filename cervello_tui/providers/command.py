"""A user's coding CLI as a model: the prompt on stdin, JSON on stdout, in an empty directory."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, NonNegativeInt

from cervello_tui.domain.masking import mask_text
from cervello_tui.domain.spend import Usage
from cervello_tui.git.runner import outside_environment
from cervello_tui.providers.backend import Backend, ModelError, Reply, Request
from cervello_tui.providers.prices import list_price
from cervello_tui.sandbox import process

_MAX_OUTPUT = 4 << 20


class _Tokens(BaseModel):
    input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0
    cache_read_input_tokens: NonNegativeInt = 0
    cache_creation_input_tokens: NonNegativeInt = 0


class _Envelope(BaseModel):
    """What a CLI may wrap its answer in."""

    structured_output: dict[str, Any] | None = None
    result: str | dict[str, Any] | None = None
    response: str | None = None
    is_error: bool = False
    model: str | None = None
    usage: _Tokens | None = None
    total_cost_usd: float | None = Field(None, ge=0, allow_inf_nan=False)

    def cost(self) -> Usage:
        """At API prices, even where a subscription pays."""
        if not self.usage:
            return Usage(dollars=self.total_cost_usd)
        cached = self.usage.cache_read_input_tokens, self.usage.cache_creation_input_tokens
        tokens = self.usage.input_tokens + sum(cached), self.usage.output_tokens
        if self.total_cost_usd is None and self.model:
            return Usage(*tokens, list_price(self.model, *tokens, *cached))
        return Usage(*tokens, self.total_cost_usd)


class Command(Backend):
    concurrency = 3
    window = 100_000

    def __init__(self, id: str, arguments: Sequence[str]) -> None:
        super().__init__(id)
        self._arguments = [str(Path(arguments[0]).expanduser()), *arguments[1:]]

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return None

    async def send(self, request: Request[Any], output_limit: int, seed: int | None) -> Reply:
        schema = json.dumps(request.schema.model_json_schema())
        prompt = (
            f"{request.system}\n\n{request.prompt}\n\nAnswer with nothing but JSON that fits this schema:\n{schema}\n"
        )
        with process.scratch_directory() as directory:
            try:
                done = await process.run(
                    self._arguments,
                    cwd=directory,
                    env=outside_environment(),
                    stdin=prompt.encode(errors="replace"),
                    max_output=_MAX_OUTPUT,
                    errors_apart=True,
                )
            except OSError as error:
                cause = f"{self._arguments[0]} cannot be started: {error.strerror}."
                raise ModelError(f"{cause} Check `commands.{self.id}` in your config.", lasting=True) from None
        text, usage, failed = unwrap(done.output)
        # It has tools of its own, so it may have read a key that we never sent.
        text = mask_text(text)
        if done.exit_code or failed:
            # Never its JSON, which could be a pre-label that the owner must not see yet.
            complaint = done.errors.strip() or ("" if text.startswith("{") else text)
            said = mask_text(complaint)[-300:].rstrip(".") or "it gave no reason"
            return Reply(text, usage, f"`{self.id}` failed (exit {done.exit_code}): {said}. Try it by hand.")
        if done.truncated:
            return Reply(text, usage, f"`{self.id}` printed more than 4 MiB. Have it print the answer alone.")
        return Reply(text, usage)


def unwrap(output: str) -> tuple[str, Usage, bool]:
    """The answer in a command's output, what it says that it used, and whether it says that it failed."""
    output = _unfenced(output)
    try:
        envelope = _Envelope.model_validate_json(output)
    except ValueError:
        return output, Usage(dollars=None), False
    answer = envelope.structured_output or envelope.result or envelope.response or output
    return _unfenced(answer) if isinstance(answer, str) else json.dumps(answer), envelope.cost(), envelope.is_error


def _unfenced(text: str) -> str:
    """Chat models like to put JSON in a Markdown code block, between remarks."""
    text = text.strip()
    opening = None if text.startswith("{") else re.search(r"(?im)^```(?:json)?\s*$", text)
    return text[opening.end() :].partition("\n```")[0].strip() if opening else text
