/** The page of a pull request that plans many apps, in Chromium, beside the page of one such plan. */
import { type Page, test } from "@playwright/test";
import { databases, median, report, samples, time, timed, times } from "./measure";
import { submitSet } from "./reviewing";
import { samplePlan, scaled, startScenario, submitPlan } from "./scenario";

/** Until the changes are drawn, and React has taken over a button among them and the one that approves. */
async function open(page: Page, path: string): Promise<void> {
  await page.goto(path, { waitUntil: "commit" });
  await page.waitForFunction(() =>
    ["article button", 'section[aria-label="Your review"] button'].every((button) =>
      Object.keys(document.querySelector(button) ?? {}).some((key) => key.startsWith("__reactProps")),
    ),
  );
}

/** The first visit finds nothing of this page in the server's cache. */
async function visits(page: Page, path: string): Promise<{ first: number; later: number }> {
  return { first: await timed(() => open(page, path)), later: median(await samples(5, () => open(page, path))) };
}

test("a change set of many plans", async ({ browser }) => {
  for (const database of databases) {
    const { statehouse } = await startScenario(database);
    const size = scaled(200);
    const [small, large] = [await submitSet(statehouse, 1, 2), await submitSet(statehouse, 2, size)];
    const plans = [await submitPlan(statehouse, samplePlan), await submitPlan(statehouse, samplePlan)] as const;
    const page = await statehouse.signIn(browser, "reviewer");
    // These load the code of both pages, in the server and in the browser.
    for (const path of [small.set, plans[0]]) await visits(page, path);
    const [one, many] = [await visits(page, plans[1]), await visits(page, large.set)];
    await statehouse.stop();
    for (const visit of ["first", "later"] as const) {
      report({
        work: `A change set of ${size} plans in Chromium, until usable, ${visit} visit`,
        database,
        measured: `${time(many[visit])}; one plan's ${time(one[visit])}: ${times(many[visit] / one[visit])}`,
        target: "2×",
        met: many[visit] <= 2 * one[visit],
      });
    }
  }
});
