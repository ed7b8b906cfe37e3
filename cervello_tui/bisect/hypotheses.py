"""Asks a model why the culprit breaks the check."""

from pydantic import BaseModel

from cervello_tui.domain.bisection import Hypothesis
from cervello_tui.domain.change import Checkpoint, FileChange
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.masking import mask_text
from cervello_tui.providers import prompts
from cervello_tui.providers.model import Model, Request

WANTED = 3
ANSWER_TOKENS = 1500
_MOST_TOKENS = 30_000
_FIELD_LENGTH = 500


class _Guess(BaseModel):
    cause: str
    evidence: str
    experiment: str


class _Guesses(BaseModel):
    hypotheses: list[_Guess]


async def ask(model: Model, culprit: Checkpoint, check: str, output: str) -> tuple[Hypothesis, ...]:
    instructions = prompts.load("hypotheses")
    system = instructions.system()
    room = await model.room(ANSWER_TOKENS) - prompts.estimate_tokens(system)
    text = prompt(culprit, check, output, room)
    answer = await model.ask(Request(instructions.purpose, system, text, _Guesses, ANSWER_TOKENS, _bounded_schema()))
    if not answer.value.hypotheses:
        raise CervelloError(f"{model.name} gave no hypothesis. Try a stronger model.")
    return tuple(Hypothesis(**guess.model_dump()) for guess in answer.value.hypotheses[:WANTED])


def prompt(culprit: Checkpoint, check: str, output: str, tokens: int = _MOST_TOKENS) -> str:
    """Where the diff does not fit, the files that the output names go first, and what is left out is said."""
    tokens = min(tokens, _MOST_TOKENS)
    sections = [
        prompts.fence("check", mask_text(check)[:1000]),
        # A quarter of the room, at the end of the output, where test runners sum up.
        prompts.fence("failing output", output[-(tokens * 3 // 4) :]),
        prompts.fence("commit", mask_text(culprit.title)[:300]),
    ]
    left = tokens - prompts.estimate_tokens("".join(sections)) - 400
    unseen = [file.path for file in culprit.files if file.excluded]
    for file in sorted(culprit.included, key=lambda file: file.path.rpartition("/")[2] not in output):
        text = _hunks(file) if left > 200 else ""
        if not text or prompts.estimate_tokens(text) > left:
            unseen.append(file.path)
            text = text[: 2 * max(left, 0)].rpartition("\n")[0]
        if text:
            sections.append(prompts.fence("diff", text, path=file.path, status=file.status))
            left -= prompts.estimate_tokens(sections[-1])
    if unseen:
        sections.append(prompts.fence("changed files that are not shown, or only in part", "\n".join(unseen)[:600]))
    return "\n\n".join(sections)


def _hunks(file: FileChange) -> str:
    hunks = [file.diff.numbered(rows) for rows in file.diff.hunks(context=8)]
    return "\n...\n".join(hunks) or f"Only its name or mode changed. It was {file.old_path or file.path}."


def _bounded_schema() -> dict[str, object]:
    """A small model would ramble on without these bounds, which a local server can enforce."""
    schema = _Guesses.model_json_schema()
    schema["properties"]["hypotheses"] |= {"minItems": WANTED, "maxItems": WANTED}
    for field in schema["$defs"]["_Guess"]["properties"].values():
        field["maxLength"] = _FIELD_LENGTH
    return schema
