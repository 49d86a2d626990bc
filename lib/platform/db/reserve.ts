import pg from "pg";
import { isUrgent } from "@/lib/platform/process/urgency";
import { PoolInTurns } from "./pool-in-turns";
import { PreparingClient } from "./prepared";

const RESERVED = 4;

/** When every connection is taken, urgent work has a few more of its own. */
export class PoolWithReserve extends PoolInTurns {
  readonly #reserve: pg.Pool;

  constructor(config: pg.PoolConfig) {
    super(config);
    this.#reserve = new pg.Pool({ ...config, max: RESERVED, Client: PreparingClient })
      .on("error", (error, client) => this.emit("error", error, client))
      .on("connect", (client) => this.emit("connect", client));
  }

  protected connectInTurn(): Promise<pg.PoolClient> {
    const isFull = this.totalCount - this.idleCount + this.waitingCount >= this.options.max;
    return isFull && isUrgent() ? this.#reserve.connect() : this.connectInOrder();
  }

  override async end(): Promise<void> {
    await Promise.all([super.end(), this.#reserve.end()]);
  }
}
