/** How many statements each page sends, signing in and the layout included. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "@playwright/test";
import { fixture, projectRoot, storeEstate } from "@/e2e/harness/installation";
import type { Statehouse } from "@/e2e/harness/statehouse";
import { databases, report } from "./measure";
import { getPage, signedInCookie, start } from "./product";
import { postAs, submitSet } from "./reviewing";
import { samplePlan, submitPlan } from "./scenario";

const MOST_QUERIES = 12;
const RESOURCE = "module.shop.aws_instance.web[0]";

/** Each page of the dashboard, by its pattern, on an estate with owners, a rule that names them, and a discussion. */
async function furnish(statehouse: Statehouse, cookie: string): Promise<Map<string, string>> {
  const me = await statehouse.api("/me", { token: null, headers: { cookie } });
  await statehouse.api(`/users/${me.id}`, { method: "PATCH", body: { role: "admin" } });
  await statehouse.api("/owners", { body: { pattern: "*", people: [me.id] } });
  await statehouse.api("/approval-rules", { body: { pattern: "*", approvals: 2, approvers: [{ group: null }] } });
  const [alone, { set, plan }] = [await submitPlan(statehouse, samplePlan), await submitSet(statehouse, 1, 3)];
  const other = await signedInCookie(statehouse, "other");
  for (const path of [alone, plan, set])
    await postAs(statehouse, other, `${path}/comments`, { body: "Why, @counted?" });
  for (const path of [alone, plan])
    await postAs(statehouse, other, `${path}/reviews`, { revision: 1, verdict: "approve" });

  const [appId, otherId] = [await statehouse.appId("shop-prod.tfstate"), await statehouse.appId("shop-dev.tfstate")];
  const [, older] = (await statehouse.api(`/apps/${appId}/versions`)).items;
  await statehouse.api("/api/backend/info", { method: "LOCK", body: { ID: "held" } });
  await statehouse.fetch("/api/backend/info?ID=another", { body: fixture("estate/info/states/01.tfstate") });
  const [refused] = (await statehouse.api("/refused-writes")).items;
  const segments: Record<string, string> = {
    "/refused-writes/[writeId]": `/refused-writes/${refused.id}`,
    "/apps/[appId]": `/apps/${appId}`,
    "/plans/[planId]": alone,
    "/change-sets/[changeSetId]": set,
    "/people/[actorId]": `/people/${me.id}`,
  };
  const queries: Record<string, string> = {
    "/apps/[appId]/resource": `?resource=${encodeURIComponent(RESOURCE)}`,
    "/apps/[appId]/rollback": `?to=${older.id}`,
    "/estate/compare": `?a=${appId}&b=${otherId}`,
    "/search": "?q=web",
  };
  const patterns = readdirSync(join(projectRoot, "app/(dashboard)"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith("page.tsx"))
    .map((file) => `/${file.replace(/\/?page\.tsx$/, "")}`)
    // It only redirects.
    .filter((pattern) => pattern !== "/settings");
  return new Map([
    ...patterns.map((pattern): [string, string] => [
      pattern,
      pattern.replace(/\/[\w-]+\/\[\w+\]/, (part) => segments[part] ?? part) + (queries[pattern] ?? ""),
    ]),
    ["/plans/[planId] in a change set", plan],
  ]);
}

test("queries for each page", async () => {
  for (const database of databases) {
    const statehouse = await start(
      { NODE_OPTIONS: `--require ${join(projectRoot, "bench/query-counter.cjs")}` },
      database,
    );
    await storeEstate(statehouse.store);
    await statehouse.sync();
    const cookie = await signedInCookie(statehouse, "counted");
    const counts: { pattern: string; first: number; later: number }[] = [];
    for (const [pattern, path] of await furnish(statehouse, cookie)) {
      const visit = async (): Promise<string[]> => {
        await getPage(statehouse, path, cookie);
        return (await fetch(`${statehouse.url}/_queries`)).json();
      };
      const [first, later] = [await visit(), await visit()];
      counts.push({ pattern, first: first.length, later: later.length });
      if (process.env.BENCH_SQL) console.log(pattern, first);
    }
    await statehouse.stop();
    const over = counts.filter(({ first, later }) => Math.max(first, later) > MOST_QUERIES);
    const shown = over.length > 0 ? over : counts.toSorted((a, b) => b.first - a.first).slice(0, 1);
    const named = shown.map(({ pattern, first, later }) => `\`${pattern}\` ${first}, then ${later}`).join("; ");
    report({
      work: `Queries for each of ${counts.length} pages, at the first visit and the next`,
      database,
      measured: over.length > 0 ? `${counts.length - over.length} pages within it; ${named}` : `At most: ${named}`,
      target: String(MOST_QUERIES),
      met: over.length === 0,
    });
  }
});
