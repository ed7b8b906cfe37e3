"""Matches findings to defects. A pure function, with no model in it."""

from collections.abc import Sequence
from typing import NamedTuple

from cervello_tui.domain.evaluation import Defect
from cervello_tui.domain.finding import Category, Claim, Location, compatible

#: How many lines a finding may lie from its defect.
REACH = 3


class Hit(NamedTuple):
    defect: Defect
    claim: Claim


class Grade(NamedTuple):
    """Each part is in the order of its places."""

    hits: tuple[Hit, ...]
    missed: tuple[Defect, ...]
    #: The false positives: findings that match no defect, or one that is matched already.
    noise: tuple[Claim, ...]


def grade(defects: Sequence[Defect], claims: Sequence[Claim]) -> Grade:
    # Ties go to the earlier of two, so sorting by content makes the order of the input irrelevant.
    defects = sorted(defects, key=lambda defect: (defect.location, repr(defect)))
    claims = sorted(claims, key=lambda claim: (claim.location, repr(claim)))
    matched = match(defects, [(claim.location, claim.category) for claim in claims])
    used = set(matched.values())
    return Grade(
        tuple(Hit(defects[defect], claims[claim]) for defect, claim in sorted(matched.items())),
        tuple(defect for index, defect in enumerate(defects) if index not in matched),
        tuple(claim for index, claim in enumerate(claims) if index not in used),
    )


def match(defects: Sequence[Defect], findings: Sequence[tuple[Location, Category]]) -> dict[int, int]:
    """Each matched defect's finding, by index: one to one, nearest pairs first."""
    pairs = sorted(
        (gap(defect.location, place), category != defect.category, _offset(defect.location, place), first, second)
        for first, defect in enumerate(defects)
        for second, (place, category) in enumerate(findings)
        if is_near(defect, place) and fits(defect, category)
    )
    matched: dict[int, int] = {}
    for *_, defect, finding in pairs:
        if defect not in matched and finding not in matched.values():
            matched[defect] = finding
    return matched


def is_near(defect: Defect, place: Location) -> bool:
    return place.path == defect.location.path and gap(defect.location, place) <= REACH


def fits(defect: Defect, category: Category) -> bool:
    return defect.category is None or compatible(defect.category, category)


def gap(first: Location, second: Location) -> int:
    """0 where the lines overlap, and 1 where they are neighbours."""
    return max(0, first.start_line - second.end_line, second.start_line - first.end_line)


def _offset(first: Location, second: Location) -> int:
    return abs(first.start_line - second.start_line) + abs(first.end_line - second.end_line)


def why_noise(claim: Claim, defects: Sequence[Defect]) -> str:
    near = [defect for defect in defects if is_near(defect, claim.location)]
    if any(fits(defect, claim.category) for defect in near):
        return "Another finding has matched this defect already."
    if near:
        return f"It is near a defect, but {claim.category} is not paired with {near[0].category}."
    return f"No defect lies within {REACH} lines." if defects else "This case is a clean control."
