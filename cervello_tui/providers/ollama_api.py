"""An Ollama server, through its SDK."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
import ollama

from cervello_tui.domain.spend import Usage
from cervello_tui.providers.backend import Backend, ModelError, Reply, Request, TransientError
from cervello_tui.providers.names import is_cloud, remote_ollama_host

_ROOM = "Raise `ollama_context` in your config, or choose a model with a longer context."


class _Client(ollama.AsyncClient):
    def __init__(self) -> None:
        # Neither a proxy in the environment nor a redirect may carry a local model's prompts off this machine.
        super().__init__(
            timeout=httpx.Timeout(None, connect=10), follow_redirects=False, trust_env=bool(remote_ollama_host())
        )

    async def call(self, path: str, body: dict[str, Any] | None = None, seconds: float | None = None) -> Any:
        """The SDK's own methods drop fields that we need, in both directions: `truncate`, `shift`, `remote_host`."""
        timeout = httpx.Timeout(seconds, connect=seconds or 10)
        response = await self._request_raw("POST" if body else "GET", path, json=body, timeout=timeout)  # type: ignore[no-untyped-call]
        return response.json()


class Ollama(Backend):
    concurrency = 8
    queues = True

    def __init__(self, id: str, window: int, timeout: float, *, may_leave: bool) -> None:
        super().__init__(id)
        self.window = window
        self._timeout = timeout
        self._may_leave = may_leave
        self._cloud = is_cloud(id)
        self._client = _Client()

    async def prepare(self) -> None:
        with _translated(self.id):
            shown = await self._client.call("/api/show", {"model": self.id}, min(max(self._timeout, 5), 30))
            facts = shown.get("model_info") or {}
            # The server would quietly clamp a window that is longer than the model's.
            self.window = min(self.window, facts.get(f"{facts.get('general.architecture')}.context_length", 1 << 30))
        if shown.get("remote_host"):
            self._cloud = True
            if not self._may_leave:
                raise ModelError(
                    f"Ollama passes `{self.id}` on to {shown['remote_host']}, so code would leave this machine. "
                    "To agree to that, name the model with --model or --labeler."
                )

    def output_limit(self, answer_tokens: int) -> int:
        return min(answer_tokens, self.window // 4)

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return None if self._cloud else 0.0

    async def send(self, request: Request[Any], output_limit: int, seed: int | None) -> Reply:
        body = {
            "model": self.id,
            "messages": [{"role": "system", "content": request.system}, {"role": "user", "content": request.prompt}],
            "format": request.narrowed or request.schema.model_json_schema(),
            "options": {"num_ctx": self.window, "num_predict": output_limit, "seed": -1 if seed is None else seed},
            "stream": False,
            # A model that thinks can spend its whole output on that, and answer nothing.
            "think": False,
            # Otherwise a prompt that overflows is cut, instructions first, and the call succeeds.
            "truncate": False,
            "shift": False,
        }
        with _translated(self.id):
            answer = ollama.ChatResponse(**await self._client.call("/api/chat", body))
        usage = Usage(answer.prompt_eval_count or 0, answer.eval_count or 0, self.price(0, 0))
        text = answer.message.content or ""
        if answer.done_reason == "length":
            return Reply(text, usage, f"The answer was cut off at the output limit. {_ROOM}", cut_off=True)
        return Reply(text, usage, "" if answer.done else "Ollama stopped before the answer was whole. See its log.")

    async def close(self) -> None:
        await self._client.close()  # type: ignore[no-untyped-call]


async def installed(seconds: float = 2) -> dict[str, bool]:
    """The server's models that can chat, and whether it passes each one's prompts on."""
    async with _Client() as client:
        with _translated(""):
            listed = (await client.call("/api/tags", seconds=seconds))["models"] or []
            return {
                str(model["model"]): bool(model.get("remote_host")) for model in listed if "embed" not in model["model"]
            }


@contextmanager
def _translated(id: str) -> Iterator[None]:
    try:
        yield
    except ollama.ResponseError as error:
        cause = f"Ollama answered {error.status_code}: {str(error.error)[:300].rstrip('.')}."
        if error.status_code == 404 and id:
            raise ModelError(f"Ollama has no model `{id}`. Run `ollama pull {id}`.", lasting=True) from None
        if "context" in cause and error.status_code in (400, 500) and "exceed" in cause.replace("deadline exceed", ""):
            raise ModelError(f"The prompt overflows the model's context. {_ROOM}") from None
        if error.status_code in (401, 403):
            raise ModelError(f"{cause} Run `ollama signin`, or check OLLAMA_API_KEY.", lasting=True) from None
        kind = TransientError if error.status_code == 429 or error.status_code >= 500 else ModelError
        raise kind(f"{cause} See the server's log, then run it again.") from None
    except (ConnectionError, httpx.TimeoutException):
        raise ModelError(
            "Ollama does not answer. Start it with `ollama serve`, or check OLLAMA_HOST.", lasting=True
        ) from None
    except httpx.HTTPError:
        raise TransientError("The connection to Ollama broke. See the server's log, then run it again.") from None
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise ModelError("The server's reply is not Ollama's. Check OLLAMA_HOST.") from None
