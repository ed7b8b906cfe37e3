"""Whether two claims about the same code can be about the same defect. Wording only vetoes, or breaks a tie."""

import re
from functools import cache, lru_cache

from cervello_tui.domain.finding import Claim

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]|\d+")
_NAME = re.compile(r"\w+")
_QUOTED = re.compile(r"[`'\"](\w+)[`'\"]")
_EXCEPTION = re.compile(r"\b[A-Z]\w*(?:Error|Exception)\b")
_ENDING = re.compile(r"(?<=...)(?:at(?:ion|ed?|ing)|ion|ing|ie[sd]|ed|es|ly|(?<!s)s|e|y)$")
#: Words that any finding may hold, whatever it is about.
_FILLER = frozenset(
    _NAME.findall("""a an the this that these those it its they their there here is are was were be been being has have
    had do does did can could may might will would should must not no never without of in on at to for from by with
    as into than then so if when where which while and or but any all each only also even instead because use used
    uses using code line function method call called calls value variable cause causes lead leads result results bug
    issue problem defect possible possibly potential potentially incorrect incorrectly wrong missing s t raise
    raises raised throw throws thrown error exception fail fails crash crashes return returns""")
)
#: Reviewers' usual ways of saying one thing.
_SYNONYMS = (
    "none null nil undefined",
    "skip skipped drop dropped lose lost omit omitted",
    "hang block stall",
    "check validate verify guard unchecked unvalidated unverified",
    "owner ownership authorize authorise authorization unauthorized permission",
    "race concurrent simultaneous",
    "twice double duplicate",
    "divide division divisor",
    "ignore swallow discard",
    "leak unclosed",
    "last final",
)
#: Characters of a claim that are compared.
_READ = 2000


def likeness(first: Claim, second: Claim, code: str, symbol: str = "") -> float:
    """From 0 to 1: the share of the shorter claim's words that the other has too.

    It is 0 for titles that say a like thing of different names in the code, such as `a is unused` and `b is unused`,
    and for claims that name different exceptions. `symbol` names the definitions around the code.
    """
    texts = [f"{claim.title}\n{claim.explanation}"[:_READ] for claim in (first, second)]
    if texts[0] == texts[1]:
        return 1
    exceptions = [set(_EXCEPTION.findall(text)) for text in texts]
    if all(exceptions) and exceptions[0].isdisjoint(exceptions[1]):
        return 0
    # Any two claims about a line name what is on it, so those words count for less.
    in_code = _stems(code[:_READ]) | _stems(symbol)

    def weight(stems: frozenset[str]) -> float:
        return len(stems - in_code) + len(stems & in_code) / 4

    def share(one: str, other: str) -> float:
        stems = _stems(one), _stems(other)
        return weight(stems[0] & stems[1]) / max(2, min(map(weight, stems)))

    whole, titles = share(*texts), share(first.title, second.title)
    subjects = [_subjects(claim.title) & _names(code[:_READ]) for claim in (first, second)]
    if titles and all(own - _names(other) for own, other in zip(subjects, reversed(texts), strict=True)):
        return 0
    # Like titles help, but cannot carry two unlike explanations. Only the very same words reach 1.
    return min(0.99, max(whole, (whole + titles) / 2))


def _subjects(title: str) -> frozenset[str]:
    return (_names(title) - _FILLER).union(_QUOTED.findall(title))


@lru_cache(maxsize=1024)
def _names(text: str) -> frozenset[str]:
    return frozenset(_NAME.findall(text))


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    words = {word.lower() for word in _WORD.findall(text)} - _FILLER
    return frozenset(_senses().get(stem, stem) for stem in map(_stem, words)).union(_EXCEPTION.findall(text))


def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:6]


@cache
def _senses() -> dict[str, str]:
    return {_stem(word): group for group in _SYNONYMS for word in group.split()}
