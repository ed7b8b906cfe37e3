"""In each test body, the failing line is the one marked HERE, or else the last."""

from textwrap import indent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cervello_tui.reproduce.vacuous import is_vacuous

PYTHON_VACUOUS = [
    "assert False",
    "assert 0, f'got {result}'",
    "assert not True",
    "assert 1 == 2",
    "assert len([]) > 0",
    "assert 'a'.upper() == 'b'",
    "assert (\n    False  # why\n)",
    "assert result and False",
    "assert result and 1 == 2",
    "assert not (result or True)",
    "assert result != result",
    "assert result and not result",
    "assert result in []",
    "assert result == object()",
    "ok = False\nassert ok",
    "n = 1\nrun(n)\nassert n == 2",
    "seen = []\nassert seen",
    "assert BROKEN",
    "assert 1 == pytest.approx(2)",
    "import math\nassert math.pi == 3",
    "def copy(items):\n    rest = items[1:]\n    return sum(rest).real\nassert copy([1, 2]) == 3",
    "from pytest import fail\nfail('x')",
    "pytest.fail(f'got {result}')",
    "raise AssertionError(result)",
    "self.fail()",
    "self.assertEqual(1, 2, result)",
    "self.assertTrue(False)",
    "if True:\n    assert False",
    "for n in range(3):\n    run(n)\n    assert False",
    "with open('x') as file:\n    run(file)\n    assert False",
    "try:\n    run()\nfinally:\n    assert False",
    "try:\n    raise ValueError()\nexcept ValueError:\n    assert False",
    "try:\n    run()\nexcept ValueError:\n    pass\nassert False",
    "with pytest.raises(ValueError):  # HERE\n    pass",
    "if result:\n    assert False  # HERE\nelse:\n    assert False",
    "try:\n    run()\nexcept Exception:\n    pytest.fail('raised')\nelse:\n    pytest.fail('did not')",
]
PYTHON_MEANT = [
    "assert result == 3",
    "from shop import sum\nassert sum([1, 2]) == 3",
    "from shop import *\nassert round(2.5) == 3",
    "from shop import math\nassert math.mean([1]) == 1",
    "from shop import ApiError\nassert ApiError(404).retry",
    "from shop import match\nassert match('a*', 'ab')",
    "assert result == pytest.approx(2)",
    "def all():\n    return run()\nassert all() == 1",
    "def last(value=run()):\n    return value\nassert last() == 1",
    "def last():\n    return LOG[-1]\nassert last() == 1",
    "def last():\n    global result\n    result += 1\n    return result\nassert last() == 1",
    "def same(value):\n    return value\nassert same(result) == 1",
    "calls = []\ndef count():\n    return len(calls)\nrun(calls)\nassert count() == 1",
    "def spy():\n    spy.called = True\nspy.called = False\nrun(spy)\nassert spy.called",
    "assert result",
    "assert not result",
    "assert run() == run()",
    "assert (result or 0) == 1",
    "assert os.path.exists('out')",
    "assert LOG == ['x']",
    "items = []\nrun(items)\nassert items == [1]",
    "calls = []\nrun(lambda: calls.append(1))\nassert len(calls) == 1",
    "ok = False\ntry:\n    run()\nexcept ValueError:\n    ok = True\nassert ok",
    "count = 0\nfor _ in result:\n    count += 1\nassert count == 2",
    "a, b = run()\nassert a == b",
    "expected = 3\nassert result == expected",
    "assert [x for x in result if x < 0] == []",
    "assert f'{result}' == '1'",
    "if result != 3:\n    pytest.fail('wrong')",
    "if result == 3:\n    pass\nelse:\n    assert False",
    "for item in result:\n    assert False",
    "try:\n    run()\nexcept KeyError as error:\n    pytest.fail(str(error))",
    "try:\n    run()\n    assert False  # HERE\nexcept ValueError:\n    pass",
    "try:\n    run()\nexcept ValueError:\n    pass\nelse:\n    assert False",
    "try:\n    run()\nexcept ValueError:\n    return\nassert False",
    "with pytest.raises(ValueError):  # HERE\n    run()",
    "with self.assertRaises(ValueError):  # HERE\n    run()",
    "self.assertRaises(ValueError, run)",
    "self.assertEqual(3, result)",
    "self.assertRaisesRegex(ValueError, 'bad', run)",
    "mock.assert_called_once_with(1)",
]
SCRIPT_VACUOUS = [
    "assert(false)",
    "assert.ok(false, `got ${result}`)",
    "assert.fail(result)",
    "assert.strictEqual(1, 2)",
    "assert.notEqual(result, result)",
    "t.assert.deepEqual([1], [2])",
    "const ok = false;\nassert.ok(ok)",
    "assert.ok(result && false)",
    "assert.throws(() => {})",
    "function copy(a) { const b = a + 1; return b }\nassert.equal(copy(1), 3)",
    "const { equal } = require('node:assert');\nequal(1, 2)",
    "throw new assert.AssertionError({ message: 'x' })",
    "if (true) assert.fail()",
    "if (result) assert.fail(); else assert.fail()",
]
SCRIPT_MEANT = [
    "assert.equal(result, 3)",
    "assert.equal(sum(1, 2), 3)",
    "assert.ok(deepEqual([1], [1]))",
    "const { match } = require('./glob');\nassert.ok(match('a*', 'ab'))",
    "let n = 0;\nfunction next() { return ++n }\nrun(next);\nassert.equal(next(), 2)",
    "assert.deepEqual({ result }, { result: 1 })",
    "assert.throws(() => run(), TypeError)",
    "await assert.rejects(run())",
    "let calls = 0;\nrun(() => calls++);\nassert.equal(calls, 1)",
    "const seen = [];\nrun(seen);\nassert.deepEqual(seen, [1])",
    "if (result !== 3) assert.fail()",
    "try { run() } catch { assert.fail() }",
    "try {\nrun();\nassert.fail(); // HERE\n} catch (e) { check(e) }",
    "await run().catch(() => assert.fail())",
]


def judged(path, head, body, tail=""):
    lines = (head + indent(body, "    ")).split("\n")
    failing = next((number for number, line in enumerate(lines, 1) if "HERE" in line), len(lines))
    return is_vacuous(path, "\n".join([*lines, tail]), [failing])


@pytest.mark.parametrize("body", PYTHON_VACUOUS + PYTHON_MEANT)
def test_python(body):
    head = "from shop import run, LOG\nBROKEN = False\ndef test(self):\n    result = run()\n"
    assert judged("test_a.py", head, body) == (body in PYTHON_VACUOUS)


@pytest.mark.parametrize("body", SCRIPT_VACUOUS + SCRIPT_MEANT)
@pytest.mark.parametrize("path", ["a.test.mjs", "a.test.ts"])
def test_scripts(path, body):
    head = "import { run, sum, deepEqual } from './shop.js';\ntest('t', async (t) => {\nconst result = run();\n"
    assert judged(path, head, body, "})") == (body in SCRIPT_VACUOUS)


def test_a_helper_is_judged_by_how_it_is_called():
    source = "def boom():\n    assert False\ndef test():\n    if run():\n        boom()\n    boom()\n"
    assert not is_vacuous("test_a.py", source, [5, 2])
    assert is_vacuous("test_a.py", source, [6, 2])


@given(
    st.recursive(
        st.sampled_from(["0", "1", "''", "None", "[]", "False"]),
        lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or", "==", "<", "+"]), inner),
        max_leaves=8,
    )
)
def test_no_expression_of_literals_proves_anything(expression):
    assert is_vacuous("test_a.py", f"def test():\n    run()\n    assert {expression}\n", [3])
