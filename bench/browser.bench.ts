/** A large plan and a large state in Chromium, beside the sample estate's. */
import { expect, type Page, test } from "@playwright/test";
import type { DatabaseKind } from "@/e2e/harness/installation";
import { largePlan } from "./generate";
import { databases, median, report, samples, time, timed, times } from "./measure";
import { addApps, counted, samplePlan, scaled, startScenario, submitPlan, timeSync } from "./scenario";

interface Screen {
  work: string;
  /** The label of its filter box. */
  filter: string;
  /** A selector for what the mouse wheel scrolls. */
  list: string;
  paths: { warmUp: string; sample: string; large: string };
}

/** Until the list is drawn, all of it can be filtered, and React has taken over the filter box. */
async function open(page: Page, path: string, { filter, list }: Screen): Promise<void> {
  await page.goto(path, { waitUntil: "commit" });
  await page.waitForFunction(
    ([box, items]) =>
      Object.keys(document.querySelector(box) ?? {}).some((key) => key.startsWith("__reactProps")) &&
      document.querySelector(items) &&
      !document.querySelector(`${box} ~ [role=status]`),
    [`input[aria-label="${filter}"]`, `${list} button`] as const,
  );
}

/** The first visit finds nothing in the server's cache. */
async function visits(page: Page, path: string, screen: Screen): Promise<{ first: number; later: number }> {
  const visit = (): Promise<void> => open(page, path, screen);
  return { first: await timed(visit), later: median(await samples(3, visit)) };
}

/** Chromium reports only tasks of 50 ms or more. */
async function longestTask(page: Page, { filter, list }: Screen): Promise<number> {
  const tasks = await page.evaluateHandle(() => {
    const durations: number[] = [];
    new PerformanceObserver((found) => durations.push(...found.getEntries().map(({ duration }) => duration))).observe({
      type: "longtask",
    });
    return durations;
  });
  await page.locator(`${list} button`).first().hover();
  for (const distance of [...Array(12).fill(700), 30_000, 700, 300_000, -700, -1_000_000]) {
    await page.mouse.wheel(0, distance);
    await page.waitForTimeout(100);
  }
  for (const text of ["aws_instance", "no-such-thing", "shop_a"]) {
    await page.getByLabel(filter).clear();
    await page.getByLabel(filter).pressSequentially(text, { delay: 30 });
    await expect(page).toHaveURL(new RegExp(`q=${text}`));
    await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
    await page.waitForTimeout(200);
  }
  return Math.max(0, ...(await tasks.jsonValue()));
}

async function measure(page: Page, screen: Screen, database: DatabaseKind): Promise<void> {
  await visits(page, screen.paths.warmUp, screen);
  const sample = await visits(page, screen.paths.sample, screen);
  const large = await visits(page, screen.paths.large, screen);
  for (const visit of ["first", "later"] as const) {
    const ratio = large[visit] / sample[visit];
    const measured = `${time(large[visit])}; the sample's ${time(sample[visit])}: ${times(ratio)}`;
    report({ work: `${screen.work}, until usable, ${visit} visit`, database, measured, target: "2×", met: ratio <= 2 });
  }
  const longest = await longestTask(page, screen);
  const measured = longest > 0 ? time(longest) : "under 50 ms";
  report({
    work: "The same, longest task while scrolling and filtering",
    database,
    measured,
    target: "200 ms",
    met: longest <= 200,
  });
}

test("large pages in Chromium", async ({ browser }) => {
  const [instances, changes] = [scaled(10_000), scaled(15_000)];
  const plan = largePlan("browser", changes);
  for (const database of databases) {
    const { statehouse, bucket } = await startScenario(database);
    await addApps(bucket, "large", { apps: 1, versions: 1, instances, changes: 0 });
    await timeSync(statehouse);
    const app = async (name: string): Promise<string> => `/apps/${await statehouse.appId(`${name}.tfstate`)}`;
    const screens: Screen[] = [
      {
        work: `A plan of ${counted(changes)} changes in Chromium`,
        filter: "Filter changes",
        list: 'section[aria-label="Resource changes"]',
        paths: {
          warmUp: await submitPlan(statehouse, samplePlan),
          sample: await submitPlan(statehouse, samplePlan),
          large: await submitPlan(statehouse, plan),
        },
      },
      {
        work: `A state of ${counted(instances)} instances in Chromium`,
        filter: "Filter resources",
        list: 'nav[aria-label="Resources"]',
        paths: { warmUp: await app("shop-dev"), sample: await app("shop-prod"), large: await app("large-0") },
      },
    ];
    await timeSync(statehouse);
    const page = await statehouse.signIn(browser, "reviewer");
    for (const screen of screens) await measure(page, screen, database);
    await page.context().close();
    await statehouse.stop();
  }
});
