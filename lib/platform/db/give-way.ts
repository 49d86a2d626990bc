/** The embedded database has one connection, so each of a page's queries would wait behind a statement of bulk work. */
import type pg from "pg";
import { hasPrecedence, LONGEST_WAIT_MS, letOthersPass } from "@/lib/platform/process/precedence";
import { isUrgent } from "@/lib/platform/process/urgency";
import { PoolInTurns } from "./pool-in-turns";

/** Bulk work waits at most this many times as long as it last held the connection. */
const PATIENCE = 8;

export class YieldingPool extends PoolInTurns {
  #bulkSince: number | undefined;
  #yieldUntil = 0;
  #urgentWaiting = 0;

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

  /** `pg` has no priorities, so this moves its entry in the queue to just behind the urgent ones. */
  #connectNext(): Promise<pg.PoolClient> {
    const queue = (this as unknown as { _pendingQueue: unknown[] })._pendingQueue;
    const waiting = queue.length;
    const connecting = this.connectInOrder();
    queue.splice(this.#urgentWaiting, 0, ...queue.splice(waiting));
    return connecting;
  }

  #connectUrgently(): Promise<pg.PoolClient> {
    const connecting = this.#connectNext();
    this.#urgentWaiting++;
    return connecting.finally(() => this.#urgentWaiting--);
  }

  protected async connectInTurn(): Promise<pg.PoolClient> {
    if (isUrgent()) return this.#connectUrgently();
    if (hasPrecedence()) return this.connectInOrder();
    await letOthersPass(() => this.#yieldUntil);
    // It has given way once. At the back of a crowd's queue too, a sync would all but stop.
    const client = await this.#connectNext();
    this.#bulkSince = performance.now();
    return client;
  }
}
