"""The second pass of the `checked` strategy: a separate call that tries to refute one claim."""

import asyncio
from dataclasses import replace

from cervello_tui.domain.finding import Claim
from cervello_tui.domain.masking import mask_text
from cervello_tui.providers import prompts
from cervello_tui.providers.model import Model, Request
from cervello_tui.retrieval.exhibits import show_finding
from cervello_tui.retrieval.retriever import Retriever
from cervello_tui.review.answers import Check

_ANSWER_TOKENS = 500


async def checked(model: Model, claim: Claim, retriever: Retriever, guidelines: str) -> Claim:
    """The claim, with its refutation if it has one."""
    prompt = prompts.load("refute")
    room = prompt.room_left(await model.room(_ANSWER_TOKENS), guidelines)
    text = await asyncio.to_thread(show_finding, claim, retriever, room * 4 // 5)
    answer = await model.ask(Request(prompt.purpose, prompt.system(guidelines), text, Check, _ANSWER_TOKENS))
    if answer.value.verdict == "stands":
        return claim
    return replace(claim, refutation=mask_text(answer.value.reason.strip()) or "The model gave no reason.")
