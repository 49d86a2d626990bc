import { readFileSync } from "node:fs";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { writeStates } from "@/e2e/harness/estate";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { resource, stateOf } from "@/lib/insight/estate/testing";
import { getActivity, listTimeline } from "./service";

let t: TestRuntime;

function counted(serial: number, ...ids: string[]) {
  return stateOf(
    { lineage: "shift", serial },
    ids.map((id, index) => resource(`thing.n[${index}]`, { id })),
  );
}

async function timeline() {
  const { items } = await listTimeline(t.admin, { limit: 100 });
  return items.map(({ version: { counts, status }, changes }) => [
    counts ? `+${counts.add} -${counts.destroy}` : status,
    ...changes.map(({ action, key }) => `${action} ${key}`),
  ]);
}

const RIGHT = [
  ["+1 -0", "create thing.n[0]"],
  ["deleted"],
  ["+0 -1", "delete thing.n[0] (former object)", "move thing.n[0]"],
  ["+0 -0", "move thing.n[0]", "move thing.n[1]"],
  ["+2 -0", "create thing.n[0]", "create thing.n[1]"],
];

beforeAll(async () => {
  t = await startRuntime();
  await writeStates(t, "shift", counted(1, "one", "two"), counted(2, "two", "one"), counted(3, "one"));
  await t.store.delete("shift.tfstate");
  await writeStates(t, "shift", counted(1, "new"));
  await t.sync();
});

afterAll(() => t.close());

test("a move removes nothing, and nor does the first write after a deletion", async () => {
  expect(await timeline()).toEqual(RIGHT);
  const { bars } = await getActivity(t.admin, {});
  expect(bars.reduce((sum, bar) => sum + bar.destructive, 0)).toBe(2);
});

test("an upgrade corrects the summaries that the first release stored", async () => {
  const asReleased = `
    delete from version_changes where version_id in (select id from versions where status = 'deleted');
    update versions set compared_to = null where status = 'deleted';
    update version_changes set action = 'replace', previous_address = null
      where version_id in (select id from versions where position > (select min(position) from versions));
    update versions set summary = '{"add":1,"change":0,"destroy":1}' where id in
      (select version_id from version_changes where action = 'replace')`;
  const migration = readFileSync("lib/platform/db/migrations/0018-summaries.sql", "utf8");
  const run = async (script: string) => {
    for (const statement of script.split(";").filter((part) => part.trim()))
      await t.runtime.db.execute(sql.raw(statement));
  };
  await run(asReleased);
  expect(await timeline()).not.toEqual(RIGHT);
  await run(migration);
  await t.sync();
  expect(await timeline()).toEqual(RIGHT);
});
