/** What a server costs while nothing happens. */
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "@playwright/test";
import { INSTANCES_PER_MODULE } from "./generate";
import { databases, megabytes, report } from "./measure";
import { loadBucket, start, untilIdle } from "./product";
import { counted, scaled } from "./scenario";

/** V8 gives back what a first sync took only after about a minute. */
const SETTLE_MS = scaled(75_000);
const WATCH_MS = 30_000;

/** Of every thread. Linux counts in hundredths of a second. */
function processorMs(pid: number | undefined): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11) ?? [];
  return 10 * (Number(user) + Number(system));
}

function residentBytes(pid: number | undefined): number {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024;
}

test("a quiet server", async ({ browser }) => {
  test.skip(!databases.includes("embedded"));
  const apps = scaled(2000);
  const bucket = await loadBucket({ apps, versions: 1, instances: INSTANCES_PER_MODULE, changes: 1 });
  // The default poll, and the same process that made the first sync.
  const statehouse = await start({ ...bucket.env, STATEHOUSE_POLL_SECONDS: "10" }, "embedded");
  await untilIdle(statehouse, 500);
  for (const name of ["first", "second", "third"]) await (await statehouse.signIn(browser, "viewer", name)).goto("/");
  await sleep(SETTLE_MS);
  const { pid } = statehouse.process.child;
  const before = processorMs(pid);
  await sleep(WATCH_MS);
  const [share, bytes] = [(100 * (processorMs(pid) - before)) / WATCH_MS, residentBytes(pid)];
  report({
    work: `A quiet server with ${counted(apps)} apps and three open tabs`,
    database: "embedded",
    measured: `${share.toFixed(1)}% of a core, ${megabytes(bytes)}`,
    target: "2%, 450 MB",
    met: share <= 2 && bytes <= 450e6,
  });
  await statehouse.stop();
});
