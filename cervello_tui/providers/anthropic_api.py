"""Anthropic's Messages API, through its SDK."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cervello_tui.domain.spend import Usage
from cervello_tui.providers.backend import Backend, ModelError, Reply, Request, TransientError
from cervello_tui.providers.prices import list_price

if TYPE_CHECKING:
    import anthropic

NO_KEY = "ANTHROPIC_API_KEY is not set. Set it, or choose another model."
#: Thinking counts toward `max_tokens`, which the SDK holds under 21,333 for a call that is not streamed.
_THINKING_TOKENS, _MOST_TOKENS = 12_000, 21_000
_RUBBISH = "The server's reply is not an Anthropic message. Check ANTHROPIC_BASE_URL."
_STOPS = {
    "max_tokens": "The answer was cut off at the output limit. Try again, or give the model a smaller change.",
    "refusal": "The model refused to answer. Try another model.",
    "model_context_window_exceeded": "The prompt and answer overflowed the model's context. Choose a larger model.",
}
_CURES = {
    401: "Check ANTHROPIC_API_KEY.",
    402: "Check the account's billing.",
    403: "Check what this key may use.",
    404: "Check the model's id, and ANTHROPIC_BASE_URL if it is set.",
}


def has_key() -> bool:
    return bool(os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN"))


class Anthropic(Backend):
    @cached_property
    def _client(self) -> "anthropic.AsyncAnthropic":
        """Made at the first call that is not in the store: the import takes a second."""
        import anthropic

        # `Model` keeps the time and retries. The SDK would obey a `Retry-After` of any length.
        return anthropic.AsyncAnthropic(max_retries=0, timeout=anthropic.Timeout(None, connect=10))

    async def prepare(self) -> None:
        if not has_key():
            raise ModelError(NO_KEY)

    def load(self) -> None:
        _ = self._client.messages, self.price(1, 1)

    def output_limit(self, answer_tokens: int) -> int:
        return min(answer_tokens + _THINKING_TOKENS, _MOST_TOKENS)

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return list_price(self.id, input_tokens, output_tokens)

    async def send(self, request: Request[Any], output_limit: int, seed: int | None) -> Reply:
        client = self._client
        import anthropic

        try:
            # `messages.parse` would lose the usage and the stop reason of an answer that was cut off.
            message = await client.messages.create(
                model=self.id,
                max_tokens=output_limit,
                system=[{"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}],
                messages=[{"role": "user", "content": request.prompt}],
                output_config={"format": {"type": "json_schema", "schema": anthropic.transform_schema(request.schema)}},
            )
            return self._reply(message)
        except anthropic.APIStatusError as error:
            raise _refusal(error) from None
        except anthropic.APIConnectionError:
            host = client.base_url.host
            raise TransientError(
                f"The connection to {host} failed. Check the network, and ANTHROPIC_BASE_URL if it is set."
            ) from None
        # The SDK does not validate what it is sent, so rubbish shows up as a missing or mistyped field.
        except (anthropic.AnthropicError, AttributeError, TypeError, ValueError, RecursionError):
            raise ModelError(_RUBBISH) from None

    def _reply(self, message: "anthropic.types.Message") -> Reply:
        read, written = message.usage.cache_read_input_tokens or 0, message.usage.cache_creation_input_tokens or 0
        tokens = int(message.usage.input_tokens + read + written), int(message.usage.output_tokens)
        usage = Usage(*tokens, list_price(self.id, *tokens, read, written))
        text = "".join(block.text for block in message.content if block.type == "text")
        if (stop := message.stop_reason) == "end_turn":
            return Reply(text, usage)
        error = _STOPS.get(str(stop), f"The model stopped before its answer was whole ({stop}). Try again.")
        return Reply(text, usage, error, cut_off=stop == "max_tokens")

    async def close(self) -> None:
        if "_client" in vars(self):
            await self._client.close()


def _refusal(error: "anthropic.APIStatusError") -> ModelError:
    status = error.status_code
    detail = error.body.get("error") if isinstance(error.body, dict) else None
    said = str(detail.get("message") if isinstance(detail, dict) else error.message)[:300].rstrip(".")
    cause = f"Anthropic answered {status}: {said}."
    if status in (408, 429) or status >= 500:
        cure = "That is a rate limit: wait, then run it again." if status == 429 else "Run it again later."
        return TransientError(f"{cause} {cure}", error.response.headers.get("retry-after"))
    return ModelError(f"{cause} {_CURES.get(status, 'Try another model.')}", lasting=status in _CURES)
