import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { onPostgres } from "@/e2e/harness/on-postgres";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { executeKept } from "./prepared";

let house: TestRuntime;

beforeAll(async () => {
  house = await startRuntime({}, { jobs: false });
});

afterAll(() => house.close());

const LISTED = sql`select statement from pg_prepared_statements where statement like '%as probe%'`;

test("a statement's plan is kept from its second use, and still takes new values", async () => {
  await house.runtime.db.transaction(async (tx) => {
    const kept = [];
    for (const value of [1, 2, 3]) {
      expect(await executeKept(tx, sql`select ${value}::int as probe`)).toEqual([{ probe: value }]);
      kept.push((await tx.execute(LISTED)).rows.length);
    }
    expect(kept).toEqual([0, 1, 1]);
  });
});

test("plans do not pile up, and no statement fails as their connection is replaced", async () => {
  const { db } = house.runtime;
  const ask = async (n: number) =>
    expect(await executeKept(db, sql`select ${sql.raw(String(n))} as probe`)).toEqual([{ probe: n }]);
  for (let n = 0; n < 200; n++) for (const _ of [1, 2]) await ask(n);
  await Promise.all(Array.from({ length: 400 }, (_, n) => ask(n >> 1)));
  expect((await db.execute(LISTED)).rows.length).toBeLessThanOrEqual(64);
});

onPostgres("no statement is compiled, on any connection", async () => {
  const asked = Array.from({ length: 5 }, () => house.runtime.db.execute(sql`show jit`));
  for (const { rows } of await Promise.all(asked)) expect(rows).toEqual([{ jit: "off" }]);
});
