/** The embedded database has one connection, so each of a page's queries would wait behind a statement of bulk work. */
import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

/** An older request is an upload, an export or the like, and counts as bulk work. */
const YOUNG_MS = 600;
/** Bulk work waits at most this many times as long as it last held the connection, so traffic never stops it. */
const PATIENCE = 8;
const LONGEST_WAIT_MS = 300;

interface Visit {
  started: number;
}

const current = new AsyncLocalStorage<Visit>();
const inFlight = new Set<Visit>();

function isYoung(visit: Visit | undefined): boolean {
  return visit !== undefined && inFlight.has(visit) && performance.now() - visit.started < YOUNG_MS;
}

/** The queries that `answer` makes go ahead of bulk work. */
export function withPrecedence(answer: () => Promise<void>): Promise<void> {
  const visit = { started: performance.now() };
  inFlight.add(visit);
  return current.run(visit, answer).finally(() => inFlight.delete(visit));
}

type Connected = (
  error: Error | undefined,
  client: pg.PoolClient | undefined,
  done: (release?: unknown) => void,
) => void;

export class YieldingPool extends pg.Pool {
  #bulkSince: number | undefined;
  #yieldUntil = 0;

  constructor(config: pg.PoolConfig) {
    super(config);
    this.on("release", () => {
      const now = performance.now();
      if (this.#bulkSince !== undefined)
        this.#yieldUntil = Math.max(
          this.#yieldUntil,
          now + Math.min(LONGEST_WAIT_MS, PATIENCE * (now - this.#bulkSince)),
        );
      this.#bulkSince = undefined;
    });
  }

  async #connectInTurn(): Promise<pg.PoolClient> {
    if (isYoung(current.getStore())) return super.connect();
    while (performance.now() < this.#yieldUntil && [...inFlight].some(isYoung)) await sleep(4);
    const client = await super.connect();
    this.#bulkSince = performance.now();
    return client;
  }

  override connect(): Promise<pg.PoolClient>;
  override connect(callback: Connected): void;
  override connect(callback?: Connected): Promise<pg.PoolClient> | undefined {
    const connecting = this.#connectInTurn();
    if (!callback) return connecting;
    connecting.then(
      (client) => callback(undefined, client, (release) => client.release(release as Error)),
      (error: Error) => callback(error, undefined, () => {}),
    );
    return undefined;
  }
}
