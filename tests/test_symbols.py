import pytest
from hypothesis import given
from hypothesis import strategies as st

from cervello_tui.syntax.grammars import highlights_query, language_of
from cervello_tui.syntax.symbols import innermost, symbols_of

SOURCES = {
    "a.py": (
        "X = 1  # one\n# Why.\nY = 2\nclass Ledger:\n    # In cents.\n    total: int\n"
        "    @cached\n    def post(self):\n        local = 1\n",
        [("X", 1, 1), ("Y", 2, 3), ("Ledger", 4, 9), ("Ledger.total", 5, 6), ("Ledger.post", 7, 9)],
    ),
    "a.JS": (
        "/** Adds. */\nexport const add = (a) => {\n  const b = a;\n};\nconst N = 3;\n"
        "class Cart {\n  size = 0;\n  clear() {}\n}\nexports.run = function () {};\n",
        [("add", 1, 4), ("N", 5, 5), ("Cart", 6, 9), ("Cart.size", 7, 7), ("Cart.clear", 8, 8), ("run", 10, 10)],
    ),
    "a.ts": (
        "export function plain(a: number) {}\ninterface Row {\n  id: string;\n}\ntype Id = string;\nenum E { A }\n",
        [("plain", 1, 1), ("Row", 2, 4), ("Row.id", 3, 3), ("Id", 5, 5), ("E", 6, 6)],
    ),
    "a.tsx": ("const View = () => (\n  <div />\n);\n", [("View", 1, 3)]),
    "a.go": (
        "package a\n// Max is big.\nconst Max = 3\ntype Box struct {\n\tw, h int\n}\n"
        "func (b *Box[T]) Area() int {\n\tvar x = 1\n}\nvar (\n\tA = 1\n)\n",
        [("Max", 2, 3), ("Box", 4, 6), ("Box.w", 5, 5), ("Box.h", 5, 5), ("Box.Area", 7, 9), ("A", 11, 11)],
    ),
    "a.rs": (
        "/// A box.\n#[derive(Debug)]\nstruct B<T> {\n    w: T,\n}\nimpl<T> B<T> {\n    fn area(&self) {}\n}\n",
        [("B", 1, 5), ("B.w", 4, 4), ("B", 6, 8), ("B.area", 7, 7)],
    ),
}


@pytest.mark.parametrize("path", SOURCES)
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_symbols_span_their_comments_and_decorators(path, saved):
    source, expected = SOURCES[path]
    assert [(s.qualified, s.start_line, s.end_line) for s in symbols_of(path, saved(source))] == expected


@pytest.mark.parametrize("path", SOURCES)
def test_every_language_can_be_highlighted(path):
    assert highlights_query(language_of(path)).pattern_count > 10


@pytest.mark.parametrize("path", ["Makefile", "go", "a.java", "a.py/README"])
def test_other_files_have_no_symbols(path):
    assert symbols_of(path, b"def f(): pass\n") == []


def test_innermost_picks_the_smallest_symbol():
    around = innermost(symbols_of("a.py", SOURCES["a.py"][0].encode()), 10)
    assert [around[line] and around[line].name for line in (4, 6, 9, 10)] == ["Ledger", "total", "post", None]


@given(st.sampled_from(sorted(SOURCES)), st.integers(0, 200), st.binary(max_size=8))
def test_broken_code_gives_lines_that_exist(path, cut, junk):
    source = SOURCES[path][0].encode()
    source = source[:cut] + junk + source[cut + 3 :]
    for symbol in symbols_of(path, source):
        assert 1 <= symbol.start_line <= symbol.line <= symbol.end_line <= source.count(b"\n") + 1
