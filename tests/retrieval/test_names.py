"""References, as read from text alone."""

from hypothesis import given
from hypothesis import strategies as st

from cervello_tui.retrieval import names

_PIECES = st.sampled_from(["post", "repost", "self", "ledger", ".", "?.", "::", "(", ")", " ", "1", "\n"])


@given(st.lists(_PIECES, max_size=30).map("".join))
def test_one_names_references_are_those_among_all(text):
    expected = [reference for reference in names.references(text) if reference.name == "post"]
    assert names.references_to("post", text.split("\n")) == expected
