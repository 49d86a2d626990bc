/** The page of a pull request that plans many apps. */
import { test } from "@playwright/test";
import pLimit from "p-limit";
import { databases, median, report, samples, time, timed } from "./measure";
import { getPage, untilIdle } from "./product";
import { samplePlan, scaled, startScenario } from "./scenario";

const FIRST_VISIT_MS = 2000;
const LATER_VISIT_MS = 500;

test("a change set of many plans", async () => {
  for (const database of databases) {
    const { statehouse } = await startScenario(database);
    const origin = { repository: "https://git.example.com/team/estate", ref: "pull/1", commit: "a".repeat(40) };
    const size = scaled(200);
    await pLimit(4).map(Array(size).keys(), (app) => {
      const about = new URLSearchParams({ ...origin, key: `team-${app}/shop.tfstate` });
      return statehouse.api(`/plans?${about}`, { body: samplePlan.toString() });
    });
    const { id } = await statehouse.api("/change-sets", { body: { ...origin, complete: true } });
    await untilIdle(statehouse);
    const open = (): Promise<string> => getPage(statehouse, `/change-sets/${id}`);
    const first = await timed(open);
    const later = median(await samples(5, open));
    await statehouse.stop();
    report({
      work: `The page of a change set of ${size} plans`,
      database,
      measured: `${time(first)} at first, then ${time(later)}`,
      target: `${time(FIRST_VISIT_MS)}, then ${time(LATER_VISIT_MS)}`,
      met: first < FIRST_VISIT_MS && later < LATER_VISIT_MS,
    });
  }
});
