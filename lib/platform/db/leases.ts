import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, lt, sql } from "drizzle-orm";
import type { Database } from "./database";
import { leases } from "./tables";

const LEASE_SECONDS = 20;

export interface Leases {
  /** Runs `work` unless someone else, here or in another replica, holds the name. Says whether it ran. */
  ifFree(name: string, work: () => Promise<void>): Promise<boolean>;
  /** Waits for its turn. */
  inTurn<T>(name: string, work: () => Promise<T>): Promise<T>;
}

type Claim = (name: string) => Promise<(() => Promise<void>) | undefined>;

/** A row that expires unless renewed, so that a dead replica's work passes to another. */
function claimRow(db: Database): Claim {
  const expiresAt = sql`now() + make_interval(secs => ${LEASE_SECONDS})`;
  return async (name) => {
    const holder = randomUUID();
    const taken = await db
      .insert(leases)
      .values({ name, holder, expiresAt })
      .onConflictDoUpdate({
        target: leases.name,
        set: { holder, expiresAt },
        setWhere: lt(leases.expiresAt, sql`now()`),
      })
      .returning({ name: leases.name });
    if (taken.length === 0) return undefined;
    const ours = and(eq(leases.name, name), eq(leases.holder, holder));
    // A failed renewal or release only lets the lease expire.
    const ignore = (): void => {};
    const renewal = setInterval(
      () => db.update(leases).set({ expiresAt }).where(ours).then(ignore, ignore),
      (LEASE_SECONDS * 1000) / 4,
    );
    return () => {
      clearInterval(renewal);
      return db.delete(leases).where(ours).then(ignore, ignore);
    };
  };
}

/** The embedded database has one process, so memory is enough, and a restart has nothing to wait for. */
export function createLeases(db: Database, shared: boolean): Leases {
  const held = new Set<string>();
  const claim: Claim = shared ? claimRow(db) : async () => async () => {};

  async function attempt<T>(name: string, work: () => Promise<T>): Promise<{ result: T } | undefined> {
    if (held.has(name)) return undefined;
    held.add(name);
    try {
      const release = await claim(name);
      return release && { result: await work().finally(release) };
    } finally {
      held.delete(name);
    }
  }

  return {
    ifFree: async (name, work) => (await attempt(name, work)) !== undefined,
    async inTurn(name, work) {
      for (;;) {
        const done = await attempt(name, work);
        if (done) return done.result;
        await sleep(held.has(name) ? 15 : 100);
      }
    },
  };
}
