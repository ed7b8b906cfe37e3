"""Masks the keys that claims quote, as a tool that read the working tree may."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache
from typing import TypeVar

from cervello_tui.domain.finding import Claim
from cervello_tui.domain.masking import mask_text

AnyClaim = TypeVar("AnyClaim", bound=Claim)


def masked(claims: Collection[AnyClaim]) -> list[AnyClaim]:
    # Few quote one, and one pass over all their words tells that far sooner than a pass over each.
    words = "\n".join({text for claim in claims for text in (claim.title, claim.explanation, claim.suggestion)})
    if mask_text(words) == words:
        return list(claims)
    mask = cache(mask_text)
    return [
        replace(claim, title=mask(claim.title), explanation=mask(claim.explanation), suggestion=mask(claim.suggestion))
        for claim in claims
    ]
