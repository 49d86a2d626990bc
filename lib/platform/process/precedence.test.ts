import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { hasPrecedence, letOthersPass, withPrecedence } from "./precedence";

let now = 0;
beforeEach(() => void vi.spyOn(performance, "now").mockImplementation(() => now));
afterEach(() => void vi.restoreAllMocks());

function openRequest() {
  let answer = () => {};
  const answered = withPrecedence(() => new Promise((resolve) => (answer = resolve)));
  return () => {
    answer();
    return answered;
  };
}

function bulkStep() {
  const deadline = now + 300;
  const step = { done: false };
  step.ended = letOthersPass(() => deadline).then(() => (step.done = true));
  return step;
}

test("a request has precedence only while it is young", async () => {
  expect(hasPrecedence()).toBe(false);
  await withPrecedence(async () => {
    expect(hasPrecedence()).toBe(true);
    now += 1000;
    expect(hasPrecedence()).toBe(false);
  });
});

test("a request in a crowd stays young for as long as its share is small", async () => {
  const others = Array.from({ length: 9 }, openRequest);
  await withPrecedence(async () => {
    now += 5000;
    expect(hasPrecedence()).toBe(true);
    now += 2000;
    expect(hasPrecedence()).toBe(false);
  });
  await Promise.all(others.map((answer) => answer()));
});

test("bulk work waits for a request to be answered", async () => {
  const answer = openRequest();
  const step = bulkStep();
  await sleep(30);
  expect(step.done).toBe(false);
  await answer();
  await step.ended;
  expect(step.done).toBe(true);
});

test("a request that is never answered holds a step up only for a while", async () => {
  const answer = openRequest();
  const step = bulkStep();
  now += 301;
  await step.ended;
  expect(step.done).toBe(true);
  await answer();
});
