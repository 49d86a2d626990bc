/** Each part of an app has a few sketches. Text that repeats, as it does from plan to plan, adds nothing to them. */
import { and, asc, eq, gt, lte, sql } from "drizzle-orm";
import { addGrams, BITS_PER_GRAM, emptySketch, holdsGram, type Sketch } from "@/lib/core/secrets/sketch";
import { columnsOf } from "@/lib/platform/db/bulk";
import { among } from "@/lib/platform/db/columns";
import type { Database, Queryable, Transaction } from "@/lib/platform/db/database";
import { apps, type Part } from "@/lib/state/apps/tables";
import { sketches } from "./tables";

export type SketchRow = typeof sketches.$inferSelect;

const FEWEST_GRAMS = 250;
/** A sketch is rewritten as it fills, so they stop doubling here. */
const MOST_GRAMS_TO_GROW = 18_000;
const SKETCHES_PER_PAGE = 500;

function roomIn({ bits }: SketchRow): number {
  return Math.floor((bits.length * 8) / BITS_PER_GRAM);
}

function hex(bits: Sketch): string {
  return Buffer.from(bits.buffer, bits.byteOffset, bits.length).toString("hex");
}

/** The caller has locked the apps' rows. A text's grams must all be in one sketch, so a batch is never split. */
export async function addToSketches(
  tx: Transaction,
  part: Part,
  gramsByApp: ReadonlyMap<string, Int32Array>,
): Promise<void> {
  const newest = await tx
    .select()
    .from(sketches)
    .where(
      sql`${sketches.id} = any(array(select (select max(id) from sketches where app_id = given.id and part = ${part})
        from unnest(${sql.param([...gramsByApp.keys()])}::text[]) as given (id)))`,
    );
  const filled: { id: number; grams: number; bits: string }[] = [];
  const begun: { appId: string; grams: number; bits: string }[] = [];
  for (const [appId, grams] of gramsByApp) {
    const open = newest.find((row) => row.appId === appId);
    const fresh = open ? grams.filter((gram) => !holdsGram(open.bits, gram)) : grams;
    if (fresh.length === 0) continue;
    if (open && open.grams + fresh.length <= roomIn(open)) {
      filled.push({ id: open.id, grams: open.grams + fresh.length, bits: hex(addGrams(open.bits, fresh)) });
    } else {
      const room = Math.max(
        FEWEST_GRAMS,
        1.25 * grams.length,
        Math.min(MOST_GRAMS_TO_GROW, open ? 2 * roomIn(open) : 0),
      );
      begun.push({ appId, grams: grams.length, bits: hex(addGrams(emptySketch(room), grams)) });
    }
  }
  if (filled.length > 0)
    await tx.execute(sql`
      update sketches set grams = given.grams::int, bits = decode(given.bits, 'hex')
      from ${columnsOf(filled, ["id", "grams", "bits"])} as given (id, grams, bits)
      where sketches.id = given.id::bigint and sketches.id = any(${sql.param(filled.map(({ id }) => id))}::bigint[])`);
  if (begun.length > 0)
    await tx.execute(sql`
      insert into sketches (app_id, part, grams, bits) select app_id, ${part}, grams::int, decode(bits, 'hex')
      from ${columnsOf(begun, ["appId", "grams", "bits"])} as given (app_id, grams, bits)`);
}

/** Oldest first, so that a reader who misses a sketch that a scrub drops meets its successor. */
export async function* sketchPages(db: Queryable, appIds?: string[]): AsyncGenerator<SketchRow[]> {
  for (let after = 0; ; ) {
    const rows = await db
      .select()
      .from(sketches)
      .where(and(gt(sketches.id, after), appIds && among(sketches.appId, appIds)))
      .orderBy(asc(sketches.id))
      .limit(SKETCHES_PER_PAGE);
    if (rows.length > 0) yield rows;
    if (rows.length < SKETCHES_PER_PAGE) return;
    after = rows.at(-1)?.id ?? after;
  }
}

/** `scrub` sketches the whole part again. The earlier sketches, with their traces of what is now masked, then go. */
export async function replacingSketches(
  db: Database,
  appId: string,
  part: Part,
  scrub: () => Promise<void>,
): Promise<void> {
  // One with no room, so that whatever is stored from now on begins another.
  const [divider] = await db.transaction(async (tx) => {
    await tx.select({ id: apps.id }).from(apps).where(eq(apps.id, appId)).for("update");
    return tx
      .insert(sketches)
      .values({ appId, part, grams: 0, bits: Buffer.alloc(1) })
      .returning({ id: sketches.id });
  });
  await scrub();
  await db
    .delete(sketches)
    .where(and(eq(sketches.appId, appId), eq(sketches.part, part), lte(sketches.id, divider?.id ?? 0)));
}
