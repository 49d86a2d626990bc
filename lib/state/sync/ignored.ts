/**
 * The objects whose first bytes showed that they are not state. Each process keeps a copy, which may lack what another
 * replica has found since. What it does hold stays true, because it names one version of each.
 */
import { and, eq } from "drizzle-orm";
import { inBatches } from "@/lib/core/lists/in-batches";
import { among } from "@/lib/platform/db/columns";
import type { Database } from "@/lib/platform/db/database";
import { type Runtime, shared } from "@/lib/platform/runtime/runtime";
import type { Source } from "@/lib/platform/storage/port/source";
import { Samples } from "./look-alikes";
import { ignoredObjects } from "./tables";

declare module "@/lib/platform/runtime/runtime" {
  interface Memory {
    /** By source. */
    ignored: Map<string, Ignored>;
  }
}

/** Starts the stamp of an object that was passed over unseen. */
export const UNSEEN = "archived ";
const KEYS_PER_STATEMENT = 2000;

export class Ignored {
  readonly samples = new Samples();
  readonly #stamps = new Map<string, string>();
  readonly #db: Database;
  readonly #sourceId: string;

  constructor(db: Database, sourceId: string) {
    this.#db = db;
    this.#sourceId = sourceId;
  }

  has(key: string): boolean {
    return this.#stamps.has(key);
  }

  /** With `looksAgain`, the stamp of an archived object matches none. */
  matches(key: string, stamp: string | null, looksAgain: boolean): boolean {
    const known = this.#stamps.get(key);
    return (looksAgain ? known : known?.replace(UNSEEN, "")) === (stamp ?? "");
  }

  /** What the database has of these keys, or of all. */
  async load(keys?: readonly string[]): Promise<void> {
    const { sourceId, key, stamp } = ignoredObjects;
    const rows = await this.#db
      .select({ key, stamp })
      .from(ignoredObjects)
      .where(and(eq(sourceId, this.#sourceId), keys && among(key, keys)));
    this.#note(rows);
  }

  async add(found: { key: string; stamp: string }[]): Promise<void> {
    if (found.length === 0) return;
    await this.forget(found.map(({ key }) => key));
    const rows = found.map((object) => ({ ...object, sourceId: this.#sourceId }));
    await this.#db.insert(ignoredObjects).values(rows).onConflictDoNothing();
    this.#note(found);
  }

  keepOnly(isThere: (key: string) => boolean): Promise<void> {
    return this.forget([...this.#stamps.keys()].filter((key) => !isThere(key)));
  }

  async forget(keys: readonly string[]): Promise<void> {
    for (const batch of inBatches(keys, KEYS_PER_STATEMENT)) {
      await this.#db
        .delete(ignoredObjects)
        .where(and(eq(ignoredObjects.sourceId, this.#sourceId), among(ignoredObjects.key, batch)));
      for (const key of batch) if (this.#stamps.delete(key)) this.samples.count(key, -1);
    }
  }

  #note(rows: { key: string; stamp: string }[]): void {
    for (const { key, stamp } of rows) {
      if (!this.#stamps.has(key)) this.samples.count(key);
      this.#stamps.set(key, stamp);
    }
  }
}

/** `afresh` drops the copy, as it must be after a rebuild of the index. */
export async function ignoredIn(runtime: Runtime, source: Source, afresh: boolean): Promise<Ignored> {
  const copies = shared(runtime, "ignored", () => new Map<string, Ignored>());
  const kept = copies.get(source.id);
  if (kept && !afresh) return kept;
  const ignored = new Ignored(runtime.db, source.id);
  await ignored.load();
  copies.set(source.id, ignored);
  return ignored;
}
