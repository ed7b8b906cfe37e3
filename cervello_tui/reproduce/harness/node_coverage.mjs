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
  const running = new Map();

  const isCited = ({ url }) => (url.startsWith("file:") ? fileURLToPath(url) : url) === cited;
  const width = (range) => range.endOffset - range.startOffset;

  // V8 counts from the last time that it was asked. The narrowest range around a statement holds its count.
  const collect = () =>
    session.post("Profiler.takePreciseCoverage", (error, { result }) => {
      for (const script of result.filter(isCited)) {
        const ranges = script.functions.flatMap((item) => item.ranges).reverse();
        ranges.sort((a, b) => width(a) - width(b));
        for (const [line, , , offset] of task.statements) {
          if (ranges.find((range) => range.startOffset <= offset && offset < range.endOffset)?.count) {
            for (const ran of running.size ? running.values() : [onImport]) ran.add(line);
          }
        }
      }
    });

  Error.stackTraceLimit = 100;
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  beforeEach((t) => {
    collect();
    running.set(t.fullName, new Set([onImport, ...running.values()].flatMap((ran) => [...ran])));
    log({ name: t.fullName });
  });
  afterEach((t) => {
    collect();
    log({ name: t.fullName, ran: [...(running.get(t.fullName) ?? [])] });
    running.delete(t.fullName);
  });
}
