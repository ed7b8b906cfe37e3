"""The built-in corpus keeps its promises."""

import os
import subprocess
import sys

import pytest

from cervello_tui.engine.evaluation import retrieving
from cervello_tui.engine.evaluation.planning import Selection
from cervello_tui.engine.evaluation.staging import stage_all
from cervello_tui.evaluation import corpus, releases

SOURCES = corpus.load(corpus.built_in())
#: pytest's own plugins that a reproduction does without. It is started twice for every defect.
UNUSED = ("cacheprovider", "debugging", "doctest", "junitxml", "legacypath", "pastebin", "unraisableexception")


def test_its_make_up():
    synthetic = [source for source in SOURCES if source.codebase]
    assert (len(synthetic), len(SOURCES), len({source.codebase for source in synthetic})) == (20, 24, 6)
    assert sum(not source.case.defects for source in SOURCES) == 5
    assert all(defect.category for source in SOURCES for defect in source.case.defects)


def reproduce(root, test):
    """The codebase comes first on the path, ahead of our own `tests` and of any installed copy of it."""
    options = [
        "-q",
        "--tb=line",
        "-c",
        os.devnull,
        "--rootdir=.",
        "--confcutdir=.",
        *(f"-pno:{name}" for name in UNUSED),
    ]
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    (root / "test_truth.py").write_bytes(test.read_bytes())
    command = [sys.executable, "-m", "pytest", *options, "test_truth.py"]
    return subprocess.run(command, cwd=root, env=env, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.case.id)
async def test_each_reproduction_fails_with_the_change_and_passes_once_corrected(source, outside, tmp_path):
    if (recipe := source.file.recipe) and not os.environ.get("CERVELLO_TEST_DOWNLOADS"):
        pytest.skip("CERVELLO_TEST_DOWNLOADS does not allow fetching releases")
    stages, unavailable = await stage_all(outside, [source], tmp_path)
    assert not unavailable
    stage = stages[source.case.id]
    root = stage.repository.root
    for defect in source.file.defects:
        changed = stage.checkpoint.by_path[defect.path]
        assert set(range(defect.start_line, defect.end_line + 1)) & changed.diff.added_lines
        assert not {need.path for need in defect.needs} & stage.checkpoint.by_path.keys()
        broken = reproduce(root, source.folder / defect.reproduction)
        assert broken.returncode == 1, broken.stdout
        assert any(sign in broken.stdout for sign in (": assert ", "AssertionError", "Failed: ")), broken.stdout
        if recipe:
            fixed = (await releases.files_of(recipe.project, recipe.fixed))[recipe.path]
            (root / recipe.path).write_bytes(releases.transplant(recipe.function, fixed, into=changed.content()))
        else:
            subprocess.run(["git", "apply", source.folder / defect.fix], cwd=root, check=True)
        mended = reproduce(root, source.folder / defect.reproduction)
        assert (mended.returncode, "skipped" in mended.stdout) == (0, False), mended.stdout
        if not recipe:
            subprocess.run(["git", "apply", "--reverse", source.folder / defect.fix], cwd=root, check=True)


async def test_context_shows_nine_tenths_of_what_dev_and_val_need(outside):
    measured = await retrieving.measure(outside, Selection())
    diff, context, *_ = measured.strategies
    assert min(measured.outside_tokens.values()) > 8000
    assert diff.lines[1] == 0
    assert context.lines[0].value >= 0.9
    assert max(context.added_tokens) <= 8000
