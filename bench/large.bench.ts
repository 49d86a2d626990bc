/** Things that are large in one place: many firewall rules, one huge value, and a plan of millions of tiny items. */
import { gzipSync } from "node:zlib";
import { expect, test } from "@playwright/test";
import type { Statehouse } from "@/e2e/harness/statehouse";
import { CLOUDS, type CloudName, firewallPlan, planOf } from "./firewalls";
import { LARGE_VALUES, stateHolding } from "./large-values";
import { databases, megabytes, peakMemory, report, time, timed, times, whileRunning } from "./measure";
import { getPage } from "./product";
import { counted, scaled, startScenario, submitPlan, timeSync } from "./scenario";

const SCALE = scaled(1000) / 1000;

/** The longest that a request which needs no database waited while `work` ran. */
async function longestHold({ url }: Statehouse, work: Promise<unknown>): Promise<number> {
  return Math.max(...(await whileRunning(work, async () => (await fetch(`${url}/api/health`)).text(), 10)));
}

test("many firewall rules", async () => {
  const [few, many] = [scaled(1000), scaled(10_000)];
  for (const database of databases) {
    const { statehouse } = await startScenario(database);
    const open = (plan: Buffer): Promise<number> =>
      timed(async () => getPage(statehouse, await submitPlan(statehouse, plan)));
    await open(firewallPlan("AWS", "single", few));
    for (const [layout, words] of [
      ["single", "as resources"],
      ["group", "in one resource"],
    ] as const) {
      const results = [];
      for (const cloud of Object.keys(CLOUDS) as CloudName[]) {
        const [small, large] = [
          await open(firewallPlan(cloud, layout, few)),
          await open(firewallPlan(cloud, layout, many)),
        ];
        results.push({ cloud, small, large, ratio: large / small });
      }
      const [{ cloud, small, large, ratio }] = results.sort((a, b) => b.ratio - a.ratio) as [(typeof results)[0]];
      report({
        work: `From ${counted(few)} to ${counted(many)} changed firewall rules ${words}, the worst of three clouds`,
        database,
        measured: `${time(small)} to ${time(large)} on ${cloud}: ${times(ratio)}`,
        target: "12×",
        met: ratio <= 12,
      });
    }
    await statehouse.stop();
  }
});

async function pagesOf(
  statehouse: Statehouse,
  key: string,
  address: string,
  plan: string,
  word: string,
): Promise<string[]> {
  const app = `/apps/${await statehouse.appId(key)}`;
  return [app, `${app}/outputs`, `${app}/resource?resource=${address}`, `${app}/diff`, plan, `/search?q=${word}`];
}

test("one large value", async () => {
  for (const database of databases) {
    const { statehouse, bucket } = await startScenario(database);
    // The first request for each page loads its code, whatever it shows.
    const sample = await submitPlan(statehouse, firewallPlan("AWS", "single", 1));
    for (const path of await pagesOf(statehouse, "network.tfstate", "aws_vpc.main", sample, "vpc"))
      await getPage(statehouse, path);
    for (const [name, kind] of Object.entries(LARGE_VALUES)) {
      const { type, attribute, word } = kind;
      const [before, after] = [1, 2].map((serial) => kind.edition(SCALE, serial));
      for (const [at, value] of [before, after].entries())
        await bucket.storage.put(`${type}.tfstate`, stateHolding(kind, value, at + 1));
      await timeSync(statehouse);
      const plan = await submitPlan(
        statehouse,
        planOf([{ type, before: { [attribute]: before }, after: { [attribute]: after } }]),
      );
      const paths = await pagesOf(statehouse, `${type}.tfstate`, `${type}.large`, plan, word);
      const sizes: number[] = [];
      const visit = async (): Promise<void> => {
        for (const path of paths) sizes.push(Buffer.byteLength(await getPage(statehouse, path)));
      };
      const held = await longestHold(statehouse, visit());
      const largest = Math.max(...sizes);
      report({
        work: `${name}: its resource, outputs, blame, diff, plan and search pages`,
        database,
        measured: `${Math.round(largest / 1000)} kB the largest; others waited up to ${time(held)}`,
        target: "1 MB; 200 ms",
        met: largest < 1e6 && held <= 200,
      });
    }
    await statehouse.stop();
  }
});

test("a small gzip of ten million empty objects", async () => {
  const plan = planOf([{ type: "terraform_data", before: null, after: { input: "ITEMS" } }]).toString();
  const body = gzipSync(plan.replace('"ITEMS"', `[${"{},".repeat(10_000_000)}{}]`));
  for (const database of databases) {
    const { statehouse } = await startScenario(database);
    await submitPlan(statehouse, firewallPlan("AWS", "single", 1));
    const path = `/apps/${await statehouse.appId("shop-prod.tfstate")}/plans`;
    const work = timed(async () => expect((await statehouse.fetch(path, { body })).status).toBe(413));
    const held = await longestHold(statehouse, work);
    const peak = peakMemory(statehouse.process.child.pid);
    await statehouse.stop();
    report({
      work: `A ${Math.round(body.length / 1000)} kB gzip of a plan with 30 MB of \`{}\``,
      database,
      measured: `refused in ${time(await work)}, with ${megabytes(peak)} at the peak; others waited up to ${time(held)}`,
      target: "refused in 2 s; 200 ms",
      met: (await work) < 2000 && held <= 200,
    });
  }
});
