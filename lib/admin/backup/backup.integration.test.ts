import { Readable } from "node:stream";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { installationEnv, projectRoot, storeEstate, testDatabase } from "@/e2e/harness/installation";
import { onPostgres } from "@/e2e/harness/on-postgres";
import { startRuntime } from "@/e2e/harness/runtime";
import { tempDir } from "@/e2e/harness/tools";
import { type Migration, migrate, readMigrations } from "@/lib/platform/db/migrate";
import { connectDatabase, type OpenDatabase } from "@/lib/platform/db/open";
import { loadKeys } from "@/lib/platform/runtime/keys";
import { readSettings } from "@/lib/platform/settings/settings";
import { bundleThreads } from "@/scripts/bundle.mjs";
import { startBackup } from "./backup";
import { listTables } from "./catalogue";
import { openBackup, restoreBackup } from "./restore";

const house = await startRuntime();
const { runtime, admin } = house;
const dist = tempDir("threads", `${projectRoot}/.tools`);
let migrations: Migration[];
let target: OpenDatabase;
let lines: string[];

/** Stands for a table that a later feature adds. */
const added = {
  name: "9000-added.sql",
  sql: `create table "added things" (
    id integer generated always as identity primary key, parent integer references "added things", words text[],
    data bytea, exact numeric, at timestamptz, twice integer generated always as (id * 2) stored)`,
};
const later = { name: "9001-later.sql", sql: `alter table "added things" add note text default 'upgraded'` };

async function restore(text: string[], known = migrations, secrets = { current: runtime.secret }) {
  // In small pieces, so that lines span several.
  const pieces = text.join("").match(/.{1,5000}/gs) ?? [];
  const backup = await openBackup(Readable.from(pieces.map((piece) => Buffer.from(piece))), known, secrets);
  return restoreBackup(target.pool, backup, admin);
}

async function tablesOf({ pool }: Pick<OpenDatabase, "pool">) {
  const client = await pool.connect();
  return (await listTables(client).finally(() => client.release())).map(({ name }) => name);
}

async function contentOf({ pool }: Pick<OpenDatabase, "pool">, table: string) {
  const { rows } = await pool.query(`select (to_jsonb(t) - 'note')::text as row from "${table}" t`);
  return rows.map(({ row }) => row).sort();
}

beforeAll(async () => {
  await bundleThreads(dist);
  migrations = [...readMigrations(dist), added];
  await migrate(runtime.pool, migrations);
  await storeEstate(house.store, ["shop-dev"]);
  await house.sync();
  await house.person("reviewer");
  target = await connectDatabase(readSettings(await installationEnv({}, testDatabase)), dist, () => {});
});
beforeEach(async () => {
  await runtime.pool.query(`
    truncate "added things" restart identity;
    insert into "added things" (parent, words, data, exact, at)
    select 4500 - n + 1, array['a "b", \\c', null, '', 'é😀'], '\\x00ff', 1e30 + n * 0.1, now() from generate_series(1, 4500) n`);
  lines = await Readable.from((await startBackup(runtime, admin)).result).toArray();
  await target.pool.query("drop schema public cascade; create schema public");
});
afterAll(() => Promise.all([house.close(), target.close()]));

test("a backup shows nothing but its header", () => {
  expect(lines.slice(1).join("")).toMatch(/^[\w+/=\n]+$/);
  expect(lines.join("")).not.toContain(runtime.secret);
});

test("a damaged file, a newer release's file and a wrong secret are refused, and leave the database empty", async () => {
  const last = lines.length - 2;
  const flip = (line: string) => line.slice(0, 40) + (line[40] === "a" ? "b" : "a") + line.slice(41);
  await expect(restore([])).rejects.toThrow("not a Statehouse backup");
  await expect(restore(['{"version": 4}'])).rejects.toThrow("not a Statehouse backup");
  await expect(restore(lines.with(0, flip(lines[0]!)))).rejects.toThrow("its header has changed");
  await expect(restore(lines.with(last, flip(lines[last]!)))).rejects.toThrow(`line ${last + 1} has changed`);
  await expect(restore(lines.toSpliced(2, 1))).rejects.toThrow("line 3 is out of place");
  await expect(restore(lines.slice(0, -1))).rejects.toThrow("ends too soon");
  await expect(restore(lines, migrations.slice(0, -1))).rejects.toThrow("newer Statehouse");
  await expect(restore(lines, migrations, { current: "another" })).rejects.toThrow("Set STATEHOUSE_SECRET");
  expect(await tablesOf(target)).toEqual([]);
});

test("a later release with a rotated secret restores every row, the hash key and the sequences", async () => {
  const secrets = { current: "a new secret", previous: runtime.secret };
  await restore(lines, [...migrations, later], secrets);

  expect((await loadKeys(target.db, secrets.current, undefined)).hashKey).toEqual(runtime.hashKey);
  const changing = /^(migrations|leases|installation|audit_.*|estate_.*|watched_sources)$/;
  for (const table of (await tablesOf(runtime)).filter((name) => !changing.test(name))) {
    expect(await contentOf(target, table), table).toEqual(await contentOf(runtime, table));
  }
  const log = async ({ pool }) => (await pool.query("select * from audit_entries order by seq")).rows;
  const restored = await log(target);
  expect(restored.slice(0, -1)).toEqual(await log(runtime));
  expect(restored.slice(-2).map(({ action }) => action)).toEqual(["system.backup", "system.restore"]);

  const next = await target.pool.query(`insert into "added things" default values returning id, note`);
  expect(next.rows).toEqual([{ id: 4501, note: "upgraded" }]);
  await expect(target.pool.query(`insert into "added things" (parent) values (-1)`)).rejects.toThrow("foreign key");
});

test("a restore never overwrites, and an older release refuses the newer database", async () => {
  await restore(lines, [...migrations, later]);
  await expect(restore(lines)).rejects.toThrow("not empty");
  await expect(migrate(target.pool, migrations)).rejects.toThrow("written by a newer Statehouse");
});

onPostgres("a backup is one snapshot, whatever is written while it is read", async () => {
  const reading = (await startBackup(runtime, admin)).result;
  const start = (await reading.next()).value;
  await runtime.pool.query(`delete from "added things"`);
  const text = [start, ...(await Readable.from(reading).toArray())];
  await restore(text);
  expect(await contentOf(target, "added things")).toHaveLength(4500);
});
