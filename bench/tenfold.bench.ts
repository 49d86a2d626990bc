/** Ten times the data, one dimension at a time. */
import { expect, test } from "@playwright/test";
import { INSTANCES_PER_MODULE, largePlan } from "./generate";
import { databases, report, time, timed, times } from "./measure";
import { getPage, type Shape, signedInCookie } from "./product";
import { addApps, counted, samplePlan, scaled, startScenario, submitPlan, timeSync } from "./scenario";

const SMALLEST: Shape = { apps: 1, versions: 1, instances: INSTANCES_PER_MODULE, changes: 1 };

test("ten times the data", async () => {
  for (const database of databases) {
    const { statehouse, bucket } = await startScenario(database);
    const cookie = await signedInCookie(statehouse, "reviewer");
    await getPage(statehouse, await submitPlan(statehouse, samplePlan), cookie);

    const syncOf =
      (dimension: keyof Shape) =>
      async (count: number): Promise<number> => {
        const shape = { ...SMALLEST, [dimension]: count };
        const { versions } = await statehouse.api("/sync");
        await addApps(bucket, `${dimension}-${count}`, shape);
        const taken = await timeSync(statehouse);
        expect(await statehouse.api("/sync")).toMatchObject({ versions: versions + shape.apps * shape.versions });
        return taken;
      };
    const review = (changes: number): Promise<number> => {
      const plan = largePlan(`plan ${changes}`, changes);
      return timed(async () => getPage(statehouse, await submitPlan(statehouse, plan), cookie));
    };
    const dimensions: [work: string, small: number, run: (count: number) => Promise<number>][] = [
      ["versions of an app, synced", scaled(40), syncOf("versions")],
      ["instances in a state, synced", scaled(1000), syncOf("instances")],
      ["changes in a plan, submitted and opened", scaled(1000), review],
      ["apps, synced", scaled(40), syncOf("apps")],
    ];
    for (const [work, count, run] of dimensions) {
      const [small, large] = [await run(count), await run(count * 10)];
      report({
        work: `From ${counted(count)} to ${counted(count * 10)} ${work}`,
        database,
        measured: `${time(small)} to ${time(large)}: ${times(large / small)}`,
        target: "12×",
        met: large <= 12 * small,
      });
    }
    await statehouse.stop();
  }
});
