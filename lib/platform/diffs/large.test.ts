import { expect, test, vi } from "vitest";
import { entry, planWith } from "@/lib/core/diff/testing";
import { openDiff } from "@/lib/core/diff-view";
import { assessPlan } from "@/lib/core/findings/findings";
import { planJson } from "@/lib/core/report/json";
import { LARGE_DIFF, outlineLargeDiff, packLargeDiff, receiveDiff, sendDiff, sourceOf, withFields } from "./large";
import { partsOf, readPart } from "./parts";
import { answerAbout, openingOf, planAnswer } from "./reading";

const change = (name, body) =>
  entry(`aws_s3_bucket.${name}`, { body: "old", acl: "private" }, { body, acl: "public-read" });
const planOf = (body) =>
  assessPlan(
    planWith([...Array.from({ length: 260 }, (_, at) => change(`b${at}`, `text ${at}`)), change("last", body)], {
      resource_drift: [change("drifted", "new")],
      output_changes: { url: { actions: ["create"], before: null, after: "https://example.com" } },
      variables: { size: { value: [1, 2] } },
    }),
  );
const diff = planOf("a few words");
const asJson = (value) => JSON.parse(JSON.stringify(value));

/** Runs each task here, and notes whether it was sent the diff. */
function runtimeNoting(sent) {
  const run = async (task, request) => {
    sent.push("packed" in request.of);
    return structuredClone(task.work(structuredClone(request)));
  };
  return { workers: { viewer: run } };
}

test("the outline of a large diff reads none of its values, and gives each when asked", async () => {
  const large = planOf("word ".repeat(LARGE_DIFF / 5));
  const sent = sendDiff(large);
  const { value, size } = await receiveDiff(sent);
  expect(size - sent.length).toBeLessThan(200_000);
  const parse = vi.spyOn(JSON, "parse");
  expect(value.changes.at(-1).attributes.map(({ label }) => label)).toEqual(["acl", "body"]);
  expect(Math.max(...parse.mock.calls.map(([text]) => text.length))).toBeLessThan(20_000);
  parse.mockRestore();
  expect(asJson(value)).toEqual(asJson(large));
});

test("a small diff needs no worker", async () => {
  const sent = [];
  const { value } = await receiveDiff(sendDiff(diff));
  expect(sourceOf(value)).toBeUndefined();
  await openingOf(runtimeNoting(sent), value, new URLSearchParams());
  expect(sent).toEqual([]);
});

test("a worker is sent a large diff once, and answers as the diff itself would", async () => {
  const sent = [];
  const runtime = runtimeNoting(sent);
  const { value } = await outlineLargeDiff(packLargeDiff(diff));
  const params = new URLSearchParams({ q: "few words" });
  expect(asJson(await openingOf(runtime, value, params))).toEqual(asJson(openDiff(diff, params)));
  const object = await answerAbout(runtime, value, "http://host/?ask=object&resource=aws_s3_bucket.last");
  expect((await object.json()).after.body).toBe("a few words");
  const whole = await (await planAnswer(runtime, value, { id: "p", checks: ["ours"] })).json();
  expect(whole).toEqual({ ...asJson(planJson(diff)), id: "p", checks: ["ours"], terraformChecks: [] });
  expect(sent).toEqual([false, true, false, false]);
});

test("fields laid over a large diff reach the worker, and a copy is not taken for the original", async () => {
  const { value } = await outlineLargeDiff(packLargeDiff(diff));
  const runtime = runtimeNoting([]);
  const findingsIn = async (shown) => (await openingOf(runtime, shown, new URLSearchParams())).findings.total;
  expect(await findingsIn(value)).toBeGreaterThan(0);
  expect(await findingsIn(withFields(value, { findings: [] }))).toBe(0);
  expect(await findingsIn({ ...value, findings: [] })).toBe(0);
});

test("a stored diff opens without waiting for a worker, unless another release stored it", async () => {
  const packed = packLargeDiff(diff);
  const absent = { workers: { viewer: () => Promise.reject(new Error("No worker")) } };
  const open = async (head, query = "revision=2") =>
    openingOf(absent, (await outlineLargeDiff(packed, head)).value, new URLSearchParams(query));
  const head = readPart(partsOf(packed)[0]);
  expect(await open(head)).toEqual(asJson(openDiff(diff, new URLSearchParams())));
  await expect(open(head, "resource=aws_s3_bucket.last")).rejects.toThrow("No worker");
  await expect(open({ ...head, opening: { ...head.opening, release: "0.0.1" } })).rejects.toThrow("No worker");
});
