import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createScheduler } from "./scheduler";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("jobs rest on a quiet server, apart from polls, and take up their pace when something happens", async () => {
  const [scheduler, stop, runs] = [createScheduler(), new AbortController(), { mail: 0, poll: 0 }];
  scheduler.start({ stopping: stop.signal }, [
    { name: "mail", everyMs: 1000, run: async () => runs.mail++ },
    { name: "poll", everyMs: 1000, restsUpToMs: 1000, run: async () => runs.poll++ },
  ]);
  async function runsIn(seconds) {
    Object.assign(runs, { mail: 0, poll: 0 });
    await vi.advanceTimersByTimeAsync(seconds * 1000);
    return runs;
  }
  await runsIn(1);
  expect(await runsIn(60)).toEqual({ mail: 60, poll: 60 });
  scheduler.stir();
  await runsIn(90);
  expect(await runsIn(60)).toEqual({ mail: 2, poll: 60 });
  scheduler.stir();
  expect(await runsIn(5)).toEqual({ mail: 6, poll: 5 });
  stop.abort();
  await scheduler.stop();
});
