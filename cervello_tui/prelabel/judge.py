"""Asks a model for its label on one finding."""

import asyncio
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel

from cervello_tui.checkpoint.tree import BaseGoneError
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.label import Label, Verdict
from cervello_tui.domain.masking import mask_text
from cervello_tui.domain.text import one_line
from cervello_tui.prelabel.precedents import Precedents
from cervello_tui.providers import prompts
from cervello_tui.providers.fields import ANY_CASE, about
from cervello_tui.providers.model import Model, Request
from cervello_tui.retrieval.exhibits import clipped, show_finding
from cervello_tui.retrieval.retriever import Retriever

ANSWER_TOKENS = 500
_MOST_PRECEDENTS = 6
_NO_CONTEXT = " (Judged without the unchanged files: the base commit is gone.)"


class Judgement(BaseModel):
    reason: str = about(400)
    label: Annotated[Verdict, ANY_CASE]


@dataclass(frozen=True)
class Judge:
    """What the pre-labeler knows about one change."""

    retriever: Retriever
    guidelines: str
    precedents: Precedents

    async def label(self, model: Model, finding: Finding) -> Label:
        request, caveat = await asyncio.to_thread(self.request, finding, await model.room(ANSWER_TOKENS))
        said = (await model.ask(request)).value
        return Label(model.name, "model", said.label, reason=clipped(one_line(mask_text(said.reason)), 1000) + caveat)

    def request(self, finding: Finding, room: int) -> tuple[Request[Judgement], str]:
        """The request, and what the owner should know that it lacks."""
        prompt = prompts.load("prelabel")
        room = prompt.room_left(room, self.guidelines)
        sections = self._earlier_verdicts(finding, room // 5)
        try:
            sections.append(show_finding(finding, self.retriever, room * 2 // 3))
            caveat = ""
        except BaseGoneError:
            sections.append(show_finding(finding, self.retriever, room * 2 // 3, context=False))
            caveat = _NO_CONTEXT
        system = prompt.system(self.guidelines)
        return Request(prompt.purpose, system, "\n\n".join(sections), Judgement, ANSWER_TOKENS), caveat

    def _earlier_verdicts(self, finding: Finding, tokens: int) -> list[str]:
        sections = []
        for earlier in self.precedents.like(finding, _MOST_PRECEDENTS):
            said = [clipped(one_line(text), 400) for text in (earlier.title, earlier.explanation) if text]
            said.append(f"The owner's label: {earlier.label}")
            if earlier.note:
                said.append(f"The owner's note: {clipped(one_line(mask_text(earlier.note)), 600)}")
            section = prompts.fence(
                "earlier-verdict", mask_text("\n".join(said)), path=earlier.path, category=earlier.category
            )
            if (tokens := tokens - prompts.estimate_tokens(section)) >= 0:
                sections.append(section)
        return sections
