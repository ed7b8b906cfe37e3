"""The requests of a model's review, the same for a preview as for the review itself."""

from collections import defaultdict
from collections.abc import Iterable

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.finding import Claim
from cervello_tui.domain.masking import mask_text
from cervello_tui.domain.text import one_line
from cervello_tui.providers import prompts
from cervello_tui.providers.model import Request
from cervello_tui.retrieval.exhibits import clipped, show_context, show_diff
from cervello_tui.retrieval.retriever import Retriever
from cervello_tui.review.answers import Review, narrowed
from cervello_tui.review.parts import Part, split

ANSWER_TOKENS = 8000
#: Models read a short prompt more closely than a long one, and an edit then costs less to review again.
PART_TOKENS, CONTEXT_TOKENS = 12_000, 8000
_MOST_REMARKS = 20


class Plan:
    """Holds no prompt: each is made when it is about to be sent, so a big change takes little memory."""

    def __init__(
        self, checkpoint: Checkpoint, guidelines: str, room: int, retriever: Retriever | None, static: Iterable[Claim]
    ) -> None:
        """`room` is in tokens. With no retriever, the prompts hold the diff alone."""
        self._prompt = prompts.load("review")
        self.system = self._prompt.system(guidelines)
        room = self._prompt.room_left(room, guidelines)
        # The rest is slack for the estimate of tokens.
        for_diff, self._for_context = room * 55 // 100, min(CONTEXT_TOKENS, room * 30 // 100)
        self.budgets = {
            "part_tokens": min(PART_TOKENS, for_diff),
            "context_tokens": self._for_context if retriever else 0,
        }
        self.parts, self.problems = split(checkpoint.included, self.budgets["part_tokens"], for_diff)
        #: The files that the requests made so far quote as context.
        self.quoted: set[str] = set()
        self._retriever = retriever
        self._static: dict[str, list[Claim]] = defaultdict(list)
        for claim in static:
            self._static[claim.location.path].append(claim)

    def request(self, part: Part) -> Request[Review]:
        sections = [show_diff(*excerpt) for excerpt in part]
        changed = {excerpt.file.path: excerpt.changed_lines for excerpt in part}
        if self._retriever:
            shown = {excerpt.file.path: excerpt.shown_lines for excerpt in part}
            remarks = self._remarks(shown)
            budget = max(0, self._for_context - sum(map(prompts.estimate_tokens, remarks)))
            snippets = self._retriever.for_lines(changed, budget, shown=shown)
            self.quoted.update(snippet.location.path for snippet in snippets)
            sections[:0] = show_context(snippets) + remarks
        last_line = max(excerpt.file.diff.last_line for excerpt in part)
        bounds = narrowed(list(changed), last_line, sum(map(len, changed.values())))
        return Request(self._prompt.purpose, self.system, "\n\n".join(sections), Review, ANSWER_TOKENS, bounds)

    def _remarks(self, shown: dict[str, set[int]]) -> list[str]:
        said = {
            (claim.location, clipped(one_line(mask_text(f"{claim.rule} {claim.title}")), 160))
            for path, lines in shown.items()
            for claim in self._static.get(path, ())
            if claim.location.start_line in lines
        }
        text = "\n".join(f"{location} {remark}" for location, remark in sorted(said)[:_MOST_REMARKS])
        return [prompts.fence("static-checks", text)] if text else []
