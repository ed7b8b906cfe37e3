"""A model as the product uses it: typed answers, within the spending cap, recorded, and never paid for twice."""

import asyncio
import time
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, Generic

from cervello_tui.domain.call import Call, Ledger
from cervello_tui.domain.masking import mask_text
from cervello_tui.domain.spend import Budget, Usage, money
from cervello_tui.domain.text import digest, one_line
from cervello_tui.providers.backend import Backend, CapReachedError, ModelError, Reply, Request, T, TransientError
from cervello_tui.providers.prices import toward_cap
from cervello_tui.providers.prompts import estimate_tokens

if TYPE_CHECKING:
    from pydantic import BaseModel

__all__ = ["Answer", "CapReachedError", "Model", "ModelError", "Request"]

#: Seconds before each further try. A server's own `Retry-After` is obeyed up to `_LONGEST_WAIT`.
BACKOFF = (0.5, 2.0, 6.0)
_LONGEST_WAIT = 60
#: After this many calls in a row get no answer, the rest are not sent.
_PATIENCE = 3
#: Close to the cap, a call is given less room to answer, but no less than this.
_LEAST_OUTPUT = 1000
#: When a server that queues last answered. It is shared, because the reviewer and the pre-labeler share the queue.
_last_answer: dict[type[Backend], float] = {}


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T
    call_id: str
    #: What was paid now: nothing for a stored answer.
    usage: Usage


class Model:
    """Ask from as many tasks as you like, on one event loop: it limits how many calls are under way."""

    def __init__(
        self,
        name: str,
        backend: Backend,
        ledger: Ledger,
        budget: Budget,
        *,
        timeout: float,
        fresh: bool = False,
        seed: int | None = None,
    ) -> None:
        self.name = name
        self.backend = backend
        self.seed = seed
        #: Everything paid through this object, failed calls included.
        self.spent = Usage()
        #: Why no further call is sent.
        self.stopped: ModelError | None = None
        self._ledger = ledger
        self._budget = budget
        self._timeout = timeout
        self._fresh = fresh
        self._slots = asyncio.Semaphore(backend.concurrency)
        self._preparing = asyncio.Lock()
        self._prepared = False
        self._unanswered = 0

    async def room(self, answer_tokens: int) -> int:
        """How many tokens the system text and the prompt may take together."""
        await self._prepare()
        return self.backend.room(answer_tokens)

    async def ask(self, request: Request[T]) -> Answer[T]:
        """Raises `ModelError` for anything but a whole answer that fits the schema."""
        key = self._key(request)
        if not self._fresh and (stored := self._ledger.find(key)):
            return Answer(_parse(request.schema, stored.answer), stored.id, Usage())
        call = Call(key, request.purpose, self.name, request.system, request.prompt, "", Usage())
        async with self._slots:
            await self._prepare()
            return await self._pay_for(request, call)

    def has_answered(self, request: Request[T]) -> bool:
        """Whether asking this would cost nothing."""
        return not self._fresh and self._ledger.find(self._key(request)) is not None

    def _key(self, request: Request[T]) -> str:
        return digest(self.name, request.system, request.prompt, _schema_id(request.schema), self.seed)

    async def _prepare(self) -> None:
        async with self._preparing:
            if not self._prepared and not self.stopped:
                try:
                    await self.backend.prepare()
                    self._prepared = True
                except ModelError as error:
                    self.stopped = ModelError(str(error), lasting=True)
        if not self._prepared and self.stopped:
            raise self.stopped

    async def _pay_for(self, request: Request[T], call: Call) -> Answer[T]:
        input_tokens = estimate_tokens(request.system) + estimate_tokens(request.prompt)
        wanted = self.backend.output_limit(request.max_output_tokens)
        limit, reserved = await self._reserve(input_tokens, wanted)
        started = time.monotonic()
        # A call that is abandoned may be billed all the same. Its input is the part that can be estimated.
        usage = Usage(dollars=self.backend.price(input_tokens, 0))
        charged = self._cost(input_tokens, 0)
        try:
            reply = await self._send(request, limit)
            call, usage = replace(call, answer=reply.text), reply.usage
            used = usage.input_tokens or input_tokens, usage.output_tokens or estimate_tokens(reply.text)
            charged = toward_cap(usage.dollars, *used)
            if reply.cut_off and limit < wanted:
                raise self._cap_reached("cut the answer short")
            if reply.error:
                raise ModelError(reply.error)
            value = _parse(request.schema, reply.text)
        except TimeoutError:
            usage, charged = Usage(dollars=None if reserved else 0.0), reserved
            message = f"No answer came within {self._timeout:g} s. Try again, or raise `timeout` in your config."
            raise self._failed(call := replace(call, error=message), unanswered=True) from None
        except ModelError as error:
            if not usage.input_tokens and not call.answer:
                usage, charged = Usage(), 0.0
            call = replace(call, error=one_line(mask_text(str(error)))[:1000])
            raise self._failed(call, error, unanswered=isinstance(error, TransientError)) from None
        except BaseException:
            call = replace(call, error="Interrupted.")
            raise
        finally:
            self._budget.settle(reserved, charged)
            usage = replace(usage, seconds=time.monotonic() - started)
            self.spent += usage
            self._ledger.record(replace(call, usage=usage))
        return Answer(value, call.id, usage)

    def _failed(self, call: Call, cause: ModelError | None = None, *, unanswered: bool) -> ModelError:
        self._unanswered += unanswered
        if isinstance(cause, CapReachedError):
            return cause
        error = ModelError(call.error, lasting=bool(cause and cause.lasting) or self._unanswered >= _PATIENCE)
        if error.lasting:
            self.stopped = error
        return error

    def _cost(self, input_tokens: int, output_tokens: int) -> float:
        return toward_cap(self.backend.price(input_tokens, output_tokens), input_tokens, output_tokens)

    async def _reserve(self, input_tokens: int, limit: int) -> tuple[int, float]:
        """Set the call's worst case aside; return the output limit that it covers, and the amount."""
        while not self.stopped:
            # The input is an estimate, and writing it to a cache costs extra.
            worst = self._cost(2 * input_tokens, limit)
            if self._budget.reserve(worst):
                return limit, worst
            if any(self._budget.reservations):
                # Calls under way, perhaps on other threads, will give back most of what they hold.
                await asyncio.sleep(0.05)
            elif limit > _LEAST_OUTPUT:
                limit = max(_LEAST_OUTPUT, limit * 3 // 4)
            else:
                self._cap_reached(f"leaves too little for a call that could cost {money(worst)}")
        raise self.stopped

    def _cap_reached(self, effect: str) -> ModelError:
        assumed = " (at an assumed high price: this model's is unknown)" if self.backend.price(1, 1) is None else ""
        self.stopped = CapReachedError(
            f"The spending cap of {money(self._budget.cap)} {effect}{assumed}. "
            "Run it again with a higher --max-cost; finished work is not paid for twice."
        )
        return self.stopped

    async def _send(self, request: Request[Any], limit: int) -> Reply:
        for backoff in BACKOFF:
            try:
                return await self._send_in_time(request, limit)
            except TransientError as error:
                wait = backoff if error.wait is None else error.wait
                if wait > min(_LONGEST_WAIT, self._timeout) or self.stopped:
                    raise
                await asyncio.sleep(wait)
        return await self._send_in_time(request, limit)

    async def _send_in_time(self, request: Request[Any], limit: int) -> Reply:
        """Where the server queues, the clock starts again whenever it answers any call."""
        server = type(self.backend)
        sending = asyncio.create_task(self.backend.send(request, limit, self.seed))
        started = time.monotonic()
        try:
            while not sending.done():
                left = max(started, _last_answer.get(server, 0)) + self._timeout - time.monotonic()
                if left <= 0:
                    raise TimeoutError
                await asyncio.wait([sending], timeout=left)
        finally:
            # An HTTP client can swallow a cancellation that lands as it connects, and then wait for ever.
            while sending.cancel():
                await asyncio.wait([sending], timeout=0.1)
            await asyncio.gather(sending, return_exceptions=True)
        reply = sending.result()
        self._unanswered = 0
        if self.backend.queues:
            _last_answer[server] = time.monotonic()
        return reply


@cache
def _schema_id(schema: "type[BaseModel]") -> str:
    return digest(schema.model_json_schema())


def _parse(schema: type[T], text: str) -> T:
    from pydantic import ValidationError

    try:
        return schema.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise ModelError(
            f"The answer is not the JSON that was asked for ({place + ': ' if place else ''}{first['msg']}). "
            "Try again, or choose a stronger model."
        ) from None
