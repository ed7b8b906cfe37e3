"""Grades an evaluation's stored answers. The same answers always give the same report."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

from cervello_tui.domain.evaluation import Attempt, Case, Configuration, Defect, Evaluation
from cervello_tui.domain.reviewer import is_exploratory
from cervello_tui.domain.run import Outcome
from cervello_tui.evaluation.chance import Lines
from cervello_tui.evaluation.scores import Cost, GradedRun, Quality, cost, graded, quality


@dataclass(frozen=True)
class Row:
    """One configuration's score, or that of its `verified_defect` findings alone."""

    configuration: Configuration
    verified_only: bool
    #: Only those that every configuration attempted, by case and repeat.
    runs: tuple[GradedRun, ...]
    quality: Quality
    cost: Cost
    not_run: int
    #: Whether no other model is in the evaluation.
    sole_model: bool

    @property
    def name(self) -> str:
        if self.verified_only:
            return replace(self.configuration, strategy="verified-only").name
        return self.configuration.name

    @property
    def brief(self) -> str:
        """The name for a sentence, which need not repeat the only model."""
        return self.name.removeprefix(f"{self.configuration.model} ") if self.sole_model else self.name

    @property
    def exploratory(self) -> bool:
        return is_exploratory(self.configuration.model or "")

    @property
    def outcomes(self) -> dict[str, int]:
        """How many runs ended in each way."""
        ended = Counter(run.attempt.outcome for run in self.runs)
        return {outcome: ended[outcome] for outcome in get_args(Outcome)} | {"not_run": self.not_run}

    @property
    def settings(self) -> dict[str, dict[str, list[object]]]:
        """By reviewer, the values that each setting took over the runs."""
        taken: dict[str, dict[str, list[object]]] = defaultdict(dict)
        for run in self.runs:
            for reviewer, settings in run.attempt.settings.items():
                known = taken[reviewer]
                for name, value in settings.items():
                    if value not in known.setdefault(name, []):
                        known[name].append(value)
        return dict(taken)


@dataclass(frozen=True)
class Effect:
    """What one guidelines variant does against the first, for the same model and strategy."""

    before: Row
    after: Row
    #: Over the runs that both completed, since a failure is no effect of a rule.
    runs: int
    false_alarms: tuple[int, int]
    hits: tuple[int, int]
    #: The defects that were found less often, each with its case.
    lost: tuple[tuple[str, Defect], ...]


@dataclass(frozen=True)
class Report:
    evaluation: Evaluation
    rows: tuple[Row, ...]
    #: The cases that every configuration attempted.
    compared: tuple[Case, ...]
    #: By case: why it is not among them.
    not_run: dict[str, str]
    #: How many runs are still to be made, on cases that could be laid out.
    pending: int

    @property
    def finished_well(self) -> bool:
        runs = (run for row in self.rows for run in row.runs)
        return bool(self.compared) and not self.pending and all(run.attempt.outcome == "complete" for run in runs)

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        variants = defaultdict(list)
        for row in self.rows:
            variants[row.configuration.model, row.configuration.strategy, row.verified_only].append(row)
        return tuple(_effect(first, other) for first, *others in variants.values() for other in others)


def slots(evaluation: Evaluation) -> Iterator[tuple[Configuration, Case, int]]:
    """Every run that can be made. In this order, an evaluation that is cut short has the most to compare."""
    for repeat in range(1, evaluation.repeat + 1):
        for case in evaluation.cases:
            if case.id not in evaluation.unavailable:
                yield from ((configuration, case, repeat) for configuration in evaluation.configurations)


def pending(evaluation: Evaluation, attempts: Sequence[Attempt]) -> list[tuple[Configuration, Case, int]]:
    made = {(attempt.configuration, attempt.case, attempt.repeat) for attempt in attempts}
    return [
        (each, case, repeat) for each, case, repeat in slots(evaluation) if (each.name, case.id, repeat) not in made
    ]


def build(evaluation: Evaluation, attempts: Sequence[Attempt], lines: Mapping[str, Lines]) -> Report:
    """`lines` has each case's changed lines, for the chance row."""
    cases = {case.id: case for case in evaluation.cases}
    answers = Counter(map(_slot, attempts))
    shared = {slot for slot, times in answers.items() if times == len(evaluation.configurations)}
    sole_model = len({each.model for each in evaluation.configurations if each.model}) == 1
    rows = []
    for configuration in evaluation.configurations:
        own = [attempt for attempt in attempts if attempt.configuration == configuration.name]
        not_run = len(cases) * evaluation.repeat - len(own)
        own = sorted((each for each in own if _slot(each) in shared), key=_slot)
        for only in (False, True) if configuration.strategy == "verified" else (False,):
            runs = tuple(graded(each, cases[each.case], lines[each.case], verified_only=only) for each in own)
            rows.append(Row(configuration, only, runs, quality(runs), cost(runs), not_run, sole_model))
    compared = {case for case, _ in shared}
    unfinished = "Not every configuration has attempted it."
    return Report(
        evaluation,
        tuple(sorted(rows, key=lambda row: row.exploratory)),
        tuple(case for case in evaluation.cases if case.id in compared),
        {id: evaluation.unavailable.get(id, unfinished) for id in cases if id not in compared},
        len(pending(evaluation, attempts)),
    )


def _slot(attempt: Attempt) -> tuple[str, int]:
    return attempt.case, attempt.repeat


def _effect(before: Row, after: Row) -> Effect:
    pairs = [
        (old, new)
        for old, new in zip(before.runs, after.runs, strict=True)
        if old.attempt.outcome == new.attempt.outcome == "complete"
    ]
    noise_before, found_before = _noise_and_hits([old for old, _ in pairs])
    noise_after, found_after = _noise_and_hits([new for _, new in pairs])
    hits = found_before.total(), found_after.total()
    return Effect(before, after, len(pairs), (noise_before, noise_after), hits, tuple(found_before - found_after))


def _noise_and_hits(runs: Sequence[GradedRun]) -> tuple[int, Counter[tuple[str, Defect]]]:
    """The number of false alarms, and how often each case's defects were found."""
    found = Counter((run.case.id, hit.defect) for run in runs for hit in run.grade.hits)
    return sum(len(run.grade.noise) for run in runs), found
