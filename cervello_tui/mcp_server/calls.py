"""What every tool call needs: who is calling, progress, and errors that an agent can act on."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.label import AGENT
from cervello_tui.domain.text import printable

Call = Context[Any, Any]


def signature(call: Call) -> str:
    """`agent:NAME`, from the name that the client gave itself. It can never be an owner's address."""
    client = call.session.client_params
    name = re.sub(r"[^\w.]+", "-", client.client_info.name[:64] if client else "").strip("-")
    return AGENT + (name or "unnamed")


@contextmanager
def explained_errors() -> Iterator[None]:
    """The SDK hides the text of any error but its own."""
    try:
        yield
    except (CervelloError, OSError) as error:
        raise ToolError(printable(str(error))) from None


@asynccontextmanager
async def progress(call: Call) -> AsyncIterator[Callable[[str], object]]:
    """Gives a plain function that reports a step. Steps are numbered here, as the protocol wants them to rise."""
    loop = asyncio.get_running_loop()
    messages: asyncio.Queue[str | None] = asyncio.Queue()

    async def send() -> None:
        step = 0
        while (message := await messages.get()) is not None:
            step += 1
            await call.report_progress(step, message=message)

    sender = asyncio.create_task(send())
    try:
        yield lambda message: loop.call_soon_threadsafe(messages.put_nowait, message)
        loop.call_soon(messages.put_nowait, None)
        await sender
    finally:
        sender.cancel()
