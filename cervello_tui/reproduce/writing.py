"""Has a model write a reproduction, and repair it."""

import re

from pydantic import BaseModel

from cervello_tui.domain.text import one_line
from cervello_tui.providers.fields import about
from cervello_tui.providers.model import Model, Request
from cervello_tui.providers.prompts import estimate_tokens, fence, load
from cervello_tui.reproduce.briefing import abridged
from cervello_tui.reproduce.reproduction import Reproduction, runner_of

ANSWER_TOKENS = 3000
_SET_UP = {
    "pytest": "pytest runs it: write plain `def test_...` functions. The root and `src/` are importable.",
    "node": "It is an ES module run by `node --test`. Use `node:test` and `node:assert/strict`, and import the "
    "project's files by paths relative to the test, with their extensions.",
}
_FENCED = re.compile(r"\s*```\w*\n(.*?)```\s*", re.DOTALL)


class Written(BaseModel):
    test: str
    obstacle: str = about(300, default="")


class NoTestError(Exception):
    """The model says that no test can show the finding. The message is its reason."""


async def room(model: Model, prompt_name: str) -> int:
    """Tokens for the briefing. As many again stay free for a test and its output."""
    return (await model.room(ANSWER_TOKENS) - estimate_tokens(load(prompt_name).system()) - 400) // 2


async def write(model: Model, briefing: str, path: str, failure: str = "") -> Reproduction:
    prompt = load("reproduce")
    task = f"Your test will be saved as `{path}`. {_SET_UP[runner_of(path) or 'pytest']}"
    text = "\n\n".join(filter(None, (briefing, task, failure)))
    written = (await model.ask(Request(prompt.purpose, prompt.system(), text, Written, ANSWER_TOKENS))).value
    if not written.test.strip():
        raise NoTestError(one_line(written.obstacle) or "It gave no reason.")
    fenced = _FENCED.fullmatch(written.test)
    return Reproduction(path, (fenced[1] if fenced else written.test).strip("\n") + "\n", model.name)


async def repair(model: Model, briefing: str, broken: Reproduction, output: str) -> Reproduction:
    tokens = min(await room(model, "reproduce") // 2, 3000)
    failure = (
        "Your first test was broken. It follows, with what went wrong. Write the whole file again, mended.",
        fence("test", abridged(broken.source, tokens)),
        fence("output", abridged(output, tokens)),
    )
    return await write(model, briefing, broken.path, "\n\n".join(failure))
