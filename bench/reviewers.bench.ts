/** Many people read, discuss and approve one plan while a sync runs. */

import { test } from "@playwright/test";
import { INSTANCES_PER_MODULE } from "./generate";
import { databases, percentile, report, time, timed, whileRunning } from "./measure";
import { getPage, signedInCookie } from "./product";
import { postAs, requestThreadTime } from "./reviewing";
import { addApps, counted, samplePlan, scaled, startScenario, submitPlan, timeSync } from "./scenario";

const REVIEWERS = 50;
const READING_MS = 2000;
const P95_MS = 1000;
const STEPS = 4;

test("reviewers during a sync", async () => {
  for (const database of databases) {
    const { statehouse, bucket } = await startScenario(database);
    const cookies: string[] = [];
    for (let n = 0; n < REVIEWERS; n++) cookies.push(await signedInCookie(statehouse, `reviewer-${n}`));
    // The first time, the server has rendered no page.
    for (const name of ["new", "warm"]) {
      const plan = await submitPlan(statehouse, samplePlan);
      const shape = { apps: scaled(60), versions: 5, instances: INSTANCES_PER_MODULE, changes: 1 };
      await addApps(bucket, name, shape);

      const errors: string[] = [];
      const waits: number[] = [];
      const review = async (cookie: string): Promise<void> => {
        const post = (path: string, body: object): Promise<unknown> => postAs(statehouse, cookie, plan + path, body);
        const steps = [
          () => getPage(statehouse, "/", cookie),
          () => getPage(statehouse, plan, cookie),
          () => post("/comments", { body: "Is this expected?" }),
          () => post("/reviews", { revision: 1, verdict: "approve" }),
        ];
        for (const step of steps) waits.push(await timed(() => step().catch((error) => errors.push(String(error)))));
      };
      const busyBefore = requestThreadTime(statehouse);
      const sync = timeSync(statehouse);
      await Promise.all(cookies.map((cookie) => whileRunning(sync, () => review(cookie), READING_MS)));
      const perRound = (requestThreadTime(statehouse) - busyBefore) / (waits.length / STEPS);
      const p95 = percentile(waits, 0.95);

      const kept = (await statehouse.api(`${plan}/reviews?limit=1000`)).items.length;
      if (kept !== REVIEWERS) errors.push(`${kept} verdicts were kept.`);
      for (const error of new Set(errors)) console.error(error);
      report({
        work: `${REVIEWERS} reviewers at once, during a sync of ${counted(shape.apps * shape.versions)} versions, on a ${name} server`,
        database,
        measured: `${errors.length} errors in ${counted(waits.length)} requests; p95 ${time(p95)}; ${time(perRound)} of the request thread a round`,
        target: `no errors; p95 ${time(P95_MS)}`,
        met: errors.length === 0 && p95 < P95_MS,
      });
    }
    await statehouse.stop();
  }
});
