/** The embedded database has one connection, so each of a page's queries would wait behind a statement of bulk work. */
import pg from "pg";
import { hasPrecedence, LONGEST_WAIT_MS, letOthersPass } from "@/lib/platform/process/precedence";

/** Bulk work waits at most this many times as long as it last held the connection. */
const PATIENCE = 8;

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
    if (hasPrecedence()) return super.connect();
    await letOthersPass(() => this.#yieldUntil);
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
