import { afterAll, expect, test } from "vitest";
import { startRuntime } from "@/e2e/harness/runtime";
import { listAnomalies } from "@/lib/insight/estate/anomalies";
import { countQueries } from "@/lib/platform/db/testing";
import { listInbox } from "@/lib/review/change-sets/inbox";
import { resize, setUpReviews } from "@/lib/review/plans/testing";
import { submitPlanByHint } from "@/lib/review/plans/upload";
import { getAppDetail } from "@/lib/state/apps/service";
import { listRefusedWrites } from "@/lib/writes/backend/refused";
import { listAwaiting } from "./awaiting";
import { getOverview } from "./overview";
import { stripOf } from "./strip";

const t = await startRuntime({}, { jobs: false });
const { author, first, second, submit, approve } = await setUpReviews(t);

afterAll(() => t.close());

const titles = async (reader = first) => (await listAwaiting(reader)).reviews.map(({ title }) => title);

test("it lists what the list of plans does, with a change set as one", async () => {
  await submit("lone.tfstate", resize(2), { title: "Lone" });
  await approve(second, await submit("done.tfstate", resize(3), { title: "Approved" }));
  for (const name of ["a", "b", "c", "d", "e"])
    await submit(`${name}.tfstate`, resize(4), { title: "Wide", ref: "wide" });
  const { reviews, more } = await listAwaiting(first);
  expect(reviews).toMatchObject([
    { title: "Wide", about: "wide · 5 apps: a, b, c and 2 more", counts: { change: 5 } },
    { title: "Lone", about: "lone" },
  ]);
  const { items } = await listInbox(first, { view: "waiting" });
  expect([reviews.map(({ href }) => href.split("/").at(-1)), more]).toEqual([items.map(({ id }) => id), false]);
  expect(await titles(author)).toEqual([]);
});

test("the home page and the strip read no more as plans pile up", async () => {
  const home = async () => {
    await getOverview(first, { q: "", path: "", all: false, page: 1 });
    await listAwaiting(first);
  };
  expect(await countQueries(home)).toBeLessThanOrEqual(5);
  for (let size = 10; size < 40; size++) await submitPlanByHint(author, { key: "lone.tfstate" }, resize(size));
  expect(await countQueries(home)).toBeLessThanOrEqual(5);
  expect(await listAwaiting(first)).toMatchObject({ reviews: { length: 4 }, more: true });
  const detail = await getAppDetail(first, (await t.app("lone.tfstate")).id);
  expect(await countQueries(() => stripOf(first, detail))).toBe(1);
});

test("the home page reads the refused writes in one statement with the anomalies", async () => {
  const cards = () =>
    Promise.all([listRefusedWrites(t.admin, { limit: 99 }), listAnomalies(t.admin, { glance: true })]);
  await cards();
  expect(await countQueries(cards)).toBe(1);
});
