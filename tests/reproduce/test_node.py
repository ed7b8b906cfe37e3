import pytest

pytestmark = pytest.mark.usefixtures("node")

RIGHT = """// Prices in €, 💶.
export function total(prices: number[]): number {
  if (!prices.length) return 0;
  return prices.reduce((a, b) => a + b, 0);
}
"""
WRONG = RIGHT.replace("a + b", "a * b")
HEAD = """import { describe, test } from "node:test";
import assert from "node:assert/strict";
import { total } from "./src/shop.ts";
"""
SIBLINGS = "await t.test('a', () => { total([1]) }); await t.test('b', () => assert(total([])))"


@pytest.fixture
def shop(case):
    return case({"src/shop.ts": RIGHT, "package.json": '{"type": "module"}'}, {"src/shop.ts": WRONG}, "src/shop.ts", 4)


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("describe('s', () => { test('t', () => assert.equal(total([1, 2]), 3)) })", "verified", "New:"),
        ("test('p', async (t) => { const n = total([1]); await t.test('c', () => assert(n)) })", "verified", "New:"),
        ("test('t', (t, done) => { setTimeout(() => { assert(total([1])); done() }) })", "verified", "New:"),
        ("assert(total([1]))", "verification", "Assert inside a `test(...)`"),
        ("test('t', () => assert.equal(total([0]), 0))", "suspected", "ran the cited lines and passed"),
        ("test('a', () => { total([1]) }); test('b', () => assert(total([])))", "suspected", "without running"),
        (f"test('p', async (t) => {{ {SIBLINGS} }})", "suspected", "without running"),
        ("test('t', () => { total([1]); assert.ok(false) })", "suspected", "whatever the code does"),
        ("test('t', () => { total(null) })", "verification", "TypeError"),
        ("import './missing.js'", "verification", "Cannot find module"),
        ("test('t', (t) => { t.skip('later') })", "verification", "later"),
        ("total([1])", "verification", "No test in the file ran"),
        ("test('t', () => { total([1]); process.exit(0) })", "verification", "ended early"),
    ],
)
async def test_what_each_kind_of_test_proves(shop, monkeypatch, body, status, words):
    monkeypatch.setenv("NODE_TEST_CONTEXT", "child-v8")
    evidence = await shop.verify(HEAD + body, "check.ts")
    assert evidence.status.startswith(status), evidence
    assert words in f"{evidence.summary} {evidence.details.get('reason')} {evidence.details.get('base')}"


async def test_commonjs_with_dependencies_and_a_workspace_link(case, project):
    source = "exports.twice = (n) =>\n  n * require('two');\n"
    base = {"lib/index.js": source, ".gitignore": "node_modules\n", "node_modules/two/index.js": "module.exports = 2"}
    twice = case(base, {"lib/index.js": source.replace("*", "+")}, "lib/index.js", 2)
    (project.root / "node_modules/lib").symlink_to("../lib")
    project.git("checkout", "lib")
    test = "require('node:test')('t', () => require('node:assert').equal(require('lib').twice(3), 6))"
    evidence = await twice.verify(test, "repo/[id] a.test.cjs")
    assert evidence.status == "verified_defect" and evidence.details["base"].startswith("New:"), evidence
