import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, waitFor } from "@/e2e/harness/tools";
import { follow } from "./follow";

const changes = Array.from({ length: 10_000 }, (_, at) => ({ address: `a.é[${at}]`, actions: ["create"] }));

function start(send) {
  const file = join(tempDir(), "out");
  writeFileSync(file, "");
  return { file, stop: follow({ file, changes: async () => changes, send, everyMs: 5 }) };
}

test("10,000 resources make a small report, and a server that hangs gets one at a time and holds nothing up", async () => {
  const sent = [];
  const { file, stop } = start((report) => new Promise(() => sent.push(report)));
  const log = Buffer.from(changes.map(({ address }) => `${address}: Creating...\n`).join(""));
  // It ends inside a character.
  const half = log.indexOf("é[5000]") + 1;
  appendFileSync(file, log.subarray(0, half));
  await waitFor("a report", () => sent.length > 0);
  appendFileSync(file, log.subarray(half));
  const last = (await stop()).lastReport();
  expect([sent.length, last.sequence, last.states]).toEqual([1, 2, "r".repeat(10_000)]);
  expect(JSON.stringify(last).length).toBeLessThan(15_000);
});

test("a report that fails is made again, and one that would say nothing new is not", async () => {
  let calls = 0;
  const { file, stop } = start(async () => {
    if (++calls < 3) throw new Error("away");
  });
  appendFileSync(file, "a.é[0]: Creating...\n");
  await waitFor("the third try", () => calls >= 3);
  await new Promise((resolve) => setTimeout(resolve, 40));
  await stop();
  expect(calls).toBe(3);
});
