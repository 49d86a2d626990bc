import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import { anomaliesInHistory } from "@/lib/insight/estate/app-anomalies";
import { buildEstate } from "@/lib/insight/estate/upkeep";
import { listVersions } from "@/lib/state/browse/versions";
import { lookAgain } from "./archived";
import { drainIndexQueue } from "./indexer";
import { loadNotableVersions } from "./notable-versions";
import { refreshApp } from "./refresh";
import { getSyncStatus } from "./service";
import { costOf, poll } from "./testing";

let house: TestRuntime;
beforeAll(async () => {
  house = await startRuntime({}, { jobs: false });
});
afterAll(() => house.close());

const sized = (serial: number) => smallState(serial, { a: { attributes: { id: "a", size: serial } } });
const lockOf = (Who: string) => Buffer.from(JSON.stringify({ ID: Who, Who, Operation: "OperationTypeApply" }));

async function write(key: string, from: number, to = from) {
  for (let serial = from; serial <= to; serial++) await house.store.put(key, sized(serial));
}

async function refresh(key: string) {
  await refreshApp(house.runtime, house.runtime.sources[0]!, key);
  await drainIndexQueue(house.runtime);
  await buildEstate(house.runtime, "all");
}

/** Newest first. */
async function history(key: string) {
  const { rows } = await house.runtime.pool.query(
    `select versions.id, status, serial::int, lineage, resources, gone, stored_at as "storedAt", summary::json, writer::json, compared_to
    from versions join apps on apps.id = app_id where key = $1 order by position desc`,
    [key],
  );
  return rows;
}

function expire(key: string, sequence: number) {
  rmSync(join(house.store.location, "objects", createHash("sha256").update(key).digest("hex"), String(sequence)));
}

test("a write costs the same at 20 and at 120 versions", async () => {
  const costs = [];
  for (const count of [20, 120]) {
    const key = `cost-${count}.tfstate`;
    await write(key, 1, count);
    await refresh(key);
    await write(key, count + 1);
    costs.push(await costOf(house.runtime, () => refresh(key)));
    expect((await history(key))[0]).toMatchObject({ serial: count + 1, summary: { change: 1 } });
  }
  const [short, long] = costs;
  expect(long).toMatchObject({ listings: short.listings, entries: short.entries, downloads: short.downloads });
  // The indexer looks at its queue again while a step is slow, so a few rows may differ.
  expect(long.rows - short.rows).toBeLessThan(90);
  expect(await getSyncStatus(house.admin)).toMatchObject({ versions: 142, pending: 0 });
});

test("more new versions than one short listing holds are all found, in order", async () => {
  await write("burst.tfstate", 1, 18);
  await refresh("burst.tfstate");
  await write("burst.tfstate", 19, 40);
  await refresh("burst.tfstate");
  const all = await history("burst.tfstate");
  expect(all.map(({ serial, gone }) => [serial, gone])).toEqual(Array.from({ length: 40 }, (_, n) => [40 - n, false]));
  expect(all.map((version) => version.compared_to)).toEqual([...all.slice(1).map(({ id }) => id), null]);
});

test("a writer is named though many locks have come and gone since", async () => {
  const key = "locks.tfstate";
  await write(key, 1);
  await refresh(key);
  const pause = () => new Promise((resolve) => setTimeout(resolve, 3));
  for (let run = 0; run < 10; run++) {
    await house.store.put(`${key}.tflock`, lockOf(`run ${run}`));
    if (run === 0) await pause().then(() => write(key, 2).then(pause));
    await house.store.delete(`${key}.tflock`);
  }
  await refresh(key);
  expect((await history(key))[0].writer).toMatchObject({ who: "run 0" });
});

test("a removed head shows at once, and an old version's expiry when it is asked for or all are listed", async () => {
  const key = "expiry.tfstate";
  const gone = async () => (await history(key)).filter(({ gone }) => gone).map(({ serial }) => serial);
  await write(key, 1, 25);
  await refresh(key);
  expire(key, 25);
  await refresh(key);
  expect(await gone()).toEqual([25]);

  expire(key, 2);
  const app = await house.app(key);
  const { items } = await listVersions(house.admin, app.id, { limit: 100 });
  const second = items.map(({ version }) => version).find(({ serial }) => serial === 2)!;
  expect(await lookAgain(house.runtime, app, second)).toMatchObject({ gone: true });

  // A write that is recorded while every version is being listed must not hide what that listing shows.
  expire(key, 1);
  const list = house.store.listVersions.bind(house.store);
  const spy = vi.spyOn(house.store, "listVersions").mockImplementation(async function* (prefix, size) {
    yield* list(prefix, size);
    if (prefix === "") await new Promise((resolve) => setTimeout(resolve, 3)).then(() => refresh(key));
  });
  await poll(house.runtime, { full: true });
  spy.mockRestore();
  expect(await gone()).toEqual([25, 2, 1]);
});

test("a short page that leaves versions out marks none as gone", async () => {
  const key = "gaps.tfstate";
  await write(key, 1, 30);
  await refresh(key);
  const list = house.store.listVersions.bind(house.store);
  const spy = vi.spyOn(house.store, "listVersions").mockImplementation(async function* (prefix, size) {
    for await (const page of list(prefix)) yield size === 16 ? page.filter((_, at) => at !== 3) : page;
  });
  await refresh(key);
  spy.mockRestore();
  expect((await history(key)).filter(({ gone }) => gone)).toEqual([]);
});

test("the notable versions show the anomalies that the whole history does", async () => {
  const key = "odd.tfstate";
  const things = (count: number) =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`t${n}`, { attributes: { id: `t${n}` } }]));
  const steps = [
    ...[12, 12, 8, 5, 3, 3, 12, 12, 12, 2, 2].map((count, n) => smallState(n + 1, things(count))),
    Buffer.from("damaged"),
    ...[4, 5, 6].map((serial) => smallState(serial, things(2))),
    ...[1, 2, 3].map((serial) => smallState(serial, things(12), { lineage: "another" })),
    null,
    ...[1, 2].map((serial) => smallState(serial, things(1))),
  ];
  const kinds = new Set();
  for (const [at, bytes] of steps.entries()) {
    await (bytes ? house.store.put(key, bytes) : house.store.delete(key));
    if (![5, 10, 14, 17, 20].includes(at)) continue;
    await refresh(key);
    const [{ id }, whole] = [await house.app(key), (await history(key)).reverse()];
    const notable = (await loadNotableVersions(house.runtime.db, [id])).get(id)!;
    expect(notable.length).toBeLessThan(whole.length);
    expect(anomaliesInHistory(notable)).toEqual(anomaliesInHistory(whole));
    for (const { kind } of anomaliesInHistory(whole)) kinds.add(kind);
  }
  expect(kinds.size).toBe(3);
});
