import re
from dataclasses import fields

import pytest

from cervello_tui.config import Config
from cervello_tui.domain.change import EXCLUSIONS
from tests.support.references import DOCS, PAGES


@pytest.mark.parametrize("page", PAGES)
def test_references_are_current(page):
    assert (DOCS / page).read_text(encoding="utf-8") == PAGES[page](), "run `make docs`"


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    readme = DOCS.parent / "README.md"
    for page in [readme, *DOCS.glob("*.md")]:
        targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
        assert [target for target in targets if not (page.parent / target).exists()] == [], page
    assert [page.name for page in DOCS.glob("*.md") if f"docs/{page.name}" not in readme.read_text()] == []


def test_every_setting_and_exclusion_is_documented():
    settings, changes = ((DOCS / name).read_text(encoding="utf-8") for name in ("configuration.md", "changes.md"))
    assert [field.name for field in fields(Config) if f"`{field.name}`" not in settings] == []
    assert [reason for reason in EXCLUSIONS if f"`{reason}`" not in changes] == []
