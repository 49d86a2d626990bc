/** Runs sync step by step, with no jobs, and counts what it costs. */
import { eq } from "drizzle-orm";
import pg from "pg";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { drainIndexQueue } from "./indexer";
import { passIfDue } from "./jobs";
import { sources } from "./tables";

/** A pass that nobody asked for, and all the reading that follows from it. */
export async function poll(runtime: Runtime, { full = false } = {}): Promise<void> {
  for (const source of runtime.sources) {
    const due = { triedAt: new Date(0), ...(full && { fullRequested: true }) };
    await runtime.db.update(sources).set(due).where(eq(sources.id, source.id));
    await passIfDue(runtime, source);
  }
  await drainIndexQueue(runtime);
}

export interface Cost {
  /** Pages of listings, and their entries. */
  listings: number;
  entries: number;
  downloads: number;
  queries: number;
  /** Given back or changed. */
  rows: number;
}

type Method = (...given: unknown[]) => unknown;

/** Gives what undoes it. */
function wrap(owner: object, name: string, around: (call: Method, given: unknown[]) => unknown): () => void {
  const methods = owner as Record<string, Method>;
  const original = methods[name] as Method;
  methods[name] = function (this: unknown, ...given) {
    return around(original.bind(this), given);
  };
  return () => {
    methods[name] = original;
  };
}

/** Nothing else in this process may use a database meanwhile. */
export async function costOf(runtime: Runtime, work: () => Promise<unknown>): Promise<Cost> {
  const cost: Cost = { listings: 0, entries: 0, downloads: 0, queries: 0, rows: 0 };
  async function* list(call: Method, given: unknown[]): AsyncIterable<unknown[]> {
    for await (const page of call(...given) as AsyncIterable<unknown[]>) {
      cost.listings++;
      cost.entries += page.length;
      yield page;
    }
  }
  function get(call: Method, given: unknown[]): unknown {
    cost.downloads++;
    return call(...given);
  }
  function counted(result?: pg.QueryResult): unknown {
    cost.queries++;
    cost.rows += result?.rowCount ?? 0;
    return result;
  }
  function query(call: Method, given: unknown[]): unknown {
    const done = given.at(-1);
    if (typeof done !== "function") return (call(...given) as Promise<pg.QueryResult>).then(counted);
    return call(...given.slice(0, -1), (error: unknown, result?: pg.QueryResult) => done(error, counted(result)));
  }
  const undo = [
    wrap(pg.Client.prototype, "query", query),
    ...runtime.sources.flatMap(({ storage }) => [
      wrap(storage, "listHeads", list),
      wrap(storage, "listVersions", list),
      wrap(storage, "get", get),
    ]),
  ];
  try {
    await work();
    return cost;
  } finally {
    for (const step of undo) step();
  }
}
