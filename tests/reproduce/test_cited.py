import pytest

from cervello_tui.domain.finding import Location
from cervello_tui.reproduce.cited import statements

PYTHON = b'''LIMIT = {
    "a": 1,
}
@decorated
def pay(amount, log=[]):
    """Pay."""
    # A check was deleted here.
    if amount:
        send(
            amount,
        )
    elif log:
        pass
    else:
        refuse()
class Account:
    rate = 2
    def fee(self): return 1
'''
SCRIPT = b"""const LIMIT = 1;
export function pay(amount) {
  if (amount)
    send(amount);
  switch (amount) {
    case 1:
      return 1;
  }
}
export const fee = (n) => n * 2;
"""


@pytest.mark.parametrize(
    ("path", "start", "end", "expected"),
    [
        ("a.py", 2, 2, [(1, False)]),
        ("a.py", 4, 4, [(8, True), (9, True), (12, True), (13, True), (15, True)]),
        ("a.py", 5, 7, [(8, True), (9, True), (12, True), (13, True), (15, True)]),
        ("a.py", 5, 8, [(8, True)]),
        ("a.py", 10, 10, [(9, True)]),
        ("a.py", 12, 12, [(12, True)]),
        ("a.py", 14, 15, [(15, True)]),
        ("a.py", 17, 17, [(17, False)]),
        ("a.py", 18, 18, [(18, True)]),
        ("a.js", 1, 1, [(1, False)]),
        ("a.js", 2, 3, [(3, True)]),
        ("a.js", 4, 4, [(4, True)]),
        ("a.js", 7, 7, [(7, True)]),
        ("a.js", 10, 10, [(10, True)]),
    ],
)
def test_what_must_run(path, start, end, expected):
    found = statements(Location(path, start, end), PYTHON if path == "a.py" else SCRIPT)
    assert [(item.first_line, item.in_function) for item in found] == expected


def test_offsets_count_as_v8_does():
    (found,) = statements(Location("a.js", 2, 2), "// 💶é\r\nrun();".encode())
    assert found.offset == 8
