import pg from "pg";
import { PreparingClient } from "./prepared";

type Connected = (
  error: Error | undefined,
  client: pg.PoolClient | undefined,
  done: (release?: unknown) => void,
) => void;

function replacedOnceFull(client: pg.PoolClient): pg.PoolClient {
  const { release } = client;
  client.release = (broken) => release(broken || (client instanceof PreparingClient && client.isFull));
  return client;
}

/** A pool that decides who gets a connection when. */
export abstract class PoolInTurns extends pg.Pool {
  protected abstract connectInTurn(): Promise<pg.PoolClient>;

  constructor(config: pg.PoolConfig) {
    super({ ...config, Client: PreparingClient });
  }

  /** Applies to connections that are made from now on. */
  keepPlans(): void {
    this.on("connect", (client) => client instanceof PreparingClient && client.keepPlans());
  }

  protected connectInOrder(): Promise<pg.PoolClient> {
    return super.connect();
  }

  override connect(): Promise<pg.PoolClient>;
  override connect(callback: Connected): void;
  override connect(callback?: Connected): Promise<pg.PoolClient> | undefined {
    const connecting = this.connectInTurn().then(replacedOnceFull);
    if (!callback) return connecting;
    connecting.then(
      (client) => callback(undefined, client, (release) => client.release(release as Error)),
      (error: Error) => callback(error, undefined, () => {}),
    );
    return undefined;
  }
}
