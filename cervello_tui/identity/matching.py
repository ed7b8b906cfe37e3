"""Decides which earlier alarm, if any, each new finding of one file raises again."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from cervello_tui.domain.finding import Finding, Location, compatible
from cervello_tui.domain.reviewer import MISSED, model_of
from cervello_tui.identity.layout import Layout
from cervello_tui.identity.wording import likeness

#: Wording less alike than this vetoes a match: where the anchors agree in full, and where they only nearly do.
_VETO, _VETO_IF_NEAR = 0.3, 0.45
#: Lines by which two citations of one defect may differ, when one lies inside the other.
_SLACK = 8
#: Earlier findings to weigh for each new one. Only a generated file has more on one line.
_RIVALS = 40


class Cited(NamedTuple):
    """A finding, and its lines in the file as it is now, less any empty ones at either end."""

    finding: Finding
    start_line: int
    end_line: int


class _Fit(NamedTuple):
    """The greater, the better."""

    own: bool
    likeness: float
    exact: bool
    same_category: bool


class _Pair(NamedTuple):
    fit: _Fit
    old: Finding
    new_id: str


def may_inherit(reviewer: str, earlier: Finding) -> bool:
    """A reviewer keeps its own alarms. It joins another's only to be hidden, and to be counted wrong, with it."""
    if _is_own(reviewer, earlier):
        return True
    return MISSED not in (reviewer, earlier.reviewer) and _is_rejected(earlier)


def is_near(location: Location, starts: Container[tuple[str, int]]) -> bool:
    """Whether an earlier finding here is worth weighing against new ones that start at these paths and lines."""
    lines = range(location.start_line - _SLACK, location.start_line + _SLACK + 1)
    return any((location.path, line) in starts for line in lines)


def match(new: Sequence[Cited], earlier: Iterable[Cited], layout: Layout, taken: set[str]) -> dict[str, str]:
    """The alarm of each new finding that has one, by id. One to one; an alarm that is given joins `taken`."""
    by_words: dict[tuple[object, ...], list[Cited]] = defaultdict(list)
    by_line: dict[int, list[Cited]] = defaultdict(list)
    for cited in earlier:
        by_words[_words(cited)].append(cited)
        by_line[cited.start_line].append(cited)
    pairs: list[_Pair] = []
    for cited in new:
        # A check repeats itself word for word, and then there is nothing to weigh.
        fits = list(_fits(cited, by_words.get(_words(cited), ()), layout))
        if not any(fit.own and fit.same_category for fit, _ in fits):
            fits += _fits(cited, islice(_nearby(cited, by_line), _RIVALS), layout)
        pairs += [_Pair(fit, old, cited.finding.id) for fit, old in fits]
    return _best_first(pairs, taken)


def _best_first(pairs: Sequence[_Pair], taken: set[str]) -> dict[str, str]:
    suitors: dict[tuple[_Fit, str], set[str]] = defaultdict(set)
    for fit, old, id in pairs:
        suitors[fit, old.alarm].add(id)
    alarms: dict[str, str] = {}
    # Of two alarms that fit equally, the one that would be shown is the safer.
    ranked = sorted(pairs, key=lambda pair: (pair.fit, not _is_rejected(pair.old), pair.old.alarm), reverse=True)
    for fit, old, id in ranked:
        if id not in alarms and old.alarm not in taken:
            taken.add(old.alarm)
            # Two findings that fit an alarm equally well leave a doubt, and neither gets it.
            if sum(suitor not in alarms for suitor in suitors[fit, old.alarm]) == 1:
                alarms[id] = old.alarm
    return alarms


def _nearby(cited: Cited, by_line: dict[int, list[Cited]]) -> Iterator[Cited]:
    """The earlier findings whose lines lie inside these, or around them. The nearest come first."""
    for step in sorted(range(-_SLACK, _SLACK + 1), key=abs):
        for old in islice(by_line.get(cited.start_line + step, ()), _RIVALS):
            overhang = cited.end_line - old.end_line
            if step * overhang >= 0 and abs(step) + abs(overhang) <= _SLACK:
                yield old


def _fits(new: Cited, rivals: Iterable[Cited], layout: Layout) -> Iterator[tuple[_Fit, Finding]]:
    return ((fit, old.finding) for old in rivals if (fit := _fit(new, old, layout)))


def _fit(new: Cited, old: Cited, layout: Layout) -> _Fit | None:
    claim, earlier = new.finding, old.finding
    own, same_category = _is_own(claim.reviewer, earlier), claim.category == earlier.category
    exact = (new.start_line, new.end_line) == (old.start_line, old.end_line)
    other_rule = claim.rule != earlier.rule and (own or (claim.rule and earlier.rule))
    # One tool's formats file a rule under different categories, and explain it at different lengths.
    same_result = bool(own and claim.rule) and claim.title == earlier.title
    fitting = same_result or compatible(claim.category, earlier.category)
    if other_rule or not fitting or not may_inherit(claim.reviewer, earlier):
        return None
    code = layout.words(new.start_line, min(new.end_line, new.start_line + _SLACK))
    alike = likeness(claim, earlier, code, layout.symbol_at(layout.span(new.start_line, new.end_line)[0]))
    alike = max(alike, _VETO_IF_NEAR) if same_result else alike
    vetoed = alike < (_VETO if own and exact and same_category else _VETO_IF_NEAR)
    return None if vetoed else _Fit(own, alike, exact, same_category)


def _words(cited: Cited) -> tuple[object, ...]:
    return cited.start_line, cited.end_line, cited.finding.rule, cited.finding.title, cited.finding.explanation


def _is_own(reviewer: str, earlier: Finding) -> bool:
    """The same reviewer, or the same model under another strategy or other guidelines."""
    model = model_of(reviewer)
    return reviewer == earlier.reviewer or (":" in model and model == model_of(earlier.reviewer))


def _is_rejected(finding: Finding) -> bool:
    return finding.verb.kind == "dismiss" if finding.verb else finding.label == "false_positive"
