import { and, eq, sql } from "drizzle-orm";
import { alias, boolean, integer, pgTable, text } from "drizzle-orm/pg-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { among, instant, jsonText } from "./columns";
import { prepareRead, query, read } from "./reads";
import { countQueries } from "./testing";

const things = pgTable("things", {
  id: integer("id").notNull(),
  name: text("name"),
  tags: text("tags").array(),
  value: jsonText("value"),
  shown: boolean("shown"),
  at: instant("at"),
});

const rows = [
  { id: 1, name: `$1 "é' \\`, tags: ["a,b", "{"], value: { nul: "\0" }, shown: true, at: new Date(1_700_000_000_123) },
  { id: 2, name: null, tags: null, value: null, shown: null, at: null },
];

let house: TestRuntime;

beforeAll(async () => {
  house = await startRuntime({}, { jobs: false });
  await house.runtime.pool.query(
    "create table things (id int, name text, tags text[], value text, shown boolean, at timestamptz(3))",
  );
  await house.runtime.db.insert(things).values(rows);
});
afterAll(() => house?.close());

test("reads that start together are one statement, and each gives what a select would", async () => {
  const { db } = house.runtime;
  const other = alias(things, "other");
  const named = prepareRead(["names"], ({ names }) => query.select().from(things).where(among(things.name, names)));
  let answers: unknown;
  const sent = await countQueries(async () => {
    answers = await Promise.all([
      read(db, query.select().from(things).orderBy(sql`id desc`)),
      named(db, { names: [rows[0]!.name] }, sql`and id = ${1}`),
      named(db, { names: [] }),
      read(
        db,
        query
          .select({ one: things, next: { id: other.id } })
          .from(things)
          .innerJoin(other, and(eq(things.id, 1), eq(other.id, 2))),
      ),
    ]);
  });
  expect([sent, answers]).toEqual([1, [rows.toReversed(), [rows[0]], [], [{ one: rows[0], next: { id: 2 } }]]]);
});

test("an outer join that finds nothing gives null", async () => {
  const other = alias(things, "other");
  const pairs = query
    .select({ other })
    .from(things)
    .leftJoin(other, eq(other.id, sql`${things.id} + 1`));
  expect(await read(house.runtime.db, pairs.orderBy(things.id))).toEqual([{ other: rows[1] }, { other: null }]);
});

test("a transaction's reads are its own, and a failure reaches every read of the statement", async () => {
  const { db } = house.runtime;
  const all = query.select({ id: things.id }).from(things);
  const undone = db.transaction(async (tx) => {
    await tx.delete(things);
    expect(await read(tx, all)).toEqual([]);
    throw new Error("Undone.");
  });
  await expect(undone).rejects.toThrow("Undone.");
  const both = await Promise.allSettled([read(db, all), read(db, query.select({ bad: sql`1 / 0` }).from(things))]);
  expect(both.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  expect(await read(db, all)).toHaveLength(2);
});
