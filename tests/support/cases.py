"""A small corpus to run evaluations on."""

import difflib
import re

from tests.support.model_server import finding

SECRET_TRUTH = "ZEBRA"
RATES = "def rate(region):\n    return {'north': 19, 'south': 7}[region]\n"
BASE = "from rates import rate\n\n\ndef zero():\n    return 0\n"
#: Lines 6 to 45 of the changed file.
ADDED = "".join(f"\n\ndef tax_{number}(net):\n    return net * rate('north') + {number}\n" for number in range(10))
#: Each case's split, and its defects' lines in shop.py.
CASES = {"first": ("dev", [9, 29]), "second": ("val", [13]), "clean": ("dev", []), "hidden": ("heldout", [17])}


def write_corpus(root):
    codebase = root / "codebases" / "shop"
    codebase.mkdir(parents=True)
    (codebase / "shop.py").write_text(BASE)
    (codebase / "rates.py").write_text(RATES)
    for number, (id, (split, lines)) in enumerate(CASES.items()):
        folder = root / "cases" / split / id
        (folder / "truth").mkdir(parents=True)
        sides = (text.splitlines(keepends=True) for text in (BASE, f"{BASE}{ADDED}\n\nVERSION = {number}\n"))
        (folder / "change.patch").write_text("".join(difflib.unified_diff(*sides, "a/shop.py", "b/shop.py")))
        (folder / "truth" / "test_1.py").write_text(f"# {SECRET_TRUTH}\nimport shop\n")
        defects = "".join(
            f'[[defects]]\npath = "shop.py"\nstart_line = {line}\nend_line = {line}\ncategory = "logic"\n'
            f'description = "{SECRET_TRUTH} at {line}"\n'
            '[[defects.needs]]\npath = "rates.py"\nstart_line = 1\nend_line = 2\n'
            for line in lines
        )
        (folder / "case.toml").write_text(
            f'schema = "case.v1"\ncodebase = "shop"\nsummary = "{SECRET_TRUTH}"\n{defects}'
        )
    return root


def case_of(call):
    return list(CASES)[int(re.search(r"VERSION = (\d)", call.prompt)[1])]


def at(line, **more):
    """A model's finding on a line of shop.py."""
    return finding("shop.py", line, (BASE + ADDED).split("\n")[line - 1], **{"title": f"Line {line} is off"} | more)


def one_hit_one_alarm(call):
    """Finds the first defect of `first`, and cries wolf on the control."""
    return {"findings": {"first": [at(9)], "clean": [at(21)]}.get(case_of(call), [])}
