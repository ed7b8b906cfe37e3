"""Files other tools' rules under our categories, from the CWE numbers and words in their ids and tags."""

import re
from functools import lru_cache

from cervello_tui.domain.finding import Category

_CWES: dict[Category, tuple[int, ...]] = {
    "authorization": (269, 284, 285, 287, 306, 639, 862, 863),
    "concurrency": (362, 366, 367, 667, 820, 833),
    "boundary": (125, 129, 190, 191, 193, 787),
    "error_handling": (248, 252, 390, 391, 396, 703, 754, 755),
    "resource": (401, 404, 772, 775),
    "logic": (369, 457, 476, 480, 570, 571, 670, 682, 835),
}
#: The first that matches wins.
_WORDS: dict[Category, str] = {
    "authorization": r"authori[sz]ation|access control",
    "security": r"security|vulnerability|injection|xss|secrets?|owasp|flake8 bandit",
    "concurrency": r"concurrency|race|deadlock",
    "resource": r"resource|leak",
    "error_handling": r"error handling|exceptions?|except|tryceratops",
    "boundary": r"off by one|bounds|overflow",
    "performance": r"performance|efficiency|perflint",
    "maintainability": r"maintainability|style|readability|unused|complexity|pycodestyle|pydocstyle|isort|pyupgrade",
    "logic": r"correctness|reliability|logic|bug|bugbear|pyflakes|undefined",
}


@lru_cache(maxsize=4096)
def category_of(*hints: str) -> Category:
    words = re.sub(r"[\W_]+", " ", " ".join(hints).lower())
    cwes = {int(number) for number in re.findall(r"\bcwe (\d{1,5})\b", words)}
    for category, numbers in _CWES.items():
        if cwes.intersection(numbers):
            return category
    for category, pattern in _WORDS.items():
        if re.search(rf"\b(?:{pattern})\b", words):
            return category
    return "security" if cwes else "other"
