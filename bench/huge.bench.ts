/** A state and a plan of 100 MB, each on a server of its own: read, stored and opened while other pages are asked for. */
import { expect, test } from "@playwright/test";
import type { DatabaseKind } from "@/e2e/harness/installation";
import type { Statehouse } from "@/e2e/harness/statehouse";
import { largePlan, stateHistory } from "./generate";
import { databases, megabytes, peakMemory, percentile, report, samples, time, timed, whileRunning } from "./measure";
import { getPage, signedInCookie } from "./product";
import { scaled, startScenario, submitPlan, timeSync } from "./scenario";

/** `handle` gives the path of the page that shows what it stored. */
async function measure(
  statehouse: Statehouse,
  database: DatabaseKind,
  what: string,
  handle: () => Promise<string>,
): Promise<void> {
  const cookie = await signedInCookie(statehouse, "reviewer");
  const others = ["/", "/audit", `/apps/${await statehouse.appId("network.tfstate")}/history`];
  let turn = 0;
  const probe = (): Promise<string> => getPage(statehouse, others[turn++ % others.length] ?? "/", cookie);
  await samples(12, probe);
  const work = timed(async () => getPage(statehouse, await handle(), cookie));
  const waits = await whileRunning(work, probe, 250);
  const peak = peakMemory(statehouse.process.child.pid);
  await statehouse.stop();
  report({
    work: `${what}, stored and opened`,
    database,
    measured: `${megabytes(peak)} at the peak; ${time(await work)}`,
    target: "1,500 MB",
    met: peak <= 1.5e9,
  });
  const slowest = Math.max(...waits);
  const measured = `${time(slowest)} the slowest of ${waits.length}; p95 ${time(percentile(waits, 0.95))}`;
  report({ work: "Other pages meanwhile", database, measured, target: "300 ms", met: slowest < 300 });
}

test("a huge state", async () => {
  const instances = scaled(49_000);
  const [state = Buffer.alloc(0)] = stateHistory("huge", { instances, versions: 1, changes: 0 });
  for (const database of databases) {
    const { statehouse, bucket } = await startScenario(database);
    await bucket.storage.put("huge.tfstate", state);
    await measure(statehouse, database, `A state of ${megabytes(state.length)}`, async () => {
      await timeSync(statehouse);
      const [app] = (await statehouse.api("/apps?key=huge.tfstate")).items;
      expect(app.resources).toBe(instances);
      return `/apps/${app.id}`;
    });
  }
});

test("a huge plan", async () => {
  const plan = largePlan("huge", scaled(37_800));
  for (const database of databases) {
    const { statehouse } = await startScenario(database);
    await measure(statehouse, database, `A plan of ${megabytes(plan.length)}`, () => submitPlan(statehouse, plan));
  }
});
