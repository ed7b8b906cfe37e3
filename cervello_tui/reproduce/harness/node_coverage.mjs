// Loaded before the test file, in its process. Logs which cited statements each test ran, for node_reporter.mjs.
import { appendFileSync } from "node:fs";
import { Session } from "node:inspector";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { isMainThread } from "node:worker_threads";

const task = JSON.parse(process.env.CERVELLO_TASK);

// Whatever the test starts inherits our --import.
if (isMainThread && process.env.NODE_TEST_CONTEXT && resolve(process.argv[1] ?? "") === resolve(task.test)) {
  const { afterEach, beforeEach } = await import("node:test");
  const cited = resolve(task.cited);
  const log = (record) => appendFileSync(`${process.env.TMPDIR}/cervello-ran`, `${JSON.stringify(record)}\n`);
  const session = new Session();
  const onImport = new Set();
  // For each running test, what it ran itself, which its later subtests inherit, and what ran with those included.
  const running = new Map();
  const isUnder = (name, parent) => name.startsWith(`${parent} > `);
  const count = (line) => {
    if (!running.size) onImport.add(line);
    for (const [name, { own, all }] of running) {
      all.add(line);
      if (![...running.keys()].some((other) => isUnder(other, name))) own.add(line);
    }
  };

  const isCited = ({ url }) => (url.startsWith("file:") ? fileURLToPath(url) : url) === cited;
  const width = (range) => range.endOffset - range.startOffset;

  // V8 counts from the last time that it was asked. The narrowest range around a statement holds its count.
  const collect = () =>
    session.post("Profiler.takePreciseCoverage", (error, { result }) => {
      for (const script of result.filter(isCited)) {
        const ranges = script.functions.flatMap((item) => item.ranges).reverse();
        ranges.sort((a, b) => width(a) - width(b));
        for (const [line, , , offset] of task.statements) {
          if (ranges.find((range) => range.startOffset <= offset && offset < range.endOffset)?.count) count(line);
        }
      }
    });

  Error.stackTraceLimit = 100;
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  beforeEach((t) => {
    collect();
    const above = [...running].flatMap(([name, { own }]) => (isUnder(t.fullName, name) ? [...own] : []));
    running.set(t.fullName, { own: new Set(), all: new Set([...onImport, ...above]) });
    log({ name: t.fullName });
  });
  afterEach((t) => {
    collect();
    log({ name: t.fullName, ran: [...(running.get(t.fullName)?.all ?? [])] });
    running.delete(t.fullName);
  });
}
