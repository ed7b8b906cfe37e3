"""What a provider must do: send one request, and say how it went."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.spend import Usage

if TYPE_CHECKING:
    from pydantic import BaseModel

T = TypeVar("T", bound="BaseModel")


class ModelError(CervelloError):
    """A call gave no usable answer. `lasting` means that further calls would fail the same way."""

    def __init__(self, message: str, *, lasting: bool = False) -> None:
        super().__init__(message)
        self.lasting = lasting


class CapReachedError(ModelError):
    def __init__(self, message: str) -> None:
        super().__init__(message, lasting=True)


class TransientError(ModelError):
    """The server is busy or the connection broke, so the same call may yet succeed."""

    def __init__(self, message: str, retry_after: str | None = None) -> None:
        super().__init__(message)
        self.wait = float(retry_after) if retry_after and retry_after.isdecimal() else None


@dataclass(frozen=True)
class Request(Generic[T]):
    #: The job and its prompt's version: `Prompt.purpose`.
    purpose: str
    #: What calls have in common goes here, where servers cache it. It must describe the answer's fields.
    system: str
    prompt: str
    schema: type[T]
    #: For the answer alone. A provider whose models think adds room for that.
    max_output_tokens: int = 4000
    #: The schema with this request's own bounds, such as its paths, for a server that can enforce them.
    narrowed: dict[str, Any] | None = None


@dataclass(frozen=True)
class Reply:
    """What came back and what it cost, even if it is of no use."""

    text: str
    usage: Usage
    error: str = ""
    cut_off: bool = False


class Backend(ABC):
    #: How many calls may be under way at once.
    concurrency = 12
    #: Whether the server may answer one call at a time, so that a wait is not a hang.
    queues = False
    #: Tokens for the prompt and the answer together.
    window = 200_000

    def __init__(self, id: str) -> None:
        self.id = id

    async def prepare(self) -> None:  # noqa: B027
        """Check that calls can be made, and learn what only the server knows, such as the window."""

    def load(self) -> None:  # noqa: B027
        """Import now what the first call would, for whoever times the calls."""

    def output_limit(self, answer_tokens: int) -> int:
        return answer_tokens

    def room(self, answer_tokens: int) -> int:
        return self.window - self.output_limit(answer_tokens)

    @abstractmethod
    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """In dollars, or None where it is unknown."""

    @abstractmethod
    async def send(self, request: Request[Any], output_limit: int, seed: int | None) -> Reply:
        """Raises `ModelError` where no answer came."""

    async def close(self) -> None:  # noqa: B027
        pass
