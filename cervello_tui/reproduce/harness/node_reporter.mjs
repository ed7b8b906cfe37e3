// Reports how each test ended. reproduce/results.py reads the report.
import { existsSync, readFileSync, writeSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const task = JSON.parse(process.env.CERVELLO_TASK);
const write = (record) => writeSync(Number(process.env.CERVELLO_REPORT_FD), `${JSON.stringify(record)}\n`);

function linesIn(path, stack) {
  const names = [resolve(path), pathToFileURL(path).href];
  const frames = String(stack).split("\n").filter((line) => /^\s+at /.test(line));
  const inFile = frames.filter((frame) => names.some((name) => frame.includes(`${name}:`)));
  return inFile.map((frame) => Number(/:(\d+):\d+\)?$/.exec(frame)?.[1] ?? 0)).reverse();
}

export default async function* report(events) {
  const names = [];
  const ended = [];
  let errors = "";
  for await (const { type, data } of events) {
    if (type === "test:start") names[data.nesting] = data.name;
    if (type === "test:stderr") errors = (errors + data.message).slice(-8000);
    if (type === "test:pass" || type === "test:fail") {
      ended.push({ ...data, name: [...names.slice(0, data.nesting), data.name].join(" > ") });
    }
  }
  const path = `${process.env.TMPDIR}/cervello-ran`;
  const log = existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean).map(JSON.parse) : [];
  const take = (name, done) => {
    const index = log.findIndex((record) => record.name === name && "ran" in record === done);
    return index < 0 ? undefined : log.splice(index, 1)[0];
  };
  for (const { name, skip, todo, details } of ended) {
    const { failureType, cause, message } = details.error ?? {};
    const started = take(name, false);
    const ran = take(name, true)?.ran;
    if (skip || todo) {
      write({ name, outcome: "skipped", message: [skip, todo].find((why) => typeof why === "string") ?? "" });
    } else if (details.error && failureType !== "subtestsFailed") {
      const stack = linesIn(task.test, cause?.stack);
      // An assertion in a timer or an event's callback fails its test as an uncaught exception.
      const inCallback = ["uncaughtException", "unhandledRejection"].includes(failureType) && stack.length > 0;
      const asserted = (failureType === "testCodeFailure" || inCallback) && cause?.code === "ERR_ASSERTION";
      const thrown = cause?.message ? `${cause.name}: ${cause.message}` : /^\w*Error\b.*/m.exec(errors)?.[0];
      const cure = !started && /^AssertionError/.test(thrown) ? "Assert inside a `test(...)`. " : "";
      write({
        name,
        outcome: asserted && started ? "assertion" : "error",
        message: `${cure}${thrown ?? message}`.slice(0, 2000),
        ran,
        stack,
        under_cited: linesIn(task.cited, cause?.stack).length > 0,
      });
    } else if (started && !details.error) {
      // Node also reports a suite, an empty file and an early exit as a pass, but none of those started a test.
      write({ name, outcome: "passed", ran });
    }
  }
  if (!log.length) write({ finished: true });
}
