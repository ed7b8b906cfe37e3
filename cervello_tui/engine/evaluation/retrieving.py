"""Measures retrieval with no model, on the very prompts that a review would send."""

from typing import get_args

from cervello_tui.config import Strategy
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.evaluation import Case, Evaluation
from cervello_tui.domain.text import decode, split_lines
from cervello_tui.engine import changes
from cervello_tui.engine.core import Choices, Engine
from cervello_tui.engine.evaluation import planning
from cervello_tui.engine.evaluation.evaluating import log_heldout
from cervello_tui.engine.evaluation.planning import Selection
from cervello_tui.engine.evaluation.staging import stage_all
from cervello_tui.engine.review import reviewing
from cervello_tui.evaluation.needs import Coverage, Files, Retrieval, Seen, seen_in
from cervello_tui.providers.names import ANTHROPIC_MODELS
from cervello_tui.providers.prompts import estimate_tokens
from cervello_tui.sandbox.process import scratch_directory

#: Its window leaves every budget at its full size. Nothing is sent to it.
_SIZED_FOR = ANTHROPIC_MODELS[0]
_STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)


async def measure(engine: Engine, selection: Selection) -> Retrieval:
    sources = [each for each in planning.sources(engine, selection) if any(one.needs for one in each.case.defects)]
    if not sources:
        raise CervelloError("None of these cases has `[[defects.needs]]`, so there is nothing to measure.")
    evaluation = Evaluation(tuple(source.case for source in sources), (), 1)
    seen: dict[Strategy, list[Seen]] = {strategy: [] for strategy in _STRATEGIES}
    added: dict[Strategy, list[int]] = {strategy: [] for strategy in _STRATEGIES}
    outside = {}
    with scratch_directory() as scratch:
        stages, unavailable = await stage_all(engine, sources, scratch)
        if unavailable:
            raise CervelloError(" ".join(unavailable.values()))
        log_heldout(engine, evaluation, "eval retrieval")
        for case in evaluation.cases:
            repository, checkpoint = stages[case.id].repository, stages[case.id].checkpoint
            store, tokens = repository.root.with_name("store"), {}
            tree = changes.tree(engine.elsewhere(repository, store, Choices()), checkpoint)
            texts = {path: decode(content) for path, content in tree.read(tree.paths()).items()}
            files = {path: split_lines(text) for path, text in texts.items()}
            _check_needs(case, files)
            outside[case.id] = sum(estimate_tokens(text) for path, text in texts.items() if path in tree.unchanged)
            for strategy in _STRATEGIES:
                there = engine.elsewhere(repository, store, Choices(strategy=strategy))
                preview = await reviewing.preview(there, checkpoint, _SIZED_FOR, static=False)
                there.store.close()
                seen[strategy] += seen_in(preview.prompts, case, files)
                tokens[strategy] = preview.tokens
                added[strategy].append(preview.tokens - tokens["diff"])
    coverage = [Coverage(strategy, seen[strategy], added[strategy]) for strategy in _STRATEGIES]
    return Retrieval(evaluation.corpus_hash, outside, coverage)


def _check_needs(case: Case, files: Files) -> None:
    for need in (need for defect in case.defects for need in defect.needs):
        if need.end_line > len(files.get(need.path, ())):
            raise CervelloError(
                f"Case {case.id} needs {need}, which its codebase does not have. Correct its case.toml."
            )
