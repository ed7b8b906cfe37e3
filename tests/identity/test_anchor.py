"""Anchors under generated edits. The generator knows which statement is which, and is the judge."""

import random
import subprocess
import sys
from dataclasses import dataclass, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cervello_tui.identity.anchor import Anchors

NAMES = ["order", "total", "user", "cache", "row", "limit", "ledger"]
#: Lines that real code repeats, within a function and across functions.
COMMON = [("check", ("user",)), ("log", ("'retry'", "order")), ("commit", ())]


@dataclass(frozen=True)
class Statement:
    id: int
    call: str
    arguments: tuple[str, ...]
    split: bool = False


class Program:
    """Functions of statements, printed in Python's style or in JavaScript's."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.braces, self.indent, self.quote, self.end = seed % 2, "    ", "'", ""
        self.ids = iter(range(10**6))
        self.functions = [self.function() for _ in range(4)]

    def function(self):
        return f"f{next(self.ids)}", [self.statement() for _ in range(self.random.randint(3, 10))]

    def statement(self):
        if self.random.random() < 0.25:
            return Statement(next(self.ids), *self.random.choice(COMMON))
        target, callee, *arguments = self.random.choices(NAMES, k=self.random.randint(3, 5))
        return Statement(next(self.ids), f"{target} = get_{callee}", tuple(arguments))

    def spot(self):
        body = self.random.choice([body for _, body in self.functions if body])
        return body, self.random.randrange(len(body))

    def insert(self):
        body, index = self.spot()
        body[index:index] = [self.statement() for _ in range(self.random.randint(1, 3))]

    def add_function(self):
        self.functions.insert(self.random.randrange(len(self.functions)), self.function())

    def copy_function(self):
        name, body = self.random.choice(self.functions)
        self.functions.insert(0, (f"{name}_{next(self.ids)}", [replace(one, id=next(self.ids)) for one in body]))

    def reorder_functions(self):
        self.random.shuffle(self.functions)

    def reformat(self):
        self.indent, self.quote = self.random.choice(["  ", "\t"]), self.random.choice("'\"")
        self.end = self.random.choice(["", ";"])
        for _, body in self.functions:
            body[:] = [replace(one, split=self.random.random() < 0.3) for one in body]

    def delete(self):
        body, index = self.spot()
        del body[index]

    def change(self):
        body, index = self.spot()
        body[index] = Statement(next(self.ids), body[index].call, (*body[index].arguments, f"x{next(self.ids)}"))

    def print(self):
        """The source, and each statement's lines."""
        lines, spans = [], {}
        for name, body in self.functions:
            lines.append(f"function {name}(a) {{" if self.braces else f"def {name}(a):")
            for one in body:
                arguments = [argument.replace("'", self.quote) for argument in one.arguments]
                text = [f"{one.call}({', '.join(arguments)}){self.end}"]
                if one.split:
                    text = [f"{one.call}(", *(f"{self.indent}{word}," for word in arguments), f"){self.end}"]
                spans[one.id] = len(lines) + 1, len(lines) + len(text)
                lines += [self.indent + line for line in text]
            lines += ["}" * self.braces, ""]
        return "\n".join(lines).encode(), spans


MOVING = ["insert", "add_function", "copy_function", "reorder_functions", "reformat"]


def trial(seed, edits, count):
    """For each statement: where its anchor is found after the edits, and where it really is."""
    program = Program(seed)
    if seed % 3 == 0:
        program.reformat()
    source, spans = program.print()
    path = "a.js" if program.braces else "a.py"
    before = Anchors(source, path)
    anchors = {id: before.make(*span) for id, span in spans.items()}
    for edit in program.random.choices(edits, k=count):
        getattr(program, edit)()
    source, spans = program.print()
    after = Anchors(source, path)
    for id, anchor in anchors.items():
        found = after.find(anchor)
        yield found and found[:2], spans.get(id)


@pytest.mark.parametrize("edits", [MOVING, [*MOVING, "delete", "change"], ["delete", "change"]], ids=len)
def test_no_wrong_carry_over_and_nearly_every_right_one(edits):
    results = [result for seed in range(300) for result in trial(seed, edits, 1 + seed % 4)]
    assert [(found, true) for found, true in results if found and found != true] == []
    standing = [found for found, true in results if true]
    assert len(standing) > 5000
    assert sum(map(bool, standing)) / len(standing) >= 0.95


@given(
    st.lists(st.sampled_from(["", "a", "  a", "def f(", ")", "x = (", "}", "b;", "\f", "é\r"]), min_size=1), st.data()
)
def test_an_anchor_is_found_where_it_was_made(lines, data):
    anchors = Anchors("\n".join([*lines, "end"]).encode())
    start = data.draw(st.integers(1, len(lines)))
    end = data.draw(st.integers(start, len(lines)))
    assert anchors.find(anchors.make(start, end))[:2] == anchors.layout.trimmed(start, end)


def test_every_statement_is_found_after_a_real_formatter():
    source = b"""class Cart:
  def total(self, items, discount_rate, shipping_address = {'country': 'EE'}):
    if items and discount_rate is not None and shipping_address['country'] != 'EE':
      return sum(item.price * item.quantity for item in items) * discount_rate
    message = 'a rather long piece of text' + str(discount_rate) + 'and more'
    log(message,
        items)
    return 0
"""
    command = [sys.executable, "-m", "ruff", "format", "--isolated", "--line-length=50", "-"]
    formatted = subprocess.run(command, input=source, capture_output=True, check=True).stdout
    before, after = Anchors(source, "a.py"), Anchors(formatted, "a.py")
    assert formatted.count(b"\n") > 20
    for line in range(1, 9):
        assert after.find(before.make(line, line)), line
    for line in range(1, formatted.count(b"\n") + 1):
        assert before.find(after.make(line, line)), line


@pytest.mark.parametrize("changed", ["return total + 1", "return totals", "if ok: return total", "return (total,)"])
def test_code_that_only_contains_the_cited_code_has_changed(changed):
    anchor = Anchors(b"def f():\n    return total\n").make(2, 2)
    assert Anchors(f"def f():\n    {changed}\n".encode()).find(anchor) is None


@pytest.mark.parametrize(
    "header",
    [
        "func (s *Store) {}(id int) error {{",
        "pub async fn {}(&self) -> Result<()> {{",
        "public static List<Row> {}(int id) throws IOException {{",
        "async {}(id: string): Promise<void> {{",
        "export const {} = async (id) => {{",
        "static int {}(struct row *r)\n{{",
    ],
)
def test_the_same_line_in_another_function_is_other_code(header):
    def source(first):
        return "".join(f"{header.format(name)}\n    {line}\n}}\n" for name, line in [("one", first), ("two", "run()")])

    line = header.count("\n") + 2
    anchor = Anchors(source("run()").encode()).make(line, line)
    assert anchor.symbol == ".one"
    assert Anchors(source("walk()").encode()).find(anchor) is None


LOOP = """def total(rows):
    text = '''(
'''  # it's (
    for row in rows:
        if row: add(row,
  1)
        return row
"""


@pytest.mark.parametrize("lines", [(7, 7), (4, 7)])
def test_in_python_moving_code_out_of_its_block_changes_it(lines):
    fixed = LOOP.replace("        return", "    return")
    narrower = LOOP.replace("    ", "\t").replace("if row: ", "if row:\n\t\t\t")

    def is_found(source, path):
        return bool(Anchors(source.encode(), path).find(Anchors(LOOP.encode(), path).make(*lines)))

    assert (is_found(fixed, "a.py"), is_found(narrower, "a.py"), is_found(fixed, "a.rb")) == (False, True, True)
